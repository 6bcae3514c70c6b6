"""A script's text as the parsers get it, and the way back to its lines."""

from bisect import bisect_right
from functools import cache, cached_property
from importlib import import_module
from itertools import accumulate
from typing import TYPE_CHECKING

from claude_lint.source import BOM, LINE_BREAK, Source, Span, line_starts

if TYPE_CHECKING:
    import tree_sitter

GRAMMARS = {
    "shell": ("tree_sitter_bash", "language"),
    "javascript": ("tree_sitter_javascript", "language"),
    "typescript": ("tree_sitter_typescript", "language_typescript"),
}
ASCII_ONLY = bytes(range(128)) + b"_" * 128


@cache
def _grammar(language: str) -> "tree_sitter.Language":
    from tree_sitter import Language

    module, function = GRAMMARS[language]
    return Language(getattr(import_module(module), function)())


class Script:
    def __init__(self, text: str, language: str, source: Source | None = None) -> None:
        self.text = LINE_BREAK.sub("\n", text.removeprefix(BOM)) if source else text
        self.data = self.text.encode(errors="replace")
        self.language = language
        self._source = source
        self._lines: dict[int, Span] = {}

    def parse(self) -> "tree_sitter.Node":
        from tree_sitter import Parser

        # The Bash scanner indexes a C table by code point, and crashes on `{` before a high one. Offsets stay the same.
        data = self.data.translate(ASCII_ONLY) if self.language == "shell" else self.data
        root = Parser(_grammar(self.language)).parse(data + b"\n").root_node
        if root.has_error:
            raise SyntaxError
        return root

    def text_of(self, node: "tree_sitter.Node") -> str:
        return self.between(node.start_byte, node.end_byte)

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def place(self, node: "tree_sitter.Node") -> Span | None:
        return self.line(bisect_right(self._line_ends, node.start_byte))

    def line(self, index: int) -> Span | None:
        """Without its indentation. None for code that has no file of its own."""
        if self._source and index not in self._lines:
            line = self._source.line_at(self._line_starts[min(index, len(self._line_starts) - 1)])
            self._lines[index] = line._replace(start=line.end - len(line.text.lstrip()))
        return self._lines.get(index)

    @cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self._source.text if self._source else "")

    @cached_property
    def _line_ends(self) -> list[int]:
        return list(accumulate(len(line) + 1 for line in self.data.split(b"\n")))
