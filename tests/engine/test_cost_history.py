"""`cost --history`, against the cost of each commit when it is checked out."""

import json
import random
import shutil

import pytest

from claude_lint.engine import cost_history
from claude_lint.tree.timeline import Snapshot

HOOK = {"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "cat notes/today.txt"}]}]}}


@pytest.fixture
def commit(repo, monkeypatch):
    def make(day, files=None, subject="A change"):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2026-{day}T12:00:00Z")
        repo.write(files or {}).git("add", "-A")
        repo.git("commit", "-q", "--allow-empty", "-m", subject)
        return repo.git("rev-parse", "HEAD").strip()

    return make


@pytest.fixture
def grown(commit):
    commit("01-01", {"main.py": ""})
    commit("02-01", {"CLAUDE.md": "Be brief. See `CHANGES.md`.\n"}, "Add memory")
    commit("03-01", {".claude/rules/long.md": "Word. " * 300}, "Add a rule")
    commit("04-01", {".claude/rules/long.md": "Word. " * 100, "CHANGES.md": "None.\n"}, "Trim the rule")


def test_every_commit_agrees_with_its_checkout(repo, commit, cost):
    chance, expected, last = random.Random(3), [], 0
    commit("01-01", {".claude/settings.json": json.dumps(HOOK)})
    paths = ["CLAUDE.md", "AGENTS.md", "docs/a.md", "docs/深 b.md", "notes/today.txt", "src/x.py", "src/CLAUDE.md"]
    paths += [".claude/rules/r.md", ".claude/rules/deep/r.md", ".claude/skills/s/SKILL.md", ".claude/commands/c.md"]
    for _ in range(60):
        path, action = repo.path / chance.choice(paths), chance.random()
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if action > 0.35:
            path.write_text("Word " * chance.randint(1, 40) + chance.choice(["", "\n\n@docs/a.md\n"]))
        elif action > 0.2:
            path.symlink_to("../" * (len(path.relative_to(repo.path).parts) - 1) + chance.choice(paths[:5]))
        name = commit("01-02")
        if last != (last := cost()["fixed_tokens"]):
            expected.append((name, last))
    history = cost("--history")["history"]
    assert [(each["commit"], each["fixed_tokens"]) for each in history] == expected
    assert len(expected) > 20
    assert all(sum(cause["delta"] for cause in each["causes"]) == each["delta"] for each in history)


def test_a_change_has_its_date_subject_and_causes(grown, cost):
    *_, added, trimmed = cost("--history")["history"]
    delta, rule = trimmed["fixed_tokens"] - added["fixed_tokens"], ".claude/rules/long.md"
    assert (trimmed["date"], trimmed["subject"]) == ("2026-04-01T12:00:00+00:00", "Trim the rule")
    assert trimmed["causes"] == [{"kind": "rule", "path": rule, "name": rule, "delta": delta}]


def test_the_terminal_has_a_chart_and_the_files_behind_each_jump(grown, cli):
    lines = cli("cost", "--history").out.splitlines()
    assert lines[0].startswith("Since 2026-02-01, the fixed cost goes from 0 to")
    top = lines[2].partition("│")[2]
    assert (top.index("█"), top.rindex("█")) == (28, 58)
    assert (lines[-2].endswith("Trim the rule"), lines[-1].split()[0]) == (True, ".claude/rules/long.md")


def test_since_starts_from_the_cost_on_that_day(grown, cost, cli):
    whole, recent = cost("--history")["history"], cost("--since", "2026-03-15")
    assert (recent["history"], recent["history_start"]["commit"]) == (whole[2:], whole[1]["commit"])
    assert "stays at" in cli("cost", "--since", "2026-06-01").out
    assert "give a date" in cli("cost", "--since", "soon").err


def test_a_merged_branch_counts_once(repo, grown, commit, cost):
    repo.git("checkout", "-qb", "side")
    for count in (1, 2):
        commit("05-01", {".claude/rules/side.md": "Word. " * count})
    repo.git("checkout", "-q", "main")
    repo.git("merge", "-q", "--no-ff", "-m", "Merge side", "side")
    assert [each["subject"] for each in cost("--history")["history"][2:]] == ["Trim the rule", "Merge side"]


def test_the_ledger_is_rebuilt_only_where_what_it_reads_changed(grown, commit, cost, monkeypatch):
    commit("05-01", {"src/a.py": ""}, "A new folder at the top")
    for count in range(5):
        commit("05-02", {"main.py": f"{count}", f"src/{count}.py": "", "CHANGES.md": f"{count}"})
    built = []
    monkeypatch.setattr(cost_history, "Snapshot", lambda *given: built.append(given[1].subject) or Snapshot(*given))
    cost("--since", "2026-04-15")
    assert built == ["Trim the rule", "A new folder at the top"]


def test_a_shallow_clone_says_how_far_it_sees(repo, grown, cli, cost, tmp_path):
    repo.git("clone", "-q", "--depth=2", repo.path.as_uri(), tmp_path / "clone")
    report = cost(tmp_path / "clone", "--history")
    assert ([each["subject"] for each in report["history"]], report["history_start"]["shallow"]) == (
        ["Trim the rule"],
        True,
    )
    for form in ("text", "html"):
        assert "sees back only to 2026-03-01" in cli("cost", tmp_path / "clone", "--history", "--format", form).out
    assert "shallow" not in cli("cost", tmp_path / "clone", "--since", "2026-03-15").out


def test_a_submodule_is_read_at_each_recorded_commit(repo, grown, commit, cost, tmp_path):
    shutil.copytree(repo.path, tmp_path / "library")
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(tmp_path / "library"), "library")
    repo.write({"CLAUDE.md": "@library/.claude/rules/long.md\n"})
    expected = []
    for revision in ("main", "main~1"):
        repo.git("-C", "library", "checkout", "-q", revision)
        commit("05-01")
        expected.append(cost()["fixed_tokens"])
    assert [each["fixed_tokens"] for each in cost("--history")["history"][3:]] == expected


def test_neither_the_working_tree_nor_a_change_of_model_is_a_jump(repo, grown, commit, cost):
    commit("05-01", {".claude/settings.json": '{"model": "claude-sonnet-4-5"}'})
    repo.write({"CLAUDE.md": "Word. " * 900, "CLAUDE.local.md": "Mine.\n"})
    assert cost("--history")["history"][-1]["subject"] == "Trim the rule"


def test_personal_files_have_no_history(repo, grown, cli):
    status, _, err = cli("cost", "--history", "--user")
    assert (status, "no commit holds your own files" in err) == (2, True)


def test_without_a_commit_there_is_a_clear_error(repo, cli):
    status, _, err = cli("cost", "--history")
    assert (status, "no repository that has a commit" in err) == (2, True)
