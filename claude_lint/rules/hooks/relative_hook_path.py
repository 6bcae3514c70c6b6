import re
from collections.abc import Iterator

from claude_lint.finding import Edit, Fix, Problem, Related
from claude_lint.judgement.hook_causes import runs_in
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.project.edits import replace_string
from claude_lint.rule import Context, Rule, hook_settings

_SCRIPT = {".claude/hooks/guard.py": ""}
_BEFORE_ANY_CD = ("SessionStart", "Setup")


class RelativeHookPath(Rule):
    """A hook names its script by a relative path, so it stops working once Claude changes folder.

    A hook runs in the shell's current folder, which follows every `cd` that Claude makes. The script is then
    missing: a shell guard lets everything through, and a Python one exits with status 2 and blocks everything.

    The fix starts each path at `$CLAUDE_PROJECT_DIR`. It is unsafe because the hook then runs where it used to
    fail, and its script may have relative paths of its own.
    """

    name = "relative-hook-path"
    code = "HOK007"
    is_silent_failure = True
    invalid = (
        _SCRIPT | hook_settings("PreToolUse", "python3 .claude/hooks/guard.py", matcher="Bash"),
        _SCRIPT | hook_settings("Stop", 'uv run "./.claude/hooks/guard.py" --quiet'),
    )
    valid = (
        _SCRIPT | hook_settings("PreToolUse", 'python3 "$CLAUDE_PROJECT_DIR"/.claude/hooks/guard.py'),
        _SCRIPT | hook_settings("PreToolUse", 'cd "$CLAUDE_PROJECT_DIR" && python3 .claude/hooks/guard.py'),
        _SCRIPT | hook_settings("SessionStart", "python3 .claude/hooks/guard.py"),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        runs = [run for run in runs_in(context.ledger) if run.injection.relative_paths]
        if all(run.hook.event in _BEFORE_ANY_CD for run in runs):
            return
        first, *others = sorted(
            runs, key=lambda run: (run.hook.event != "PreToolUse", run.hook.event in _BEFORE_ANY_CD)
        )
        path = first.injection.relative_paths[0]
        edits = tuple(dict.fromkeys(edit for run in runs for edit in _edits(run)))
        yield Problem(
            first.hook.command.span,
            f"this hook fails once Claude changes folder: {path} is a relative path",
            f'write `"$CLAUDE_PROJECT_DIR"/{path.removeprefix("./")}`',
            fix=Fix("start each path at `$CLAUDE_PROJECT_DIR`", edits) if edits else None,
            related=tuple(Related(run.hook.command.span, "this hook too") for run in others),
            subject="relative paths",
        )


def _edits(run: HookRun) -> Iterator[Edit]:
    """Only a path that is a whole word, in a command with no other quoting, is sure to be rewritten well."""
    hook, paths = run.hook, run.injection.relative_paths
    if hook.args is not None:
        for node in (node for node in (hook.command, *hook.handler.get("args").items) if node.string in paths):
            yield from replace_string(node.span, "${CLAUDE_PROJECT_DIR}/" + node.string.removeprefix("./"))
        return
    word = rf"""(?<!\S)(["']?)(?:\./)?({"|".join(re.escape(path.removeprefix("./")) for path in paths)})\1(?![^\s;])"""
    is_plain = not re.search(r"""["'`]""", re.sub(r'"\$[\w{}]+"', "", re.sub(word, "", hook.command.string)))
    fixed = re.sub(word, r'"$CLAUDE_PROJECT_DIR/\2"', hook.command.string)
    if is_plain and fixed != hook.command.string and hook.handler.get("shell").string != "powershell" and not run.owner:
        yield from replace_string(hook.command.span, fixed)
