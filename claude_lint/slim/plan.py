"""A plan: the moves that a person, an agent or `slim` asks for."""

import json
from collections.abc import Callable
from enum import StrEnum
from hashlib import sha256
from typing import Any, NamedTuple

from claude_lint.errors import LintError
from claude_lint.source import BOM, LINE_BREAK, Source
from claude_lint.wording import did_you_mean, listed

VERSION = 1
MAX_MOVES = 2_000
MAX_WHEN_CHARS = 1_000


class Destination(StrEnum):
    DOC = "doc"
    RULE = "rule"
    FOLDER = "folder"
    SKILL = "skill"


class Move(NamedTuple):
    """Its paths are relative to the project's folder."""

    path: str
    lines: tuple[int, int] | None
    """The first and the last, before any move. None for the whole file."""
    to: Destination = Destination.DOC
    when: str = ""
    paths: tuple[str, ...] = ()
    into: str = ""
    keep: tuple[int, ...] = ()
    digest: str = ""

    @property
    def place(self) -> str:
        return "{}:{}-{}".format(self.path, *self.lines) if self.lines else self.path


class MoveError(LintError):
    """One move cannot be made, so none is."""

    def __init__(self, move: Move, reason: str) -> None:
        super().__init__(f"cannot move {move.place}: {reason}. Nothing was changed")
        self.move = move
        self.reason = reason


def digest_of(source: Source) -> str:
    """The same in every checkout, whatever its line endings."""
    return sha256(LINE_BREAK.sub("\n", source.text.removeprefix(BOM)).encode()).hexdigest()[:16]


def _are_numbers(value: Any) -> bool:
    return isinstance(value, list) and all(type(item) is int for item in value)


def _is_text(value: Any) -> bool:
    # JSON can spell half a surrogate pair, which no file can hold.
    return isinstance(value, str) and "\0" not in value and value.encode(errors="replace").decode() == value


_FIELDS: dict[str, tuple[str, Callable[[Any], bool]]] = {
    "path": ("a file's path", lambda value: _is_text(value) and bool(value)),
    "lines": ("[first, last]", lambda value: _are_numbers(value) and len(value) == 2),
    "to": (listed([*Destination], 4, "or"), lambda value: value in [*Destination]),
    "when": ("a string", _is_text),
    "paths": ("a list of patterns", lambda value: isinstance(value, list) and all(map(_is_text, value))),
    "into": ("a path", _is_text),
    "keep": ("a list of line numbers", _are_numbers),
    "digest": ("a string", _is_text),
}
_FOR_READERS = ("tokens_saved", "reason", "commit_share", "tokens", "doubt")


def parse_plan(source: Source) -> list[Move]:
    try:
        plan = json.loads(source.text.removeprefix(BOM))
    except (ValueError, RecursionError) as error:
        raise LintError(f"{source.path} is not {'UTF-8' if source.is_garbled else f'valid JSON: {error}'}") from error
    if not isinstance(plan, dict) or not isinstance(plan.get("moves"), list):
        raise LintError(f'{source.path} is not a plan: write {{"version": {VERSION}, "moves": [...]}}')
    if plan.get("version") != VERSION:
        raise LintError(f'{source.path} must have `"version": {VERSION}`; a later one needs a newer claude-lint')
    if len(plan["moves"]) > MAX_MOVES:
        raise LintError(f"{source.path} has more than the limit of {MAX_MOVES:,} moves")
    return [parse_move(f"{source.path}: move {number}", move) for number, move in enumerate(plan["moves"], 1)]


def parse_move(name: str, written: Any) -> Move:
    if not isinstance(written, dict) or "path" not in written:
        raise LintError(f"{name} must be an object with a `path`")
    name += f" ({written['path']})" if _is_text(written["path"]) else ""
    fields = {
        key: value for key, value in written.items() if key not in _FOR_READERS and (value is not None or key == "path")
    }
    for key, value in fields.items():
        # An ignored `line` would move the whole file.
        if key not in _FIELDS:
            raise LintError(f"{name} has an unknown field `{key}`{did_you_mean(key, _FIELDS)}")
        if not _FIELDS[key][1](value):
            raise LintError(f"{name}: `{key}` must be {_FIELDS[key][0]}")
    values: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in fields.items()}
    values |= {"lines": values.get("lines"), "to": Destination(values.get("to", "doc"))}
    return Move(**values)
