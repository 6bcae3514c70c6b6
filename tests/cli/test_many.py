"""Several repositories in one run."""

import gc
import os
import subprocess

import pytest
from case_files import write_files

from claude_lint import api
from claude_lint.cli.many import Failure, attempt, run_each
from claude_lint.ledger import Ledger
from claude_lint.source import Source

FORMATS = ["full", "concise", "json", "sarif", "github", "gitlab", "markdown"]


@pytest.fixture
def company(tmp_path, monkeypatch):
    folder = write_files(tmp_path.resolve() / "company", {"policy.toml": "budget = 1\n"})
    for name in ("alpha", "beta"):
        write_files(
            folder / name, {"CLAUDE.md": "@docs/gone.md\n", ".claude/rules/a.md": "---\nPath: '*.md'\n---\nA\n"}
        )
        subprocess.run(["git", "init", "-q", folder / name], check=True)
    write_files(folder / "broken", {"CLAUDE.md": "A\n", ".claude-lint.toml": "budget = ["})
    monkeypatch.chdir(folder)
    return folder


def test_each_finding_has_its_project_as_it_was_given(company, lint):
    report = lint("--policy", "policy.toml", "beta/", "./alpha").json
    assert [f["project"] for f in report["findings"] if f["rule"] == "over-budget"] == ["beta/", "./alpha"]
    assert {f["project"] for f in lint("alpha/CLAUDE.md").json["findings"]} == {"alpha"}
    assert report["fixed_tokens"] == 2 * lint("alpha").json["fixed_tokens"]


@pytest.mark.parametrize("form", FORMATS[:2] + FORMATS[3:])
def test_every_format_says_whose_budget_it_is(form, company, cli):
    out = cli("--config", "policy.toml", "--format", form, "alpha", "beta").out.replace("\\", "")
    assert (out.count("[alpha] the fixed cost is"), out.count("[beta] the fixed cost is")) == (1, 1)


@pytest.mark.parametrize("form", FORMATS)
def test_a_broken_repository_fails_alone(form, company, cli):
    status, out, error = cli("alpha", "broken", "missing", "beta", "--format", form)
    assert (status, "alpha" in out, "beta" in out) == (2, True, True)
    assert [line.split(": ")[:2] for line in error.splitlines()] == [["error", "broken"], ["error", "missing"]]


def test_sarif_of_many_is_valid_and_says_that_it_is_incomplete(company, cli, validate_sarif):
    log = cli("alpha", "broken", "beta", "--format", "sarif").json
    [run] = log["runs"]
    assert not run["invocations"][0]["executionSuccessful"]
    assert len({str(result["partialFingerprints"]) for result in run["results"]}) == len(run["results"]) > 2
    validate_sarif(log)


def test_a_mistake_in_the_flags_is_told_once(company, cli):
    status, out, error = cli("alpha", "beta", "--select", "dead-hok")
    assert (status, out, error.count("\n")) == (2, "", 1)


def test_statistics_are_one_table(company, cli):
    *table, verdict = cli("alpha", "beta", "--statistics").out.splitlines()
    assert [(row.split()[0], row.rpartition("  ")[2]) for row in table] == [("2", "in alpha and beta")] * 2
    assert verdict.startswith("Found ")


def test_fixes_and_baselines_reach_each_repository(company, cli):
    assert cli("alpha", "beta", "--diff").out.count("+paths:") == 2
    cli("alpha", "beta", "--fix")
    assert all("paths:" in (company / name / ".claude/rules/a.md").read_text() for name in ("alpha", "beta"))
    cli("alpha", "beta", "--write-baseline")
    assert cli("alpha", "beta").status == 0


def die_on_b(paths):
    if paths == ["b"]:
        os._exit(1)
    return paths[0].upper()


def test_a_worker_that_dies_takes_no_other_project_with_it():
    outcomes = run_each(die_on_b, [[name] for name in "abcd"])
    assert [each.project if isinstance(each, Failure) else each for each in outcomes] == ["A", "b", "C", "D"]


def test_nothing_of_a_project_outlives_its_job(company):
    write_files(
        company / "alpha", {"CLAUDE.md": "Only here, see `src/a.py`.\n", ".claude/settings.json": '{"Only here": 1}'}
    )
    assert attempt(lambda paths: len(api.check(paths[0]).findings), ["alpha"]) > 0
    alive = gc.get_objects()
    assert not [each for each in alive if type(each) is Source and "Only here" in each.text]
    assert not [each for each in alive if type(each) is Ledger and each.project.tree.root == str(company / "alpha")]
