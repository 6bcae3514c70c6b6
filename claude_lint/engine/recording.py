"""What a run read. The cache, `--watch`, `after-edit` and the editor all learn it here."""

from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any

from claude_lint.errors import UnreadableError
from claude_lint.tree import Inventory, Tree
from claude_lint.tree.disk import DiskTree

Answer = tuple[str, tuple[str, ...], str]
"""A method of the tree, its arguments, and a digest of what it gave."""


def _recorded(question: str) -> Any:
    return lambda self, *arguments: self.ask(question, *arguments)


class RecordingTree(Tree):
    def __init__(self, base: DiskTree) -> None:
        super().__init__(base.root, base.home)
        self._base = base
        self.answers: list[Answer] = []
        self.folders_listed: set[str] = set()
        """Those whose every name was wanted."""

    list_folder = _recorded("list_folder")
    read_link = _recorded("read_link")
    read_bytes = _recorded("read_bytes")
    has_execute_bit = _recorded("has_execute_bit")
    matches_ignore_rules = _recorded("matches_ignore_rules")
    is_stored_with_lf = _recorded("is_stored_with_lf")
    take_inventory = _recorded("take_inventory")

    def names(self, folder: str) -> list[str]:
        self.folders_listed.add(folder)
        return super().names(folder)

    def head(self) -> str:
        self.ask("shallow_commits")
        return str(self.ask("head"))

    def ask(self, question: str, *arguments: str) -> Any:
        try:
            answer = getattr(self._base, question)(*arguments)
        except UnreadableError as error:
            self.answers.append((question, arguments, str(error)))
            raise
        self.answers.append((question, arguments, digest(answer)))
        return answer

    def gives(self, answers: list[Answer]) -> bool:
        """In the order of the run, so a file is opened only once its folder is known to be unchanged."""
        for question, arguments, earlier in answers:
            with suppress(UnreadableError):
                self.ask(question, *arguments)
            if self.answers[-1][2] != earlier:
                return False
        return True

    @property
    def files_read(self) -> set[str]:
        return {paths[0] for question, paths, _ in self.answers if question == "read_bytes"}

    @property
    def paths_sought(self) -> set[str]:
        return {path for path in self._followed if not self._is_fenced_off(path)}


def digest(answer: object) -> str:
    if isinstance(answer, Inventory):
        answer = "\0\0".join(["\0".join(answer.files), *("\0".join(sorted(paths)) for paths in answer[1:])])
    elif isinstance(answer, Mapping):
        answer = "\0".join(sorted(map("/".join, answer.items())))
    return sha256(answer if isinstance(answer, bytes) else str(answer).encode("utf-8", "surrogatepass")).hexdigest()
