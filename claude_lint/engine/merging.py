"""One habit that repeats in many places, reported as one finding.

This comes last, for the report alone, so that suppressions, the baseline, a choice of files and the fix loop
still see each place by itself.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from claude_lint.finding import Finding, Fix, Related, most_expensive_first
from claude_lint.rule import Summary
from claude_lint.wording import listed, plural, quoted

_MOST_NAMED = 5


def merge_habits(findings: Sequence[Finding], *, across_files: bool) -> list[Finding]:
    """Each habit is shown at its most expensive place."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for index, finding in enumerate(findings):
        groups[index if finding.habit is None else _kind(finding), across_files or finding.path].append(finding)
    return most_expensive_first(_merged(group) if group[1:] else group[0] for group in groups.values())


def _kind(finding: Finding) -> object:
    """One place speaks for the rest only where they are fixed alike. A summary lists each, with a fix or without."""
    is_safe = finding.fix and finding.fix.is_safe
    remedy = bool(is_safe) if isinstance(finding.habit, Summary) else is_safe
    return finding.rule, finding.severity, remedy, finding.habit


def _merged(group: list[Finding]) -> Finding:
    first, *others = group = sorted(group, key=lambda finding: -finding.cost)
    savings: Counter[str] = Counter()
    for finding in group:
        savings.update(finding.savings or {})
    whole = first._replace(
        fix=_merged_fix([finding.fix for finding in group if finding.fix]),
        savings=None if all(finding.savings is None for finding in group) else dict(savings),
        cost=sum(finding.cost for finding in group),
        tokens=sum(finding.tokens for finding in group),
    )
    if isinstance(summary := first.habit, Summary):
        subjects = listed([quoted(finding.subject) for finding in group], _MOST_NAMED)
        message = summary.message.format(count=len(group), subjects=subjects, tokens=plural(whole.tokens, "token"))
        return whole._replace(message=message, help=summary.help, related=tuple(_each_by_name(group)))
    message = f"{first.message} (and {len(others):,} more like it)"
    return whole._replace(message=message, related=(*first.related, *_the_rest(others, first.message)))


def _each_by_name(group: list[Finding]) -> Iterator[Related]:
    for finding in group:
        yield Related(finding.span, f"{quoted(finding.subject)} {finding.label}")
        yield from finding.related


def _the_rest(others: list[Finding], message: str) -> Iterator[Related]:
    for other in others:
        yield Related(other.span, "the same" if other.message == message else other.message)
        yield from other.related


def _merged_fix(fixes: list[Fix]) -> Fix | None:
    return fixes[0]._replace(edits=tuple(edit for fix in fixes for edit in fix.edits)) if fixes else None
