"""Findings and new texts, in the terms of the Language Server Protocol."""

import re
from collections.abc import Iterator, Mapping
from difflib import SequenceMatcher
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types
from pygls.workspace import PositionCodec

from claude_lint.engine.writer import in_safe_order
from claude_lint.finding import Finding, Severity
from claude_lint.report.summary import with_advice
from claude_lint.source import BOM, Source, Span
from claude_lint.tree import Tree
from claude_lint.tree.memory import Texts

NAME = "claude-lint"
_LINES = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEVERITIES = {
    Severity.ERROR: types.DiagnosticSeverity.Error,
    Severity.WARNING: types.DiagnosticSeverity.Warning,
    Severity.NOTE: types.DiagnosticSeverity.Hint,
}


class Buffer(NamedTuple):
    uri: str
    file: str
    real_file: str
    version: int
    text: str


def failure_diagnostic(reason: str) -> types.Diagnostic:
    first_line = types.Range(types.Position(0, 0), types.Position(1, 0))
    return types.Diagnostic(first_line, f"the check is incomplete: {reason}", _SEVERITIES[Severity.ERROR], source=NAME)


class Translator(NamedTuple):
    tree: Tree
    codec: PositionCodec
    buffers: Mapping[str, Buffer]
    """By real file, since the editor may have opened it through a link."""

    def document(self, path: str) -> types.OptionalVersionedTextDocumentIdentifier:
        file = Path(self.tree.absolute(path))
        buffer = self.buffers.get(str(file))
        uri, version = (buffer.uri, buffer.version) if buffer else (file.as_uri(), None)
        return types.OptionalVersionedTextDocumentIdentifier(uri=uri, version=version)

    def position(self, source: Source, offset: int) -> types.Position:
        line, column = source.position(offset)
        return types.Position(line - 1, self.codec.client_num_units(source.text[offset - column + 1 : offset]))

    def range(self, span: Span) -> types.Range:
        return types.Range(self.position(span.source, span.start), self.position(span.source, span.end))

    def diagnostic(self, finding: Finding) -> types.Diagnostic:
        related = [
            types.DiagnosticRelatedInformation(types.Location(self.document(span.path).uri, self.range(span)), label)
            for span, label in finding.related
        ]
        return types.Diagnostic(
            self.range(finding.span),
            with_advice(finding),
            _SEVERITIES[finding.severity],
            code=finding.rule,
            source=NAME,
            related_information=related or None,
        )

    def edit(self, texts: Texts) -> types.WorkspaceEdit:
        changes: list[types.TextDocumentEdit | types.CreateFile | types.RenameFile | types.DeleteFile] = []
        old = {path: self.tree.source(path) for path in texts if self.tree.is_file(path)}
        for path in in_safe_order(texts, {path: source.text for path, source in old.items()}):
            document, text = self.document(path), texts[path]
            if path not in old:
                changes.append(types.CreateFile(document.uri))
            if text is None:
                changes.append(types.DeleteFile(document.uri))
            elif edits := list(self._line_edits(old.get(path) or Source(path), text)):
                changes.append(types.TextDocumentEdit(document, edits))
        return types.WorkspaceEdit(document_changes=changes)

    def _line_edits(self, source: Source, text: str) -> Iterator[types.TextEdit]:
        """A BOM is the editor's business."""
        old, new = (_LINES.findall(each.removeprefix(BOM)) for each in (source.text, text))
        starts = list(accumulate(map(len, old), initial=int(source.text.startswith(BOM))))
        for tag, low, high, first, last in SequenceMatcher(None, old, new).get_opcodes():
            if tag != "equal":
                yield types.TextEdit(self.range(source.span(starts[low], starts[high])), "".join(new[first:last]))
