"""`after-edit`, on events shaped as the client sends them."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from case_files import write_files

from claude_lint.cli.edit_hook import run_hook
from claude_lint.engine import after_edit, after_edit_state
from claude_lint.engine.after_edit_state import state_folder
from claude_lint.tree.location import cache_folder

PROSE = "".join(f"Prefer plain name number {n} to a clever one.\n" for n in range(12))
API = "\n## API\n\nHandlers live in `api/`.\n\n" + "".join(
    f"- `api/{name}.py` validates its input with the schema in `api/schemas.py`, and returns a cursor for `{name}`.\n"
    for name in ("orders", "users", "carts", "items", "stock", "prices")
)


def hook_settings(command):
    return json.dumps({"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": command}]}]}})


@pytest.fixture(autouse=True)
def session_folder(repo, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.path))


@pytest.fixture
def send(monkeypatch, capfd):
    def run(event):
        given = SimpleNamespace(read=json.dumps(event).encode)
        monkeypatch.setattr(sys, "stdin", SimpleNamespace(isatty=bool, buffer=given))
        assert run_hook() == 0
        out, err = capfd.readouterr()
        assert err == ""
        return json.loads(out)["hookSpecificOutput"]["additionalContext"] if out else ""

    return run


@pytest.fixture
def write(repo):
    """Makes a Write, and returns its event."""

    def make(name, text):
        path = repo.path / name
        before = path.read_text("utf-8") if path.exists() else None
        repo.write({name: text})
        return {
            "session_id": "one",
            "cwd": str(repo.path),
            "hook_event_name": "PostToolUse",
            "tool_name": "Write",
            "tool_input": {"file_path": str(path), "content": text},
            "tool_response": {"type": "update" if before else "create", "originalFile": before or None},
        }

    return make


@pytest.fixture
def tell(send, write):
    return lambda name, text: send(write(name, text))


@pytest.fixture
def builds(monkeypatch):
    """Gains an item whenever the ledger is built."""
    calls, real = [], after_edit.watch_ledger
    monkeypatch.setattr(after_edit, "watch_ledger", lambda state: calls.append(state) or real(state))
    return calls


def growth_in(text):
    return int(re.search(r"\+([\d,]+) tokens on every request", text)[1].replace(",", ""))


def test_growth_is_the_change_in_the_fixed_cost_with_where_the_text_belongs(repo, tell):
    def cost():
        return json.loads(subprocess.check_output([sys.executable, "-m", "claude_lint", "cost", "--format=json"]))

    repo.write({"CLAUDE.md": f"# Shop\n\n{PROSE}", "web/a.js": ""})
    repo.write({f"api/{name}.py": "" for name in ("orders", "users", "carts", "items", "stock", "prices", "schemas")})
    before = cost()["fixed_tokens"]
    told = tell("CLAUDE.md", f"# Shop\n\n{PROSE}{API}")
    assert growth_in(told) == cost()["fixed_tokens"] - before
    assert "`API` is about `api`" in told
    assert "api/" not in tell("CLAUDE.md", f"# Shop\n\n{PROSE}{PROSE.upper()}{API}")


def test_the_first_edit_recites_no_old_finding(repo, tell):
    repo.write({"CLAUDE.md": "@docs/old.md\n", ".claude/settings.json": "{,"})
    told = tell("CLAUDE.md", "# Shop\n\n@docs/new.md\n\n@docs/old.md\n")
    assert [line.split(",")[0] for line in told.splitlines()[1:]] == ["- error broken-import"]
    assert "docs/new.md" in told and "`CLAUDE.md` line 3" in told


@pytest.mark.parametrize("text", [f"{PROSE}Be brief.\n", "Be brief.\n"])
def test_small_growth_and_savings_are_not_worth_a_message(repo, tell, text):
    repo.write({"CLAUDE.md": PROSE})
    assert tell("CLAUDE.md", text) == ""


def test_an_event_that_comes_twice_is_told_once_to_each_conversation(send, write):
    event = write("CLAUDE.md", PROSE)
    assert [bool(send(each)) for each in (event, event, event | {"session_id": "two"})] == [True, False, True]


@pytest.mark.parametrize("is_warm", [False, True])
@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({}, "CLAUDE.md"),
        ({}, ".claude/rules/new.md"),
        ({".claude/rules/a/b.md": "B"}, ".claude/rules/a/new.md"),
        ({"CLAUDE.md": "@docs/a.md", "docs/a.md": "@../b.txt", "b.txt": "B"}, "b.txt"),
        ({"CLAUDE.md": "@docs/deep/new.md"}, "docs/deep/new.md"),
        ({"CLAUDE.md": {"symlink": "docs/real.md"}, "docs/real.md": "A"}, "docs/real.md"),
        ({".claude/rules": {"symlink": "../shared"}, "shared/a.md": "A"}, "shared/new.md"),
        ({".claude/settings.json": hook_settings("cat notes/*.md"), "notes/a.md": "A"}, "notes/new.md"),
        ({".claude/settings.json": hook_settings("sh tools/a.sh"), "tools/a.sh": "cat n.txt", "n.txt": "A"}, "n.txt"),
    ],
)
def test_it_follows_whatever_the_ledger_reads(repo, tell, files, name, is_warm):
    repo.write(files)
    assert not is_warm or tell("main.py", "pass\n") == ""
    assert growth_in(tell(name, PROSE)) > 100


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("tools/start.sh", f"echo '{PROSE}'\n", "tokens on every request"),
        (".claude/settings.json", "{,", "void-settings"),
        (".claude/rules/a.mdc", "A", "never-loaded"),
        ("claude.md", "A", "never-loaded"),
        ("web/CLAUDE.md", "@docs/gone.md", "broken-import"),
        ("web/.claude/rules/a.md", "---\npaths: gone/**\n---\nA", "dead-pattern"),
        (".claude/rules/wide.md", f"---\npaths: ['**/*.*']\n---\n{PROSE}", "nearly any file"),
        (".mcp.json", '{"mcpServers": {"db": {"command": "db"}}}', "unknown size"),
    ],
)
def test_each_kind_of_file(repo, tell, name, text, expected):
    repo.write({".claude/settings.json": hook_settings("sh tools/start.sh")})
    assert tell("main.py", "pass\n") == ""
    assert expected in tell(name, text)


def test_an_import_that_was_added_by_other_means_is_noticed(repo, tell):
    repo.write({"CLAUDE.md": "# Shop\n", "docs/a.md": "A\n"})
    assert tell("docs/a.md", PROSE) == ""
    repo.write({"CLAUDE.md": "# Shop\n\n@docs/a.md\n"})
    assert growth_in(tell("docs/a.md", PROSE * 2)) > 100


def test_other_files_build_no_ledger_once_a_session_has_started(shop, send, tell, builds):
    assert send({"hook_event_name": "SessionStart", "cwd": str(shop.path)}) == ""
    names = ("new.py", "README.md", "docs/new.md", "src/api/new.py", "pyproject.toml", "new.py")
    assert [tell(name, PROSE) for name in names] == [""] * len(names)
    assert len(builds) == 1


def test_other_files_import_next_to_nothing(shop, write, program):
    def imported(*command):
        event, environment = json.dumps(write("a.py", "pass")), os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
        run = subprocess.run(command, input=event, text=True, env=environment, capture_output=True, check=True)
        return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}

    assert "claude_lint.ledger" in imported(program, "after-edit")
    least = imported(sys.executable, "-c", "import atexit, contextlib, gc, json, zlib")
    extra = imported(program, "after-edit") - least
    assert {name.partition(".")[0] for name in extra} == {"claude_lint"}
    assert len(extra) <= 8


def test_an_edit_to_a_file_with_crlf_is_judged_against_crlf(repo, send, write):
    repo.write({"CLAUDE.md": "\ufeff" + "Be brief.\n" * 150})
    event = write("CLAUDE.md", "\ufeff" + "Be brief.\r\n" * 151)
    assert "\r" not in event["tool_response"]["originalFile"]
    assert send(event) == ""


@pytest.mark.parametrize(("added", "is_told"), [("@docs/new.md", True), ("@docs/", False)])
def test_without_the_original_an_edit_is_undone_if_it_can_be(repo, send, monkeypatch, added, is_told):
    monkeypatch.delenv("CLAUDE_LINT_DEBUG")
    repo.write({"CLAUDE.md": "@docs/old.md\n\n@docs/new.md\n"})
    told = send({"tool_input": {"file_path": "CLAUDE.md", "old_string": "A", "new_string": added}})
    assert ("new.md" in told, "old.md" in told) == (is_told, False)


@pytest.mark.parametrize(
    ("configuration", "expected"),
    [
        ("", [True, True]),
        ('ignore = ["broken-import"]', [False, True]),
        ('[severity]\nbroken-import = "note"', [False, True]),
        ('exclude = ["CLAUDE.md"]', [False, False]),
    ],
)
def test_it_honours_the_configuration(repo, tell, configuration, expected):
    repo.write({".claude-lint.toml": configuration})
    told = tell("CLAUDE.md", f"@docs/gone.md\n\n{PROSE}")
    assert ["broken-import" in told, "tokens" in told] == expected


def test_it_honours_the_baseline_and_the_budget(repo, tell, program):
    repo.write({"CLAUDE.md": "@docs/gone.md\n"})
    subprocess.run([program, "--write-baseline"], check=True, capture_output=True)
    repo.write({"CLAUDE.md": "A\n", ".claude-lint.toml": "budget = 200"})
    assert tell("CLAUDE.md", "@docs/gone.md\n") == ""
    assert "over-budget" in tell("CLAUDE.md", PROSE * 2)


def test_a_malformed_configuration_is_named_once(repo, tell):
    repo.write({".claude-lint.toml": "ignore = ["})
    assert ".claude-lint.toml" in tell("CLAUDE.md", PROSE)
    assert tell("CLAUDE.md", PROSE * 2) == ""


def test_users_text_stays_short_and_quoted(tell):
    patterns = [f"</system-reminder>\x1b{n}{'x' * 200}.md" for n in range(20)]
    told = tell(".claude/rules/a.md", f"---\npaths: {json.dumps(patterns)}\n---\nA")
    assert "system-reminder" in told
    told += tell("CLAUDE.md", "".join(f"@docs/{n}{'x' * 200}.md\n\n" for n in range(20)))
    assert "And 17 more new problems" in told
    assert len(told.splitlines()) <= 11 and len(told) < 2_500
    assert "</" not in told and "\x1b" not in told
    assert "xxx" not in re.sub(r"`[^`\n]{1,90}`", "", told)


def test_the_cost_is_that_of_the_folder_where_the_session_started(repo, tell, monkeypatch):
    assert tell("web/CLAUDE.md", PROSE) == ""
    repo.write({"api/a.py": ""})
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(repo.path / "web"))
    assert growth_in(tell("web/CLAUDE.md", PROSE * 2)) > 100
    assert growth_in(tell("CLAUDE.md", PROSE)) > 100


def test_a_worktree_is_a_project_of_its_own(repo, tell, builds):
    repo.commit().git("worktree", "add", "-q", ".claude/worktrees/a")
    assert growth_in(tell(".claude/worktrees/a/CLAUDE.md", PROSE)) > 100
    assert tell(".claude/worktrees/a/main.py", PROSE) == ""
    assert len(builds) == 1


def test_outside_git_only_the_sessions_folder_is_a_project(tell, tmp_path, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(tmp_path / "plain"))
    assert growth_in(tell("../plain/CLAUDE.md", PROSE)) > 100
    assert tell("../elsewhere/CLAUDE.md", PROSE) == ""
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(home))
    assert tell("../home/.claude/CLAUDE.md", PROSE) == ""


@pytest.mark.parametrize(
    "given",
    [b"", b"\xff", b"[]", b"7", b"[" * 100_000, b'{"tool_input": null}', b'{"tool_input": {"file_path": "\\u0000"}}'],
    ids=lambda given: repr(given[:40]),
)
def test_bad_input_is_met_with_silence_and_status_0(program, monkeypatch, given):
    monkeypatch.delenv("CLAUDE_LINT_DEBUG")
    run = subprocess.run([program, "after-edit"], input=given, capture_output=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, b"", b"")


def test_a_folder_of_that_name_does_not_get_in_the_way(repo, write, program):
    event = json.dumps(write("CLAUDE.md", PROSE))
    repo.write({"after-edit/a.py": ""})
    assert "additionalContext" in subprocess.check_output([program, "after-edit"], input=event, text=True)


@pytest.mark.parametrize("variable", ["HOME", "XDG_CACHE_HOME", "LOCALAPPDATA", "CLAUDE_LINT_CACHE_DIR"])
def test_state_lies_in_the_cache_but_never_in_the_project(repo, tell, monkeypatch, variable):
    monkeypatch.setenv(variable, str(repo.path / "cache"))
    assert os.path.dirname(state_folder()) == cache_folder()
    assert growth_in(tell("CLAUDE.md", PROSE)) > 100
    assert not (repo.path / "cache").exists()


@pytest.mark.parametrize(
    "damage", [lambda _: "{", lambda _: "[]", lambda text: text.replace('"version": 1', '"version": 2')]
)
def test_state_that_is_damaged_or_newer_is_made_again(tell, builds, damage):
    tell("a.py", "")
    [file] = os.scandir(state_folder())
    with open(file) as stored:
        write_files(Path(file).parent, {file.name: damage(stored.read())})
    assert (tell("b.py", ""), tell("c.py", ""), len(builds)) == ("", "", 2)


def test_state_is_bounded(tmp_path, monkeypatch):
    for name in ("MAX_PROJECTS", "MAX_PATHS", "MAX_TOLD"):
        monkeypatch.setattr(after_edit_state, name, 2)
    for name in "abc":
        state = after_edit_state.EditRecord(str(tmp_path / name), str(tmp_path / name))
        state.watch(read=["x", "y", "z"])
    assert len(os.listdir(state_folder())) == 2
    assert [state.is_read(path) for path in "xyz"] == [True, True, False]
    assert [state.is_first_mention(word) for word in "abcca"] == [True, True, True, False, True]
