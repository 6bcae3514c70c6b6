from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.hooks import MissingInput
from claude_lint.judgement.hook_causes import evidence, one_for_each_cause, runs_in
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.rule import Context, Rule, hook_settings
from claude_lint.syntax.matchers import exact_names
from claude_lint.wording import listed

_TWO_HOOKS = """{"hooks": {"PostToolUse": [{"matcher": "Edit|Write", "hooks": [
  {"type": "command", "command": "gofmt -w $CLAUDE_FILE_PATHS"},
  {"type": "command", "command": "goimports -w $CLAUDE_FILE_PATHS"}
]}]}}
"""
_GUARD = hook_settings("PreToolUse", "sh hooks/guard.sh", matcher="Bash")


class MissingHookInput(Rule):
    """A hook depends on a variable, argument or field that Claude Code never supplies.

    All that a hook learns of its event is one JSON object on stdin, with a call's arguments under
    `tool_input`. It gets no arguments, and no variables such as `CLAUDE_FILE_PATHS` or `TOOL_INPUT`. What
    it reads instead is empty, so a formatter formats nothing and a guard lets everything through.

    A name that is only a fallback, beside the right one, is not reported.
    """

    name = "missing-hook-input"
    code = "HOK005"
    is_silent_failure = True
    merges_by_advice = True
    invalid = (
        {".claude/settings.json": _TWO_HOOKS},
        {**_GUARD, "hooks/guard.sh": "jq -r .command | grep -q 'drop table' && exit 2\nexit 0\n"},
        {**_GUARD, "hooks/guard.sh": 'COMMAND="$1"\necho "$COMMAND" | grep -q \'drop table\' && exit 2\nexit 0\n'},
        hook_settings("PostToolUse", "jq -r .tool_input.path | xargs gofmt -w", matcher="Edit|Write"),
    )
    valid = (
        hook_settings("PostToolUse", "jq -r .tool_input.file_path | xargs gofmt -w", matcher="Edit|Write"),
        hook_settings("PostToolUse", "jq -r .tool_input.path >> searched.log", matcher="Grep"),
        {**_GUARD, "hooks/guard.sh": "jq -r '.command // .tool_input.command' | grep -q 'drop table' && exit 2\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        return one_for_each_cause(
            Problem(
                run.hook.command.span,
                f"this hook depends on {listed([_shown(each) for each in missing])}, which Claude Code never supplies",
                missing[0].remedy,
                related=evidence(missing[0].evidence, "read here"),
            )
            for run in runs_in(context.ledger)
            if (missing := _missing(run))
        )


def _missing(run: HookRun) -> list[MissingInput]:
    tools = set(exact_names(run.hook.matcher.string) or ["any"])
    return [each for each in run.injection.missing_inputs if not each.tools or tools <= set(each.tools)]


def _shown(missing: MissingInput) -> str:
    return f"`{missing.name}`" if missing.name[0] in "$." else missing.name
