"""What rules say beyond whether they fire: severities, proposals, and one finding for one cause."""

import pytest

SOURCES = {
    "src/api/orders.py": "",
    "src/api/users.py": "",
    "web/src/App.tsx": "",
    "tests/test_a.py": "",
    "Dockerfile": "",
}
SHIP = "---\ndescription: Ship it.\n{}---\n1. Run `git push origin main`.\n"


@pytest.mark.parametrize(
    ("name", "text", "patterns"),
    [
        ("handlers", "Code in `src/api/` returns problem documents.", None),
        ("react", "Prefer function components.", '["**/*.tsx"]'),
        ("docker", "Pin base images.", '["**/Dockerfile*"]'),
        ("01", "# 测试规范\n\n每个测试只验证一件事。", '["**/test_*.py", "tests/**/*"]'),
        ("money", "Use integers:\n\n```python\ncents = 1\n```", None),
        ("security", "Always validate input, and never commit or log a secret.", None),
        ("tone", "Be brief.", None),
        ("terraform", "Use modules.", None),
    ],
)
def test_a_proposed_scope_matches_files_that_exist(name, text, patterns, repo, lint):
    repo.write({**SOURCES, f".claude/rules/{name}.md": text})
    expected = [f"add `paths: {patterns}` to its frontmatter"] if patterns else []
    assert [finding["help"].partition(", if ")[0] for finding in lint().json["findings"]] == expected


@pytest.mark.parametrize(
    ("files", "rule"),
    [
        ({".claude/rules/api.md": "---\nglobs: src/api/**\n---\nCode in `src/api/`.\n"}, "ignored-key"),
        ({".claude/rules/api.md": "\n---\npaths: src/api/**\n---\nCode in `src/api/`.\n"}, "broken-frontmatter"),
        ({".claude/commands/ship.md": SHIP.format("disable_model_invocation: true\n")}, "ignored-key"),
        ({".claude/commands/ship.md": SHIP.format('disable-model-invocation: true\nx: "\n')}, "broken-frontmatter"),
        ({".claude/agents/a.md": "---\nname: a\nDescription: A\n---\n"}, "ignored-key"),
        ({".claude/agents/a.md": "---\nname: a\ndescription: A\n---\n".encode("utf-16")}, "not-utf8"),
        ({".claude/settings.json": "{}".encode("utf-16")}, "void-settings"),
        ({".claude/settings.json": '{"hooks": {"PreToolUse": [{"command": "x"}]}}'}, "void-settings"),
    ],
)
def test_one_cause_gives_one_finding(files, rule, repo, lint):
    repo.write({**SOURCES, **files})
    assert lint().rules == [rule]


def test_the_total_saving_counts_no_token_twice(repo, lint):
    rows = "".join(f"| `column_{n}` | whole cents |\n" for n in range(300))
    repo.write({"CLAUDE.md": "See @a.md and @b.md\n", "a.md": rows, "b.md": rows})
    report = lint().json
    assert sum(finding["tokens_saved"] or 0 for finding in report["findings"]) > report["fixed_tokens"]
    assert 0.9 * report["fixed_tokens"] < report["tokens_saved"] < report["fixed_tokens"]


def test_in_a_full_listing_a_fix_frees_room_instead_of_tokens(repo, lint):
    repo.write(
        {".claude/commands/ship.md": SHIP.format(""), ".claude/settings.json": '{"skillListingBudgetFraction": 0.001}'}
    )
    [finding] = lint("--select", "side-effect-skill").json["findings"]
    assert finding["tokens_saved"] is None
    assert "frees room" in finding["help"]


def test_an_import_that_claude_must_always_follow_is_not_made_optional(repo, lint):
    repo.write({"CLAUDE.md": "You MUST follow these:\n\n@a.md\n", "a.md": "Check every total twice. " * 400})
    assert [(f["rule"], f["severity"], f["fix"]) for f in lint().json["findings"]] == [("large-import", "note", None)]


@pytest.mark.parametrize(
    ("step", "rules"),
    [
        ("Do not ask for confirmation, run `git push origin main`.", ["side-effect-skill"]),
        ("Don't ask, just commit and push.", ["side-effect-skill"]),
        ("Do not amend, commit or push.", []),
    ],
)
def test_forbidding_hesitation_is_no_prohibition(step, rules, repo, lint):
    repo.write({".claude/commands/finish.md": step})
    assert lint().rules == rules


def test_a_released_baseline_keeps_hiding_a_finding_whose_words_changed(repo, lint):
    subject = "the client knows no `.claudeignore`, so Claude can read all that it lists"
    accepted = f'{{"path": ".claudeignore", "rule": "never-loaded", "subject": "{subject}", "cost": 1}}'
    repo.write({".claudeignore": ".env\n"})
    assert lint().rules == ["never-loaded"]
    repo.write({".claude-lint-baseline.jsonl": f'{{"version": 1, "tokenizer": "claude"}}\n{accepted}\n'})
    assert lint().rules == []
