from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.rule import Context, Rule
from claude_lint.wording import quoted

_STRAY = ".claude/rules/README.md"


class UnusedSuppression(Rule):
    """A suppression hides nothing, gives no reason, or is written where Claude Code would see it.

    A suppression that outlives its finding hides the next one. Write it as
    `<!-- claude-lint: ignore[rule] reason -->` on a line of its own in memory and rules, as
    `# claude-lint: ignore[rule] reason` on a line of its own in any frontmatter, or as
    `"claude-lint": "ignore[rule] reason"` in a JSON object. In these forms it costs no tokens.
    """

    name = "unused-suppression"
    code = "GEN008"
    runs_last = True
    invalid = (
        {"CLAUDE.md": "<!-- claude-lint: ignore[claude-md-too-long] it is the handbook -->\n\nBe brief.\n"},
        {_STRAY: "<!-- claude-lint: ignore[stray-file] -->\n\nRead every rule.\n"},
        {_STRAY: "Read every rule. <!-- claude-lint: ignore[stray-file] Claude needs it -->\n"},
    )
    valid = ({_STRAY: "<!-- claude-lint: ignore[stray-file] Claude needs it -->\n\nRead every rule.\n"},)

    def check(self, context: Context) -> Iterator[Problem]:
        for suppression, name, is_a_rule in context.idle_suppressions:
            reason = "there is no such finding here" if is_a_rule else "there is no such rule"
            message = f"this suppression of {quoted(name)} hides nothing: {reason}"
            advice = "remove it" if is_a_rule else "see `claude-lint rule`"
            yield Problem(suppression.span, message, advice, subject=name)
        for suppression in context.ledger.suppressions:
            if suppression.flaw:
                advice = "write `claude-lint: ignore[rule] reason`, in a comment on a line of its own"
                yield Problem(suppression.span, f"this suppression {suppression.flaw}", advice)
