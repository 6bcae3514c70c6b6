"""Whole projects, with what the client was seen to send for each."""

import json
from pathlib import Path

import pytest

from claude_lint.hooks import Bound, Invocation, analyse
from claude_lint.tree.memory import Executable, MemoryTree

FIXTURE = Path(__file__).parents[2] / "fixtures" / "hooks.jsonl"
CASES = [json.loads(line) for line in FIXTURE.read_text("utf-8").split("\n") if line]


def inject(case):
    files = {path: Executable(spec["text"]) if isinstance(spec, dict) else spec for path, spec in case["files"].items()}
    [hook] = json.loads(files[".claude/settings.json"])["hooks"][case["event"]][0]["hooks"]
    args = tuple(hook["args"]) if "args" in hook else None
    return analyse(
        Invocation(case["event"], hook["command"], args, is_async=hook.get("async", False)), MemoryTree(files)
    )


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_the_answer_agrees_with_the_client(case):
    injection = inject(case)
    assert injection.bound is not Bound.UNKNOWN, injection.cause
    assert injection.broken_script is None
    assert (injection.bound is Bound.OPEN_ENDED or len(injection.text) > 1000) == case["verbose"]
    if case["static"]:
        # The preview of capped output holds a path, whose length depends on the machine.
        slack = case["observed_chars"] / 10 if injection.uncapped_chars else 2
        assert abs(len(injection.text) - case["observed_chars"]) <= slack
