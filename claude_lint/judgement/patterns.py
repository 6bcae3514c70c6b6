"""Whether a `paths:` pattern can match anything in this repository."""

import re

from claude_lint.project import Project
from claude_lint.syntax.patterns import FileIndex


class PatternTester:
    def __init__(self, project: Project) -> None:
        self._tree = project.tree
        self._indexes = project.files, FileIndex([f"{path}/" for path in project.tree.inventory.ignored])
        self._known: dict[tuple[str, str], bool] = {}

    def is_alive(self, patterns: str, base: str) -> bool:
        if (patterns, base) not in self._known:
            self._known[patterns, base] = any(self._finds_a_file(pattern, base) for pattern in patterns.split(", "))
        return self._known[patterns, base]

    def _finds_a_file(self, pattern: str, base: str) -> bool:
        if any(next(index.matching(pattern, base), None) for index in self._indexes):
            return True
        # What lies in an ignored folder or a submodule is not listed, but can be read.
        folder = self._tree.join(base, re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0].lstrip("/") or ".")
        is_unlisted = self._tree.is_folder(folder) and not next(self._indexes[0].containing(f"\0{folder}/"), None)
        return folder != base and is_unlisted and not pattern.startswith(("./", "../"))
