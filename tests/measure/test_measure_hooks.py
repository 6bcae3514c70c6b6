"""`measure --hooks` against hooks that work, and hooks that hang, flood or fail."""

import json
import os
import subprocess
import sys

import pytest
from test_measure import RECORDS, declared, eventually, have_ended

pytestmark = pytest.mark.skipif(os.name != "posix", reason="the hooks are shell scripts")

SETTINGS = ".claude/settings.json"
COUNTING = "seq 1 400 | rev"


def hooks(*commands, event="SessionStart", file=SETTINGS, matcher="", **fields):
    handlers = [{"type": "command", "command": command, **fields} for command in commands]
    return {file: json.dumps({"hooks": {event: [{"matcher": matcher, "hooks": handlers}]}})}


@pytest.fixture
def measure(cli):
    return lambda *arguments: cli("measure", "--hooks", "--yes", "--format", "json", *arguments)


def test_a_measured_hook_counts_in_cost_diff_and_budgets_and_its_text_is_not_kept(repo, measure, cost, lint):
    repo.commit(hooks("rev notes.txt") | {"notes.txt": "desrever si siht\n" * 300})
    assert cost()["left_out"] and "over-budget" not in lint("--budget", "500").rules

    [result] = measure().json["hooks"]

    report = cost()
    assert report["fixed_tokens"] == result["tokens"] > 900 and report["left_out"] == []
    assert "over-budget" in lint("--budget", "500").rules
    assert lint("diff", "main").json["delta"] == result["tokens"]
    assert json.loads(repo.read(RECORDS))["version"] == 2
    assert "reversed" not in repo.read(RECORDS) and "notes" not in repo.read(RECORDS)


@pytest.mark.parametrize("tokenizer", ["opus", "claude-sonnet-4-6"])
def test_a_run_gives_the_size_that_the_same_literal_text_would(repo, measure, cost, tokenizer):
    repo.write(hooks("echo 'Today is a Tuesday.'", event="UserPromptSubmit"))
    literal = cost("--model", tokenizer)["fixed_tokens"]
    repo.write(hooks("echo '.yadseuT a si yadoT' | rev", event="UserPromptSubmit"))
    measure()
    assert cost("--model", tokenizer)["fixed_tokens"] == literal


def test_a_hook_gets_what_claude_code_would_give_it(repo, measure, tmp_path):
    command = f'(cat; echo "$CLAUDE_PROJECT_DIR $PWD $TEAM") > {tmp_path}/seen'
    settings = json.loads(hooks(command, matcher="compact")[SETTINGS]) | {"env": {"TEAM": "blue"}}
    repo.write({SETTINGS: json.dumps(settings)})
    assert measure().json["hooks"][0]["tokens"] == 0
    given, variables = (tmp_path / "seen").read_text().splitlines()
    assert json.loads(given).items() >= {"hook_event_name": "SessionStart", "source": "compact"}.items()
    assert variables == f"{repo.path} {repo.path} blue"


def test_only_what_reaches_the_model_counts(repo, measure):
    context = {"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": "Hello."}}
    repo.write({"out.json": json.dumps(context | {"systemMessage": "word " * 500})})
    repo.write(hooks("rev out.json | rev", "seq 500 >&2", "seq 100000"))
    from_json, on_stderr, cut = (each["tokens"] for each in measure().json["hooks"])
    assert 0 < from_json < 30 and on_stderr == 0 and 500 < cut < 2_000


def test_nothing_runs_unasked(repo, cli, tmp_path):
    mark = tmp_path / "ran"
    repo.write(hooks(f"API_TOKEN='a b&c' touch {mark}"))
    repo.write(hooks(f"touch {mark}", event="Stop", file=".claude/settings.local.json"))
    assert cli("measure", "--yes").status == 0
    refused = cli("measure", "--hooks")
    assert refused.status == 2 and "SessionStart: API_TOKEN=*** touch" in refused.err and "Stop" not in refused.err
    assert not mark.exists()


def test_an_edited_command_is_stale_and_a_moved_one_is_not(repo, measure, lint, cost):
    repo.write(hooks(COUNTING, "date"))
    tokens = measure().json["fixed_tokens"]
    repo.write(hooks("uname", "date", COUNTING))
    assert "stale-measurement" not in lint().rules and cost()["fixed_tokens"] == tokens
    repo.write(hooks("seq 1 800 | rev", "date"))
    assert lint().rules.count("stale-measurement") == 1 and cost()["fixed_tokens"] == tokens
    assert measure().json["fixed_tokens"] > tokens and "stale-measurement" not in lint().rules


def test_an_edited_script_is_stale_and_other_line_endings_are_not(repo, measure, lint):
    script = "import os\nprint(os.getpid())\n"
    repo.write(hooks('python3 "$CLAUDE_PROJECT_DIR/start.py"') | {"start.py": script})
    assert measure().status == 0
    repo.write({"start.py": script.replace("\n", "\r\n")})
    assert "stale-measurement" not in lint().rules
    repo.write({"start.py": script * 2})
    assert "stale-measurement" in lint().rules


def test_a_printed_file_that_has_grown_counts_as_it_is_now(repo, measure, cost):
    repo.write(hooks("cat notes.md") | {"notes.md": "One line.\n"})
    before = measure().json["fixed_tokens"]
    repo.write({"notes.md": "One line.\n" * 100})
    assert cost()["fixed_tokens"] > before + 200


@pytest.mark.parametrize(
    ("ending", "said"),
    [("wait", "did not finish within 2 s"), ("yes", "more than the limit"), ("exit 3", "exited with status 3")],
)
def test_a_failing_hook_is_named_and_ended_and_stays_unknown(repo, cli, cost, tmp_path, outside_program, ending, said):
    outside_program("ps")
    pids = tmp_path / "pids"
    repo.write(hooks(f"trap '' TERM; sleep 120 & echo $$ $! > {pids}; uname; {ending}", COUNTING))
    run = cli("measure", "--hooks", "-y", "--timeout", "2" if ending == "wait" else "60")
    assert run.status == 1 and said in run.out and "old record" not in run.out
    assert eventually(lambda: have_ended(pids))
    assert len(json.loads(repo.read(RECORDS))["hooks"]) == 1 and cost()["fixed_tokens"] > 400


def test_a_command_that_cannot_be_started_is_named(repo, measure):
    repo.write(hooks("echo \0"))
    assert measure().json["hooks"][0]["failure"] == "its program cannot be run"


def test_switching_hooks_off_for_oneself_leaves_the_teams_records(repo, measure):
    repo.write(hooks(COUNTING))
    measure()
    before = repo.read(RECORDS)
    repo.write({".claude/settings.local.json": '{"disableAllHooks": true}'})
    assert measure().json["hooks"] == [] and repo.read(RECORDS) == before


def test_a_hook_that_fails_later_keeps_its_record(repo, measure):
    repo.write(hooks("rev notes.txt") | {"notes.txt": "Hello."})
    tokens = measure().json["fixed_tokens"]
    (repo.path / "notes.txt").unlink()
    assert (measure().status, measure().json["fixed_tokens"]) == (1, tokens)


@pytest.mark.parametrize("ignored", ["", "settings.local.json"])
def test_personal_hooks_stay_out_of_the_repository(repo, home, measure, cost, ignored):
    repo.write(hooks(COUNTING, file=".claude/settings.local.json") | {".gitignore": ignored})
    (home / ".claude").mkdir()
    (home / SETTINGS).write_text(hooks("uname")[SETTINGS])
    assert [each["personal"] for each in measure("--user").json["hooks"]] == [True, True]
    assert not (repo.path / RECORDS).exists() and cost("--user")["left_out"] == []


def test_servers_and_hooks_keep_each_others_records(repo, cli, measure, checkout):
    repo.write({RECORDS: (checkout / "fixtures/released/servers.json").read_text("utf-8")})
    servers = json.loads(repo.read(RECORDS))["servers"]
    repo.write(hooks(COUNTING) | declared(db={"command": "no-such-program"}))
    measure()
    both = repo.read(RECORDS)
    cli("measure", "-y")
    assert json.loads(both)["servers"] == servers and repo.read(RECORDS) == both
    repo.write({SETTINGS: "{}"})
    measure()
    assert json.loads(repo.read(RECORDS)) == {"version": 1, "servers": servers}


def test_it_needs_no_extra(repo):
    repo.write(hooks(COUNTING))
    code = "import sys, runpy; sys.modules['mcp'] = None; runpy.run_module('claude_lint', run_name='__main__')"
    assert subprocess.run([sys.executable, "-c", code, "measure", "--hooks", "-y"]).returncode == 0
