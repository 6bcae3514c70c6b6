import os
import shutil
import signal
import subprocess

import pytest
from case_files import write_files

STRAY = {".claude/rules/README.md": "Notes for people.\n"}
NOTE = {"CLAUDE.md": "Be brief.\n", "AGENTS.md": "Run the tests.\n"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["missing"], "no such file or folder: missing"),
        (["cost", "missing"], "no such file or folder"),
        (["--formt", "json"], "--formt"),
        (["--format", "xml"], "xml"),
        (["--select", "dead-hok"], "did you mean `dead-hook`"),
        (["--budget", "-1"], "--budget"),
        (["--diff", "--format", "json"], "cannot be used with"),
        (["--write-baseline", "--select", "MEM"], "cannot be used with"),
        (["-o", "CLAUDE.md/report.txt"], "cannot write"),
        (["rule", "unscoped"], "did you mean `unscoped-rule`"),
        (["cost", "--agent", "explor"], "did you mean `Explore`"),
    ],
)
def test_bad_input_is_one_line_and_exit_2(arguments, words, repo, cli):
    repo.write(NOTE)
    status, out, err = cli(*arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert words in err


def test_a_folder_without_configuration_is_not_called_clean(repo, cli, lint):
    assert cli() == (0, "", f"Nothing was found: there is no Claude Code configuration in {repo.path}.\n")
    assert lint().json["findings"] == []


@pytest.mark.parametrize(
    ("files", "flags", "status"),
    [
        (NOTE, [], 0),
        (NOTE, ["--fail-on", "note"], 1),
        (STRAY, [], 1),
        (STRAY, ["--fail-on", "error"], 0),
        (STRAY, ["--exit-zero"], 0),
    ],
)
def test_exit_status_follows_severity(files, flags, status, repo, cli):
    repo.write(files)
    assert cli(*flags).status == status


def test_a_file_is_linted_within_its_project(shop, lint):
    report = lint(".claude/rules/testing.md")
    assert report.rules == ["unscoped-rule"]
    assert report.json["fixed_tokens"] == lint().json["fixed_tokens"]
    assert lint(".claude/skills", "CLAUDE.md").rules == ["claude-md-too-long", "side-effect-skill"]


def test_paths_are_relative_to_the_working_directory(repo, lint, monkeypatch):
    repo.write({**STRAY, "src/a.py": ""})
    monkeypatch.chdir("src")
    assert lint("..").json["findings"][0]["path"] == "../.claude/rules/README.md"


def test_a_file_past_a_limit_is_a_finding_and_the_run_goes_on(repo, lint):
    repo.write({**STRAY, "CLAUDE.md": "a" * (4 * 1024 * 1024 + 1)})
    assert lint().rules == ["stray-file", "unreadable-file"]


def test_carets_line_up_under_wide_characters(repo, cli):
    repo.write({"CLAUDE.md": "请看\t@docs/gone.md\n"})
    assert "1 | 请看    @docs/gone.md\n  |         ^^^^^^^^^^^^^\n" in cli().out


def test_colour_is_for_terminals_and_users_text_is_never_markup(repo, cli, monkeypatch):
    repo.write({".claude/rules/README.md": "[bold]Notes[/bold] \x1b[2J\n"})
    assert "\x1b" not in cli().out
    monkeypatch.setenv("FORCE_COLOR", "1")
    assert "\x1b[1;33mGEN005" in cli().out
    assert r"[bold]Notes[/bold] \x1b[2J" in cli().out
    monkeypatch.setenv("NO_COLOR", "1")
    assert "\x1b" not in cli().out


def test_a_file_name_cannot_move_the_cursor_in_colour(repo, cli, monkeypatch):
    repo.write({".claude/rules/\x1b[2J/README.md": "Notes.\n"})
    monkeypatch.setenv("FORCE_COLOR", "1")
    for out in (cli().out, cli("cost").out):
        assert (r"\x1b[2J" in out, "\x1b[2J" in out) == (True, False)


def test_notes_are_counted_unless_they_are_asked_for_or_fail_the_run(repo, cli, lint):
    repo.write({f".claude/rules/r{n}.md": f"@docs/local-{n}.md\n" for n in range(5)})
    assert ("MEM003" in cli().out, "5 notes not shown" in cli().out) == (False, True)
    assert cli("--show-notes").out.count("MEM003") == cli("--fail-on", "note").out.count("MEM003") == 5
    assert cli("--format", "concise").out.count("MEM003") == len(lint().rules) == 5
    assert "5  MEM003" in cli("--statistics").out


def test_a_nested_project_that_is_test_data_is_counted_but_not_linted(repo, lint, cost):
    repo.write({"tests/fixtures/a/CLAUDE.md": "@gone.md\n", "api/CLAUDE.md": "@gone.md\n"})
    assert [finding["path"] for finding in lint().json["findings"]] == ["api/CLAUDE.md"]
    assert len(cost()["entries"]) == 2
    assert lint("tests/fixtures/a").rules == ["broken-import"]


def test_output_file_takes_the_place_of_stdout(shop, cli):
    assert cli("-o", "out/report.txt").out == ""
    assert shop.read("out/report.txt") == cli().out


def test_it_works_outside_git_and_without_git(shop, lint, monkeypatch):
    shop.write({".gitignore": "junk/\n", "junk/CLAUDE.md": "@gone.md\n"})
    with_git = lint("-n").json
    monkeypatch.setenv("PATH", "")
    assert lint("-n").json == with_git
    shutil.rmtree(".git")
    assert lint("-n").json == with_git


def test_it_works_in_a_worktree(shop, cli, lint, monkeypatch):
    expected = lint().json
    shop.commit().git("worktree", "add", "-q", "../other")
    monkeypatch.chdir("../other")
    assert lint().json == expected
    assert "stays at" in cli("diff").out


def test_it_works_in_a_c_locale(repo, program):
    repo.write({".claude/rules/说明/README.md": "规则\n"})
    plain_c = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    run = subprocess.run([program], env=os.environ | plain_c, capture_output=True)
    assert (run.returncode, run.stderr) == (1, b"")
    assert "1 | 规则".encode() in run.stdout


def test_a_closed_pipe_ends_quietly(shop, program):
    reader, writer = os.pipe()
    os.close(reader)
    run = subprocess.run([program, "cost", "--text"], stdout=writer, stderr=subprocess.PIPE)
    os.close(writer)
    assert run.stderr == b""


def test_ctrl_c_ends_quietly(shop, program, tmp_path):
    write_files(tmp_path, {"slow.py": "import time\nprint('ready', flush=True)\ntime.sleep(60)\n"})
    with subprocess.Popen(
        [program, "--plugin", tmp_path / "slow.py"],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert (process.wait(), process.stderr.read().strip()) == (130, b"")


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("co", "cost"), ("--unsafe", "--unsafe-fixes"), ("rule dead-h", "dead-hook"), ("cost --format h", "html")],
)
def test_shell_completion(typed, offered, program):
    words = {"COMP_WORDS": f"claude-lint {typed}", "COMP_CWORD": str(len(typed.split()))}
    environment = os.environ | words | {"_CLAUDE_LINT_COMPLETE": "bash_complete"}
    assert f"plain,{offered}" in subprocess.check_output([program], env=environment, text=True).split()


def test_a_project_inside_another_repeats_no_finding(repo, lint):
    repo.write({"web/CLAUDE.md": "@gone.md\n"})
    assert lint(".", "web").rules == ["broken-import"]


def test_a_plugins_subfolder_is_linted_within_the_plugin(repo, lint):
    repo.write({".claude-plugin/plugin.json": '{"name": "kit"}'})
    repo.write({"skills/a/SKILL.md": "---\ndescription: A\n---\nRun `git push`.\n"})
    assert lint("skills/a").rules == ["side-effect-skill"]


def test_a_mistyped_command_gets_a_suggestion(repo, cli):
    status, _, error = cli("cots")
    assert (status, "did you mean `cost`?" in error) == (2, True)


def test_a_closed_stdout_is_an_error_and_no_traceback(repo, program):
    repo.write({"CLAUDE.md": "# Shop\n"})
    run = subprocess.run(["sh", "-c", '"$0" >&-', program], capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (2, "error: cannot write the output: standard output is closed\n")


@pytest.mark.parametrize("form", ["json", "sarif", "gitlab"])
def test_json_cannot_start_a_runner_command(form, repo, cli):
    repo.write({".claude/rules/a.md": '---\npaths: "x/##[error]boo"\n---\nx\n'})
    outcome = cli("--format", form)
    assert ("##[" in outcome.out, "##[error]" in str(outcome.json)) == (False, True)


def test_a_folder_that_only_holds_repositories_gets_a_hint(repo, cli):
    repo.write({"CLAUDE.md": "Be brief.\n"})
    _, out, error = cli(repo.path.parent)
    assert ("Fixed cost" in out, "This folder is no project, but it holds repo" in error) == (False, True)


def test_a_commands_name_is_the_command_even_beside_such_a_folder(repo, cli, lint):
    repo.write({"move/CLAUDE.md": "@gone.md\n"})
    assert (cli("move").status, lint("./move").rules) == (2, ["broken-import"])


def test_a_plain_run_imports_only_what_it_needs_and_a_repeat_next_to_nothing(shop, program):
    def imported():
        run = subprocess.run(
            [program], env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}, capture_output=True, text=True
        )
        return {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}

    first, repeat = imported(), imported()
    heavy = {"rich", "tiktoken", "mcp", "pygls", "multiprocessing", "importlib.metadata", "claude_lint.slim"}
    assert (first & heavy, "claude_lint.ledger" in first) == (set(), True)
    assert not repeat & {"click", "claude_lint.ledger"}
