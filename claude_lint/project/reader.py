"""Reading configuration files, and keeping track of those that cannot be used."""

from enum import StrEnum
from typing import NamedTuple

from claude_lint.errors import UnreadableError
from claude_lint.project.document import Document, document_of
from claude_lint.source import Source, Span
from claude_lint.syntax.json import Json, parse_json
from claude_lint.tree import Kind, Tree


class Mistake(StrEnum):
    """Why a file that looks like configuration is not read."""

    LETTER_CASE = "letter-case"
    EXTENSION = "extension"
    FLAT_SKILL = "flat-skill"
    DEEP_SKILL = "deep-skill"
    PLACE = "place"
    DANGLING = "dangling"
    OUTSIDE = "outside"


class Misplaced(NamedTuple):
    path: str
    kind: str
    mistake: Mistake
    reason: str
    remedy: str
    is_often_deliberate: bool = False
    named_at: Span | None = None
    """Where it is declared, if the file itself is not there."""


class Reader:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.unreadable: dict[str, str] = {}
        self.misplaced: dict[str, Misplaced] = {}

    def source(self, path: str) -> Source | None:
        if self.tree.kind(path) in (None, Kind.FOLDER):
            return None
        try:
            return self.tree.source(path)
        except UnreadableError as error:
            self.unreadable[path] = str(error)
            return None

    def document(self, path: str) -> Document | None:
        source = self.source(path)
        try:
            return document_of(source) if source else None
        except UnreadableError as error:
            self.unreadable[path] = str(error)
            return None

    def json(self, path: str) -> Json | None:
        source = self.source(path)
        parsed = parse_json(source) if source else None
        if parsed and parsed.faults and parsed.faults[0].is_our_limit:
            self.unreadable[path] = parsed.faults[0].reason
            return None
        return parsed

    def markdown_files(self, folder: str, kind: str) -> list[str]:
        """Every `.md` file at any depth. Near misses are recorded."""
        found = []
        for path in self.tree.walk(folder):
            if path.endswith(".md"):
                found += [path] if self.is_reachable(path, kind) else []
            elif path.lower().endswith((".md", ".mdc", ".markdown", ".mdx", ".txt")):
                reason = "only files that end in lower-case `.md` are read there"
                is_data = kind != "rule" and not path.lower().endswith(".md")
                self.note(Misplaced(path, kind, Mistake.EXTENSION, reason, "change the extension to `.md`", is_data))
            elif "." not in path.rpartition("/")[2]:
                self.is_reachable(path, kind)
        return found

    def is_reachable(self, path: str, kind: str) -> bool:
        """For a name that its folder lists. A link that leads nowhere is recorded."""
        if self.tree.kind(path) is not None:
            return True
        if self.tree.leads_outside(path):
            reason = "it links outside the repository, which is read only with --user"
            self.note(Misplaced(path, kind, Mistake.OUTSIDE, reason, "move its target into the repository", True))
        else:
            # The target may be generated, installed or in a submodule.
            self.note(
                Misplaced(path, kind, Mistake.DANGLING, "it is a link to nothing", "mend or remove the link", True)
            )
        return False

    def note(self, misplaced: Misplaced) -> None:
        self.misplaced[misplaced.path] = misplaced
