"""What to do about a file that is too long."""

from collections.abc import Sequence

from claude_lint.judgement.imports import large_imports
from claude_lint.ledger import Entry, Ledger
from claude_lint.ledger.passages import main_sections
from claude_lint.wording import listed, quoted

_SHOWN = 3
_LARGE_SECTION_TOKENS = 400
"""`slim` seldom finds a move in a file whose sections are all smaller."""


def advice_for(family: Sequence[Entry]) -> str:
    sections = sorted((section for entry in family for section in main_sections(entry)), key=lambda each: -each.tokens)
    large = [section for section in sections[:_SHOWN] if section.tokens >= _LARGE_SECTION_TOKENS]
    if not (sections[1:] and large):
        return "delete what Claude would do anyway or can read from the code, and shorten the examples"
    named = [f"{quoted(each.title, 40)} in {each.entry.name} ({each.tokens:,})" for each in large]
    return f"move out what is seldom needed, with `claude-lint slim`; most goes on {listed(named)}"


def without_large_imports(ledger: Ledger, family: Sequence[Entry], limit: int) -> list[Entry]:
    """Less the further reading that has a finding of its own."""
    reported = {each.entry.chain[-1] for each in large_imports(ledger, limit) if each.is_optional} if family[1:] else ()
    return [entry for entry in family if not any(link in reported for link in entry.chain)]
