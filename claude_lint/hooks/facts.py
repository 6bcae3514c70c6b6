"""The one shape into which every language is read. A string or a number stands for itself, and a list is a block."""

from collections.abc import Sequence
from typing import Any, NamedTuple

ELSEWHERE, STDIN, STDOUT, STDERR = range(-1, 3)
OPERATORS = {"==": "equals", "in": "among", ">": "exceeds", "+": "add", "*": "repeated", "/": "path", "%": "format"}
OPPOSITES = {"!=": "==", "not in": "in", "<=": ">", ">=": "<"}
GROWS = {"append": "list", "push": "list", "extend": "words"}


class Fact(NamedTuple):
    kind: str
    """A method of `Flow`, which decides when its parts are visited, or a meaning, which is given their values."""
    parts: tuple[Any, ...]


def fact(kind: str, *parts: Any) -> Fact:
    return Fact(kind, parts)


SELF = fact("name", "self")


def choice(arms: Sequence[tuple[Any, Any]], otherwise: Any = None) -> Any:
    """The first arm whose test holds."""
    for test, body in reversed(arms):
        otherwise = fact("branch", test, body, otherwise)
    return otherwise


def binary(left: Any, sign: str, right: Any) -> Fact:
    """The sign is spelt as in C."""
    if sign in ("&&", "||"):
        return fact("branch", left, right, ...) if sign == "&&" else fact("branch", left, ..., right)
    if sign in OPPOSITES:
        return fact("not", binary(left, OPPOSITES[sign], right))
    return fact("exceeds", right, left) if sign == "<" else fact(OPERATORS.get(sign, "computed"), left, right)


def call(callee: Any, arguments: Sequence[Any], named: Sequence[Any] = ()) -> Fact:
    """`named` has each keyword and then its value."""
    owner, key = callee.parts if isinstance(callee, Fact) and callee.kind == "member" else (callee, "")
    if isinstance(key, str) and key in GROWS:
        return fact("change", owner, fact("words", owner, fact(GROWS[key], *arguments)))
    return fact("call", owner, key, fact("record", *named), *arguments)


def collect(target: Any, over: Any, test: Any, item: Any) -> Fact:
    """A comprehension, `map` or `filter`."""
    items = fact("name", "the items")
    turn = fact("branch", test, call(fact("member", items, "append"), [item]))
    return fact("scope", fact("declare", items, fact("list")), fact("loop", target, over, turn), items)
