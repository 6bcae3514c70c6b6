"""The Action's own shell steps, run against a local repository with a stand-in for `gh`."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from case_files import write_files

FAKE_GH = """#!/usr/bin/env bash
if [ "$2" = --paginate ]; then jq -r "$5" "$RUNNER_TEMP/comments.json"; else echo "$4 $5" >>"$RUNNER_TEMP/calls"; fi
"""


@pytest.fixture
def action(checkout):
    return yaml.safe_load((checkout / "action.yml").read_text())


@pytest.fixture
def runner(tmp_path):
    return write_files(tmp_path / "runner", {"bin/gh": {"text": FAKE_GH, "executable": True}})


@pytest.fixture
def run_step(action, runner, checkout):
    def run(name, action_path=checkout, **inputs):
        [step] = [step for step in action["runs"]["steps"] if step.get("name", "").startswith(name)]
        values = {
            f"inputs.{key}": inputs.get(key.replace("-", "_"), spec["default"])
            for key, spec in action["inputs"].items()
        }
        values |= {"github.event.pull_request.number": "7", "steps.python.outputs.python-path": sys.executable}
        environment = {key: values[expression.strip("${ }")] for key, expression in step["env"].items()}
        environment |= {
            "PATH": os.pathsep.join([str(runner / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "GITHUB_ACTION_PATH": str(action_path),
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_STEP_SUMMARY": str(runner / "summary"),
            "GITHUB_OUTPUT": str(runner / "output"),
            "RUNNER_TEMP": str(runner),
        }
        return subprocess.run(
            ["bash", "-eo", "pipefail", "-c", step["run"]], env=os.environ | environment, capture_output=True, text=True
        )

    return run


def test_no_expression_is_interpolated_into_a_shell(action):
    scripts = [step["run"] for step in action["runs"]["steps"] if "run" in step]
    assert len(scripts) == 3
    assert "${{" not in "".join(scripts)


def test_it_installs_annotates_and_summarises(shop, release, run_step, runner):
    shop.commit().write(
        {".claude/rules/new.md": "New.\n", "venv.py": "raise SystemExit('ran')", "pip.py": "raise SystemExit('ran')"}
    )
    assert run_step("Install", release.path).returncode == 0
    assert list(runner.glob("claude-lint/*/claude-lint*"))
    lint = run_step("Lint", base="HEAD", args="--ignore\n  verbose-hook")
    assert (lint.returncode, lint.stdout.count("::warning file=")) == (1, 3)
    assert "`.claude/rules/new.md` | is new" in (runner / "summary").read_text()
    sarif = Path((runner / "output").read_text().strip().removeprefix("sarif-file="))
    assert len(json.loads(sarif.read_text())["runs"][0]["results"]) == 3


def test_max_increase_alone_fails_the_step(repo, run_step):
    repo.commit().write({"CLAUDE.md": "Be brief.\n"})
    assert run_step("Lint", base="HEAD", max_increase="1000").returncode == 0
    assert run_step("Lint", base="HEAD", max_increase="10").returncode == 1


@pytest.mark.parametrize("name", ["path", "args", "base", "max_increase"])
def test_an_input_is_never_run(name, shop, run_step):
    shop.commit()
    assert run_step("Lint", **{"base": "HEAD", name: '"; touch owned; $(touch owned) `touch owned`'}).returncode == 2
    assert not os.path.exists("owned")


@pytest.mark.parametrize(
    ("author", "call"),
    [("Bot", "PATCH repos/acme/shop/issues/comments/5"), ("User", "POST repos/acme/shop/issues/7/comments")],
)
def test_only_our_own_comment_is_updated(author, call, repo, run_step, runner, outside_program):
    outside_program("jq")
    (runner / "comments.json").write_text(
        json.dumps([{"id": 5, "user": {"type": author}, "body": "<!-- claude-lint -->"}])
    )
    repo.commit().write({"CLAUDE.md": "Be brief.\n"})
    run_step("Lint", base="HEAD")
    assert run_step("Comment").returncode == 0
    assert (runner / "calls").read_text() == f"{call}\n"
    assert "CLAUDE.md" in (runner / "claude-lint-comment.md").read_text()


def test_the_action_and_the_documented_workflows_pass_actionlint(release, checkout, cli, outside_program):
    blocks = re.findall(r"```yaml\n(.*?)```", (checkout / "docs" / "ci.md").read_text(), re.DOTALL)
    offered = re.search(r"^name:.*?\n\n", cli("init", release.path).out, re.DOTALL | re.MULTILINE)[0]
    workflows = [offered, *(block for block in blocks if "runs-on" in block)]
    # As a local action, its inputs and metadata are checked too.
    release.write(
        {f".github/workflows/{n}.yml": re.sub(r"OWNER/claude-lint@\S+", "./", w) for n, w in enumerate(workflows)}
    )
    run = subprocess.run([outside_program("actionlint")], cwd=release.path, capture_output=True, text=True)
    assert (run.returncode, run.stdout, len(workflows)) == (0, "", 2)

    release.write({"gitlab.yml": next(block for block in blocks if "codequality" in block)})
    for schema, file in (("vendor.github-actions", "action.yml"), ("vendor.gitlab-ci", "gitlab.yml")):
        subprocess.run(
            [sys.executable, "-m", "check_jsonschema", "--builtin-schema", schema, release.path / file], check=True
        )
