import os
import shutil
import subprocess

import pytest

from claude_lint.engine.check import Checker
from claude_lint.rule import hook_settings


def entries(home):
    return list(home.glob(".cache/claude-lint/*"))


def rewrite_in_place(path, old, new):
    """The same size and the same time stamps."""
    status = os.stat(path)
    path.write_bytes(path.read_bytes().replace(old, new))
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))


def test_a_repeat_run_does_not_lint_again(shop, cli, monkeypatch):
    first = cli()
    monkeypatch.setattr(Checker, "check", None)
    assert cli() == first


CHANGES = {
    "content": lambda repo: rewrite_in_place(repo.path / "CLAUDE.md", b"@docs/style", b"@docs/stile"),
    "new-nested-memory": lambda repo: repo.write({"far/away/CLAUDE.md": "@gone.md\n"}),
    "matched-file-deleted": lambda repo: shutil.rmtree("src/api"),
    "configuration": lambda repo: repo.write({".claude-lint.toml": "budget = 1\n"}),
    "gitignore": lambda repo: repo.write({".git/info/exclude": "tests/\n"}),
    "mode": lambda repo: os.chmod("hook.sh", 0o644),
    "link": lambda repo: (os.remove("CLAUDE.local.md"), os.symlink("AGENTS.md", "CLAUDE.local.md")),
}


@pytest.mark.parametrize("change", CHANGES)
def test_no_change_gets_a_stale_answer(change, shop, cli):
    script = {"text": "#!/bin/sh\n", "executable": True}
    shop.write(
        {**hook_settings("Stop", "./hook.sh"), "hook.sh": script, "CLAUDE.local.md": {"symlink": "docs/briefing.md"}}
    )
    first = cli()
    CHANGES[change](shop)
    assert cli() == cli("--no-cache") != first


@pytest.mark.parametrize(
    "damage", [lambda data: b"", lambda data: b"\xff" * 99, lambda data: data.replace(b"RUL001", b"RUL999")]
)
def test_a_corrupt_entry_is_ignored(damage, shop, cli, home):
    first = cli()
    [entry] = entries(home)
    entry.write_bytes(damage(entry.read_bytes()))
    assert cli() == first


def test_a_cache_that_cannot_be_written_does_no_harm(shop, cli, home):
    (home / ".cache").write_text("a file is in the way")
    assert cli() == cli("--no-cache")


def test_the_cache_never_lives_in_the_project(shop, cli, monkeypatch):
    monkeypatch.setenv("CLAUDE_LINT_CACHE_DIR", str(shop.path / "cache"))
    assert (cli().status, os.path.exists("cache")) == (1, False)


def test_concurrent_runs_agree(shop, program, home):
    processes = [subprocess.Popen([program], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(4)]
    assert len({process.communicate()[0] for process in processes}) == len(entries(home)) == 1
