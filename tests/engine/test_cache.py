import os
import shutil
import subprocess

import pytest
from case_files import write_files

from claude_lint.engine import cache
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
    "damage", [lambda data: b"", lambda data: b"\xff" * 99, lambda data: data.replace(b"Fixed cost", b"Fixed cosh")]
)
def test_a_corrupt_entry_is_ignored(damage, shop, cli, home):
    first = cli()
    [entry] = entries(home)
    assert damage(entry.read_bytes()) != entry.read_bytes()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cli() == first


def test_a_cache_that_cannot_be_written_does_no_harm(shop, cli, home):
    (home / ".cache").write_text("a file is in the way")
    assert cli() == cli("--no-cache")


def test_the_cache_never_lives_in_the_project(shop, cli, monkeypatch):
    monkeypatch.setenv("CLAUDE_LINT_CACHE_DIR", str(shop.path / "cache"))
    assert (cli().status, os.path.exists("cache")) == (1, False)


def test_a_project_cannot_supply_its_own_entry(shop, cli, home, monkeypatch):
    shop.write({".gitignore": "cache/\n", "cache/.keep": ""})
    first = cli()
    [entry] = entries(home)
    payload = entry.read_bytes().partition(b"\n")[2].replace(b"Fixed cost", b"Fixed cosh")
    for copy in (entry, shop.path / "cache" / entry.name):
        copy.write_bytes(cache._checksum(payload) + b"\n" + payload)
    assert "Fixed cosh" in cli().out
    monkeypatch.setenv("CLAUDE_LINT_CACHE_DIR", str(shop.path / "cache"))
    assert cli() == first


def test_concurrent_runs_agree(shop, program, home):
    processes = [subprocess.Popen([program], stdout=subprocess.PIPE, stderr=subprocess.STDOUT) for _ in range(4)]
    assert len({process.communicate()[0] for process in processes}) == len(entries(home)) == 1


def test_a_clone_that_gains_history_is_linted_again(repo, program):
    repo.commit({"CLAUDE.md": "The entry point is `src/old.py`.\n", "src/old.py": "x\n", "src/b.py": "y\n"})
    repo.git("rm", "-q", "src/old.py")
    repo.commit().git("clone", "-q", "--depth=1", repo.path.as_uri(), "../clone")

    def output(*flags):
        return subprocess.run([program, "--format=json", *flags], cwd="../clone", capture_output=True).stdout

    shallow = output()
    repo.git("-C", "../clone", "fetch", "-q", "--unshallow")
    assert output() == output("--no-cache") != shallow


def test_installing_a_package_ends_every_entry(shop, program, tmp_path, monkeypatch):
    folder = write_files(tmp_path / "packages", {})
    monkeypatch.setenv("PYTHONPATH", str(folder))
    assert subprocess.run([program], capture_output=True).returncode == 1
    files = {"METADATA": "Name: extra\n", "entry_points.txt": "[claude_lint.rules]\nextra = gone\n"}
    write_files(folder / "extra-1.dist-info", files)
    assert b"did not load" in subprocess.run([program], capture_output=True).stderr
