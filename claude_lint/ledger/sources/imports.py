"""Following one memory file or rule through its imports, depth first and never twice, as the client does."""

import posixpath
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from claude_lint.client.memory import IMPORTABLE_EXTENSIONS, MAX_IMPORT_HOPS
from claude_lint.project import Project
from claude_lint.project.document import Document
from claude_lint.project.origin import Scope
from claude_lint.project.reader import Reader
from claude_lint.source import Span
from claude_lint.syntax.imports import MAX_IMPORTS, Mention, has_too_many_imports
from claude_lint.syntax.patterns import is_excluded
from claude_lint.tree import Tree


class Resolution(StrEnum):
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
    resolution: Resolution
    chain: tuple[Span, ...]
    """The imports that lead to the importer."""


class Visit(NamedTuple):
    path: str
    document: Document
    chain: tuple[Span, ...]
    is_excluded: bool


def has_importable_extension(path: str) -> bool:
    return posixpath.splitext(path)[1].lower() in IMPORTABLE_EXTENSIONS


def import_target(tree: Tree, importer: Document, written: str) -> str:
    """The path that `@written` stands for."""
    return tree.expand_home(written) if written.startswith("~/") else tree.join(tree.parent(importer.path), written)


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

    def walk(self, reader: Reader, path: str, seen: set[str], chain: tuple[Span, ...] = ()) -> Iterator[Visit]:
        document = reader.document(path)
        if document is None or document.path in seen:
            return
        if self.is_excluded(path):
            yield Visit(path, document, chain, is_excluded=True)
            return
        if has_too_many_imports(document.body):
            reader.note_unreadable(path, f"has more than the limit of {MAX_IMPORTS:,} imports")
            return
        seen.add(document.path)
        yield Visit(path, document, chain, is_excluded=False)
        is_users = reader.origin.scope is Scope.USER
        for mention in document.mentions:
            target = import_target(self._tree, document, mention.path or "")
            resolution = self._resolve(target, len(chain), is_users) if mention.path else Resolution.NOT_AN_IMPORT
            self.imports.setdefault(mention.span, Import(document, mention, target, resolution, chain))
            if resolution is Resolution.FOUND:
                yield from self.walk(reader, target, seen, (*chain, mention.span))

    def _resolve(self, target: str, hops: int, is_users: bool) -> Resolution:
        if self._tree.kind(target) is None and not self._tree.leads_outside(target):
            return Resolution.MISSING
        if not is_users and self.is_external(target):
            return Resolution.OUTSIDE
        if self._tree.is_folder(target):
            return Resolution.FOLDER
        if not has_importable_extension(target):
            return Resolution.UNSUPPORTED
        return Resolution.TOO_DEEP if hops >= MAX_IMPORT_HOPS else Resolution.FOUND
