"""Passages that several texts share, found in one pass over their lines."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.syntax.markdown import bare_line

_MIN_OPENING_CHARS = 12
"""A shorter line, such as a fence or a rule, can continue a passage but not start one."""


class Repeat(NamedTuple):
    owner: int
    """The index of the text that repeats."""
    original_owner: int
    lines: list[str]
    original_line: str


class _Line(NamedTuple):
    owner: int
    key: str
    text: str


def find_repeats(texts: Sequence[str], originals: int) -> Iterator[Repeat]:
    """Runs of lines that stood earlier in one of the first `originals` texts. Spacing and list marks do not count."""
    lines = [
        _Line(owner, bare_line(line), line)
        for owner, text in enumerate(texts)
        for line in text.splitlines()
        if line.strip()
    ]
    first_seen: dict[str, int] = {}
    position = 0
    while position < len(lines):
        line = lines[position]
        earlier = first_seen.get(line.key)
        if earlier is None:
            if line.owner < originals and len(line.key) >= _MIN_OPENING_CHARS:
                first_seen[line.key] = position
            position += 1
            continue
        length = _run_length(lines, earlier, position)
        run = [repeated.text for repeated in lines[position : position + length]]
        yield Repeat(line.owner, lines[earlier].owner, run, lines[earlier].text)
        position += length


def _run_length(lines: list[_Line], earlier: int, later: int) -> int:
    length = 1
    while later + length < len(lines) and earlier + length < later:
        old, new = lines[earlier + length], lines[later + length]
        if old.key != new.key or (old.owner, new.owner) != (lines[earlier].owner, lines[later].owner):
            break
        length += 1
    return length
