"""Styled lines for a terminal. Users' text is never markup, and cannot move the cursor or start a command."""

from collections.abc import Iterable

from claude_lint.regexes import deferred

Line = list[tuple[str, str]]
"""Pieces of text, each with a rich style."""

_UNSAFE = deferred("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# CI runners act on lines that start with `::`, and on `##[` anywhere.
_RUNNER_COMMAND = deferred(r"^(\s*:)(?=:)|(##)(?=(?:vso)?\[)")


def printable(text: str) -> str:
    escaped = _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), text)
    return _RUNNER_COMMAND.sub(r"\1\2\\", escaped)


def paint(lines: Iterable[Line], *, colour: bool) -> str:
    if not colour:
        return "".join(printable("".join(text for text, _ in line)).rstrip() + "\n" for line in lines)
    from rich.style import Style  # a `Console` takes five times as long to import

    return "".join("".join(Style.parse(style).render(printable(text)) for text, style in line) + "\n" for line in lines)
