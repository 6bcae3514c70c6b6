"""What is known of a value: a few options, each plain data, with the shortest first and the longest last.

Text that only a run would show is a gap, written as one private-use character, its mark. So a partly known text is an
ordinary string, and joining, trimming and JSON carry its gaps along with no code of their own.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, NamedTuple

from claude_lint.hooks.injection import Bound
from claude_lint.regexes import deferred
from claude_lint.source import Source, Span

Value = list[Any]
MAX_OPTIONS = 8
MAX_CHARS = 1_000_000
FIRST_MARK = 0x100000
MARK = deferred(f"[{chr(FIRST_MARK)}-\U0010ffff]")
LINE_CHARS = 80
ARGUMENT, LISTING = "an argument", "a recursive listing"
ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "e": "\x1b", "\n": "", **{each: each for each in "\\\"'`$"}}


class LimitError(Exception):
    """The script is past a limit."""


class Odds(IntEnum):
    """Whether a test holds. The usual run takes the likely arm: no failure, and no switch in the environment."""

    NO, UNLIKELY, MAYBE, LIKELY, YES = range(-2, 3)


class Gap(NamedTuple):
    cause: str = ""
    bound: Bound = Bound.UNKNOWN
    chars: int = LINE_CHARS // 2
    """With AT_MOST."""
    is_large: bool = False
    checker: str = ""
    """The test runner or linter whose results it is."""
    field: tuple[str, ...] | None = None
    """For a part of the hook's input, the keys that lead to it."""
    usual: str | None = None
    """What it holds in the usual run, as far as a test can tell. "?" is any text."""
    place: Span | None = None


class Status(NamedTuple):
    """The result of a test or a command."""

    holds: int
    code: int | None = 0
    """None where another program decides."""
    checker: str = ""
    child: Any = None
    """The script that ended with it."""


@dataclass(eq=False, repr=False)
class Function:
    parameters: list[tuple[Any, Any]]
    """Each with its default."""
    body: Callable[[], Any]
    """Most of a library is never called, so a body is read only when it is."""
    scopes: tuple[int, ...]
    source: Source | None


class Outside(NamedTuple):
    """Something that the script does not define, by its dotted name."""

    name: str


def size(option: Any) -> int:
    length = len(option) if isinstance(option, str) else 0 if isinstance(option, Status) else len(repr(option))
    if length > MAX_CHARS:
        raise LimitError("a very long value")
    return length


def either(options: Iterable[Any]) -> Value:
    distinct: Value = []
    for option in options:
        if option not in distinct[-MAX_OPTIONS:]:
            distinct.append(option)
    distinct.sort(key=size)
    del distinct[1 : 1 - MAX_OPTIONS]
    return distinct


def combined(combine: Callable[..., Any], *values: Value) -> Value:
    """The shortest options go together, and so do the longest. Other pairings are not tried."""
    if (count := max(map(len, values), default=1)) == 1:
        return either([combine(*[value[0] for value in values])])
    return either(combine(*[value[min(turn, len(value) - 1)] for value in values]) for turn in range(count))


def has_gap(option: object) -> bool:
    return isinstance(option, str) and not option.isascii() and MARK.search(option) is not None


def is_gap(option: object) -> bool:
    """Whether nothing is known of it, white space aside."""
    return isinstance(option, str) and has_gap(option) and not known_part(option).strip()


def is_object(text: str) -> bool:
    return text.lstrip("\ufeff \t\r\n").startswith("{") and text.rstrip().endswith("}")


def known_part(text: str) -> str:
    return MARK.sub("", text).encode(errors="replace").decode()


def whole_number(option: object) -> int | None:
    return int(str(option)) if isinstance(option, int | str) and re.fullmatch(r"-?\d{1,9}", str(option)) else None


def status_of(option: Any) -> Status:
    if isinstance(option, Status):
        return option
    if (code := whole_number(option or 0)) is not None:
        return Status(Odds.NO if code else Odds.YES, code)
    return Status(Odds.NO, 1) if isinstance(option, str) and not is_gap(option) else Status(Odds.MAYBE, None)


def unescaped(text: str) -> str:
    def meant(escape: re.Match[str]) -> str:
        code = escape[1]
        return ESCAPES.get(code, escape[0]) if len(code) == 1 else chr(int(code[1:], 8 if code[0] == "0" else 16))

    return re.sub(r"\\(x[0-9a-fA-F]{2}|u[0-9a-fA-F]{4}|0[0-7]{2}|.)", meant, text, flags=re.S)
