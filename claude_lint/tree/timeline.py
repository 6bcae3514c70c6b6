"""The commits of the main line, each as a tree that opens only the folders that are asked for."""

import os
import re
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import NamedTuple

from claude_lint.caches import project_cache
from claude_lint.errors import LintError
from claude_lint.source import Source
from claude_lint.tree import git
from claude_lint.tree.base import Kind
from claude_lint.tree.objects import SUBMODULE, Objects, Stored, is_checked_out
from claude_lint.tree.stored import StoredTree

_FOLDER = "40000"


class Commit(NamedTuple):
    name: str
    date: datetime
    """When it reached the main line."""
    subject: str
    top: Stored


def main_line(root: str) -> list[Commit]:
    """HEAD and its first parents, the oldest first."""
    flags = "--first-parent", "--reverse", "--no-show-signature", "--encoding=UTF-8", "-z", "--format=%H %T %ct %s"
    rows = git.run(root, "log", *flags, "HEAD", "--").decode(errors="replace").split("\0")[:-1]
    objects = Objects(root)
    return [
        Commit(name, datetime.fromtimestamp(int(time or 0), UTC), subject, Stored(_FOLDER, top, objects))
        for name, top, time, subject in (row.split(" ", 3) for row in rows)
    ]


class Snapshot(StoredTree):
    """Its inventory is empty. Only memory in subfolders is found through that, and it is no part of the fixed cost."""

    def __init__(self, root: str, commit: Commit, earlier: "Snapshot | None") -> None:
        super().__init__(root, {})
        self._entries["."] = self._last_checked = commit.top
        # A file that is unchanged keeps its source, and so its parse.
        self._kept = {(path, earlier._entries[path]): s for path, s in earlier._sources.items()} if earlier else {}

    def list_folder(self, real: str) -> Mapping[str, Kind]:
        folder = self._entries[real]
        if folder.mode == SUBMODULE:
            if not is_checked_out(self.absolute(real)):
                return {}
            folder = folder._replace(objects=Objects(self.absolute(real)))
        inside, prefix = _inside(folder), "" if real == "." else f"{real}/"
        self._entries |= {prefix + name: entry for name, entry in inside.items()}
        return {name: Kind.FOLDER if entry.mode == _FOLDER else entry.kind for name, entry in inside.items()}

    def source(self, path: str) -> Source:
        if (real := self.resolve(path)) and (kept := self._kept.get((real, self._entries[real]))):
            self._sources[real] = kept
        return super().source(path)

    def reads_the_same_at(self, later: Commit) -> bool:
        """Whether that commit has every listing, file and link that was read here. Ask about each in turn."""
        last, self._last_checked = self._last_checked, later.top
        return self._is_same(".", last, later.top)

    def _is_same(self, real: str, old: Stored, new: Stored) -> bool:
        if old == new:
            return True
        if real not in self._listings:
            return old.mode == new.mode and old.kind is not Kind.LINK and real not in self._sources
        if not old.mode == new.mode == _FOLDER:
            return False
        before, after = _inside(old), _inside(new)
        changed = (name for name in before if before[name] != after[name])
        return before.keys() == after.keys() and all(
            self._is_same(self.join(real, name), before[name], after[name]) for name in changed
        )


@project_cache(4096)
def _inside(folder: Stored) -> dict[str, Stored]:
    if (data := folder.objects.read(f"{folder.name}^{{tree}}")) is None:
        raise LintError(f"this clone or one of its submodules lacks {folder.name[:12]}: fetch all of its history")
    rows = re.findall(rb"(?s)(\d+) ([^\0]+)\0(.{%d})" % (len(folder.name) // 2), data)
    return {os.fsdecode(name): Stored(mode.decode(), raw.hex(), folder.objects) for mode, name, raw in rows}
