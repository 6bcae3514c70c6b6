"""The ledger against what the real client sent for each case in fixtures/loading.jsonl."""

import json
from pathlib import Path

import pytest
from case_files import markers_in, read_cases, write_files

from claude_lint import api
from claude_lint.engine.registry import built_in_rules
from claude_lint.finding import apply_edits
from claude_lint.ledger.what_if import WhatIf
from claude_lint.project.edits import add_to_frontmatter

CASES = read_cases(Path(__file__).parents[2] / "fixtures" / "loading.jsonl")


def each(cases):
    return pytest.mark.parametrize("case", cases, ids=lambda case: case["id"])


@pytest.fixture
def laid_out(case, repo, home, monkeypatch):
    repo.write(case["files"])
    write_files(home, case.get("home", {}))
    monkeypatch.chdir(case.get("cwd", "."))


@each(CASES)
def test_the_ledger_predicts_what_the_client_sent(case, laid_out, cost):
    report = cost("--text", "--user", *(f"--touch={name}" for name in case.get("reads", [])))
    entries = report["plugins"][0]["entries"] if case.get("plugin") else report["entries"]
    fixed = [entry for entry in entries if entry["when"] in ("startup", "prompt")]
    at_startup = markers_in("\n".join(entry["text"] for entry in fixed))
    later = markers_in("\n".join(entry["text"] for entry in entries if entry["triggered"])) - at_startup
    memory = [entry["text"] for entry in fixed if entry["kind"] in ("memory", "import", "rule")]
    lines = {line for entry in fixed for line in entry["text"].split("\n")}

    observed = case["observed"]
    assert sorted(at_startup) == observed["startup"]
    assert sorted(later) == observed["after_reads"]
    assert sorted(memory) == sorted(file["text"] for file in observed["memory"])
    assert set(observed["listing"]) <= lines


@each([case for case in CASES if case.get("flags")])
def test_a_mistake_is_reported(case, laid_out, lint):
    assert set(case["flags"]) <= set(lint().rules)


@each([case for case in CASES if case.get("quiet")])
def test_what_works_is_not_called_a_failure(case, laid_out, lint):
    assert not {rule.name for rule in built_in_rules() if rule.is_silent_failure} & set(lint().rules)


def edits_of(document):
    """Changes that keep or alter what a file is: its text, its keys, its name, its imports."""
    text = document.source.text
    yield text + "\nOne more line, and @CLAUDE.md too.\n"
    yield text.replace("@", "")
    yield ""
    yield "---\nname: main\ndescription: Another one.\n---\n" + document.body
    for line in ("disable-model-invocation: true", 'paths: "src/**"', "name: loop"):
        yield apply_edits([add_to_frontmatter(document, line + "\n")])[document.path]


@each(CASES)
def test_every_shortcut_to_a_saving_equals_a_full_rebuild(case, laid_out):
    for ledger in api.cost(options=api.Options(user=True)).linted:
        assert len({entry.id for entry in ledger.entries}) == len(ledger.entries)
        what_if = WhatIf(ledger)
        for document in list(ledger.documents)[:4]:
            for texts in ({document.path: text} for text in edits_of(document)):
                if (savings := what_if.shortcut(texts)) is not None:
                    assert sum(savings.values()) == ledger.fixed_tokens - ledger.edited(texts).fixed_tokens, texts


@each([case for case in CASES if case.get("plan")])
def test_the_client_was_shown_what_the_plan_really_makes(case, repo, cli, tmp_path):
    (tmp_path / "plan.json").write_text(json.dumps(case["plan"]))
    repo.write(case["before"])
    assert cli("slim", "--plan", tmp_path / "plan.json", "--apply").status == 0
    assert {path: repo.read(path) for path in case["files"]} == case["files"]
