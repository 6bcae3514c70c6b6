"""Whole projects, with what the client was seen to send for each."""

import json
from pathlib import Path

import pytest
from hook_helpers import analyse

from claude_lint.hooks import Bound, Invocation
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
def test_a_verbose_hook_is_told_from_a_quiet_one(case):
    injection = inject(case)
    assert injection.broken_script is None
    is_verbose = injection.is_commonly_large or len(injection.text) > 1000
    assert is_verbose == case["verbose"] or (case["verbose"] and injection.bound is Bound.UNKNOWN)


@pytest.mark.parametrize("case", [case for case in CASES if case["static"]], ids=lambda case: case["id"])
def test_the_size_agrees_with_claude_code(case):
    injection, observed = inject(case), case["observed_chars"]
    # The preview of capped output holds a path, whose length depends on the machine.
    slack = max(40, observed / 10) + injection.uncapped_chars / 50
    assert len(injection.certain) <= observed + slack
    if injection.bound is Bound.EXACT:
        assert abs(len(injection.text) - observed) <= slack


def test_most_hooks_that_print_fixed_text_are_sized():
    sizes = [(len(inject(case).text), case["observed_chars"]) for case in CASES if case["static"]]
    assert sum(abs(size - observed) <= max(40, observed / 10) for size, observed in sizes) >= 0.8 * len(sizes)
