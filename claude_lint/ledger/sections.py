"""Which headings of a file carry its cost."""

from typing import NamedTuple

from claude_lint.ledger.entry import Entry
from claude_lint.syntax.markdown import sections


class SectionCost(NamedTuple):
    title: str
    tokens: int


def section_costs(entry: Entry) -> list[SectionCost]:
    """The entry's text, split at its main headings: the first level that has more than one. Costliest first."""
    outline = sections(entry.text) if entry.path.lower().endswith(".md") else []
    levels = [section.level for section in outline]
    main = next((level for level in range(1, 7) if levels.count(level) > 1), 6)
    heads = [section for section in outline if section.level <= main or section is outline[0]]
    ends = [*(head.start for head in heads[1:]), len(entry.text)]
    costs = [
        SectionCost(head.title or "(before the first heading)", entry.count(entry.text[head.start : end]) + 1)
        for head, end in zip(heads, ends, strict=False)
    ]
    return sorted(costs, key=lambda cost: -cost.tokens)
