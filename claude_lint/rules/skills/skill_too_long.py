from collections.abc import Iterator

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS
from claude_lint.finding import Problem, Severity
from claude_lint.ledger import Cause
from claude_lint.rule import Context, Rule
from claude_lint.tokens import Counter

# No real text has fewer bytes for each token, so shorter bodies need not be counted.
_MIN_BYTES_PER_TOKEN = 1.8
_ADVISED_LINES = 500


class SkillTooLong(Rule):
    """A skill's body is longer than what comes back after compaction.

    An invoked skill stays in the conversation, but compaction restores only its first 5,000 tokens. The
    later steps then vanish in the middle of a long task. Put what matters first, and move reference
    material into files beside the skill, which Claude reads when it needs them. It is a note where more
    than a third would be lost. It is a warning where two thirds would, or half of a body over the advised 500 lines.
    """

    name = "skill-too-long"
    code = "SKL004"
    merges_by_advice = True
    thresholds = {"skill-tokens": COMPACTED_SKILL_TOKENS}
    invalid = (
        {".claude/skills/audit/SKILL.md": "# Audit\n\n" + "- Compare the totals with the ledger.\n" * 1000},
        {".claude/skills/audit/SKILL.md": "# Audit\n\n" + "- Compare the totals with the ledger.\n" * 600},
    )
    valid = (
        {".claude/skills/audit/SKILL.md": "# Audit\n\nWork through [the checks](checks.md).\n"},
        {".claude/skills/audit/SKILL.md": "# Audit\n\n" + "- Compare the totals with the ledger.\n" * 450},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        ledger, limit = context.ledger, context.thresholds["skill-tokens"]
        worth_a_note = 1.5 * limit
        for skill, line in ledger.listing.lines.items():
            body = skill.document.body
            if line.cause is Cause.SHADOWED or len(body.encode()) < worth_a_note * _MIN_BYTES_PER_TOKEN:
                continue
            if (tokens := ledger.count(body)) > worth_a_note:
                is_over_advice = body.count("\n") > _ADVISED_LINES
                cut = skill.document.frontmatter.body_start + _cut_offset(body, limit, ledger.count)
                yield Problem(
                    skill.document.source.line_at(cut),
                    f"`{skill.name}` is {tokens:,} tokens, and only the first {limit:,} come back after compaction",
                    "move reference material into files beside it, and link to them",
                    label="lost from about here",
                    severity=None if tokens > (2 if is_over_advice else 3) * limit else Severity.NOTE,
                    subject=skill.name,
                    cost=tokens,
                )


def _cut_offset(text: str, limit: int, count: Counter) -> int:
    """The start of the line in which the text passes `limit` tokens, to within a few lines."""
    offset = 0
    for line in text.split("\n"):
        limit -= count(line) + 1 if line.strip() else 0
        if limit < 0:
            return offset
        offset += len(line) + 1
    return len(text.rstrip())
