import os
import subprocess

import pytest

PAYMENTS = ".claude/rules/payments.md"


@pytest.fixture
def branch(shop):
    shop.commit().git("switch", "-qc", "work")
    return shop


@pytest.fixture
def diff(cli):
    return lambda *arguments: cli("diff", *arguments, "--format", "json")


def test_every_kind_of_change_is_named_and_the_parts_add_up(branch, diff, cost):
    before = cost()["fixed_tokens"]
    branch.write(
        {
            PAYMENTS: branch.read(PAYMENTS).split("---\n")[2],
            "docs/style.md": "Short.\n",
            ".claude/rules/new.md": "New.\n",
        }
    )
    os.rename(".claude/rules/testing.md", ".claude/rules/tests.md")
    os.remove(".claude/agents/reviewer.md")
    report = diff().json
    assert {change["path"].rpartition("/")[2]: change["change"] for change in report["changes"]} == {
        "payments.md": "moved",
        "style.md": "resized",
        "new.md": "added",
        "tests.md": "renamed",
        "reviewer.md": "removed",
    }
    assert sum(change["delta"] for change in report["changes"]) == report["delta"] == cost()["fixed_tokens"] - before
    assert any("payments.md lost its `paths:`: +" in change["message"] for change in report["changes"])


def test_it_compares_with_the_merge_base_and_leaves_personal_files_out(branch, diff):
    branch.git("switch", "-q", "main")
    branch.commit({".claude/rules/later.md": "Added on main.\n"}).git("switch", "-q", "work")
    branch.write({"CLAUDE.local.md": "Mine.\n"})
    assert diff("main").json["changes"] == []


def test_links_and_scripts_are_read_from_the_revision(repo, diff):
    hook = '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "./h.sh"}]}]}}'
    script = {"text": "#!/bin/sh\necho hello\n", "executable": True}
    repo.commit(
        {"AGENTS.md": "Hi.\n", "CLAUDE.md": {"symlink": "AGENTS.md"}, ".claude/settings.json": hook, "h.sh": script}
    )
    assert diff("HEAD").json["changes"] == []
    repo.write({"h.sh": "#!/bin/sh\necho hello there, at length\n"})
    assert [(change["kind"], change["change"]) for change in diff("HEAD").json["changes"]] == [("hook", "resized")]


def test_max_increase_fails_one_token_past_it(branch, cli, diff):
    branch.write({".claude/rules/new.md": "New.\n"})
    delta = diff().json["delta"]
    assert cli("diff", "--max-increase", delta).status == 0
    status, out, _ = cli("diff", "--max-increase", delta - 1, "--format", "markdown")
    assert (status, "over the limit" in out, f"| +{delta} on every request |" in out) == (1, True, True)


@pytest.mark.parametrize("reference", ["nope", "--output=x"])
def test_an_unknown_revision_says_what_to_do(reference, branch, cli):
    status, _, err = cli("diff", "--", reference)
    assert (status, "fetch it" in err, os.path.exists("x")) == (2, True, False)


def test_a_shallow_clone_says_what_to_do(branch, cli, monkeypatch):
    branch.commit()
    subprocess.run(
        ["git", "clone", "-q", "--depth=1", "--no-single-branch", branch.path.as_uri(), "../shallow"], check=True
    )
    monkeypatch.chdir("../shallow")
    status, _, err = cli("diff", "origin/main")
    assert (status, "fetch-depth: 0" in err) == (2, True)


def test_a_change_of_model_is_named(branch, cli):
    branch.write({".claude/settings.json": '{"model": "claude-sonnet-4-5"}'})
    assert "The model changed from `claude-opus-5-6` to `claude-sonnet-4-5`" in cli("diff").out
