"""Following one memory file or rule through its imports, depth first and never twice, as the client does."""

import posixpath
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from claude_lint.client.memory import IMPORTABLE_EXTENSIONS, MAX_IMPORT_HOPS
from claude_lint.project import Project
from claude_lint.project.document import Document
from claude_lint.source import Span
from claude_lint.syntax.imports import MAX_IMPORTS, Mention, has_too_many_imports
from claude_lint.syntax.patterns import is_excluded


class Outcome(StrEnum):
    FOUND = "found"
    NOT_AN_IMPORT = "not-an-import"
    MISSING = "missing"
    FOLDER = "folder"
    UNSUPPORTED = "unsupported"
    OUTSIDE = "outside"
    TOO_DEEP = "too-deep"


class Import(NamedTuple):
    importer: Document
    mention: Mention
    target: str
    outcome: Outcome
    chain: tuple[Span, ...]
    """The imports that lead to the importer."""


class Visit(NamedTuple):
    path: str
    document: Document
    chain: tuple[Span, ...]
    is_excluded: bool


def has_importable_extension(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in IMPORTABLE_EXTENSIONS


class Walker:
    def __init__(self, project: Project) -> None:
        self.imports: dict[Span, Import] = {}
        self._project = project
        self._tree = project.tree
        self._excludes = project.settings.strings("claudeMdExcludes")
        approval = ("projects", self._tree.root, "hasClaudeMdExternalIncludesApproved")
        self._external_is_approved = project.state(*approval) is True

    def is_excluded(self, path: str) -> bool:
        return bool(self._excludes) and is_excluded(self._tree.absolute(path), self._excludes)

    def is_external(self, path: str) -> bool:
        """Whether a project file is barred from loading it."""
        real = self._tree.resolve(path) or path
        is_elsewhere = self._tree.leads_outside(path) or self._tree.relative(real, self._project.folder) is None
        return is_elsewhere and not self._external_is_approved

    def walk(self, path: str, seen: set[str], *, is_users: bool, chain: tuple[Span, ...] = ()) -> Iterator[Visit]:
        document = self._project.reader.document(path)
        if document is None or document.path in seen:
            return
        if self.is_excluded(path):
            yield Visit(path, document, chain, is_excluded=True)
            return
        if has_too_many_imports(document.body):
            self._project.reader.unreadable[path] = f"has more than the limit of {MAX_IMPORTS:,} imports"
            return
        seen.add(document.path)
        yield Visit(path, document, chain, is_excluded=False)
        for mention in document.mentions:
            target = self.target_of(document, mention.path or "")
            outcome = self._outcome(target, len(chain), is_users) if mention.path else Outcome.NOT_AN_IMPORT
            self.imports.setdefault(mention.span, Import(document, mention, target, outcome, chain))
            if outcome is Outcome.FOUND:
                yield from self.walk(target, seen, is_users=is_users, chain=(*chain, mention.span))

    def target_of(self, importer: Document, written: str) -> str:
        if written.startswith("~/"):
            return self._tree.join(self._tree.home or "/~", written[2:])
        return self._tree.join(self._tree.parent(importer.path), written)

    def _outcome(self, target: str, hops: int, is_users: bool) -> Outcome:
        if self._tree.kind(target) is None and not self._tree.leads_outside(target):
            return Outcome.MISSING
        if not is_users and self.is_external(target):
            return Outcome.OUTSIDE
        if self._tree.is_folder(target):
            return Outcome.FOLDER
        if not has_importable_extension(target):
            return Outcome.UNSUPPORTED
        return Outcome.TOO_DEEP if hops >= MAX_IMPORT_HOPS else Outcome.FOUND
