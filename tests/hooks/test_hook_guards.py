"""Which hooks block. The client was seen to let the call run, or to block it, for each shape of PreToolUse output."""

import json
import shlex

import pytest
from hook_helpers import analyse

from claude_lint.hooks import Invocation
from claude_lint.tree.memory import MemoryTree


def toothless(action, event="PreToolUse", **options):
    script = f"if jq -r .tool_input.command | grep -q secret; then\n  {action}\nfi\n"
    return analyse(Invocation(event, "sh guard.sh", **options), MemoryTree({"guard.sh": script})).toothless


def echo(**output):
    return f"echo {shlex.quote(json.dumps(output))}"


def specific(event="PreToolUse", **fields):
    return {"hookSpecificOutput": {"hookEventName": event, **fields}}


DENY = echo(**specific(permissionDecision="deny"))


@pytest.mark.parametrize(
    ("action", "words"),
    [
        ("echo Blocked >&2; exit 1", "status 1"),
        ("echo 'Use the task runner for that command.' >&2; exit 1", "status 1"),
        ("echo '禁止读取密钥' >&2; exit 3", "status 3"),
        ("exit 1", "status 1"),
        ("echo 'BLOCKED: secrets'", "status 0"),
        ("(echo Denied >&2; exit 2) || true", "never gets"),
        ("[ -d /mnt ] && exit 2; echo Blocked >&2; exit 1", "status 1"),
        ("npm test", "`npm test`"),
        (echo(permissionDecision="deny"), "shape"),
        (echo(decision="deny"), "shape"),
        (echo(block=True), "shape"),
        (echo(hookSpecificOutput={"permissionDecision": "deny"}), "shape"),
        (echo(**specific(permissionDecision="block")), "shape"),
        (echo(**specific(decision="block")), "shape"),
        (echo(decision="deny", **specific(permissionDecision="deny")), "shape"),
        (f"echo Checking; {DENY}", "other text"),
        (f"{DENY} >&2", "stderr"),
    ],
)
def test_the_call_goes_ahead(action, words):
    assert words in toothless(action).reason


@pytest.mark.parametrize(
    "action",
    [
        "echo Blocked >&2; exit 2",
        DENY,
        f"{DENY}; exit 1",
        echo(**specific(permissionDecision="ask")),
        echo(decision="block", reason="Not allowed"),
        echo(decision="block") + "; exit 1",
        echo(decision="deny") + "; exit 2",
        echo(**{"continue": False}, stopReason="Blocked"),
        f'if [ -n "$OTHER_EDITOR" ]; then {echo(permission="deny")}; else {DENY}; fi',
        "npm test >&2 || exit 2",
        "make check",
        "some-program",
    ],
)
def test_the_call_is_blocked(action):
    assert toothless(action) is None


@pytest.mark.parametrize(
    "action",
    [
        "echo 'jq is not installed' >&2; exit 1",
        "echo 'Warning: that command reads a secret' >&2; exit 1",
        "echo 'This call is not blocked, only logged' >&2",
        "cd /somewhere || exit 1",
        "set -e; false",
    ],
)
def test_advice_and_a_scripts_own_trouble_are_no_refusal(action):
    assert toothless(action) is None


def test_options_change_what_a_status_does():
    assert "async" in toothless("exit 2", is_async=True).reason
    assert toothless("echo Blocked >&2; exit 1", has_own_failure_policy=True) is None


@pytest.mark.parametrize(
    ("event", "action", "is_toothless"),
    [
        ("Stop", "echo 'Fix the tests before you stop.' >&2; exit 1", True),
        ("Stop", "echo 'Two tasks are blocked'", False),
        ("Stop", echo(**specific("Stop", decision="block")), True),
        ("UserPromptSubmit", "echo Blocked >&2; exit 1", True),
        ("PermissionRequest", "echo Denied >&2; exit 2", True),
        ("PermissionRequest", echo(**specific("PermissionRequest", decision={"behavior": "deny"})), False),
        ("SessionEnd", "echo Blocked >&2; exit 1", False),
    ],
)
def test_other_events(event, action, is_toothless):
    assert bool(toothless(action, event)) == is_toothless


def test_the_evidence_is_the_exit():
    assert toothless("echo Blocked >&2\n  exit 1").evidence.text == "exit 1"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("echo 'Write the journal first.' >&2; exit 2", "every stop"),
        (echo(decision="block", reason="Write the journal first."), "every stop"),
        ("npm test >&2 || exit 2", "its check"),
        ("# stop_hook_active\nnpm test >> test.log || exit 2", "its check"),
        ("jq -e .stop_hook_active && exit 0; exit 2", None),
        ("[ -f /tmp/asked ] && exit 0; echo 1 > /tmp/asked; exit 2", None),
        ("npm test", None),
        (echo(**{"continue": False}), None),
    ],
)
def test_a_stop_hook_loops_unless_something_ends_it(script, words):
    loop = analyse(Invocation("Stop", "sh stop.sh"), MemoryTree({"stop.sh": script})).loop
    assert words in loop.reason if words else loop is None
