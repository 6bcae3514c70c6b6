from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.hook_causes import evidence, one_for_each_cause, runs_in
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.rule import Context, Rule, hook_settings

_PROPER = '{"hookSpecificOutput": {"hookEventName": "PostToolUse", "additionalContext": "Run the tests."}}'


class LostHookOutput(Rule):
    """A hook prints text for the model on a channel that does not reach it.

    `additionalContext` counts only inside `hookSpecificOutput`, beside a `hookEventName` that names the
    hook's own event, in output that is one valid JSON object. Plain stdout reaches the model on few
    events, and never from an `async` hook. Stderr reaches it only on exit status 2.

    So the results of a test run or a linter after an edit are lost on stdout, and so is a reminder on
    stderr with status 0. Other plain text, and a reminder when Claude stops, may be meant for a person,
    so that is a note. Logs, and commands that fix what they find, are not reported.
    """

    name = "lost-hook-output"
    code = "HOK003"
    is_silent_failure = True
    merges_by_advice = True
    invalid = (
        hook_settings("PostToolUse", """echo '{"additionalContext": "Run the tests."}'"""),
        hook_settings("PreToolUse", f"echo '{_PROPER}'"),
        hook_settings("PostToolUse", "pytest -q | tail -5", matcher="Edit|Write"),
        hook_settings("PreToolUse", "echo 'Remember to update the changelog.' >&2"),
        hook_settings("SubagentStop", "echo 'Please review what the agent changed.'"),
        hook_settings("Stop", "echo 'Remember to update the changelog.'"),
    )
    valid = (
        hook_settings("PostToolUse", f"echo '{_PROPER}'"),
        hook_settings("PostToolUse", "echo formatted"),
        hook_settings("PostToolUse", "pytest -q >&2 || exit 2"),
        hook_settings("PostToolUse", "ruff check --fix ."),
        hook_settings("PreToolUse", "echo 'Blocked: do not do that.' >&2; exit 1"),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        return one_for_each_cause(filter(None, map(_problem, runs_in(context.ledger))))


def _problem(run: HookRun) -> Problem | None:
    if not (loss := run.injection.loss):
        return None
    return Problem(
        run.hook.command.span,
        f"the model never sees this hook's text: {loss.reason}",
        loss.remedy,
        severity=None if loss.is_certain else Severity.NOTE,
        related=evidence(loss.evidence, "printed here"),
    )
