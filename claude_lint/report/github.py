"""Annotations, as GitHub workflow commands."""

from collections.abc import Sequence

from claude_lint.engine.check import Result
from claude_lint.report.places import first_line_of, located, repository_path
from claude_lint.report.summary import summary_sentences, with_advice
from claude_lint.report.terminal import printable

_COMMANDS = {"error": "error", "warning": "warning", "note": "notice"}


def render(results: Sequence[Result]) -> str:
    """Worst first, because GitHub shows only ten of each level."""
    lines = []
    for tree, finding in sorted(located(results), key=lambda item: (item[1].severity.rank, -item[1].cost)):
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
        lines.append(f"::{_COMMANDS[finding.severity]} {joined}::{_data(with_advice(finding))}")
    return "".join(f"{line}\n" for line in (*lines, *map(printable, summary_sentences(results))))


def _data(text: str) -> str:
    return printable(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _property(text: str) -> str:
    return _data(text).replace(":", "%3A").replace(",", "%2C")
