"""Where hooks are declared, and which of them the steps go to."""

import json

import pytest

from claude_lint.ledger import Survey, When
from claude_lint.tree.memory import MemoryTree

SLOW = "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(20)) + "f0"


def frontmatter(event, command):
    return f"---\nname: a\ndescription: d\nhooks: {json.dumps(block(event, command))}\n---\n"


def block(event, *commands):
    return {event: [{"hooks": [{"type": "command", "command": command} for command in commands]}]}


def ledger(files):
    return Survey(MemoryTree(files)).ledger


@pytest.mark.parametrize("path", [".claude/skills/a/SKILL.md", ".claude/commands/a.md", ".claude/agents/a.md"])
def test_a_hook_in_frontmatter_is_no_fixed_cost(path):
    [run] = ledger({path: frontmatter("UserPromptSubmit", "echo hello")}).hooks
    assert (run.entry.when, run.entry.path, run.entry.text) == (When.EVENT, path, "hello")
    assert run.entry.condition == "on each UserPromptSubmit, while a is in use"


def test_an_agent_stops_as_a_subagent():
    assert ledger({".claude/agents/a.md": frontmatter("Stop", "true")}).hooks[0].hook.event == "SubagentStop"


def test_a_plugins_agent_has_no_hooks():
    files = {".claude-plugin/plugin.json": '{"name": "p"}', "agents/a.md": frontmatter("Stop", "true")}
    [plugin] = Survey(MemoryTree(files)).plugins
    assert plugin.agents
    assert plugin.hooks == []


def settings(hooks):
    return {".claude/settings.json": json.dumps({"hooks": hooks})}


def test_a_start_hook_is_analysed_before_the_slow_hooks_above_it(monkeypatch):
    monkeypatch.setattr("claude_lint.hooks.analysis.STEPS_FOR_A_PROJECT", 2_000)
    slow = block("PreToolUse", SLOW)
    *_, last = ledger(settings(slow | block("SessionStart", ":;" * 200 + "echo hello"))).hooks
    assert (last.entry.when, last.entry.text) == (When.STARTUP, "hello")


@pytest.mark.parametrize(
    ("command", "is_counted"),
    [
        ("cat notes.md; git status", True),
        ("cat notes.md; some-program", True),
        ("command -v jq > /dev/null || exit 0; cat notes.md", True),
        ('[ -n "$QUIET" ] && exit 0; cat notes.md', True),
        ("grep -q tax && cat notes.md; echo hello", False),
        ("echo hello; git log -20", False),
    ],
)
def test_the_total_has_only_what_is_known_to_arrive(command, is_counted):
    found = ledger(settings(block("UserPromptSubmit", command)) | {"notes.md": "The tax service is old.\n" * 100})
    assert found.fixed_tokens > 500 if is_counted else 0 < found.fixed_tokens < 30
    assert found.hooks[0].entry.most_tokens > 500


@pytest.mark.parametrize("kind", ["prompt", "agent"])
def test_a_hook_that_asks_a_model_makes_a_request(kind):
    [run] = ledger(settings({"UserPromptSubmit": [{"hooks": [{"type": kind, "prompt": "Is it safe?"}]}]})).hooks
    assert (run.entry.when, run.entry.reason) == (When.EVENT, "it makes a model request on each UserPromptSubmit")


def test_a_script_that_cannot_start_costs_nothing():
    assert ledger(settings(block("SessionStart", "./a.sh")) | {"a.sh": "echo hello"}).fixed_tokens == 0
