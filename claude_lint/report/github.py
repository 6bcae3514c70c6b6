"""Annotations, as GitHub workflow commands."""

from collections.abc import Iterator, Sequence

from claude_lint.engine.check import Result
from claude_lint.report.places import first_line_of, located, repository_path
from claude_lint.report.summary import Tally, closing_sentences, with_advice
from claude_lint.report.terminal import printable

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def rows(results: Sequence[Result]) -> Iterator[tuple[int, int, str]]:
    """They sort worst first, because GitHub shows only ten of each level."""
    for tree, finding in located(results):
        region = first_line_of(finding.span)
        properties = {
            "file": repository_path(tree, finding.path),
            "line": region.line,
            "endLine": region.end_line,
            "col": region.column,
            "endColumn": region.end_column,
            "title": f"{finding.code} {finding.rule}",
        }
        joined = ",".join(f"{name}={_property(str(value))}" for name, value in properties.items())
        command = f"::{_COMMANDS[finding.severity]} {joined}::{_data(with_advice(finding))}"
        yield finding.severity.rank, -finding.cost, command


def render(rows: list[tuple[int, int, str]], tallies: Sequence[Tally]) -> str:
    commands = (command for *_, command in sorted(rows, key=lambda row: row[:2]))
    return "".join(f"{line}\n" for line in (*commands, *map(printable, closing_sentences(tallies))))


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
