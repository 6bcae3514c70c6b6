"""Settings files against what the real client did with each case in fixtures/settings.jsonl."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from case_files import read_cases, write_files

CASES = read_cases(Path(__file__).parents[2] / "fixtures" / "settings.jsonl")
SETTINGS = ".claude/settings.json"
GUARDED = json.dumps({"permissions": {"deny": ["Read(.env)"]}})


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_a_file_is_called_void_exactly_when_the_client_dropped_it(case, repo, lint):
    repo.write(case["files"])
    assert ("void-settings" in lint().rules) == (case["observed"]["never"] == ["MK_ALIVE"])


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        (
            {"sandbox": {"network": {"allowedDomains": ["a", 1]}}},
            "`sandbox.network.allowedDomains[1]` must be a string",
        ),
        ({"defaultShell": "fish"}, "`defaultShell` must be `bash` or `powershell`"),
        ({"statusLine": {"command": "date"}}, "`statusLine` needs `type`"),
        ({"cleanupPeriodDays": 0}, "`cleanupPeriodDays` must be above 0"),
        ({"cleanupPeriodDays": 7.5}, "`cleanupPeriodDays` must be a whole number"),
        ({"skillListingBudgetFraction": 3}, "`skillListingBudgetFraction` must be at most 1"),
    ],
)
def test_the_message_says_what_the_value_must_be(settings, words, repo, lint):
    repo.write({SETTINGS: json.dumps(settings)})
    [finding] = lint().json["findings"]
    assert finding["message"].endswith(words)


def test_a_plugins_hooks_file_is_not_held_to_the_keys_of_settings(repo, lint):
    repo.write({".claude-plugin/plugin.json": '{"name": "kit"}', "hooks/hooks.json": '{"hooks": {}, "verbose": 1}'})
    assert "void-settings" not in lint().rules


def test_what_a_project_may_not_set_is_fine_for_a_user(repo, home, lint):
    repo.write({"CLAUDE.md": "Be brief.\n"})
    write_files(home, {SETTINGS: json.dumps({"permissions": {"defaultMode": "auto"}})})
    assert lint("--user").rules == []


@pytest.mark.parametrize(
    ("files", "severities"),
    [
        ({SETTINGS: GUARDED}, ["warning"]),
        ({SETTINGS: GUARDED, f"app/{SETTINGS}": "{}"}, ["note"]),
        ({SETTINGS: GUARDED, f"app/{SETTINGS}": {"symlink": f"../../{SETTINGS}"}}, []),
        ({SETTINGS: '{"model": "opus"}'}, []),
    ],
)
def test_a_session_in_a_subfolder_lacks_the_top_folders_guards(files, severities, repo, lint, monkeypatch):
    repo.write({**files, "app/CLAUDE.md": "Be brief.\n"})
    assert lint().rules == []
    monkeypatch.chdir("app")
    assert [(f["rule"], f["severity"]) for f in lint().json["findings"]] == [("never-loaded", s) for s in severities]


TYPES = """
export declare interface Settings {
    /** A comment. */
    days?: number;
    theme?: 'dark' | 'light';
    box?: { mode: 'on' | 'off'; names?: string[]; };
    hooks?: { [k: string]: { hooks: ({ type: 'command'; command: string; })[]; }[]; };
}
"""
# A client that insists on a positive `days` and on `box.mode`, names only the first, and tolerates the rest.
FAKE_CAPTURE = """
import json, sys
settings = json.load(open(sys.argv[-1] + "/.claude/settings.json"))
days, box = settings.get("days", 1), settings.get("box", {"mode": "on"})
is_bad_days = type(days) not in (int, float) or days <= 0
is_void = is_bad_days or (isinstance(box, dict) and box.get("mode") not in ("on", "off"))
stderr = "settings.json (days): no" if is_bad_days else ""
print(json.dumps({"requests": ["" if is_void else settings["language"]], "stderr": stderr}))
"""


def test_probing_keeps_only_what_was_seen_to_void_a_file(checkout, tmp_path):
    write_files(tmp_path, {"sdk.d.ts": TYPES, "capture.py": FAKE_CAPTURE, "shapes.jsonl": ""})
    command = [sys.executable, checkout / "scripts/probe_settings.py", "--client=none", "--types=sdk.d.ts"]
    command += ["--capture=capture.py", "--shapes=shapes.jsonl", "--write"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True).returncode == 1
    forms = {place: group["voided_by"] for group in read_cases(tmp_path / "shapes.jsonl") for place in group["places"]}
    assert forms["days"] == ["null", "boolean", "string", "empty", "list", "object", "negative", "zero"]
    assert forms["box.mode"][:4] == ["missing", "null", "boolean", "string"]
    assert forms["theme"] == forms["box"] == forms["box.names.[]"] == forms["(command).command"] == []
