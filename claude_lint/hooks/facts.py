"""The few facts into which every language is read. A string or number stands for itself, and a list is a block."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

Fact = Any
ELSEWHERE, STDIN, STDOUT, STDERR = range(-1, 3)
OPERATORS = {"==": "equals", "in": "among", ">": "exceeds", "+": "add", "/": "path", "%": "format", "*": "repeat"}
OPPOSITES = {"!=": "==", "not in": "in", "<=": ">", ">=": "<"}


class Line(NamedTuple):
    number: int
    body: Fact


class Name(NamedTuple):
    """A variable of the shell or the environment starts with `$`."""

    name: str


class Known(NamedTuple):
    """A value that has been worked out already."""

    value: list[Any]


class Member(NamedTuple):
    owner: Fact
    key: Fact


class Form(NamedTuple):
    """A value that is made of its parts, in one of the ways that `forms` names."""

    name: str
    parts: Sequence[Fact]


class Call(NamedTuple):
    callee: Fact
    arguments: Sequence[Fact] = ()
    keywords: Mapping[str, Fact] = {}


class Assign(NamedTuple):
    target: Fact
    value: Fact
    is_local: bool = False


class Define(NamedTuple):
    parameters: Sequence[tuple[Fact, Fact]]
    """Each with its default."""
    body: Callable[[], Fact]
    """Most of a library is never called, so a body is read only when it is."""


class Branch(NamedTuple):
    """An arm that is `...` has the test's own value, as in `a or b`."""

    test: Fact
    then: Fact
    otherwise: Fact = None


class Loop(NamedTuple):
    target: Fact
    over: Fact
    body: Fact


class Output(NamedTuple):
    channel: int
    value: Fact


class Redirect(NamedTuple):
    body: Fact
    channel: int
    target: Fact
    """For STDIN, the text. Otherwise another channel's number, or a path."""


class Subshell(NamedTuple):
    body: Fact
    is_captured: bool = False


class Jump(NamedTuple):
    kind: str
    """`exit`, `return`, `break` or `raise`."""
    value: Fact = None


def form(name: str, *parts: Fact) -> Form:
    return Form(name, parts)


def attempt(body: Fact, handler: Fact) -> Branch:
    return Branch(form("likely"), body, handler)


def choice(arms: Sequence[tuple[Fact, Fact]], otherwise: Fact = None) -> Fact:
    """The first arm whose test holds."""
    for test, body in reversed(arms):
        otherwise = Branch(test, body, otherwise)
    return otherwise


def binary(left: Fact, sign: str, right: Fact) -> Fact:
    """The sign is spelt as in C."""
    if sign in ("&&", "||"):
        return Branch(left, right, ...) if sign == "&&" else Branch(left, ..., right)
    if sign in OPPOSITES:
        return form("not", binary(left, OPPOSITES[sign], right))
    return form("exceeds", right, left) if sign == "<" else form(OPERATORS.get(sign, "computed"), left, right)
