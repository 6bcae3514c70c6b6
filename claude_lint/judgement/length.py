"""What to do about a file that is too long."""

from claude_lint.ledger import Entry
from claude_lint.ledger.passages import main_sections
from claude_lint.wording import listed, quoted

_SHOWN = 3


def advice_for(family: list[Entry]) -> str:
    sections = sorted((section for entry in family for section in main_sections(entry)), key=lambda each: -each.tokens)
    named = [f"{quoted(each.title, 40)} in {each.entry.name} ({each.tokens:,})" for each in sections[:_SHOWN]]
    advice = "move out what is seldom needed, with `claude-lint slim` or `claude-lint move`"
    return f"{advice}; the most expensive sections are {listed(named)}" if sections[1:] else advice
