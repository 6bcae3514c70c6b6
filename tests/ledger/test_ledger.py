import dataclasses
import json

import pytest
from case_files import write_files

from claude_lint.ledger import Ledger, Survey
from claude_lint.project import Project
from claude_lint.project.plugin import Offer
from claude_lint.tree.memory import MemoryTree


def settings(**values):
    return {".claude/settings.json": json.dumps(values)}


def fixed_texts(report):
    return "\n".join(entry["text"] for entry in report["entries"] if entry["when"] == "startup")


def test_a_projects_skills_and_a_plugins_share_one_listing_budget():
    skill = f"---\ndescription: {'x' * 100}\n---\n"
    files = {".claude/skills/own/SKILL.md": skill, "kit/skills/theirs/SKILL.md": skill}
    files |= settings(disableBundledSkills=True, env={"SLASH_COMMAND_TOOL_CHAR_BUDGET": "450"})
    alone = Ledger(Project(MemoryTree(files), "kit", plugins=[Offer("kit")], is_bare=True))
    together = Ledger(Project(MemoryTree(files), plugins=[Offer("kit")]))
    assert alone.listing.dropped == []
    assert [(str(line.origin), line.text) for line in together.listing.lines.values()] == [
        ("project", f"- own: {'x' * 100}"),
        ("plugin:kit", "- kit:theirs"),
    ]


def test_an_entry_is_frozen_and_complete():
    hooks = {"Stop": [{"hooks": [{"type": "command", "command": "echo Go on. >&2; exit 2"}]}]}
    files = {"CLAUDE.md": "\nBe brief.\n", "CLAUDE.local.md": "Mine.\n", **settings(hooks=hooks)}
    entries = Survey(MemoryTree(files)).entries
    assert [(str(e.origin), e.span.text, e.condition, e.size.bound, e.size.basis) for e in entries] == [
        ("client", "", "", "exact", "counted"),
        ("project", "Be brief.", "", "exact", "counted"),
        ("local", "Mine.", "", "exact", "counted"),
        ("project", '"echo Go on. >&2; exit 2"', "on each Stop", "exact", "counted"),
    ]
    with pytest.raises(dataclasses.FrozenInstanceError):
        entries[0].text = ""


def test_cost_shows_the_whole_condition(repo, cli):
    repo.write({".claude/rules/a.md": "---\npaths: [src/uploads, lib/**/*]\n---\nCheck sizes.\n"})
    assert "when Claude works on a file that matches src/uploads or lib/**/*" in cli("cost").out


@pytest.mark.parametrize(
    ("model", "family", "expected"),
    [
        ("sonnet", "SONNET", "claude-sonnet-4-5"),
        (None, "OPUS", "claude-sonnet-4-5"),
        ("haiku", "OPUS", "claude-haiku-5-5"),
    ],
)
def test_a_variable_replaces_what_an_alias_stands_for(model, family, expected):
    chosen = {"model": model} if model else {}
    files = settings(**chosen, env={f"ANTHROPIC_DEFAULT_{family}_MODEL": "claude-sonnet-4-5"})
    assert Survey(MemoryTree(files)).ledger.model.id == expected


def test_rules_above_the_repository_load(repo, cost):
    write_files(repo.path.parent, {".claude/rules/above.md": "From above."})
    assert "From above." in fixed_texts(cost("--user", "--text"))


def test_the_configuration_folder_can_be_moved(repo, home, cost, monkeypatch):
    write_files(home, {".claude/CLAUDE.md": "Old place.", "elsewhere/CLAUDE.md": "New place."})
    write_files(home, {"elsewhere/.claude.json": '{"mcpServers": {"mine": {"command": "x"}}}'})
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    report = cost("--user", "--text")
    assert ("New place." in fixed_texts(report), "Old place." in fixed_texts(report)) == (True, False)
    assert report["left_out"] == ["mine"]


def test_a_worktree_shares_the_main_checkouts_auto_memory(repo, home, cost):
    repo.commit().git("worktree", "add", "-q", "../second")
    slug = "".join(c if c.isalnum() else "-" for c in str(repo.path))
    write_files(home, {f".claude/projects/{slug}/memory/MEMORY.md": "Remembered."})
    assert "Remembered." in fixed_texts(cost("../second", "--user", "--text"))


def test_a_run_with_a_crashed_rule_never_reports_no_problems(repo, cli):
    rule = "class R(Rule):\n name, code = 'r', 'R1'\n def check(self, context): return 1 / 0\n"
    repo.write({"CLAUDE.md": "Be brief.\n", "r.py": "from claude_lint.api import Rule\n" + rule})
    status, out, _ = cli("--plugin", "r.py")
    assert (status, out.splitlines()[-1]) == (2, "The check is incomplete: 1 rule stopped.")


def test_a_worktree_inside_its_main_checkout_gets_one_copy_of_what_is_committed(repo, cost, monkeypatch):
    repo.commit({"CLAUDE.md": "MEMORY", ".claude/rules/a.md": "RULE", ".gitignore": ".trees\nCLAUDE.local.md\n"})
    repo.write({"CLAUDE.local.md": "LOCAL"}).git("worktree", "add", "-q", ".trees/w")
    monkeypatch.chdir(repo.path / ".trees/w")
    sent = fixed_texts(cost("--user", "--text"))
    assert [sent.count(mark) for mark in ("MEMORY", "RULE", "LOCAL")] == [1, 1, 1]


@pytest.mark.parametrize(("folder", "is_found"), [("~/notes", True), ("{home}/notes", True), ("../home/notes", False)])
def test_auto_memory_is_read_where_the_settings_put_it(repo, cost, home, folder, is_found):
    write_files(home, {"notes/MEMORY.md": "- NOTE", **settings(autoMemoryDirectory=folder.format(home=home))})
    assert ("NOTE" in fixed_texts(cost("--user", "--text"))) is is_found


def test_auto_memory_is_read_from_the_folder_that_the_environment_names(repo, cost, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(write_files(home / "own", {"projects/work/memory/MEMORY.md": "NOTE"})))
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "work")
    assert "NOTE" in fixed_texts(cost("--user", "--text"))
