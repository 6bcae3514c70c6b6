"""Reading one origin's files, and collecting those that cannot be used."""

from typing import NamedTuple

from claude_lint.errors import UnreadableError
from claude_lint.project.document import Document, document_of
from claude_lint.project.origin import Origin, Scope
from claude_lint.source import Source, Span
from claude_lint.syntax.json import Json, parse_json
from claude_lint.tree import Kind, Tree


class Skipped(NamedTuple):
    """A file that looks like configuration, but is not read."""

    path: str
    kind: str
    reason: str
    remedy: str
    is_often_deliberate: bool = False
    named_at: Span | None = None
    """Where it is declared, if the file itself is not there."""
    is_material: bool = False
    """It lies among the commands for them to use, and is no mistake."""
    is_unreadable: bool = False
    """It is in the right place, and `reason` completes "the file ..."."""
    origin: Origin = Origin(Scope.PROJECT)


class Reader:
    """It lives only while its origin is read. What it skipped then goes into the result."""

    def __init__(self, tree: Tree, origin: Origin) -> None:
        self.tree = tree
        self.origin = origin
        self.skipped: list[Skipped] = []

    def source(self, path: str) -> Source | None:
        if self.tree.kind(path) in (None, Kind.FOLDER):
            return None
        try:
            return self.tree.source(path)
        except UnreadableError as error:
            self.note_unreadable(path, str(error))
            return None

    def document(self, path: str) -> Document | None:
        source = self.source(path)
        try:
            return document_of(source) if source else None
        except UnreadableError as error:
            self.note_unreadable(path, str(error))
            return None

    def json(self, path: str) -> Json | None:
        source = self.source(path)
        parsed = parse_json(source) if source else None
        if parsed and parsed.faults and parsed.faults[0].is_our_limit:
            self.note_unreadable(path, parsed.faults[0].reason)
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
                remedy, is_material = "change the extension to `.md`", is_data and kind == "command"
                self.note(Skipped(path, kind, reason, remedy, is_data, is_material=is_material))
            elif "." not in path.rpartition("/")[2]:
                self.is_reachable(path, kind)
        return found

    def is_reachable(self, path: str, kind: str) -> bool:
        """For a name that its folder lists. A link that leads nowhere is recorded."""
        if self.tree.kind(path) is not None:
            return True
        if self.tree.is_absent(path):
            return False
        if self.tree.leads_outside(path):
            reason = "it links outside the repository, which is read only with --user"
            self.note(Skipped(path, kind, reason, "move its target into the repository", True))
        else:
            # The target may be generated or installed.
            self.note(Skipped(path, kind, "it is a link to nothing", "fix or remove the link", True))
        return False

    def note(self, skipped: Skipped) -> None:
        self.skipped.append(skipped._replace(origin=self.origin))

    def note_unreadable(self, path: str, reason: str) -> None:
        self.note(Skipped(path, "setting" if path.endswith(".json") else "memory", reason, "", is_unreadable=True))
