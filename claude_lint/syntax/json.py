"""JSON with positions. Comments and trailing commas are recorded and read past, so that they can be fixed."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.caches import project_cache
from claude_lint.regexes import deferred
from claude_lint.source import BOM, Source, Span
from claude_lint.syntax.node import MAX_NESTING, MAX_VALUES, Node
from claude_lint.wording import quoted

_TOKEN = deferred(
    r"""(?P<comment>//[^\r\n]*|/\*.*?(?:\*/|\Z))
      | (?P<scalar>"(?:[^"\\\r\n]++|\\.)*+"|-?[0-9][0-9.eE+-]{0,99}|true|false|null)
      | (?P<other>\w+|[^ \t\r\n]|\Z)""",
    re.VERBOSE | re.DOTALL,
)


class Fault(NamedTuple):
    span: Span
    reason: str
    is_removable: bool = False
    """Deleting the span fixes it."""
    is_our_limit: bool = False


class Json(NamedTuple):
    root: Node
    faults: tuple[Fault, ...] = ()
    overwritten_keys: tuple[Span, ...] = ()
    """Those whose value a later key of the same name replaces with another."""


class _StopError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


@project_cache(64)
def parse_json(source: Source) -> Json:
    if not source.text.removeprefix(BOM).strip():
        return Json(Node.empty(source))
    try:
        return _Parser(source).parse()
    except _StopError as stop:
        return Json(Node.empty(source), (stop.fault,))


class _Parser:
    def __init__(self, source: Source) -> None:
        self._source = source
        self._faults: list[Fault] = []
        self._overwritten: list[Span] = []
        self._tokens = self._scan()
        self._next = next(self._tokens)

    def parse(self) -> Json:
        root = self._value(0)
        self._expect("")
        return Json(root, tuple(sorted(self._faults, key=lambda fault: fault.span.start)), tuple(self._overwritten))

    def _scan(self) -> Iterator[Span]:
        text = self._source.text
        for count, match in enumerate(_TOKEN.finditer(text, int(text.startswith(BOM)))):
            span = self._source.span(*match.span())
            if count > 4 * MAX_VALUES:
                raise _StopError(Fault(span, f"holds more than {MAX_VALUES:,} values", is_our_limit=True))
            if match["comment"]:
                self._faults.append(Fault(span, "JSON allows no comments", is_removable=True))
            else:
                yield span

    def _take(self) -> Span:
        taken, self._next = self._next, next(self._tokens, self._next)
        return taken

    def _expect(self, *texts: str) -> Span:
        if self._next.text not in texts:
            raise self._unexpected(" or ".join(f"`{text}`" if text else "the end of the file" for text in texts))
        return self._take()

    def _unexpected(self, wanted: str) -> _StopError:
        text = self._next.text
        found = f"U+{ord(text[0]):04X}" if text and not text.isprintable() else quoted(text, 20)
        return _StopError(Fault(self._next, f"expected {wanted}, found {found if text else 'the end of the file'}"))

    def _value(self, depth: int) -> Node:
        if depth > MAX_NESTING:
            raise _StopError(Fault(self._next, f"is nested deeper than {MAX_NESTING} levels", is_our_limit=True))
        if self._next.text in ("{", "["):
            return self._container(depth + 1)
        try:
            value = json.loads(self._next.text, parse_constant=int)  # int refuses NaN and Infinity
        except ValueError:
            is_string = self._next.text.startswith('"')
            raise self._unexpected("a closed string with valid escapes" if is_string else "a value") from None
        return Node(value, self._take())

    def _container(self, depth: int) -> Node:
        opener = self._take()
        closer = "}" if opener.text == "{" else "]"
        members: dict[str, Node] = {}
        items: list[Node] = []
        while self._next.text != closer:
            if closer == "]":
                items.append(self._value(depth))
            elif self._next.text.startswith('"'):
                key = self._value(depth)
                self._expect(":")
                value = self._value(depth)._replace(key_span=key.span)
                earlier = members.get(key.string, value)
                if earlier is not value and earlier.span.text != value.span.text and key.string[:1].isalpha():
                    self._overwritten.append(earlier.anchor)
                members[key.string] = value
            else:
                raise self._unexpected("a key in double quotes")
            if self._next.text != closer:
                comma = self._expect(",", closer)
                if self._next.text == closer:
                    self._faults.append(Fault(comma, "JSON allows no trailing comma", is_removable=True))
        return Node(members if closer == "}" else items, self._source.span(opener.start, self._take().end))
