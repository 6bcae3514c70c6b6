"""Findings as JSON. Scripts depend on these fields: add to them, and change none."""

import json
from collections.abc import Iterator, Sequence
from typing import Any

from claude_lint.engine.check import Result
from claude_lint.finding import Finding, Fix
from claude_lint.report.places import local_path, region_of
from claude_lint.report.summary import Tally, count_by
from claude_lint.source import Span
from claude_lint.tree import Tree

VERSION = 1
_SUMS = ("fixed_tokens", "tokens_saved", "fix_saves", "baselined")


def dump(document: object) -> str:
    """CI runners act on `##[` anywhere in a log. JSON can spell it another way."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"


def rows(results: Sequence[Result]) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each with the field that lists it."""
    for result in results:
        yield from (("findings", _finding(result.survey.tree, finding)) for finding in result.findings)
        if repair := result.repair:
            yield from (("fixed", _finding(repair.before.tree, finding)) for finding, _ in repair.applied)


def render(rows: list[tuple[str, dict[str, Any]]], tallies: Sequence[Tally]) -> str:
    document = {
        "version": VERSION,
        **{name: sum(getattr(tally, name) for tally in tallies) for name in _SUMS},
        "findings": [row for field, row in rows if field == "findings"],
        "statistics": dict(count_by("rule", tallies).most_common()),
        "crashed_rules": {rule: error for tally in tallies for rule, error in tally.crashes.items()},
        "projects": [
            {"project": t.project, "fixed_tokens": None if t.failure else t.fixed_tokens, "error": t.failure or None}
            for t in tallies
        ],
    }
    if any(tally.fixed is not None for tally in tallies):
        document["fixed_tokens_before"] = sum(tally.tokens_before for tally in tallies)
        document["fixed"] = [row for field, row in rows if field == "fixed"]
    return dump(document)


def _finding(tree: Tree, finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "code": finding.code,
        "severity": finding.severity,
        "project": finding.project,
        **_place(tree, finding.span),
        "message": finding.message,
        "help": finding.help,
        "label": finding.label,
        "tokens_saved": finding.tokens_saved,
        "fix": _fix(tree, finding.fix) if finding.fix else None,
        "related": [{**_place(tree, related.span), "label": related.label} for related in finding.related],
    }


def _fix(tree: Tree, fix: Fix) -> dict[str, Any]:
    return {
        "message": fix.title,
        "applicability": fix.applicability,
        "edits": [{**_place(tree, edit.span), "content": edit.text} for edit in fix.edits],
        "new_files": [{"path": local_path(tree, path), "content": text} for path, text in fix.new_files.items()],
    }


def _place(tree: Tree, span: Span) -> dict[str, Any]:
    return {"path": local_path(tree, span.path), **region_of(span)._asdict()}
