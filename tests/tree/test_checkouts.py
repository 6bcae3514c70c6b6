"""How a repository was checked out changes neither the findings nor the diff."""

import os
import shutil
import subprocess

import pytest
from case_files import write_files
from conftest import Repo

from claude_lint import api
from claude_lint.engine.options import Options
from claude_lint.engine.workspace import open_workspaces
from claude_lint.rule import hook_settings
from claude_lint.tree import git, history
from claude_lint.tree.base import MAX_FILE_BYTES
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.memory import SharedTree
from claude_lint.tree.revision import RevisionTree

FILE_URLS = ("-c", "protocol.file.allow=always")
SKILL = "---\ndescription: Reviews pull requests in depth.\n---\nReview.\n"
LIBRARY = {
    "style.md": "Be brief.\nBe kind.\n",
    "src/a.c": "",
    "review/SKILL.md": SKILL,
    "stop.sh": {"text": "#!/bin/sh\ntrue\n", "executable": True},
    "CLAUDE.md": "@its-own-business.md\n",
}
PROJECT = {
    "AGENTS.md": "# Shop\n\n@docs/style.md\n",
    "CLAUDE.md": {"symlink": "AGENTS.md"},
    "docs/style.md": "Use tabs.\nWrap at 100.\n",
    "docs/briefing.txt": "The shop opens at nine.\n",
    "skills/review/SKILL.md": SKILL,
    ".claude/skills": {"symlink": "../skills"},
    ".claude/rules/web.md": "---\npaths: web/**/*.ts\n---\nUse hooks.\n",
    "web/app.ts": "",
    "tools/start.sh": {"text": "#!/bin/sh\ncat docs/briefing.txt\n", "executable": True},
    **hook_settings("SessionStart", '"$CLAUDE_PROJECT_DIR"/tools/start.sh'),
}


@pytest.fixture
def clone(repo, monkeypatch):
    def make(*arguments):
        repo.git("config", "uploadpack.allowFilter", "true")
        repo.git(*FILE_URLS, "clone", "-q", *arguments, repo.path.as_uri(), "../clone")
        monkeypatch.chdir("../clone")
        return Repo(repo.path.parent / "clone")

    return make


@pytest.fixture
def library(repo):
    other = Repo(write_files(repo.path.parent / "library", {}))
    other.git("init", "-q", "-b", "main")
    return other.commit(LIBRARY)


@pytest.fixture
def with_submodule(repo, library):
    repo.git(*FILE_URLS, "submodule", "add", "-q", library.path.as_uri(), "lib")
    return repo.commit(
        {
            "CLAUDE.md": "@lib/style.md\n",
            ".claude/skills/review": {"symlink": "../../lib/review"},
            ".claude/rules/c.md": '---\npaths: "lib/src/**/*.c"\n---\nUse C99.\n',
            ".claude/rules/d.md": '---\npaths: "**/src/*.c"\n---\nNo goto.\n',
            **hook_settings("Stop", '"$CLAUDE_PROJECT_DIR"/lib/stop.sh'),
        }
    )


@pytest.fixture
def changes(cli):
    return lambda *arguments: cli("diff", *arguments, "--format", "json").json["changes"]


@pytest.fixture
def git_commands(monkeypatch):
    started, start = [], git.start
    monkeypatch.setattr(git, "start", lambda root, *args, **more: started.append(args[0]) or start(root, *args, **more))
    return started


@pytest.mark.parametrize("setting", ["core.autocrlf=true", "core.symlinks=false", "core.fileMode=false"])
def test_a_checkout_setting_changes_nothing(setting, repo, clone, lint, changes, cost):
    repo.commit(PROJECT)
    loaded = [entry["path"] for entry in cost()["entries"]]
    clone("-c", setting)
    if setting == "core.fileMode=false":
        os.chmod("tools/start.sh", 0o644)
    assert (lint().rules, lint("--staged").rules, changes("HEAD")) == ([], [], [])
    assert [entry["path"] for entry in cost()["entries"]] == loaded


@pytest.mark.parametrize("script", [{"text": "#!/bin/sh\n"}, {"text": "#!/bin/sh\r\n", "executable": True}])
def test_a_script_that_is_broken_in_the_index_is_reported(script, repo, lint):
    repo.commit({"stop.sh": script, **hook_settings("Stop", '"$CLAUDE_PROJECT_DIR"/stop.sh')}).git(
        "config", "core.fileMode", "false"
    )
    os.chmod("stop.sh", 0o755)
    assert lint().rules == ["dead-hook"]


def test_only_an_edit_counts_where_line_endings_are_converted(repo, clone, changes):
    repo.commit(PROJECT).write({"docs/style.md": "Use tabs.\nWrap at 100.\nBe kind.\n"})
    expected = changes("HEAD")
    clone("-c", "core.autocrlf=true").write({"docs/style.md": "Use tabs.\r\nWrap at 100.\r\nBe kind.\r\n"})
    assert changes("HEAD") == expected != []
    disk = DiskTree(os.getcwd())
    assert [tree.source("docs/style.md").text.count("\r") for tree in (disk, SharedTree(disk))] == [3, 0]


@pytest.mark.parametrize("flags", [[], ["--staged"]])
def test_a_fix_keeps_converted_line_endings(flags, repo, clone, cli):
    repo.commit({**PROJECT, ".claude/rules/web.md": "---\npaths: ./web/**\n---\nUse hooks.\n"})
    repo.commit({".claude-lint-baseline.jsonl": '{"version": 1, "tokenizer": "claude"}\n'})
    copy = clone("-c", "core.autocrlf=true").write({"CLAUDE.local.md": "Mine.\n"})
    assert cli("--fix", *flags).status == 0
    fixed = copy.read(".claude/rules/web.md")
    assert ("./web" in fixed, fixed.count("\r\n")) == (False, 4)


def test_a_link_that_was_replaced_by_a_file_is_a_file(repo, changes):
    repo.commit(PROJECT)
    os.remove("CLAUDE.md")
    repo.write({"CLAUDE.md": "Be brief.\n"})
    assert "docs/style.md" in [change["path"] for change in changes("HEAD")]


@pytest.mark.parametrize("mode", [["web"], ["--sparse-index", "web"], ["--no-cone", "/web/"]])
def test_what_a_sparse_checkout_leaves_out_is_read_from_git(mode, repo, lint, cost, changes):
    tokens = repo.commit(PROJECT) and cost()["fixed_tokens"]
    repo.git("sparse-checkout", "set", *mode)
    assert not os.path.exists(".claude")
    assert (lint().rules, changes("HEAD"), cost()["fixed_tokens"]) == ([], [], tokens)


def test_what_a_partial_clone_never_fetched_fails_nothing(repo, clone, lint, changes):
    repo.commit(PROJECT)
    clone("--filter=blob:none", "--sparse").git(*FILE_URLS, "sparse-checkout", "set", ".claude")
    assert (lint().status, lint("--staged").status, changes("HEAD")) == (0, 0, [])


def test_a_repeat_run_sees_a_change_that_is_only_in_the_index(repo, cli):
    repo.commit(PROJECT).git("sparse-checkout", "set", "web")
    first = cli()
    blob = repo.git("rev-parse", "HEAD:docs/briefing.txt").strip()
    repo.git("update-index", "--cacheinfo", f"100644,{blob},docs/style.md")
    repo.git("update-index", "--skip-worktree", "docs/style.md")
    assert cli() == cli("--no-cache") != first


def test_a_merge_in_progress_is_not_blamed_for_what_it_brings(repo, changes):
    repo.commit(PROJECT).git("switch", "-qc", "work")
    repo.commit({"web/app.ts": "ours", ".claude/rules/ours.md": "Ours.\n"}).git("switch", "-q", "main")
    repo.commit({"web/app.ts": "theirs", "docs/style.md": "Main adds a long line.\n"}).git("switch", "-q", "work")
    assert subprocess.run(["git", "merge", "main"], capture_output=True).returncode == 1
    assert [change["path"] for change in changes("main")] == [".claude/rules/ours.md"]
    assert DiskTree(repo.path.as_posix()).inventory.files.count("web/app.ts") == 1


@pytest.mark.parametrize("settings", [[], ["autocrlf = true"]])
def test_a_submodule_that_is_checked_out_is_read(settings, with_submodule, clone, home, lint, changes):
    (home / ".gitconfig").write_text("\n".join(["[core]", *settings, ""]))
    clone("--recurse-submodules")
    assert (lint().rules, lint("--staged").rules, changes("HEAD")) == ([], [], [])


def test_growth_in_a_submodule_is_seen(with_submodule, changes):
    Repo(with_submodule.path / "lib").commit({"style.md": "Be brief.\nBe kind.\nBe quick.\n"})
    assert [(change["path"], change["change"]) for change in changes("HEAD")] == [("lib/style.md", "resized")]


def test_a_submodule_that_is_not_checked_out_fails_nothing(with_submodule, clone, lint, changes):
    clone()
    assert (lint().status, lint("--staged").status, changes("HEAD")) == (0, 0, [])
    assert not {"never-loaded", "dead-hook"} & set(lint().rules)


def test_a_submodule_that_lacks_the_earlier_commit_says_what_to_do(with_submodule, cli):
    with_submodule.git("update-index", "--cacheinfo", f"160000,{'1' * 40},lib")
    with_submodule.git("commit", "-qm", "Point elsewhere")
    status, _, err = cli("diff", "HEAD")
    assert (status, "the submodule lib lacks its commit" in err) == (2, True)


def test_a_folder_that_holds_only_an_ignored_file_is_not_ignored(repo, lint):
    repo.commit({"CLAUDE.md": "@.claude/conventions.md\n", ".gitignore": "build/\n"})
    repo.write({".claude/settings.local.json": "{}", "build/deep/a.md": ""})
    tree = DiskTree(repo.path.as_posix())
    assert (tree.would_ignore(".claude/rules/api.md"), tree.would_ignore("build/b.md")) == (False, True)
    assert (lint().status, lint().rules) == (1, ["broken-import"])


def test_a_colleague_would_not_have_that_folder(repo, changes):
    repo.commit({".claude-plugin/plugin.json": '{"name": "kit"}', "skills/review/SKILL.md": SKILL})
    repo.write({".claude/settings.local.json": "{}"})
    assert changes("HEAD") == []


@pytest.mark.parametrize("folder", [".claude", ".claude/rules", ".claude/skills", ".claude/skills/review"])
def test_a_folder_that_cannot_be_listed_is_named(folder, repo, lint, monkeypatch):
    repo.commit({".claude/rules/a.md": "Be brief.\n", ".claude/skills/review/SKILL.md": SKILL})
    assert lint().rules == []
    scandir = os.scandir

    def refuse(path):  # permissions do not stop root
        if str(path) == f"{repo.path}/{folder}/":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refuse)
    [finding] = lint().json["findings"]
    assert (finding["rule"], finding["path"]) == ("unreadable-file", folder)


def test_an_error_keeps_the_advice_that_git_gives(repo, cli, monkeypatch):
    repo.commit()
    monkeypatch.setenv("GIT_TEST_ASSUME_DIFFERENT_OWNER", "1")
    status, _, err = cli("diff")
    assert (status, f"--add safe.directory {repo.path}" in err, err.count("\n")) == (2, True, 1)


def test_a_repeat_run_of_an_ordinary_checkout_starts_three_processes(repo, cli, git_commands):
    repo.commit(PROJECT)
    cli()
    history.former_files(str(repo.path), git.answer(str(repo.path), "rev-parse", "HEAD"))  # waits for the search
    git_commands.clear()
    cli()
    assert sorted(git_commands) == ["ls-files", "ls-files", "rev-parse"]


def test_one_process_answers_for_any_number_of_paths(repo, git_commands):
    names = [f"{number}.md" for number in range(200)]
    repo.commit({".gitignore": "*.log\n!keep.log\n", "door": {"symlink": "made"}, **{name: name for name in names}})
    repo.write({".git/info/exclude": "made/\n"})
    disk, revision = DiskTree(repo.path.as_posix()), RevisionTree(repo.path.as_posix(), "HEAD")
    assert all(disk.would_ignore(f"{name}.log") and not disk.would_ignore(f"new/{name}") for name in names)
    odd = ["door/a.md", ":(glob)a.log", "line\nbreak.log", "keep.log", "*", "\ud800", "a\0.log"]
    assert [disk.would_ignore(path) for path in odd] == [True] * 3 + [False] * 4
    assert [revision.source(name).text for name in names] == names
    assert (git_commands.count("check-ignore"), git_commands.count("cat-file")) == (1, 1)


def test_a_file_past_the_limit_does_not_spoil_the_next_read(repo):
    repo.commit({"big": "a" * (MAX_FILE_BYTES + 70_000), "full": "a" * MAX_FILE_BYTES, "small": "b"})
    revision = RevisionTree(repo.path.as_posix(), "HEAD")
    sizes = [len(revision.read_bytes(name)) for name in ("big", "small", "full", "small")]
    assert sizes == [MAX_FILE_BYTES + 1, 1, MAX_FILE_BYTES, 1]


def test_a_loop_of_links_leads_nowhere(repo):
    repo.write({"a": {"symlink": "b/c"}, "b": {"symlink": "a/d"}})
    assert not DiskTree(repo.path.as_posix()).would_ignore("a/x.md")


def test_a_folder_outside_git_follows_its_gitignore(repo, lint):
    shutil.rmtree(repo.write({"CLAUDE.md": "@made/notes.md\n", ".gitignore": "made/\n"}).path / ".git")
    assert lint().status == 0


def test_unsaved_text_is_laid_over_the_disk(repo):
    repo.write({"AGENTS.md": "Saved.\n", "CLAUDE.md": {"symlink": "AGENTS.md"}})
    new = str(repo.path / ".claude/rules/new.md")
    unsaved = {str(repo.path / "CLAUDE.md"): "@a.md\n", new: "@b.md\n", str(repo.path.parent / "elsewhere.md"): ""}
    options = Options(unsaved=unsaved)
    assert [finding.path for finding in api.check(".", options).findings] == [".claude/rules/new.md", "AGENTS.md"]
    assert [finding.path for finding in api.check(new, options).findings] == [".claude/rules/new.md"]
    assert open_workspaces(["."], options)[0].tree.inventory.files == ["AGENTS.md", "CLAUDE.md", ".claude/rules/new.md"]
    assert (repo.read("AGENTS.md"), os.path.exists(new)) == ("Saved.\n", False)
