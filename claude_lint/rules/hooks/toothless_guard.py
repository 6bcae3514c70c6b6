from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.judgement.hook_causes import evidence, one_for_each_cause, runs_in
from claude_lint.rule import Context, Rule, hook_settings

_GUARD = hook_settings("PreToolUse", "sh hooks/guard.sh", matcher="Bash")
_IN_A_SKILL = """---
description: Work on the database.
hooks:
  PreToolUse:
    - hooks:
        - type: command
          command: sh hooks/guard.sh
          async: true
---
"""


def _script(refusal: str) -> dict[str, str]:
    return {"hooks/guard.sh": f"if jq -r .tool_input.command | grep -q 'drop table'; then\n  {refusal}\nfi\n"}


class ToothlessGuard(Rule):
    """A hook means to block, and cannot.

    Only exit status 2 blocks: on status 1 the action goes ahead. A decision in JSON counts only on stdout,
    alone, and in the event's own shape. Claude Code does not wait for an `async` hook at all.

    A script that exits with 1 over its own trouble, or to show a warning, is not reported.
    """

    name = "toothless-guard"
    code = "HOK004"
    is_silent_failure = True
    merges_by_advice = True
    invalid = (
        _GUARD | _script("echo 'Blocked: that drops a table' >&2; exit 1"),
        _GUARD | _script("""echo '{"permissionDecision": "deny"}'"""),
        hook_settings("PreToolUse", "sh hooks/guard.sh", matcher="bash") | _script("echo 'Blocked' >&2; exit 1"),
        {".claude/skills/database/SKILL.md": _IN_A_SKILL} | _script("exit 2"),
    )
    valid = (
        _GUARD | _script("echo 'Blocked: that drops a table' >&2; exit 2"),
        _GUARD | _script("""echo '{"decision": "block", "reason": "That drops a table."}'"""),
        _GUARD | _script("echo 'psql is not installed' >&2; exit 1"),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        return one_for_each_cause(
            Problem(
                run.hook.command.span,
                f"this hook means to block, and cannot: {loss.reason}",
                loss.remedy,
                related=evidence(loss.evidence, "it refuses here"),
            )
            for run in runs_in(context.ledger)
            if (loss := run.injection.toothless)
        )
