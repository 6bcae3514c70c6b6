from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.length import advice_for
from claude_lint.judgement.unscoped import has_another_cause
from claude_lint.ledger import Kind
from claude_lint.ledger.entry import total
from claude_lint.rule import Context, Rule

_CLEARLY_OVER = 1.5
_MANUAL = "# Function reference\n\n| Function | Returns |\n|---|---|\n" + "".join(
    f"| `total_{n}(x)` | cents |\n" for n in range(250)
)
_SCOPED = '---\npaths: "**/*.sql"\n---\n'


class LargeRule(Rule):
    """A large rule, or a manual among the rules, loads on every request.

    Every `.md` file under `.claude/rules` that has no `paths:` is sent whole with every request, at any
    depth, and even where a scoped rule beside it only points to it. Its imports count too. It is a note
    until it is half as large again as the limit.
    """

    name = "large-rule"
    code = "RUL004"
    offers_moves = True
    thresholds = {"rule-tokens": 2_000}
    invalid = (
        {
            ".claude/rules/sql.md": _SCOPED + "The functions are in sql/manual.md.\n",
            ".claude/rules/sql/manual.md": _MANUAL,
        },
        {".claude/rules/conduct.md": "Always ask before you commit.\n" * 300},
    )
    valid = (
        {".claude/rules/sql.md": _SCOPED + _MANUAL, "db/schema.sql": ""},
        {".claude/rules/conduct.md": "Always ask before you commit.\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        limit = context.thresholds["rule-tokens"]
        for family in context.ledger.memory.families:
            root = family[0]
            if root.kind is not Kind.RULE or not root.is_fixed or has_another_cause(root):
                continue
            if (tokens := total(entry for entry in family if entry.is_fixed)) > limit:
                message = f"this rule costs {tokens:,} tokens on every request (limit {limit:,})"
                yield Problem(
                    root.span,
                    message,
                    advice_for(family),
                    severity=None if tokens >= limit * _CLEARLY_OVER else Severity.NOTE,
                    subject="length",
                    cost=tokens,
                    tokens=tokens,
                )
