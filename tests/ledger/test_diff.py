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


STEPS = "1. Tag the release on the main branch.\n2. Wait for the build to finish.\n"


@pytest.mark.parametrize(
    ("files", "fate", "sentence"),
    [
        ({"docs/release.md": STEPS}, "moved", "Moved: 2 lines of `CLAUDE.md`, now in `docs/release.md`"),
        ({"CLAUDE.md": "# Shop\n" + STEPS.replace("the ", "each ")}, "reworded", "Reworded: 2 lines of `CLAUDE.md`"),
        ({}, "lost", "Lost: 2 lines from `CLAUDE.md:2`"),
        ({".claude/rules/r.md": STEPS, ".gitignore": ".claude/\n"}, "lost", "in `.claude/rules/r.md`, but git ignores"),
    ],
    ids=["moved", "reworded", "deleted", "ignored"],
)
def test_text_is_accounted_for(files, fate, sentence, repo, cli):
    repo.commit({"CLAUDE.md": "# Shop\n" + STEPS}).write({"CLAUDE.md": "# Shop\n", **files})
    report = cli("diff", "main", "--format", "json").json
    assert [each for each in ("moved", "reworded", "lost") if report[each]] == [fate]
    assert [(each["path"], each["text"]) for each in report["lost"]] == (
        [("CLAUDE.md", STEPS)] if fate == "lost" else []
    )
    status, out, _ = cli("diff", "main", "--fail-on-loss")
    assert (status, sentence in out) == (fate == "lost", True)


def test_dropping_an_import_loses_nothing(repo, cli):
    repo.commit({"CLAUDE.md": "See @notes.md for more.\n", "notes.md": STEPS})
    repo.write({"CLAUDE.md": "See `notes.md` for more.\n"})
    status, out, _ = cli("diff", "main", "--fail-on-loss")
    assert (status, "notes.md is still there, but no longer loads" in out) == (0, True)


@pytest.mark.parametrize(
    ("files", "status", "status_if_allowed"),
    [
        ({".claude/rules/all.md": '---\npaths: "**/*"\n---\n' + STEPS * 20}, 1, 1),
        ({".claude/rules/one.md": '---\npaths: "a.py"\n---\n' + STEPS * 20}, 0, 0),
        ({".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'}, 1, 0),
        ({".claude/settings.json": '{"enabledPlugins": {"kit@acme": true}}'}, 1, 0),
        ({"data.csv": "1\n" * 100_001}, 1, 0),
    ],
    ids=["every-file", "one-file", "server", "plugin", "past-our-limit"],
)
def test_the_gate_counts_what_nearly_always_loads_and_what_is_unknown(files, status, status_if_allowed, repo, cli):
    repo.commit({"CLAUDE.md": "@data.csv\n", "data.csv": "1\n", "a.py": "", "b.py": ""}).write(files)
    gate = "diff", "main", "--max-increase", "100"
    assert (cli(*gate).status, cli(*gate, "--allow-unknown").status) == (status, status_if_allowed)


def test_a_change_to_the_clients_share_is_shown_but_not_gated(repo, cli):
    repo.commit({"CLAUDE.md": "# Shop\n"}).write({".claude/settings.json": '{"disableBundledSkills": true}'})
    status, out, _ = cli("diff", "main", "--max-increase", "0")
    assert (status, "(+4,370" in out) == (0, True)


def test_a_deleted_line_is_not_reworded_into_a_file_that_did_not_change(repo, cli):
    skill = {".claude/skills/ship/SKILL.md": "---\ndescription: Ships.\n---\nFirst make test pass.\n"}
    repo.commit({**skill, "CLAUDE.md": "Be brief.\n\nmake test\n"})
    repo.write({"CLAUDE.md": "Be brief.\n"})
    assert cli("diff", "HEAD", "--fail-on-loss").status == 1


@pytest.mark.parametrize(
    ("before", "after", "status"),
    [
        ("- Read a.md first.\n- Read b.md first.\n", "- Read a.md first.\n", 1),
        ("- Use react@18.\n- Use vue@3.\n", "- Use react@18.\n", 1),
        (STEPS, f"<!--\n{STEPS}-->\n", 1),
        ("<!-- A note to ourselves. -->\n\nBe brief.\n", "Be brief.\n", 0),
        ("Never push to the main branch.\n", "Always push to the main branch.\n", 1),
        ("- use yarn\n", "- never use yarn\n", 1),
        ("Indent with tabs, not spaces.\n", "Indent with spaces, not tabs.\n", 1),
        ("Run the tests before you commit.\n", "Run the tests after you commit.\n", 1),
        ("提交前必须运行全部测试。\n", "提交前不必运行全部测试。\n", 1),
        ("Keep each commit small and tidy.\n", "Keep each commit small and tidy, so that no review drags.\n", 0),
        ("Never push to the main branch.\n", "Don't push to the main branch.\n", 0),
        (
            "Keep each commit small, and do not\npush it to main.\n",
            "Keep each commit small, and\ndo not push it to main.\n",
            0,
        ),
    ],
)
def test_what_counts_as_a_loss(before, after, status, repo, cli):
    repo.commit({"CLAUDE.md": before}).write({"CLAUDE.md": after})
    assert cli("diff", "HEAD", "--fail-on-loss").status == status


def test_a_document_is_covered_until_a_commit_on_the_branch_accepts_its_loss(repo, cli):
    def accept(path):
        repo.git("commit", "--allow-empty", "-qam", f"Drop the steps\n\nRemoves-Instructions: {path}")
        return cli("diff", "main", "--fail-on-loss")

    repo.commit({"CLAUDE.md": "Before a release, read `docs/steps.md`.\n", "docs/steps.md": STEPS})
    accept("docs/steps.md")
    repo.git("switch", "-qc", "work")
    repo.write({"docs/steps.md": ""})
    status, out, _ = accept("CLAUDE.md")
    assert (status, "`Removes-Instructions: docs/steps.md`" in out) == (1, True)
    status, out, _ = accept("docs/steps.md")
    assert (status, "Removed on purpose: 2 lines of `docs/steps.md`" in out) == (0, True)


def test_removing_what_is_stale_is_no_loss(repo, cli):
    stale, sound = "- Sign with `tools/sign.sh`,\n  and keep the log.\n", "- Tag the release first.\n"
    repo.commit({"CLAUDE.md": stale + sound, "tools/sign.sh": "true\n"}).write({"CLAUDE.md": sound})
    assert cli("diff", "main", "--fail-on-loss").status == 1
    repo.git("rm", "-q", "tools/sign.sh")
    status, out, _ = cli("diff", "main", "--fail-on-loss")
    assert (status, "Removed as stale: 2 lines" in out) == (0, True)
    repo.write({"CLAUDE.md": ""})
    assert cli("diff", "main", "--fail-on-loss").status == 1


def test_the_comment_holds_no_secret_and_no_personal_path(repo, cli):
    line = "Log in with hunter2.\n"
    hook = '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "curl -u me:hunter2 x"}]}]}}'
    repo.commit({"CLAUDE.md": line}).write({"CLAUDE.md": "", "CLAUDE.local.md": line, ".claude/settings.json": hook})
    private, shared = (cli("diff", "main", "--format", form).out for form in ("text", "markdown"))
    assert ("hunter2" in private, "CLAUDE.local.md" in private) == (True, True)
    assert ("hunter2" in shared, "CLAUDE.local.md" in shared, "`CLAUDE.md:1`" in shared) == (False, False, True)


def test_a_file_that_was_renamed_out_of_loading_is_not_called_gone(repo, cli):
    repo.commit({".claude/rules/release.md": STEPS}).git("mv", ".claude/rules/release.md", "release.md")
    assert "| was moved to release.md |" in cli("diff", "main", "--format", "markdown").out


def test_a_move_to_a_file_that_nothing_names_says_so(repo, cli):
    repo.commit({"CLAUDE.md": "# Shop\n" + STEPS})
    repo.write({"CLAUDE.md": "# Shop\n", "docs/steps.md": STEPS})
    assert "now in `docs/steps.md`, which nothing loads or points to" in cli("diff", "HEAD").out
    repo.write({"CLAUDE.md": "# Shop\nBefore a release, read `docs/steps.md`.\n"})
    assert "which nothing" not in cli("diff", "HEAD").out
