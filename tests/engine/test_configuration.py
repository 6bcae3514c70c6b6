import pytest
from case_files import write_files

from claude_lint.engine.options import Options
from claude_lint.engine.workspace import open_workspaces

FILES = {".claude/rules/README.md": "Notes.\n", "CLAUDE.md": "@gone.md\n\nSecond.\n"}


@pytest.mark.parametrize(
    ("toml", "flags", "rules"),
    [
        ("", [], ["stray-file", "broken-import"]),
        ('select = ["MEM"]', [], ["broken-import"]),
        ('ignore = ["MEM003"]', [], ["stray-file"]),
        ('select = ["broken-import"]\nignore = ["MEM"]', [], ["broken-import"]),
        ('ignore = ["stray-file"]', ["--select", "GEN"], ["stray-file"]),
        ('select = ["MEM"]', ["--extend-select", "stray-file", "--ignore", "MEM003,MEM001"], ["stray-file"]),
        ('exclude = ["./.claude/rules/**"]', [], ["broken-import"]),
        ('[per-file-ignores]\n"*.md" = ["stray-file"]', [], ["broken-import"]),
        ("[thresholds]\nclaude-md-lines = 2", ["--ignore", "GEN"], ["claude-md-too-long", "broken-import"]),
        ("select = []", ["--isolated"], ["stray-file", "broken-import"]),
        ('\ufeffselect = [" MEM "]\r\n', [], ["broken-import"]),
    ],
)
def test_selection(toml, flags, rules, repo, lint):
    repo.write({**FILES, ".claude-lint.toml": toml})
    assert lint(*flags).rules == rules


def test_pyproject_is_read_and_the_own_file_wins(repo, lint):
    repo.write({**FILES, "pyproject.toml": '[tool.claude-lint.severity]\nALL = "note"\nstray-file = "warning"\n'})
    assert [finding["severity"] for finding in lint().json["findings"]] == ["warning", "note"]
    repo.write({".claude-lint.toml": 'fail-on = "never"\n'})
    assert (lint().status, lint().json["findings"][1]["severity"]) == (0, "error")
    assert lint("--config", "pyproject.toml").status == 1


@pytest.mark.parametrize(
    ("toml", "words"),
    [
        ("selct = []", "did you mean `select`"),
        ('ignore = ["stray-files"]', "did you mean `stray-file`"),
        ('ignore = "MEM"', "must be a list of strings"),
        ('[severity]\nMEM = "fatal"', "must be error, warning or note"),
        ("[thresholds]\nclaude-md-line = 1", "did you mean `claude-md-lines`"),
        ('budget = "12k"', "must be a whole number"),
        ("[budget]\nskill = 1", "did you mean `skills`"),
        ("[prices.opus]\ninput = 1", "needs `input` and `cache-read`"),
        ('plugins = ["evil.py"]', "unknown key `plugins`"),
        ("budget = ", ".claude-lint.toml"),
    ],
)
def test_a_mistake_in_the_configuration_is_an_error_that_names_it(toml, words, repo, cli):
    repo.write({**FILES, ".claude-lint.toml": toml})
    status, _, err = cli()
    assert status == 2
    assert words in err


def test_the_side_effect_vocabulary_can_be_extended(repo, lint):
    repo.write({".claude/commands/go.md": "1. Run `acme yeet --now`.\n"})
    assert lint().rules == []
    repo.write({".claude-lint.toml": '[side-effects]\ncommands = ["acme yeet"]\n'})
    assert lint().rules == ["side-effect-skill"]


@pytest.mark.parametrize(
    ("path", "template", "suppression"),
    [
        (".claude/rules/README.md", "%sNotes.\n", "<!-- claude-lint: ignore[stray-file] Claude needs it -->\n\n"),
        (
            ".claude/commands/ship.md",
            "---\ndescription: Use when: asked\n%s---\nRun `git push`.\n",
            "# claude-lint: ignore[SKL001] reason: it is wanted\n",
        ),
        (".claude/settings.json", '{"env": {"ENABLE_TOOL_SEARCH": "false"}%s}', ', "claude-lint": "ignore[MCP] proxy"'),
    ],
)
def test_a_suppression_hides_its_finding_and_changes_nothing_that_is_sent(
    path, template, suppression, repo, lint, cost
):
    repo.write({path: template % ""})
    assert len(lint().rules) == 1
    sent = cost("--text")
    repo.write({path: template % suppression})
    assert lint().rules == []
    assert cost("--text") == sent


def test_a_json_suppression_reaches_only_its_own_object(repo, lint):
    hooks = '{"type": "command", "command": "./a.sh", "claude-lint": "ignore[dead-hook] built later"},\n'
    hooks += '{"type": "command", "command": "./b.sh"}'
    repo.write({".claude/settings.json": '{"hooks": {"Stop": [{"hooks": [' + hooks + "]}]}}"})
    assert [(finding["rule"], finding["line"]) for finding in lint().json["findings"]] == [("dead-hook", 2)]


def test_a_suppression_is_not_called_unused_when_its_rule_did_not_run(repo, lint):
    repo.write({"CLAUDE.md": "<!-- claude-lint: ignore[large-import] needed -->\n\nBe brief.\n"})
    assert lint().rules == ["unused-suppression"]
    assert lint("--ignore", "large-import").rules == []


def test_a_comment_that_costs_tokens_in_a_skill_is_reported(repo, lint):
    repo.write({".claude/commands/ship.md": "Run `git push`.\n\n<!-- claude-lint: ignore[SKL001] wanted -->\n"})
    assert "is sent to the model" in lint().json["findings"][0]["message"]


MEMORY = {"CLAUDE.md": "Keep functions short.\n@docs/gone.md\n", ".claude/rules/README.md": "Notes.\n"}


@pytest.mark.parametrize(
    ("name", "table"), [("claude-lint.toml", ""), ("pyproject.toml", "[tool.claude_lint]\n")], ids=["file", "table"]
)
def test_the_other_spelling_is_read(name, table, repo, lint):
    repo.write({**MEMORY, name: f"{table}budget = 1\n"})
    assert "over-budget" in lint().rules


@pytest.mark.parametrize(
    ("name", "table"),
    [
        *((name, "") for name in (".claude_lint.toml", ".Claude-Lint.TOML", ".claud-lint.toml", ".claude-lint.yml")),
        *(("pyproject.toml", f"[{table}]\n") for table in ("claude-lint", "tools.claude-lint", "tool.claudelint")),
    ],
)
def test_a_near_miss_is_an_error_and_no_gate_that_is_off(name, table, repo, cli):
    repo.write({**MEMORY, name: f"{table}budget = 1\n"})
    status, _, error = cli()
    assert (status, name in error, "would not be read" in error) == (2, True, True)


def test_own_keys_go_on_top_of_what_is_extended_and_the_policy_under_both(repo, home):
    write_files(home, {"org.toml": 'extend = "base.toml"\nfail-on = "error"\nbudget = {total = 1, rules = 2}\n'})
    write_files(home, {"base.toml": 'ignore = ["GEN"]\nmodel = "haiku"\nfail-on = "note"\n'})
    repo.write({"ci/team.toml": 'ignore = ["MEM"]\nbudget = {total = 3, skills = 4}\nmodel = "opus"\n'})
    repo.write({".claude-lint.toml": 'extend = "ci/team.toml"\nbudget = 5\nignore = []\n'})
    [workspace] = open_workspaces(["."], Options(policy_file=str(home / "org.toml")))
    config = workspace.config
    assert (config.fail_on, config.model, config.ignore) == ("error", "opus", ["GEN", "MEM"])
    assert (config.budget, config.source.path) == ({"total": 5, "rules": 2, "skills": 4}, ".claude-lint.toml")


def test_select_starts_afresh_and_patterns_are_the_projects(repo, lint):
    repo.write({**MEMORY, "ci/team.toml": 'ignore = ["broken-import"]\nexclude = ["/.claude/"]\n'})
    assert lint("--policy", "ci/team.toml").rules == []
    repo.write({".claude-lint.toml": 'extend = "ci/team.toml"\nselect = ["ALL"]\n'})
    assert lint().rules == ["broken-import"]


@pytest.mark.parametrize("flags", [[], ["--user"], ["--config", ".claude-lint.toml"]])
@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("gone.toml", "extends `gone.toml`, but there is no such file"),
        ("ci", "no such file"),
        ("ci/back.toml", "circle: .claude-lint.toml extends ci/back.toml extends .claude-lint.toml"),
        ("../home/outside.toml", "outside the repository"),
        ("~/outside.toml", "outside the repository"),
        ("link.toml", "outside the repository"),
    ],
)
def test_an_extend_that_cannot_be_followed_is_an_error(target, words, flags, repo, cli, home):
    write_files(home, {"outside.toml": "budget = 1\n"})
    repo.write({"ci/back.toml": 'extend = "../.claude-lint.toml"', "link.toml": {"symlink": "../home/outside.toml"}})
    repo.write({**MEMORY, ".claude-lint.toml": f'extend = "{target}"'})
    status, _, error = cli(*flags)
    assert (status, words in error) == (2, True), error


def test_a_change_to_an_extended_file_is_not_missed_by_the_cache(repo, lint):
    repo.write({**MEMORY, ".claude-lint.toml": 'extend = "team.toml"', "team.toml": "budget = 900"})
    assert "over-budget" not in lint().rules
    repo.write({"team.toml": "budget = 1"})
    assert "over-budget" in lint().rules


def test_lowering_a_budget_leaves_what_is_extended_alone(repo, cli):
    repo.write(
        {**MEMORY, ".claude-lint.toml": 'extend = "team.toml"\nbudget = 9000\n', "team.toml": "budget.rules = 8000"}
    )
    assert cli("init", "--update-budget").status == 0
    assert (repo.read(".claude-lint.toml").split()[-1], repo.read("team.toml")) == ("500", "budget.rules = 8000")
