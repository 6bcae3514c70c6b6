"""Why a rule loads on every request."""

from claude_lint.judgement.frontmatter import find_damage, misspelt_keys
from claude_lint.judgement.strays import stray_place
from claude_lint.ledger import Entry, Kind


def has_another_cause(rule: Entry) -> bool:
    """It is no rule at all, or its author tried to scope it. Either is another finding."""
    document = rule.document
    return not document or bool(
        document.foreign_scope_key
        or misspelt_keys(document, Kind.RULE)
        or find_damage(document, Kind.RULE)
        or stray_place(rule)
    )
