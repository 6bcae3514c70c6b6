"""What `after-edit` keeps between runs, so that it can tell at once that an edit is none of its business.

This runs after every edit, so it imports next to nothing.
"""

import json
import os
from contextlib import suppress
from zlib import crc32

from claude_lint import __version__
from claude_lint.engine.cache_files import lies_in, store

VERSION = 1
MAX_PROJECTS = 100
MAX_PATHS = 5_000
MAX_TOLD = 300
_KINDS = ("read", "listed", "sought")
_MEMORY_NAMES = ("claude.md", "claude.local.md", "agents.md")

Stamps = dict[str, int]


def state_folder() -> str:
    """It lies in `tree.location.cache_folder()`, which takes too long to import."""
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    cache = os.environ.get("CLAUDE_LINT_CACHE_DIR") or os.path.join(base, "claude-lint")
    return os.path.join(os.path.realpath(cache), "after-edit")


def repository_of(path: str) -> str | None:
    while not os.path.exists(os.path.join(path, ".git")):
        if path == (path := os.path.dirname(path)):
            return None
    return path


def project_of(path: str, session_folder: str) -> tuple[str, str] | None:
    """The root and the starting folder. A file in another repository, such as a worktree, is judged there."""
    if root := repository_of(path):
        folder = session_folder if repository_of(session_folder) == root else root
    elif lies_in(path, session_folder):
        root = folder = session_folder
    else:
        return None
    return None if folder == os.path.realpath(os.path.expanduser("~")) else (root, folder)


def checksum(*texts: object) -> int:
    return crc32(ascii(texts).encode())


class EditRecord:
    """One project's. Its paths are absolute."""

    def __init__(self, root: str, folder: str) -> None:
        self.root = root
        self.folder = folder
        self._path = os.path.join(state_folder(), f"{checksum(folder):08x}.json")
        self._header = {"version": VERSION, "linter": __version__, "folder": folder}
        self._stamps: dict[str, Stamps] = {}
        self._told: list[int] = []
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError), open(self._path, "rb") as file:
            stored = json.load(file)
            if stored["header"] == self._header:
                self._stamps, self._told = {kind: dict(stored[kind]) for kind in _KINDS}, list(stored["told"])

    def is_read(self, path: str) -> bool:
        return path in self._stamps.get("read", ())

    def is_current(self, edited: str) -> bool:
        """Whether the ledger, if it were built now, would read the same files, and `edited` is not among them."""
        steps = os.path.relpath(edited, self.folder).lower().split(os.sep)
        # The ledger finds these by name, in any folder, so no stamp covers a new one.
        is_found_by_name = steps[-1].removesuffix(".txt") in _MEMORY_NAMES or ".claude" in steps[1:]
        if not self._stamps or is_found_by_name or self.is_read(edited):
            return False
        return all(stamp(kind, path) == old for kind, stamps in self._stamps.items() for path, old in stamps.items())

    def watch(self, **paths: list[str]) -> None:
        """Stamp the paths of each kind as they are now. A kind that is not given keeps its paths."""
        self._stamps = {
            kind: {path: stamp(kind, path) for path in paths.get(kind, [*self._stamps.get(kind, ())])[:MAX_PATHS]}
            for kind in _KINDS
        }
        self._save()

    def is_first_mention(self, *subject: object) -> bool:
        if (key := checksum(*subject)) in self._told:
            return False
        self._told = [*self._told, key][-MAX_TOLD:]
        self._save()
        return True

    def _save(self) -> None:
        if not lies_in(self._path, self.root):
            stored = {"header": self._header, **self._stamps, "told": self._told}
            store(self._path, json.dumps(stored).encode(), keep=MAX_PROJECTS)


def stamp(kind: str, path: str) -> int:
    """A number that changes with what was learnt of a path, by one of `_KINDS`."""
    try:
        if kind == "read":
            status = os.stat(path)
            return status.st_mtime_ns + status.st_ctime_ns + status.st_size
        if kind == "listed":
            return checksum(sorted(os.listdir(path)))
        return checksum(os.readlink(path)) if os.path.islink(path) else os.path.exists(path)
    except (OSError, ValueError):
        return -1
