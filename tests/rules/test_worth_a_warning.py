"""A true finding about size is only a note where little would be gained."""

import pytest

API = "# API\n\n" + "".join(f"Handler {n} in `src/api/` returns a problem document.\n" for n in range(2))
GENERAL = "Always ask before you commit.\n"
FILES = {"src/api/orders.py": "", "src/web/app.tsx": ""}


@pytest.fixture
def severities(lint):
    def find(rules="large-rule,unscoped-rule"):
        return {finding["rule"]: finding["severity"] for finding in lint("--select", rules).json["findings"]}

    return find


def test_a_rule_about_most_of_the_code_would_load_anyway(repo, severities):
    repo.write({**FILES, ".claude/rules/api.md": API, **{f"src/api/m{n}.py": "" for n in range(30)}})
    assert severities() == {}
    repo.write({f"src/web/m{n}.tsx": "" for n in range(30)})
    assert severities() == {"unscoped-rule": "warning"}


@pytest.mark.parametrize(("lines", "severity"), [(250, "note"), (400, "warning")])
def test_a_large_rule_must_be_clearly_over(repo, severities, lines, severity):
    repo.write({".claude/rules/conduct.md": GENERAL * lines})
    assert severities() == {"large-rule": severity}


def test_a_large_rule_that_could_be_scoped_is_told_how(repo, severities):
    rows = "".join(f"| `GET /orders/{n}` | an order |\n" for n in range(250))
    repo.write({**FILES, ".claude/rules/api.md": f"{API}\n| Route | Returns |\n|---|---|\n{rows}"})
    assert severities() == {"large-rule": "warning", "unscoped-rule": "warning"}


def test_a_short_copy_matters_only_in_a_small_configuration(repo, severities):
    passage = "".join(f"- Job {n} can run twice, so its second run has to be harmless.\n" for n in range(6))
    repo.write({"CLAUDE.md": passage, ".claude/rules/general.md": passage})
    assert severities("duplicate-instructions") == {"duplicate-instructions": "warning"}
    repo.write({"CLAUDE.md": passage + "\n" + "Always ask before you commit. " * 380})
    assert severities("duplicate-instructions") == {"duplicate-instructions": "note"}


def test_one_mistake_in_several_imports_is_one_finding(repo, lint):
    repo.write({".claude/CLAUDE.md": "@docs/a.md\n@docs/b.md\n@docs/gone.md\n", "docs/a.md": "A\n", "docs/b.md": "B\n"})
    findings = lint("--select", "broken-import").json["findings"]
    assert [(each["line"], len(each["related"])) for each in findings] == [(1, 1), (3, 0)]


def test_an_agents_document_beside_claude_md_is_no_miscased_memory(repo, severities):
    repo.write({".claude/agents.md": "The personas.\n"})
    assert severities("never-loaded") == {"never-loaded": "warning"}
    repo.write({"CLAUDE.md": GENERAL})
    assert severities("never-loaded") == {}


def test_a_file_drawn_in_the_wrong_folder_is_not_said_to_be_missing_altogether(repo, lint):
    drawing = "```\nsrc/\n├── api/\n│   ├── orders.py\n│   └── app.tsx\n└── web/\n```\n"
    repo.write({**FILES, "CLAUDE.md": drawing})
    [finding] = lint("--select", "stale-reference").json["findings"]
    assert finding["message"] == "Claude is told of `api/app.tsx`, which does not exist"
    assert (finding["label"], finding["severity"]) == ("no such file; did you mean `src/web/app.tsx`?", "note")


def test_a_row_drawn_under_a_file_has_no_place(repo, severities):
    repo.write({**FILES, "CLAUDE.md": "```\nsrc/\n└── api/\n    └── orders.py\n        └── refunds.py\n```\n"})
    assert severities("stale-reference") == {}


@pytest.mark.parametrize(
    ("pattern", "is_reported"),
    [("src/old/*.py", True), ("src/old/cart.py", True), ("src/planned/*.py", False), ("**/*.js", False)],
)
def test_a_dead_pattern_beside_live_ones_needs_the_evidence_of_git(repo, severities, pattern, is_reported):
    rule = f"---\npaths: src/api/**, {pattern}\n---\n{API}"
    repo.commit({**FILES, "src/old/cart.py": "", "src/old/cart.js": "", ".claude/rules/api.md": rule})
    repo.git("rm", "-qr", "src/old")
    repo.commit()
    assert severities("dead-pattern") == ({"dead-pattern": "warning"} if is_reported else {})
