from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.judgement.hook_causes import evidence, one_for_each_cause, runs_in
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.rule import Context, Rule, hook_settings

_LET_GO = "jq -e .stop_hook_active > /dev/null && exit 0; "
_ASKS = '{"hooks": {"Stop": [{"hooks": [{"type": "prompt", "prompt": "Is the work done?"}]}]}}\n'


class LoopingHook(Rule):
    """A Stop hook makes Claude Code send the whole conversation again and again.

    Each time that a `Stop` or `SubagentStop` hook blocks, Claude takes another turn. A hook that never reads
    `stop_hook_active` blocks that turn's stop too, so a check that Claude cannot satisfy turns one prompt into
    nine requests. A script that keeps a file of its own, as one that counts its turns does, is not reported.

    A `prompt` hook on `Stop` sends the whole conversation to a model at every stop, and cannot use the cache.
    """

    name = "looping-hook"
    code = "HOK006"
    merges_by_advice = True
    invalid = (
        hook_settings("Stop", "echo 'Update the journal first.' >&2; exit 2"),
        hook_settings("Stop", "npm test >&2 || exit 2"),
        {".claude/settings.json": _ASKS},
    )
    valid = (
        hook_settings("Stop", _LET_GO + "npm test >&2 || exit 2"),
        hook_settings("Stop", "test -e /tmp/asked && exit 0; touch /tmp/asked; echo 'Update the journal.' >&2; exit 2"),
        hook_settings("PostToolUse", "npm test >&2 || exit 2"),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        return one_for_each_cause(filter(None, map(_problem, runs_in(context.ledger))))


def _problem(run: HookRun) -> Problem | None:
    hook = run.hook
    if loop := run.injection.loop:
        message = f"this hook can turn one prompt into nine requests: {loop.reason}, and never reads `stop_hook_active`"
        return Problem(hook.command.span, message, loop.remedy, related=evidence(loop.evidence, "it blocks here"))
    if hook.type == "prompt" and hook.event == "Stop":
        message = "this hook sends the whole conversation to a model, uncached, at every stop"
        return Problem(hook.handler.get("type").span, message, "make the check in a `command` hook, or remove it")
    return None
