"""Which output arrives, and which is reported as lost."""

import json
import shlex

import pytest

from claude_lint.hooks import Bound, Invocation, analyse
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
    assert (injection.bound, injection.text, injection.channel, injection.losses) == (Bound.EXACT, text, channel, ())


def test_an_async_hook_sends_its_json_only():
    assert inject(context(systemMessage="too"), is_async=True).text == "hello\ntoo"
    [loss] = inject("cat doc.md", is_async=True).losses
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
        ("PostToolUse", "cat doc.md", "plain stdout", False),
        ("PreToolUse", "cat doc.md; exit 2", "not stdout", False),
        ("SessionStart", "cat doc.md; exit 1", "status 1", False),
    ],
)
def test_what_is_lost(event, command, words, is_certain):
    [loss] = inject(command, event).losses
    assert words in loss.reason
    assert loss.is_certain == is_certain


def test_a_branch_for_another_client_is_no_loss():
    injection = inject(f'if [ -n "$OTHER_EDITOR" ]; then {echo({"additionalContext": "x"})}; else {context()}; fi')
    assert (injection.bound, injection.text, injection.losses) == (Bound.AT_MOST, "hello", ())


def test_a_fallback_for_a_failed_program_does_not_break_the_json():
    command = r'echo "{\"decision\": \"block\", \"reason\": \"$(git describe || echo none)\"}"'
    assert inject(command, "Stop").losses == ()


def test_the_environment_of_settings_decides_a_condition():
    command = '[ "${FULL:-0}" = 1 ] && cat doc.md; true'
    assert inject(command).text == ""
    assert inject(command, env=(("FULL", "1"),)).text == PROSE.strip()
