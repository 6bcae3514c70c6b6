"""GitLab's Code Quality report."""

from collections.abc import Sequence

from claude_lint.engine.check import Result
from claude_lint.report.json import dump
from claude_lint.report.places import fingerprinted, repository_path
from claude_lint.report.summary import with_advice

_SEVERITIES = {"error": "major", "warning": "minor", "note": "info"}


def render(results: Sequence[Result]) -> str:
    return dump(
        [
            {
                "description": with_advice(finding).replace("\n", " "),
                "check_name": finding.rule,
                "fingerprint": fingerprint,
                "severity": _SEVERITIES[finding.severity],
                "location": {"path": repository_path(tree, finding.path), "lines": {"begin": finding.span.line}},
            }
            for tree, finding, fingerprint in fingerprinted(results)
        ]
    )
