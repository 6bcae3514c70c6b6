"""One reader for each language, which turns a syntax tree into facts."""

from collections.abc import Callable, Iterable, Mapping
from importlib import import_module
from typing import Any

from claude_lint.caches import project_cache
from claude_lint.hooks.facts import fact

Node = Any
ASCII_ONLY = bytes(range(128)) + b"_" * 128


@project_cache(64)  # a project's hooks often share their libraries
def facts_of(language: str, text: str) -> Any:
    """None if it does not parse."""
    try:
        return import_module(f"{__name__}.{language.replace('type', 'java')}").Reader(text).read_all(language)
    except (SyntaxError, ValueError, MemoryError):  # Python's parser reports deep nesting as a lack of memory
        return None


class TreeReader:
    """A node of the type `x` is read by its shape, or by the method `_x`. With neither, it is computed."""

    SHAPES: Mapping[str, str]
    """From types of node to a kind of fact, and the fields that are its parts. With no fields, its children are.

    Three kinds make no fact: a `block` of statements, the node's `first` part, and its `source` text.
    """

    def __init__(self, text: str) -> None:
        self.data = text.encode(errors="replace") + b"\n"
        self.shapes = {each: shape.split() for types, shape in self.SHAPES.items() for each in types.split()}

    def read_all(self, language: str) -> Any:
        from tree_sitter import Language, Parser

        grammar = import_module(f"tree_sitter_{language}")
        parser = Parser(Language((getattr(grammar, "language", None) or grammar.language_typescript)()))
        # The Bash scanner indexes a C table by code point, and crashes on `{` before a high one. Offsets stay the same.
        root = parser.parse(self.data.translate(ASCII_ONLY) if language == "bash" else self.data).root_node
        return None if root.has_error else self.block(children(root))

    def read(self, node: Node) -> Any:
        if node is None:
            return None
        if method := getattr(self, "_" + (name := self.type_of(node)), None):
            return method(node)
        kind, *fields = self.shapes.get(name) or ["first" if self.is_wrapper(node) else "computed"]
        if kind in ("block", "source"):
            return self.block(children(node)) if kind == "block" else self.text(node)
        parts = [self.field(node, each) for each in fields] or self.each(node)
        return parts[0] if kind == "first" else fact(kind, *parts)

    def type_of(self, node: Node) -> str:
        return str(node.type)

    def is_wrapper(self, node: Node) -> bool:
        return bool(node.child_count == 1 == node.named_child_count)

    def field(self, node: Node, name: str) -> Any:
        return self.read(node.child_by_field_name(name))

    def each(self, node: Node) -> list[Any]:
        return [self.read(child) for child in children(node)]

    def block(self, nodes: Iterable[Node]) -> list[Any]:
        return [fact("line", node.start_point[0] + 1, self.read(node)) for node in nodes]

    def text(self, node: Node) -> str:
        return self.data[node.start_byte : node.end_byte].decode(errors="replace") if node else ""

    def string(self, kind: str, start: int, end: int, holes: Iterable[Node], unescape: Callable[[str], Any]) -> Any:
        parts: list[Any] = []
        for hole in holes:
            # A grammar may count the white space before a hole as its own.
            before = self.data[start : hole.end_byte - len(self.data[hole.start_byte : hole.end_byte].lstrip())]
            parts += unescape(before.decode(errors="replace")), self.read(hole)
            start = hole.end_byte
        last = unescape(self.data[start:end].decode(errors="replace"))
        return fact(kind, *filter(None, [*parts, last])) if parts else last


def children(node: Node, *types: str) -> list[Node]:
    named = node.named_children if node else ()
    return [child for child in named if (child.type in types if types else child.type != "comment")]
