"""YAML 1.2 values with positions, built from PyYAML's events.

Events rather than `compose`, because they let us stop at a limit before anything recurses, and because
PyYAML's own scalars follow YAML 1.1, where `1:30`, `no` and dates are not text.
"""

import re
from collections.abc import Callable, Iterator
from typing import Any

import yaml

from claude_lint.regexes import deferred
from claude_lint.source import Span
from claude_lint.syntax.node import MAX_NESTING, Node

Locator = Callable[[int, int], Span]
"""From a range in the YAML text to a place in the user's file."""

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_WORDS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = deferred(r"[-+]?(?:\d{1,15}(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d{1,2})?", re.ASCII)
_BASED_NUMBER = deferred(r"0x[0-9a-fA-F]{1,12}|0o[0-7]{1,15}")
# PyYAML rejects these, or takes them for line breaks, where the client reads them as text.
_ODD = deferred("[\0-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")
_STAND_IN = deferred("[\U000f0000-\U000f2029\U000ffeff-\U000fffff]")
_UNINDENTED_LINE = deferred(r"\n(?=\S)")
# PyYAML also rejects JSON's way to escape an emoji, so the two backslashes are hidden from it.
_PAIR_MARK = "\U00100000"
_ESCAPED_PAIR = deferred(r"(?<!\\)\\(u[dD][89abAB][0-9a-fA-F]{2})\\(u[dD][c-fC-F][0-9a-fA-F]{2})")
_MARKED_PAIR = deferred(f"{_PAIR_MARK}(u[0-9a-fA-F]{{4}}){_PAIR_MARK}(u[0-9a-fA-F]{{4}})")


class YamlError(Exception):
    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason)
        self.offset = offset


def parse_yaml(text: str, locate: Locator) -> Node:
    readable = _ODD.sub(lambda match: chr(0xF0000 + ord(match[0])), text)
    readable = _ESCAPED_PAIR.sub(rf"{_PAIR_MARK}\1{_PAIR_MARK}\2", readable)
    try:
        return _Builder(text, yaml.parse(readable, _LOADER), locate).document()
    except yaml.MarkedYAMLError as error:
        is_unfinished = error.context_mark and (error.context or "").startswith("while scanning")
        mark = error.context_mark if is_unfinished else error.problem_mark
        raise YamlError(error.problem or "invalid YAML", mark.index if mark else 0) from error


class _Builder:
    def __init__(self, text: str, events: Iterator[Any], locate: Locator) -> None:
        self._text = text
        self._events = events
        self._locate = locate
        # An alias shares its anchor's node and nothing walks nodes deeply, so aliases cannot multiply work.
        self._anchors: dict[str, Node] = {}

    def document(self) -> Node:
        roots = [self._node(event, 0) for event in self._events if isinstance(event, yaml.NodeEvent)]
        return roots[0] if roots else Node(None, self._locate(0, 0))

    def _node(self, event: Any, depth: int) -> Node:
        start, end = event.start_mark.index, event.end_mark.index
        if depth > MAX_NESTING:
            raise YamlError(f"nested deeper than the limit of {MAX_NESTING} levels", start)
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise YamlError("a value that starts with `*` needs quotes", start)
            return Node(self._anchors[event.anchor].value, self._locate(start, end))
        if isinstance(event, yaml.ScalarEvent):
            if event.style in ("'", '"') and _UNINDENTED_LINE.search(self._text, start, end):
                raise YamlError("a quoted value goes on in a line that is not indented", start)
            value = _MARKED_PAIR.sub(_decode_pair if event.style == '"' else r"\\\1\\\2", event.value)
            node = Node(_scalar(value, is_plain=not event.style), self._locate(start, end))
        else:
            node = self._collection(event, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _collection(self, opening: Any, depth: int) -> Node:
        children: list[Node] = []
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            children.append(self._node(event, depth + 1))
        span = self._locate(opening.start_mark.index, event.end_mark.index)  # type: ignore[union-attr]
        if not opening.flow_style:
            span = span._replace(end=children[-1].span.end)
        if isinstance(opening, yaml.SequenceStartEvent):
            return Node(children, span)
        pairs = zip(children[::2], children[1::2], strict=True)
        return Node({key.as_text: value._replace(key_span=key.span) for key, value in pairs}, span)


def _scalar(text: str, *, is_plain: bool) -> str | bool | float | None:
    if is_plain and text.lower() in _WORDS and text in (text.lower(), text.title(), text.upper()):
        return _WORDS[text.lower()]
    if is_plain and _NUMBER.fullmatch(text):
        return float(text)
    if is_plain and _BASED_NUMBER.fullmatch(text):
        return float(int(text, 0))
    return _STAND_IN.sub(lambda match: chr(ord(match[0]) - 0xF0000), text)


def _decode_pair(match: re.Match[str]) -> str:
    return bytes.fromhex(match[1][1:] + match[2][1:]).decode("utf-16-be", "replace")
