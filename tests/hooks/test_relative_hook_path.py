"""The fix rewrites a path only where the command keeps its meaning."""

import json

import pytest

from claude_lint.config import Config
from claude_lint.ledger import Survey
from claude_lint.rule import Context
from claude_lint.rules.hooks.relative_hook_path import RelativeHookPath
from claude_lint.tree.memory import MemoryTree

SETTINGS = ".claude/settings.json"


def problem(*handlers):
    hooks = {"PreToolUse": [{"hooks": [{"type": "command", **handler} for handler in handlers]}]}
    survey = Survey(MemoryTree({SETTINGS: json.dumps({"hooks": hooks}), "h/a.py": "", "h/b.py": ""}))
    [found] = RelativeHookPath().check(Context(survey.ledger, Config(), {}, survey))
    return found


def fixed(*handlers):
    after = json.loads(problem(*handlers).fix.changes()[SETTINGS])["hooks"]["PreToolUse"][0]["hooks"]
    return [each.get("args") or each["command"] for each in after]


def test_one_finding_fixes_every_hook():
    commands = ["python3 h/a.py h/a.py.log", "python3 './h/b.py' || true"]
    assert fixed(*({"command": command} for command in commands), {"command": "python3", "args": ["h/a.py"]}) == [
        'python3 "$CLAUDE_PROJECT_DIR/h/a.py" h/a.py.log',
        'python3 "$CLAUDE_PROJECT_DIR/h/b.py" || true',
        ["${CLAUDE_PROJECT_DIR}/h/a.py"],
    ]


@pytest.mark.parametrize(
    "handler", [{"command": 'sh -c "python3 h/a.py -q"'}, {"command": "python3 h/a.py", "shell": "powershell"}]
)
def test_other_quoting_is_left_to_a_person(handler):
    assert problem(handler).fix is None
