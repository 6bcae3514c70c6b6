"""Input that a hook asks for, and that the client does not supply."""

import pytest
from hook_helpers import analyse

from claude_lint.hooks import Invocation
from claude_lint.tree.memory import MemoryTree

CALL = "import json, os, sys\ncall = json.load(sys.stdin)\n"


def missing(command, script="", event="PostToolUse", **options):
    return analyse(Invocation(event, command, **options), MemoryTree({"h.x": script})).missing_inputs


@pytest.mark.parametrize(
    ("command", "script", "name", "meant"),
    [
        ("gofmt -w $CLAUDE_FILE_PATHS", "", "$CLAUDE_FILE_PATHS", ".tool_input.file_path"),
        ('black "$FILE"', "", "$FILE", ".tool_input.file_path"),
        ('black "$file_path"', "", "$file_path", ".tool_input.file_path"),
        ('echo "$TOOL_INPUT" | jq .command', "", "$TOOL_INPUT", ".tool_input"),
        ('black "$1"', "", "an argument", ".tool_input"),
        ("node h.x", "JSON.parse(process.argv[2] || '{}')", "an argument", ".tool_input"),
        ("sh $PROJECT_ROOT/h.x", "", "$PROJECT_ROOT", "${CLAUDE_PROJECT_DIR}"),
        ("sh h.x", 'FILE="$1"\nblack "$FILE"', "an argument", ".tool_input.file_path"),
        (
            "python3 h.x",
            "import sys\nif len(sys.argv) > 1:\n  path = sys.argv[1]",
            "an argument",
            ".tool_input.file_path",
        ),
        (
            "pwsh -File h.x",
            "param([Parameter(Mandatory)][string]$FilePath)\nblack $FilePath",
            "an argument",
            ".tool_input.file_path",
        ),
        ("pwsh -File h.x", "param($Mode = 'a', $ToolName = '')\nexit 0", "an argument", ".tool_name"),
        ("pwsh -File h.x", "$file = $args[0]", "an argument", ".tool_input.file_path"),
        ("node h.x", "const name = process.env.CLAUDE_TOOL_NAME || ''", "$CLAUDE_TOOL_NAME", ".tool_name"),
        ("jq -r .file_path | xargs black", "", ".file_path", ".tool_input.file_path"),
        ("python3 h.x", CALL + "call.get('tool_output')", ".tool_output", ".tool_response"),
        ("python3 h.x", CALL + "call['tool_input'].get('filePath')", ".tool_input.filePath", ".tool_input.file_path"),
        ("sh ${CLAUDE_PLUGIN_ROOT}/h.x", "", "$CLAUDE_PLUGIN_ROOT", "${CLAUDE_PROJECT_DIR}"),
    ],
)
def test_a_guessed_name_is_reported_with_the_right_one(command, script, name, meant):
    [found] = missing(command, script)
    assert found.name == name
    assert f"`{meant}`" in found.remedy


@pytest.mark.parametrize(
    ("command", "script"),
    [
        ("jq -r '.file_path // .tool_input.file_path'", ""),
        ("python3 h.x", CALL + "os.getenv('CLAUDE_TOOL_NAME') or call['tool_name']"),
        ("python3 h.x", CALL + "call.get('a_field_from_next_year'), call['tool_response'].get('filePath')"),
        ("sh h.x", 'f=${CLAUDE_FILE_PATH:-$(grep -o \'"file_path":"[^"]*\')}'),
        ("sh h.x", 'eval "$(jq -r \'@sh "FILE=\\(.tool_input.file_path)"\')"; black "$FILE"'),
        ("sh h.x", 'FILE="${1:-}"\n[ -n "$FILE" ] || FILE=$(jq -r .tool_input.file_path)'),
        ("sh h.x", 'MODE="$1"\ntidy() {\n  file="$1"\n}'),
        ("sh h.x src", 'FILE="$1"'),
        ("pwsh -File h.x -FilePath src", "param($FilePath)\nblack $FilePath"),
        ("pwsh -File h.x", "param($Path = 'src')\nblack $Path"),
        ("pwsh -File h.x", "function Check { param($FilePath) }\nCheck 'src'"),
        ("ls | awk '{print $1}'; echo $CLAUDE_CODE_REMOTE $CLAUDE_ENV_FILE $EDITOR", ""),
        ("sh ${CLAUDE_PLUGIN_ROOT:-.}/h.x", ""),
    ],
)
def test_a_fallback_or_a_name_of_ones_own_is_not(command, script):
    assert missing(command, script) == ()


def test_settings_can_supply_a_variable():
    assert missing('black "$FILE"', env=(("FILE", "app.py"),)) == ()


def test_each_event_has_its_own_fields():
    assert missing("jq -r .user_prompt", event="UserPromptSubmit")[0].name == ".user_prompt"
    assert missing("jq -r .prompt", event="UserPromptSubmit") == ()
    assert missing("jq -r .message", event="Notification") == ()


def test_a_skills_hook_has_its_folder_under_one_name_only():
    assert missing("sh ${CLAUDE_PLUGIN_ROOT}/h.x", plugin_root=".") == ()
    assert "CLAUDE_PLUGIN_ROOT" in missing("sh ${CLAUDE_SKILL_DIR}/h.x", plugin_root=".")[0].remedy


def test_the_evidence_is_the_first_use_outside_a_comment():
    assert missing("sh h.x", "# Needs $CLAUDE_FILE_PATH\nblack $CLAUDE_FILE_PATH")[0].evidence.line == 2
