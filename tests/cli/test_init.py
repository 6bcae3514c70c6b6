"""The snippets of `init`, for each place that the package can be installed from."""

import json
import re
import subprocess
import sys
from importlib import metadata

import pytest
import yaml
from case_files import write_files

COMMIT = "0123456789" * 4


@pytest.fixture
def installed_from(tmp_path, monkeypatch):
    def install(url=None, commit=None):
        record = {"url": url} | ({"vcs_info": {"vcs": "git", "commit_id": commit}} if commit else {})
        files = {"direct_url.json": json.dumps(record)} if url else {}
        folder = write_files(tmp_path / "claude_lint-1.dist-info", files)
        monkeypatch.setattr(metadata, "distributions", lambda name: [metadata.PathDistribution(folder)])

    return install


@pytest.fixture
def snippets(cli):
    def printed(*arguments):
        out = cli("init", "--snippets", *arguments).out
        return re.findall(r"^(?:repos|name):.*?\n\n", out, re.DOTALL | re.MULTILINE)

    return printed


def test_from_github_it_names_that_commit_and_no_secret(repo, installed_from, snippets, cli):
    installed_from("https://me:secret@github.com/acme/linter.git", COMMIT)
    hook, workflow = map(yaml.safe_load, snippets(repo.write({"2024/CLAUDE.md": ""}).path / "2024"))
    assert hook["repos"] == [
        {
            "repo": "https://github.com/acme/linter.git",
            "rev": COMMIT,
            "hooks": [{"id": "claude-lint", "args": ["2024"]}],
        }
    ]
    assert workflow["jobs"]["lint"]["steps"][1] == {"uses": f"acme/linter@{COMMIT}", "with": {"path": "2024"}}
    rule = cli("--format", "sarif").json["runs"][0]["tool"]["driver"]["rules"][0]
    assert rule["helpUri"] == f"https://github.com/acme/linter/blob/{COMMIT}/docs/rules.md#{rule['name']}"


@pytest.mark.parametrize("commit", [COMMIT, None])
def test_from_another_host_the_workflow_installs_it(commit, repo, installed_from, snippets, outside_program):
    installed_from("https://example.com/acme/linter", commit)
    _, workflow = snippets()
    requirement = f"git+https://example.com/acme/linter@{commit}" if commit else "https://example.com/acme/linter"
    assert yaml.safe_load(workflow)["jobs"]["lint"]["steps"][1] == {"run": f"pipx install {requirement}"}
    repo.write({".github/workflows/lint.yml": workflow})
    subprocess.run([outside_program("actionlint")], check=True)


@pytest.mark.parametrize("source", ["git", "folder", "unknown"])
def test_the_hook_runs_as_printed(source, repo, release, installed_from, snippets, program, monkeypatch):
    commit = release.git("rev-parse", "HEAD").strip() if source == "git" else None
    installed_from(None if source == "unknown" else release.path.as_uri(), commit)
    if source == "unknown":
        monkeypatch.setenv("PATH", program.removesuffix("claude-lint"), prepend=":")
    [hook] = snippets()
    repo.write({".pre-commit-config.yaml": hook, "CLAUDE.md": "@gone.md\n"}).git("add", "-A")
    run = subprocess.run([sys.executable, "-m", "pre_commit", "run"], capture_output=True, text=True)
    assert (run.returncode, "broken-import" in run.stdout) == (1, True), run.stdout
