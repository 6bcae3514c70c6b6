"""Whether a `paths:` pattern can match anything in this repository."""

import re
from itertools import islice

from claude_lint.project import Project
from claude_lint.syntax.patterns import FileIndex, PathScope


class PatternTester:
    def __init__(self, project: Project) -> None:
        self._tree = project.tree
        self._indexes = project.files, FileIndex([f"{path}/" for path in project.tree.inventory.ignored])
        self._known: dict[tuple[str, str], bool] = {}

    def is_alive(self, patterns: str, base: str) -> bool:
        if (patterns, base) not in self._known:
            self._known[patterns, base] = any(self._finds_a_file(pattern, base) for pattern in patterns.split(", "))
        return self._known[patterns, base]

    def is_futile(self, negation: str, scope: PathScope, base: str) -> bool:
        """Whether the files that a `!` pattern names are all in scope even so."""
        named = [
            self._tree.relative(path, base) or path
            for path in islice(self._indexes[0].matching(negation[1:], base), 20)
        ]
        return bool(named) and all(map(scope.matches, named))

    def awaits_generated_files(self, pattern: str, base: str) -> bool:
        """Whether it points into a gitignored folder, which a fresh checkout lacks."""
        folder = self._folder_of(pattern, base)
        return folder != base and self._tree.would_ignore(f"{folder}/any")

    def _folder_of(self, pattern: str, base: str) -> str:
        return self._tree.join(base, re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0].lstrip("/") or ".")

    def _finds_a_file(self, pattern: str, base: str) -> bool:
        if any(next(index.matching(pattern, base), None) for index in self._indexes):
            return True
        # What lies in an ignored folder or a submodule is not listed, but can be read.
        folder = self._folder_of(pattern, base)
        is_unlisted = self._tree.is_folder(folder) and not next(self._indexes[0].containing(f"\0{folder}/"), None)
        return folder != base and is_unlisted and not pattern.startswith(("./", "../"))
