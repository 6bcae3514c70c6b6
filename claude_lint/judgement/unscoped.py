"""The rules that load on every request, though their own name or words give them a scope."""

from functools import cache
from typing import TYPE_CHECKING

from claude_lint.caches import project_cache
from claude_lint.judgement.frontmatter import find_damage, misspelt_keys
from claude_lint.judgement.strays import stray_place
from claude_lint.ledger import Entry, Kind, Ledger
from claude_lint.ledger.passages import passages

if TYPE_CHECKING:
    from claude_lint.judgement.scope import Proposal


@project_cache(1)
def scopable_rules(ledger: Ledger) -> dict[Entry, "Proposal"]:
    rules = (entry for entry in ledger.memory.entries if entry.kind is Kind.RULE and entry.is_fixed)
    undecided = [
        rule
        for rule in rules
        if rule.document
        and not (rule.document.always_applies or has_another_cause(rule) or ledger.project.tree.is_outside(rule.path))
    ]
    if not undecided:
        return {}
    from claude_lint.judgement.relevance import shipped
    from claude_lint.judgement.scope import Scoper

    scoper_in = cache(lambda base: Scoper(ledger.project.files, base))
    found = (
        (rule, scoper_in(rule.base).scope_of(passages(rule), shipped(), is_file=True, may_guess=True))
        for rule in undecided
    )
    return {rule: proposal for rule, proposal in found if proposal}


def has_another_cause(rule: Entry) -> bool:
    """It is no rule at all, or its author tried to scope it. Either is another finding."""
    document = rule.document
    return not document or bool(
        document.foreign_scope_key
        or misspelt_keys(document, Kind.RULE)
        or find_damage(document, Kind.RULE)
        or stray_place(rule)
    )
