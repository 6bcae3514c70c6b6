"""The working tree, as a plain and whole checkout would have it."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from threading import Lock, Thread

from claude_lint.errors import UnreadableError
from claude_lint.tree import git, history
from claude_lint.tree.base import MAX_FILE_BYTES, MAX_FOLDER_DEPTH, Home, Inventory, Kind, Tree
from claude_lint.tree.checkout import LOCAL_NAMES, Checkout
from claude_lint.tree.ignore import gitignore_covers, gitignore_verdict
from claude_lint.tree.objects import EXECUTABLE, LINK, Stored

PREFETCHER = "git"
"""The name of the threads that ask git ahead of the need."""


def posix(path: str) -> str:
    return path.replace(os.sep, "/")


class DiskTree(Tree):
    """Git's index supplies what a sparse checkout leaves out, which files are links, and which can be executed."""

    def __init__(self, root: str, home: Home | None = None) -> None:
        super().__init__(root, home)
        self._asking_git = Lock()

    def prefetch(self, *, with_history: bool = False) -> None:
        """Let git list the files, and search its history, while the program is still loading."""
        search = (lambda: history.former_files(self.root, self.head())) if with_history else self.head
        for work in (self._checkout, search):
            Thread(target=work, name=PREFETCHER, daemon=True).start()

    def list_folder(self, real: str) -> Mapping[str, Kind]:
        listing = self._scan(real)
        if self.is_outside(real) or not (checkout := self._checkout()):
            return listing
        owner, folder = checkout.owner_of(real)
        for name in owner.links.get(folder, ()):
            if listing.get(name) is Kind.FILE and self._is_link_as_text(self.join(real, name)):
                listing[name] = Kind.LINK
        return owner.left_out_listings.get(folder, {}) | listing

    def read_link(self, real: str) -> str:
        try:
            return posix(os.readlink(self.absolute(real)))
        except OSError:
            return os.fsdecode(self.read_bytes(real))

    def read_bytes(self, real: str) -> bytes:
        try:
            with open(self.absolute(real), "rb") as file:
                data = file.read(min(os.fstat(file.fileno()).st_size, MAX_FILE_BYTES) + 1)
        except OSError as error:
            entry = self._entry(real) if isinstance(error, FileNotFoundError) else None
            if entry and (stored := entry.read()) is not None:
                return stored
            raise UnreadableError(f"cannot be read ({error.strerror})") from error
        # Other files keep their line endings here, because the client sends them and a fix must keep them.
        is_script = data.startswith(b"#!") or real.endswith(".sh")
        return data.replace(b"\r\n", b"\n") if is_script and b"\r\n" in data and self.is_stored_with_lf(real) else data

    def has_execute_bit(self, real: str) -> bool:
        if (entry := self._entry(real)) and entry.kind is Kind.FILE:
            return entry.mode == EXECUTABLE
        try:
            return os.name == "nt" or bool(os.stat(self.absolute(real)).st_mode & 0o111)
        except OSError:
            return False

    def is_stored_with_lf(self, real: str) -> bool:
        stored = entry.read() if (entry := self._entry(real)) else None
        return stored is not None and b"\r\n" not in stored

    def take_inventory(self) -> Inventory:
        checkout = self._checkout()
        return checkout.inventory if checkout else self._walk_by_gitignore()

    def matches_ignore_rules(self, real: str) -> bool:
        checkout = self._checkout()
        if checkout and checkout.ignores(real):
            return True
        # Git reads only the rules that are on disk.
        return (not checkout or bool(checkout.left_out)) and gitignore_covers(self, real)

    def head(self) -> str:
        return self._tip[1]

    def shallow_commits(self) -> str:
        """Where a shallow clone's history ends. A fetch changes that, and leaves the head as it is."""
        with suppress(OSError), open(os.path.join(self.root, self._tip[0]), encoding="latin-1") as file:
            return file.read()
        return ""

    @cached_property
    def _tip(self) -> list[str]:
        """The file that would list the shallow commits, and the head."""
        question = "rev-parse", "--git-path", "shallow", "--verify", "HEAD"
        answer = git.answer(self.root, *question) if os.path.exists(self.absolute(".git")) else ""
        return (answer or "\n").rsplit("\n", 1)

    def _checkout(self) -> Checkout | None:
        with self._asking_git:
            return self._from_git

    @cached_property
    def _from_git(self) -> Checkout | None:
        with suppress(git.GitError, OSError):
            return Checkout(self.root) if os.path.exists(self.absolute(".git")) else None
        return None

    def _entry(self, real: str) -> Stored | None:
        checkout = self._checkout()
        return checkout.entry(real) if checkout else None

    def _is_link_as_text(self, real: str) -> bool:
        """With `core.symlinks=false`, a link is checked out as a file that holds its target."""
        entry = self._entry(real)
        with suppress(UnreadableError):
            return entry is not None and entry.mode == LINK and entry.read() == self.read_bytes(real)
        return False

    def _scan(self, real: str) -> dict[str, Kind]:
        try:
            with os.scandir(self.absolute(real).rstrip("/") + "/") as entries:
                return {entry.name: _kind_of(entry) for entry in entries}
        except (FileNotFoundError, NotADirectoryError):
            return {}
        except OSError as error:
            raise UnreadableError(f"cannot be listed ({error.strerror})") from error

    def _walk_by_gitignore(self) -> Inventory:
        files: list[str] = []
        ignored: set[str] = set()
        folders = ["."]
        for folder in folders:
            for name, kind in self._listing(folder).items():
                path, is_folder = f"{folder}/{name}".removeprefix("./"), kind is Kind.FOLDER
                if name in LOCAL_NAMES or gitignore_verdict(self, path + "/" * is_folder):
                    ignored.add(path)
                elif not is_folder:
                    files.append(path)
                elif name != ".git" and path.count("/") < MAX_FOLDER_DEPTH:
                    folders.append(path)
        return Inventory(sorted(files), frozenset(ignored))


def _kind_of(entry: "os.DirEntry[str]") -> Kind:
    if entry.is_file(follow_symlinks=False):
        return Kind.FILE
    if entry.is_symlink():
        return Kind.LINK
    return Kind.FOLDER if entry.is_dir() else Kind.OTHER
