"""Markdown for job summaries and pull request comments."""

import re
from collections.abc import Iterator, Sequence

from claude_lint.engine.check import Result
from claude_lint.finding import Severity
from claude_lint.regexes import deferred
from claude_lint.report.places import located, repository_path
from claude_lint.report.summary import Tally, closing_sentences, with_advice
from claude_lint.report.terminal import printable

MAX_ROWS = 100
"""A comment may hold 65,536 characters."""
_MAX_CELL_CHARS = 400
_MARKUP = deferred(r"[\\`*_\[\]|~!$#]")
# GitHub links mentions, issue numbers and addresses even when they are escaped. A word joiner stops that.
_AUTOLINKED = deferred(r"(?<=[@#])(?=\w)|(?<=:)(?=//)|(?<=www)(?=\.)")


def prose(text: str) -> str:
    """Our own sentence with users' words in it. Only its code spans stay markup."""
    parts = printable(text.replace("\n", " ")[:_MAX_CELL_CHARS]).split("`")
    return "".join(
        code(part) if index % 2 and index < len(parts) - 1 else _plain(part) for index, part in enumerate(parts)
    )


def code(text: str) -> str:
    text = printable(text[:_MAX_CELL_CHARS])
    return _plain(text) if not text.strip() or re.search(r"[`|<]", text) else f"`{text}`"


def _plain(text: str) -> str:
    escaped = _MARKUP.sub(r"\\\g<0>", text).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _AUTOLINKED.sub("\u2060", escaped)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """A heading that starts with `>` makes a right-aligned column."""
    if not rows:
        return ""
    ruler = ["--:" if name.startswith(">") else "---" for name in header]
    lines = [f"| {' | '.join(row)} |\n" for row in ([name.lstrip(">") for name in header], ruler, *rows[:MAX_ROWS])]
    return "\n" + "".join(lines) + (f"\nAnd {len(rows) - MAX_ROWS:,} more.\n" if len(rows) > MAX_ROWS else "")


def rows(results: Sequence[Result]) -> Iterator[tuple[Severity, str, str, str]]:
    for tree, f in located(results):
        yield f.severity, code(f.rule), code(f"{repository_path(tree, f.path)}:{f.span.line}"), prose(with_advice(f))


def render(rows: list[tuple[Severity, str, str, str]], tallies: Sequence[Tally]) -> str:
    summary = "".join(f"\n{prose(sentence)}\n" for sentence in closing_sentences(tallies))
    worst_first = sorted(rows, key=lambda row: row[0].rank)
    return f"### claude-lint\n{summary}{table(('Severity', 'Rule', 'Where', 'Finding'), worst_first)}"
