"""Which output arrives, and which is reported as lost."""

import json
import shlex

import pytest
from hook_helpers import analyse

from claude_lint.hooks import Bound, Invocation
from claude_lint.tree.memory import MemoryTree

PROSE = "Before you edit a handler, read its tests and keep each change small enough to review.\n" * 5


def inject(command, event="SessionStart", **options):
    return analyse(Invocation(event, command, **options), MemoryTree({"doc.md": PROSE, "big.md": "a line\n" * 2000}))


def echo(output):
    return f"echo {shlex.quote(json.dumps(output))}"


def context(event="SessionStart", text="hello", **fields):
    return echo({"hookSpecificOutput": {"hookEventName": event, "additionalContext": text}, **fields})


@pytest.mark.parametrize(
    ("event", "command", "text", "channel"),
    [
        ("SessionStart", "echo ' hello '", "hello", "stdout"),
        ("SessionStart", "echo hello; exit 1", "", "stdout"),
        ("SessionStart", "echo hello >&2; exit 2", "", "stdout"),
        ("SessionStart", context(suppressOutput=True) + "; exit 1", "hello", "context"),
        ("SessionStart", echo({"systemMessage": PROSE}), "", "stdout"),
        ("UserPromptSubmit", context("UserPromptSubmit") + "; exit 2", "", "stdout"),
        ("PostToolUse", "echo Formatted", "", "stdout"),
        ("PostToolUse", "echo out; echo err >&2; exit 2", "err\n", "stderr"),
        ("Stop", echo({"decision": "block", "reason": "go on"}), "go on", "stderr"),
        ("SessionEnd", "cat doc.md; some-program", "", "stdout"),
    ],
)
def test_what_arrives(event, command, text, channel):
    injection = inject(command, event)
    assert (injection.bound, injection.text, injection.channel, injection.loss) == (Bound.EXACT, text, channel, None)


def test_an_async_hook_sends_its_json_only():
    assert inject(context(systemMessage="too"), is_async=True).text == "hello\ntoo"
    loss = inject("cat doc.md", is_async=True).loss
    assert "async" in loss.reason


def test_output_past_the_cap_becomes_a_preview():
    injection = inject("cat big.md")
    assert injection.uncapped_chars == 13_999
    assert injection.text.endswith("a line\n...\n</persisted-output>")


@pytest.mark.parametrize(
    ("event", "command", "words", "is_certain"),
    [
        ("SessionStart", echo({"additionalContext": "x"}), "only from", True),
        ("SessionStart", echo({"hookSpecificOutput": {"additionalContext": "x"}}), "is missing", True),
        ("SessionStart", context("Stop"), "is `Stop`", True),
        ("SessionStart", context(suppressOutput="yes"), "wrong type", True),
        ("SessionStart", context(text=["x"]), "wrong type", True),
        ("SessionStart", r'echo "{\"additionalContext\": \"$(cat doc.md)\"}"', "not valid JSON", True),
        ("SessionStart", "echo Loading; " + context(), "mixed", True),
        ("SessionStart", context() + "; echo Done", "mixed", True),
        ("PreCompact", context("PreCompact"), "takes no", True),
        ("PostToolUse", "cat doc.md", "plain stdout", True),
        ("PreToolUse", "cat doc.md; exit 2", "not stdout", True),
        ("Stop", "cat doc.md", "plain stdout", False),
        ("PreToolUse", context("PreToolUse", decision="allow"), "unknown value", True),
        ("PostToolUse", "npx tsc --noEmit 2>&1 | head -20", "results of `tsc`", True),
        ("PostToolUse", "npm run lint || exit 2", "results of `npm run lint`", True),
        ("PostToolUse", 'out=$(ruff check .) || { echo "$out" >&2; exit 1; }', "results of `ruff`", True),
        ("PreToolUse", "echo 'Remember to update the changelog.' >&2", "stderr does not", True),
        ("PostToolUse", "echo 'テストを実行してください' >&2", "stderr does not", True),
        ("SubagentStop", "echo 'Please review what the agent changed.'", "plain stdout", True),
        ("PostCompact", "echo 'IMPORTANT: read the plan again.'", "PostCompact adds nothing", True),
        ("SessionStart", "cat doc.md; exit 1", "status 1", False),
    ],
)
def test_what_is_lost(event, command, words, is_certain):
    loss = inject(command, event).loss
    assert words in loss.reason
    assert loss.is_certain == is_certain


@pytest.mark.parametrize(
    ("event", "command"),
    [
        ("PostToolUse", "ruff check --fix . && ruff format ."),
        ("PostToolUse", "npm run lint:fix"),
        ("PostToolUse", "pytest -q >&2 || exit 2"),
        ("PostToolUse", "cargo check || exit 2"),
        ("PostToolUse", "make test"),
        ("SessionStart", echo({"async": True}) + "; " + context()),
        ("PostToolUse", "pytest > results.txt"),
        ("PostToolUse", "echo 'Formatted the file that was edited' >&2"),
        ("PostToolUse", "echo 'Warning: prettier is not installed' >&2"),
        ("PostToolUse", "echo 'Warning: the upload failed, see the log' >&2"),
        ("SessionStart", "echo 'Please wait while the tools are set up' >&2"),
        ("PreToolUse", "grep -q rm && { echo 'Never remove files.' >&2; bad=1; }; [ $bad ] && exit 2; exit 0"),
    ],
)
def test_fixes_logs_and_proper_feedback_are_no_loss(event, command):
    assert inject(command, event).loss is None


@pytest.mark.parametrize(
    ("event", "command", "is_rare"),
    [
        ("PreToolUse", "cat doc.md >&2; exit 2", False),
        ("PreToolUse", "grep -q x && cat doc.md >&2 && exit 2", True),
        ("PostToolUse", "grep -q x && cat doc.md >&2 && exit 2", False),
        ("PostToolUse", "pytest >&2 || { cat doc.md >&2; exit 2; }", True),
    ],
)
def test_a_refusal_or_a_failed_check_is_rare(event, command, is_rare):
    injection = inject(command, event)
    assert PROSE in injection.text
    assert injection.is_rare == is_rare


def test_ordinary_context_is_reported_before_a_longer_refusal():
    injection = inject(f"grep -q x && cat doc.md >&2 && exit 2; {context('PreToolUse')}", "PreToolUse")
    assert (injection.text, injection.is_rare) == ("hello", False)


def test_a_branch_for_another_client_is_no_loss():
    injection = inject(f'if [ -n "$OTHER_EDITOR" ]; then {echo({"additionalContext": "x"})}; else {context()}; fi')
    assert (injection.bound, injection.text, injection.loss) == (Bound.AT_MOST, "hello", None)


def test_a_fallback_for_a_failed_program_does_not_break_the_json():
    command = r'echo "{\"decision\": \"block\", \"reason\": \"$(git describe || echo none)\"}"'
    assert inject(command, "Stop").loss is None


def test_the_environment_of_settings_decides_a_condition():
    command = '[ "${FULL:-0}" = 1 ] && cat doc.md; true'
    assert inject(command).text == ""
    assert inject(command, env=(("FULL", "1"),)).text == PROSE.strip()


def test_context_under_another_key_is_lost():
    output = {"hookSpecificOutput": {"hookEventName": "SessionStart", "message": "hello"}}
    assert "no key `message`" in inject(echo(output)).loss.reason


def test_a_guard_that_cannot_block_has_not_also_lost_its_reason():
    injection = inject("grep -q rm && { echo 'Blocked: please ask first.'; exit 1; }; exit 0", "PreToolUse")
    assert injection.toothless and not injection.loss


def test_a_key_that_may_be_new_is_no_loss():
    output = {"hookSpecificOutput": {"hookEventName": "SessionStart", "sessionTitle": "a", "initialUserMessage": "b"}}
    assert inject(echo(output)).loss is None
