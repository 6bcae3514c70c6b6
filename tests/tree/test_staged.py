"""`--staged` judges what is being committed."""

import shutil
import subprocess

import pytest
from case_files import write_files
from conftest import Repo

DEAD_RULE = "---\npaths: ./web/**\n---\nUse hooks.\n"


@pytest.fixture
def commit(repo, program):
    hook = {"text": f'#!/bin/sh\nexec "{program}" --staged --format concise\n', "executable": True}
    repo.commit({"CLAUDE.md": "Be brief.\n", "web/a.ts": ""}).write({".git/hooks/pre-commit": hook})
    return lambda *args: subprocess.run(["git", "commit", "-qm", "A change", *args], capture_output=True).returncode


def test_an_untracked_file_hides_no_fault(repo, commit):
    repo.write({"CLAUDE.md": "@style.md\n", "style.md": "Tabs.\n", ".git/info/exclude": "style.md\n"})
    repo.git("add", "CLAUDE.md")
    assert commit() == 1
    repo.git("add", "-f", "style.md")
    assert commit() == 0


def test_what_is_not_being_committed_blocks_nothing(repo, commit):
    repo.write({"web/a.ts": "1"}).git("add", "-A")
    repo.write(dict.fromkeys(("CLAUDE.md", "CLAUDE.local.md", ".claude/rules/draft.md"), "@gone.md\n"))
    assert commit() == 0


@pytest.mark.parametrize("arguments", [["-a"], ["CLAUDE.md"]])
def test_the_index_that_git_made_for_the_commit_is_read(arguments, repo, commit):
    repo.write({"CLAUDE.md": "@gone.md\n"})
    assert commit(*arguments) == 1


def test_it_works_in_a_linked_worktree(repo, commit, monkeypatch):
    repo.git("worktree", "add", "-q", "../linked")
    monkeypatch.chdir(write_files(repo.path.parent / "linked", {"CLAUDE.md": "@gone.md\n"}))
    assert (commit("-a"), commit("--allow-empty")) == (1, 0)


def test_the_index_of_another_repository_is_not_read(repo, lint, monkeypatch):
    other = Repo(write_files(repo.path.parent / "other", {}))
    other.git("init", "-q")
    other.commit({"CLAUDE.md": "@gone.md\n"})
    repo.commit({"README.md": ""})
    monkeypatch.setenv("GIT_INDEX_FILE", str(repo.path / ".git/index"))
    assert lint("--staged", other.path).rules == ["broken-import"]


def test_a_fix_goes_to_the_working_copy_of_a_staged_file_and_to_no_other(repo, cli):
    repo.write({".claude/rules/web.md": DEAD_RULE, "web/a.ts": ""}).git("add", "-A")
    repo.write({".claude/rules/web.md": DEAD_RULE + "Not staged yet.\n", ".claude/rules/draft.md": DEAD_RULE})
    assert cli("--staged", "--fix").status == 0
    fixed = repo.read(".claude/rules/web.md")
    assert ("./web" in fixed, fixed.endswith("Not staged yet.\n")) == (False, True)
    assert repo.read(".claude/rules/draft.md") == repo.git("show", ":.claude/rules/web.md") == DEAD_RULE


def test_it_says_why_it_cannot_run(repo, cli):
    repo.commit({"CLAUDE.md": "A.\n"}).git("switch", "-qc", "work")
    assert "cannot be used with --user" in cli("--staged", "--user").err
    repo.commit({"CLAUDE.md": "B.\n"}).git("switch", "-q", "main")
    repo.commit({"CLAUDE.md": "C.\n"})
    subprocess.run(["git", "merge", "work"], capture_output=True)
    assert "CLAUDE.md has a merge conflict" in cli("--staged").err
    shutil.rmtree(".git")
    assert "not in a git repository" in cli("--staged").err


def test_a_file_that_is_only_intended_is_not_in_the_commit(repo, lint):
    repo.commit({"docs/a.md": "A\n"}).write({"CLAUDE.md": "@docs/new.md\n@docs/empty.md\n"})
    repo.write({"docs/new.md": "New.\n", "docs/empty.md": ""}).git("add", "CLAUDE.md", "docs/empty.md")
    repo.git("add", "-N", "docs/new.md")
    assert [(f["rule"], f["line"]) for f in lint("--staged").json["findings"]] == [("broken-import", 1)]


@pytest.mark.parametrize("mode", ["LITERAL", "GLOB", "NOGLOB", "ICASE"])
def test_the_way_that_the_user_writes_pathspecs_changes_nothing(mode, repo, lint, monkeypatch):
    repo.commit({".gitignore": "*.gen.md\n", "docs/a.md": "A\n", "CLAUDE.md": "@docs/api.gen.md\n"})
    expected = lint("-n")
    monkeypatch.setenv(f"GIT_{mode}_PATHSPECS", "1")
    assert lint("-n") == expected
