"""One habit that repeats in many places, reported as one finding.

This comes last, for the report alone, so that suppressions, the baseline, a choice of files and the fix loop
still see each place by itself.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from claude_lint.finding import Finding, Fix, Related, most_expensive_first


def merge_habits(findings: Sequence[Finding], *, across_files: bool) -> list[Finding]:
    """Each habit is shown at its most expensive place."""
    groups: dict[object, list[Finding]] = defaultdict(list)
    for index, finding in enumerate(findings):
        habit = finding.rule, finding.severity, finding.fix and finding.fix.is_safe, finding.habit
        groups[index if finding.habit is None else habit, across_files or finding.path].append(finding)
    return most_expensive_first(_merged(group) if group[1:] else group[0] for group in groups.values())


def _merged(group: list[Finding]) -> Finding:
    first, *others = sorted(group, key=lambda finding: -finding.cost)
    savings: Counter[str] = Counter()
    related = list(first.related)
    for finding in group:
        savings.update(finding.savings or {})
    for other in others:
        related += Related(other.span, "the same" if other.message == first.message else other.message), *other.related
    return first._replace(
        message=f"{first.message} (and {len(others):,} more like it)",
        fix=_merged_fix([finding.fix for finding in group if finding.fix]),
        related=tuple(related),
        savings=None if all(finding.savings is None for finding in group) else dict(savings),
        cost=sum(finding.cost for finding in group),
        tokens=sum(finding.tokens for finding in group),
    )


def _merged_fix(fixes: list[Fix]) -> Fix | None:
    return fixes[0]._replace(edits=tuple(edit for fix in fixes for edit in fix.edits)) if fixes else None
