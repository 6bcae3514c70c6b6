"""What comes back after compaction. This follows the client's documentation: it has not been observed."""

from dataclasses import replace
from typing import NamedTuple

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS, COMPACTED_SKILLS_TOTAL
from claude_lint.ledger.entry import Entry, When
from claude_lint.ledger.ledger import Ledger
from claude_lint.syntax.matchers import may_match
from claude_lint.tokens import Counter


class Compaction(NamedTuple):
    restored: list[Entry]
    lost: list[Entry]
    """Gone until something triggers them again."""
    cut_skills: list[Entry]
    """Bodies of which only the first part returns, costliest first."""
    skills_that_fit: int
    """How many invoked skills are sure to come back, whichever they are."""
    skill_count: int


def after_compaction(ledgers: list[Ledger]) -> Compaction:
    entries = [entry for ledger in ledgers for entry in ledger.entries]
    restored = [entry for entry in entries if entry.when is When.STARTUP and entry.kind != "hook"]
    lost = [entry for entry in entries if entry.when is When.TOUCH]
    for run in (run for ledger in ledgers for run in ledger.hooks):
        if run.entry.when is When.PROMPT:
            restored.append(run.entry)
        elif run.hook.event == "SessionStart" and run.entry.when is not When.NEVER:
            if may_match(run.hook.matcher.string, "compact"):
                restored.append(replace(run.entry, when=When.STARTUP, reason="it runs again after compaction"))
            elif run.entry.is_fixed:
                lost.append(run.entry)
    bodies = sorted((e for e in entries if e.when is When.INVOKE and e.kind != "agent"), key=lambda e: -e.known_tokens)
    room, fit = COMPACTED_SKILLS_TOTAL, 0
    for body in bodies:
        room -= min(body.known_tokens, COMPACTED_SKILL_TOKENS)
        fit += room >= 0
    return Compaction(restored, lost, [e for e in bodies if e.known_tokens > COMPACTED_SKILL_TOKENS], fit, len(bodies))


def cut_offset(text: str, limit: int, count: Counter) -> int:
    """The start of the line in which the text passes `limit` tokens, to within a few lines."""
    offset = 0
    for line in text.split("\n"):
        limit -= count(line) + 1 if line.strip() else 0
        if limit < 0:
            return offset
        offset += len(line) + 1
    return len(text.rstrip())
