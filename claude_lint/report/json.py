"""Findings as JSON. Scripts depend on these fields: add to them, and change none."""

import json
from collections import Counter
from collections.abc import Sequence
from typing import Any

from claude_lint.engine.check import Result
from claude_lint.finding import Finding, Fix, total_saving
from claude_lint.report.places import local_path, located, region_of
from claude_lint.source import Span
from claude_lint.tree import Tree

VERSION = 1


def dump(document: object) -> str:
    """CI runners act on `##[` anywhere in a log. JSON can spell it another way."""
    text = json.dumps(document, indent=2, ensure_ascii=False)
    return text.replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b") + "\n"


def render(results: Sequence[Result]) -> str:
    document = {
        "version": VERSION,
        "fixed_tokens": sum(result.survey.fixed_tokens for result in results),
        "tokens_saved": sum(total_saving(result.findings) for result in results),
        "fix_saves": sum(result.fix_saves for result in results),
        "findings": [_finding(tree, finding) for tree, finding in located(results)],
        "statistics": dict(Counter(finding.rule for _, finding in located(results)).most_common()),
        "baselined": sum(result.baselined for result in results),
        "crashed_rules": {rule: error for result in results for rule, error in result.crashes.items()},
    }
    if repairs := [result.repair for result in results if result.repair]:
        document["fixed_tokens_before"] = sum(repair.before.fixed_tokens for repair in repairs)
        document["fixed"] = [_finding(r.before.tree, finding) for r in repairs for finding, _ in r.applied]
    return dump(document)


def _finding(tree: Tree, finding: Finding) -> dict[str, Any]:
    return {
        "rule": finding.rule,
        "code": finding.code,
        "severity": finding.severity,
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
        "applicability": "safe" if fix.is_safe else "unsafe",
        "edits": [{**_place(tree, edit.span), "content": edit.text} for edit in fix.edits],
        "new_files": [{"path": local_path(tree, path), "content": text} for path, text in fix.new_files.items()],
    }


def _place(tree: Tree, span: Span) -> dict[str, Any]:
    return {"path": local_path(tree, span.path), **region_of(span)._asdict()}
