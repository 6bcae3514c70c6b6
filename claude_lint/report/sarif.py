"""SARIF 2.1.0, as GitHub code scanning requires it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any
from urllib.parse import quote

from claude_lint import __version__
from claude_lint.engine.check import Result, without_repeats
from claude_lint.engine.registry import built_in_rules
from claude_lint.finding import Edit, Finding, Fix, Severity
from claude_lint.report.json import dump
from claude_lint.report.places import Region, digest_of, fingerprints, first_line_of, region_of, repository_path
from claude_lint.report.provenance import find_provenance
from claude_lint.report.rule_page import page_of
from claude_lint.report.summary import Tally, with_advice
from claude_lint.rule import Rule
from claude_lint.source import Source, Span
from claude_lint.tree import Tree

_MAX_RESULTS = 25_000
_MAX_RELATED = 9
_MAX_DESCRIPTION = 1_024
_KEY = "claudeLint/v1"
_IN_BASELINE = {"kind": "external", "status": "accepted", "justification": "The baseline accepts it."}


def rows(results: Sequence[Result]) -> Iterator[dict[str, Any]]:
    accepted = [result._replace(findings=list(result.accepted)) for result in results]
    for number, result in enumerate(without_repeats([*results, *accepted])):
        suppressions = [] if number < len(results) else [_IN_BASELINE]
        yield from (_result(result.survey.tree, f) | {"suppressions": suppressions} for f in result.findings)


def render(rows: list[dict[str, Any]], tallies: Sequence[Tally], rules: Sequence[Rule]) -> str:
    page = find_provenance().link_to("docs/rules.md")
    # Why a project failed may name a personal file, so only standard error says it.
    faults = [f"{tally.project} could not be checked" for tally in tallies if tally.failure]
    faults += [f"{rule} crashed: {error}" for tally in tallies for rule, error in tally.crashes.items()]
    driver = {"name": "claude-lint", "semanticVersion": __version__, "rules": [_rule(rule, page) for rule in rules]}
    run = {
        "tool": {"driver": driver},
        "columnKind": "unicodeCodePoints",
        "invocations": [
            {"executionSuccessful": not faults, "toolExecutionNotifications": [{"message": _text(f)} for f in faults]}
        ],
        "results": _results(rows, {rule.code: index for index, rule in enumerate(rules)}),
        "properties": {"fixedTokens": sum(tally.fixed_tokens for tally in tallies)},
    }
    return dump({"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]})


def _results(rows: list[dict[str, Any]], indexes: Mapping[str, int]) -> list[dict[str, Any]]:
    """Worst first, and after them those that the baseline accepts."""
    has_baseline = any(row["suppressions"] for row in rows)
    unique = fingerprints(row["partialFingerprints"] for row in rows)
    # GitHub's upload adds `primaryLocationLineHash`, and warns about each result that has another value there.
    rows = [row | {"ruleIndex": indexes[row["ruleId"]], "partialFingerprints": {_KEY: next(unique)}} for row in rows]
    rows.sort(key=lambda row: (bool(row["suppressions"]), row["level"].rank))
    for row in () if has_baseline else rows:  # either every result says whether it is suppressed, or none does
        del row["suppressions"]
    return rows[:_MAX_RESULTS]


def _rule(rule: Rule, page: str) -> dict[str, Any]:
    is_built_in = rule in built_in_rules()
    return {
        "id": rule.code,
        "name": rule.name,
        "shortDescription": {"text": rule.summary[:_MAX_DESCRIPTION]},
        "fullDescription": {"text": " ".join(" ".join(rule.explanation.split("\n\n")[:2]).split())[:_MAX_DESCRIPTION]},
        "help": {"text": rule.explanation, "markdown": page_of(rule)},
        **({"helpUri": f"{page}#{rule.name}"} if page and is_built_in else {}),
        "defaultConfiguration": {"level": rule.severity},
        "properties": {
            "tags": ["correctness" if rule.is_silent_failure else "maintainability"],
            "builtIn": is_built_in,
            "precision": "high",
            "problem.severity": "recommendation" if rule.severity is Severity.NOTE else rule.severity,
        },
    }


def _result(tree: Tree, finding: Finding) -> dict[str, Any]:
    result = {
        "ruleId": finding.code,
        "level": finding.severity,
        "message": _text(with_advice(finding)),
        "locations": [_location(tree, finding.span)],
        "relatedLocations": [
            {"id": index, **_location(tree, related.span), "message": _text(related.label)}
            for index, related in enumerate(finding.related[:_MAX_RELATED], 1)
        ],
        "partialFingerprints": digest_of(finding),
        "properties": {"project": finding.project, "tokensSaved": finding.tokens_saved},
    }
    return result | ({"fixes": [_fix(tree, finding.fix)]} if finding.fix else {})


def _fix(tree: Tree, fix: Fix) -> dict[str, Any]:
    creations = (Edit(Source(path).span(0, 0), text) for path, text in fix.new_files.items())
    replacements = defaultdict(list)
    for span, text in (*creations, *fix.edits):
        replacements[span.path].append({"deletedRegion": _region(region_of(span)), "insertedContent": {"text": text}})
    return {
        "description": _text(fix.title),
        "artifactChanges": [
            {"artifactLocation": _artifact(tree, p), "replacements": r} for p, r in replacements.items()
        ],
        "properties": {"applicability": fix.applicability},
    }


def _text(text: str) -> dict[str, str]:
    """In a SARIF message, `[text](target)` is a link and `{0}` is a placeholder."""
    return {"text": text.replace("](", "]\\(").replace("{", "{{").replace("}", "}}")}


def _location(tree: Tree, span: Span) -> dict[str, Any]:
    return {
        "physicalLocation": {"artifactLocation": _artifact(tree, span.path), "region": _region(first_line_of(span))}
    }


def _artifact(tree: Tree, path: str) -> dict[str, str]:
    return {"uri": quote(repository_path(tree, path), errors="surrogateescape")}


def _region(region: Region) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region, strict=True))
