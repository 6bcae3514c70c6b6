"""A JSON or YAML value that knows where it was written."""

from typing import NamedTuple

from claude_lint.source import Source, Span

MAX_NESTING = 64
MAX_VALUES = 50_000


class Node(NamedTuple):
    value: "str | bool | int | float | list[Node] | dict[str, Node] | None"
    span: Span
    key_span: Span | None = None
    """Where its key stands, for a member of a mapping."""

    @classmethod
    def empty(cls, source: Source) -> "Node":
        return cls({}, source.span(0, 0))

    @property
    def members(self) -> "dict[str, Node]":
        return self.value if isinstance(self.value, dict) else {}

    @property
    def items(self) -> "list[Node]":
        return self.value if isinstance(self.value, list) else []

    @property
    def string(self) -> str:
        return self.value if isinstance(self.value, str) else ""

    @property
    def number(self) -> float | None:
        return self.value if isinstance(self.value, int | float) and not isinstance(self.value, bool) else None

    @property
    def as_text(self) -> str:
        """A scalar as JavaScript would print it. Anything else is empty."""
        if isinstance(self.value, bool | int | float):
            return str(self.value).lower().removesuffix(".0")
        return self.string

    @property
    def anchor(self) -> Span:
        """What to point at: the key, if there is one."""
        return self.key_span or self.span

    def get(self, *keys: str) -> "Node":
        """The member at that path, or a null that points at the nearest thing that exists."""
        node = self
        for key in keys:
            node = node.members.get(key) or Node(None, node.anchor)
        return node
