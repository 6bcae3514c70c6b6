"""What the readers that use tree-sitter share."""

from collections.abc import Iterable
from importlib import import_module
from typing import Any

from tree_sitter import Language, Parser

from claude_lint.hooks.facts import Fact, Line, form

Node = Any
ASCII_ONLY = bytes(range(128)) + b"_" * 128


class TreeReader:
    """A node of the type `x` is read by the method `_x`. Without one, it is computed from its children."""

    def __init__(self, text: str, language: str) -> None:
        self.data = text.encode(errors="replace") + b"\n"
        self.language = language

    def read_all(self) -> Fact:
        grammar = import_module(f"tree_sitter_{self.language}")
        parser = Parser(Language((getattr(grammar, "language", None) or grammar.language_typescript)()))
        # The Bash scanner indexes a C table by code point, and crashes on `{` before a high one. Offsets stay the same.
        root = parser.parse(self.data.translate(ASCII_ONLY) if self.language == "bash" else self.data).root_node
        if root.has_error:
            raise SyntaxError
        return self.block(root.named_children)

    def read(self, node: Node) -> Fact:
        if node is None:
            return None
        if method := getattr(self, f"_{node.type}", None):
            return method(node)
        parts = self.each(node)
        return parts[0] if len(parts) == 1 == node.child_count else form("computed", *parts)

    def field(self, node: Node, name: str) -> Fact:
        return self.read(node.child_by_field_name(name))

    def each(self, node: Node) -> list[Fact]:
        return [self.read(child) for child in children(node)]

    def block(self, nodes: Iterable[Node]) -> list[Fact]:
        return [Line(node.start_point[0] + 1, self.read(node)) for node in nodes if node.type != "comment"]

    def text(self, node: Node) -> str:
        return self.between(node.start_byte, node.end_byte) if node else ""

    def between(self, start: int, end: int) -> str:
        return self.data[start:end].decode(errors="replace")

    def pieces(self, start: int, end: int, holes: Iterable[Node], unescape: Any) -> Fact:
        """A string whose holes are filled in."""
        parts: list[Fact] = []
        for hole in holes:
            parts += unescape(self.between(start, hole.start_byte)), self.read(hole)
            start = hole.end_byte
        return form("join", *filter(None, [*parts, unescape(self.between(start, end))]))


def children(node: Node, *types: str) -> list[Node]:
    named = node.named_children if node else ()
    return [child for child in named if (child.type in types if types else child.type != "comment")]
