import pytest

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
