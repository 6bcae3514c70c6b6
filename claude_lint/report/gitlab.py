"""GitLab's Code Quality report."""

from collections.abc import Iterator, Sequence
from typing import Any

from claude_lint.engine.check import Result
from claude_lint.report.json import dump
from claude_lint.report.places import digest_of, fingerprints, located, repository_path
from claude_lint.report.summary import Tally, with_advice

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def rows(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    for tree, finding in located(results):
        yield {
            "description": with_advice(finding).replace("\n", " "),
            "check_name": finding.rule,
            "fingerprint": digest_of(finding),
            "severity": _SEVERITIES[finding.severity],
            "location": {"path": repository_path(tree, finding.path), "lines": {"begin": finding.span.line}},
        }


def render(rows: list[dict[str, Any]], _tallies: Sequence[Tally]) -> str:
    unique = fingerprints(row["fingerprint"] for row in rows)
    return dump([row | {"fingerprint": next(unique)} for row in rows])
