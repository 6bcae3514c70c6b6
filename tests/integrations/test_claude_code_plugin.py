"""The plugin that this repository offers. The last tests run it in the client that CLAUDE_CLIENT names."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from case_files import write_files

from claude_lint import __version__

NOTES = "".join(f"{n}. Check part {n} of the release against the list, and sign it off.\n" for n in range(1, 21))
MEMORY = f"# Shop\n\nKeep functions short.\n\n## Releasing\n\n{NOTES}"


@pytest.fixture
def marketplace(tmp_path, checkout):
    for name in (".claude-plugin", "plugin"):
        shutil.copytree(checkout / name, tmp_path / "marketplace" / name)
    return tmp_path / "marketplace"


@pytest.fixture
def skill(checkout):
    return (checkout / "plugin/skills/slim/SKILL.md").read_text("utf-8")


def test_it_costs_nothing_and_passes_the_lint(marketplace, lint, cost):
    assert lint(marketplace, "--select", "ALL", "--fail-on", "note").json["findings"] == []
    costs = cost(marketplace)
    assert {entry["kind"] for entry in costs["entries"]} == {"skill", "hook"}
    assert costs["fixed_tokens"] == 0
    assert all(entry["tokens"] == 0 for entry in costs["entries"] if entry["when"] in ("startup", "prompt"))


def test_it_has_the_linters_version(checkout):
    assert json.loads((checkout / "plugin/.claude-plugin/plugin.json").read_bytes())["version"] == __version__


def test_a_missing_linter_is_mentioned_once(checkout, tmp_path, home, outside_program):
    folder = write_files(tmp_path / "bin", {})
    (folder / "mkdir").symlink_to(outside_program("mkdir"))
    command, environment = (
        [outside_program("sh"), checkout / "plugin/hooks/after-edit.sh"],
        {"PATH": folder, "HOME": home},
    )
    first, second = (subprocess.run(command, env=environment, input=b"{}", capture_output=True) for _ in range(2))
    assert "is not on PATH" in json.loads(first.stdout)["systemMessage"]
    assert (first.returncode, first.stderr, second.returncode, second.stdout, second.stderr) == (0, b"", 0, b"", b"")


def test_the_skills_example_is_a_plan_that_works(repo, cli, skill, tmp_path):
    lines = [f"Note {n} is about one thing or another.\n\n" for n in range(40)]
    repo.commit({"CLAUDE.md": "".join(lines), ".claude/rules/sql.md": NOTES, "db/a.sql": ""})
    digests = {file["path"]: file["digest"] for file in cli("slim", "--format", "json").json["files"]}
    plan = json.loads(re.search(r"```json\n(.*?)```", skill, re.DOTALL)[1])
    plan["moves"] = [move | {"digest": digests[move["path"]]} for move in plan["moves"]]
    write_files(tmp_path, {"plan.json": json.dumps(plan)})
    assert cli("slim", "--plan", tmp_path / "plan.json", "--apply").status == 0
    assert "changing the version, read `docs/agents/releasing.md`." in repo.read("CLAUDE.md")
    assert cli("diff", "HEAD", "--fail-on-loss").status == 0


def test_the_json_says_where_each_files_text_may_go(repo, cli):
    pinned = f"<!-- claude-lint: ignore[slim] needed -->\n\n# Pinned\n\n{NOTES}"
    repo.write(
        {"CLAUDE.md": f"@AGENTS.md\n\n{MEMORY}", "AGENTS.md": NOTES, ".claude/rules/a.md": pinned, "mkdocs.yml": ""}
    )
    outcome = cli("slim", "--format", "json")
    assert {file["path"]: (file["kind"], file["to"]) for file in outcome.json["files"]} == {
        "CLAUDE.md": ("memory", ["doc", "rule", "folder", "skill"]),
        "AGENTS.md": ("import", ["doc"]),
        ".claude/rules/a.md": ("rule", []),
    }
    assert outcome.json["doc_folder"] == ".claude/docs"
    assert "sign it off" not in outcome.out


def test_the_json_has_one_line_for_each_passage(repo, cli):
    repo.write({"CLAUDE.md": '# A,  "b" ##[c]\n\ntext\n\n## 二\n\ntext\n'})
    outcome = cli("slim", "--format", "json")
    rows = [json.loads(line.rstrip(",")) for line in outcome.out.splitlines() if '"heading"' in line]
    assert [row["heading"] for row in rows] == ['A, "b" ##[c]', "二"]
    assert "##[" not in outcome.out


def call(tool, **arguments):
    return [{"type": "tool_use", "name": tool, "input": arguments}]


def test_the_player_scripts_a_client(checkout, tmp_path, home):
    client = f"""#!{sys.executable}
import os, urllib.request
address = os.environ["ANTHROPIC_BASE_URL"] + "/v1/messages"
print(urllib.request.urlopen(address, b'{{"model": "m", "tools": [1]}}').read())
"""
    write_files(tmp_path, {"claude": {"text": client, "executable": True}})
    spec = {"client": str(tmp_path / "claude"), "cwd": str(tmp_path), "home": str(home), "args": [], "env": {}}
    given = json.dumps(spec | {"replies": [call("Read", file_path="a.md")]})
    output = subprocess.check_output([sys.executable, checkout / "scripts/play_session.py"], input=given, text=True)
    assert json.loads(output)["requests"] == [{"model": "m", "tools": [1]}]
    assert "a.md" in json.loads(output)["stdout"]


@pytest.fixture
def play(repo, home, checkout):
    """Runs the client. CLAUDE_PLAYER may name a program in place of the script."""
    client = os.environ.get("CLAUDE_CLIENT") or pytest.skip("CLAUDE_CLIENT does not name the `claude` program")
    player = os.environ.get("CLAUDE_PLAYER", checkout / "scripts/play_session.py")

    def run(*arguments, replies=(), path=f"{Path(sys.executable).parent}:{os.defpath}"):
        spec = {"client": client, "cwd": str(repo.path), "home": str(home), "env": {"PATH": path}}
        given = json.dumps(spec | {"args": [*map(str, arguments)], "replies": replies})
        outcome = json.loads(subprocess.check_output([sys.executable, player], input=given, text=True))
        assert outcome["exit"] == 0, outcome["stdout"] + outcome["stderr"]
        return outcome

    return run


@pytest.fixture
def install(play, marketplace):
    def run():
        play("plugin", "marketplace", "add", marketplace)
        play("plugin", "install", "context-lint@claude-lint")

    return run


def conversation(outcome):
    return json.dumps(outcome["requests"][-1]["messages"])


def test_in_the_client_it_is_valid(play, marketplace):
    for folder in (marketplace, marketplace / "plugin"):
        assert "Validation passed" in play("plugin", "validate", folder)["stdout"]


def test_in_the_client_it_adds_nothing_to_a_request(repo, play, install):
    repo.commit({"CLAUDE.md": MEMORY})
    without = play("-p", "hello")
    install()
    plugins = json.loads(play("plugin", "list", "--json")["stdout"])
    [plugin] = [each for each in plugins if each["id"] == "context-lint@claude-lint"]
    assert plugin["enabled"] and not plugin.get("errors")
    assert conversation(play("-p", "hello")) == conversation(without)


def test_in_the_client_claude_hears_what_is_new(repo, play, install):
    repo.commit({"CLAUDE.md": "# Shop\r\n\r\n@docs/old.md\r\n@docs/style.md\r\n\r\nThe end.\r\n"})
    install()
    memory, style, code = (str(repo.path / name) for name in ("CLAUDE.md", "docs/style.md", "main.py"))
    replies = [
        call("Read", file_path=memory),
        call("Edit", file_path=memory, old_string="The end.", new_string="@docs/gone.md"),
        call("Write", file_path=code, content="print(1)\n"),
        call("Write", file_path=style, content=NOTES),
    ]
    heard = conversation(play("-p", "go", "--permission-mode", "acceptEdits", replies=replies))
    first, second = (part.partition("</system-reminder>")[0] for part in heard.split("claude-lint, on this edit")[1:])
    assert "broken-import" in first and "docs/gone.md" in first and "old.md" not in first
    assert re.search(r"`docs/style.md`.*\+\d{3} tokens on every request", second)


def test_in_the_client_a_missing_linter_is_not_claudes_problem(repo, play, install):
    install()
    replies = [call("Write", file_path=str(repo.path / name), content=NOTES) for name in ("CLAUDE.md", "AGENTS.md")]
    flags = ("--permission-mode", "acceptEdits", "--output-format", "stream-json", "--verbose")
    outcome = play("-p", "go", *flags, replies=replies, path=os.defpath)
    assert outcome["stdout"].count("The claude-lint plugin is idle") == 1
    assert "claude-lint" not in conversation(outcome)


@pytest.mark.parametrize("name", ["/slim", "/context-lint:slim"])
def test_in_the_client_the_skills_commands_run_without_asking(repo, play, install, skill, tmp_path, name):
    repo.commit({"CLAUDE.md": MEMORY})
    install()
    plan = {"version": 1, "moves": [{"path": "CLAUDE.md", "lines": [5, 26], "when": "Before a release", "keep": [5]}]}
    write_files(tmp_path, {"plan.json": json.dumps(plan)})
    commands = re.findall(r"`((?:claude-lint|git) [^`]+)`", skill)
    replies = [call("Bash", command=each.replace("PLAN", str(tmp_path / "plan.json"))) for each in commands]
    heard = conversation(play("-p", f"{name} go ahead", "--permission-mode", "default", replies=replies))
    assert "Shrink the instructions" in heard and '"is_error": true' not in heard
    assert heard.count('"tool_result"') == len(commands) == 6
    assert repo.read("docs/agents/releasing.md").endswith(NOTES)
    assert "sign it off" not in repo.read("CLAUDE.md")
