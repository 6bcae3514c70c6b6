"""Checking a JSON value against the shapes in `client.settings`."""

from collections.abc import Callable, Iterator, Mapping

from claude_lint.syntax.json import Fault
from claude_lint.syntax.node import Node
from claude_lint.wording import listed, quoted

_TESTS: dict[str, Callable[[Node], bool]] = {
    "true or false": lambda node: isinstance(node.value, bool),
    "a string": lambda node: isinstance(node.value, str),
    "anything but a string": lambda node: not isinstance(node.value, str),
    "an object": lambda node: isinstance(node.value, dict),
    "an object or a boolean": lambda node: isinstance(node.value, dict | bool),
    "a list": lambda node: isinstance(node.value, list),
    "a list of strings": lambda node: (
        isinstance(node.value, list) and all(isinstance(i.value, str) for i in node.items)
    ),
    "a number above 0": lambda node: (node.number or 0) > 0,
    "a whole number above 0": lambda node: (node.number or 0) > 0 and (node.number or 0) % 1 == 0,
    "a number above 0 and at most 1": lambda node: 0 < (node.number or 0) <= 1,
}


def shape_faults(root: Node, shapes: Mapping[str, str | tuple[str, ...]]) -> Iterator[Fault]:
    for key, node in root.members.items():
        members = ((f"{key}.{inner}", f"{key}.*", child) for inner, child in node.members.items())
        for name, wildcard, value in ((key, "", node), *members):
            shape = shapes.get(name) or shapes.get(wildcard)
            if isinstance(shape, tuple) and value.string not in shape:
                yield Fault(value.span, f"{quoted(name)} must be {listed([f'`{word}`' for word in shape], 9, 'or')}")
            elif isinstance(shape, str) and not _TESTS[shape](value):
                yield Fault(value.span, f"{quoted(name)} must be {shape}")
