"""Findings, each with links to its own place and to its related ones."""

from collections import Counter
from collections.abc import Iterator, Sequence

from claude_lint.finding import Finding, Severity, total_saving
from claude_lint.report.page.catalogue import Catalogue, Subject
from claude_lint.report.page.markup import Html, folded, part, prose
from claude_lint.report.summary import advice_of
from claude_lint.rule import Rule
from claude_lint.wording import plural

_RELATED_SHOWN = 3


def render(
    findings: Sequence[Finding], catalogue: Catalogue, rules: Sequence[Rule], moved: Counter[Subject]
) -> Iterator[Html]:
    def rank(rule: Rule, own: list[Finding]) -> tuple[int, ...]:
        by_moves = sum(moved[catalogue.at(each.span)] for each in own if rule.offers_moves)
        return -max(total_saving(own), by_moves), _worst(own).rank, -own[0].tokens

    groups = [(rule, own) for rule in rules if (own := [each for each in findings if each.rule == rule.name])]
    for rule, own in sorted(groups, key=lambda group: rank(*group)):
        yield part(
            "rule", name=rule.name, summary=prose(rule.summary), badge=badge(own), findings=in_full(own, catalogue)
        )


def in_full(findings: Sequence[Finding], catalogue: Catalogue, row: Subject | None = None) -> Iterator[Html]:
    for finding in sorted(findings, key=lambda finding: -max(finding.tokens_saved or 0, 0)):
        # Listing every related place in each of their rows would grow with the square of their number.
        is_at_home = row is None or catalogue.at(finding.span) is row
        places = (each for each in finding.related if is_at_home or catalogue.at(each.span) is row)
        related = [part("placed", link=catalogue.link_to(span), text=prose(text)) for span, text in places]
        yield part(
            "finding",
            severity=finding.severity,
            rule=finding.rule,
            link=catalogue.link_to(finding.span),
            message=prose(finding.message),
            advice=(part("paragraph", text=prose(line)) for line in advice_of(finding).splitlines()),
            related=folded(related, _RELATED_SHOWN),
        )


def badge(findings: Sequence[Finding]) -> str:
    """In the colour of the most severe."""
    if not findings:
        return ""
    worst = _worst(findings)
    noun = worst if all(finding.severity is worst for finding in findings) else "finding"
    return label(plural(len(findings), noun), worst)


def label(text: str, colour: str = "") -> str:
    return part("badge", severity=colour, text=text) if text else ""


def _worst(findings: Sequence[Finding]) -> Severity:
    return min((finding.severity for finding in findings), key=lambda severity: severity.rank)
