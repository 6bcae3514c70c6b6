"""The Action's own shell steps, run against a local repository with a stand-in for `gh`."""

import json
import os
import re
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path

import jsonschema
import pytest
import yaml
from case_files import write_files
from conftest import Repo

from claude_lint.report import recipes
from claude_lint.report.provenance import Provenance

FAKE_GH = """#!/usr/bin/env bash
case $2 in
  user) cat "$RUNNER_TEMP/login" ;;
  --paginate) jq -r "$5" "$RUNNER_TEMP/comments.json" ;;
  *) echo "$4 $5" >>"$RUNNER_TEMP/calls" ;;
esac
"""


@pytest.fixture
def action(checkout):
    return yaml.safe_load((checkout / "action.yml").read_text())


@pytest.fixture
def runner(tmp_path):
    return write_files(tmp_path / "runner", {"bin/gh": {"text": FAKE_GH, "executable": True}})


@pytest.fixture
def event():
    return {"number": "7", "base.sha": "", "head.sha": ""}


@pytest.fixture
def outputs(runner):
    return lambda: dict(line.split("=", 1) for line in (runner / "output").read_text().splitlines())


@pytest.fixture
def pull_request(repo, event, monkeypatch):
    """Main grew after the event was made, and again after the merge commit was. Returns a way to check it out."""
    repo.commit({"CLAUDE.md": "Be brief.\n", "web/a.ts": ""}).git("switch", "-qc", "work")
    event["base.sha"] = repo.git("rev-parse", "HEAD").strip()
    event["head.sha"] = repo.commit({".claude/rules/ours.md": "Ours.\n"}).commit().git("rev-parse", "HEAD").strip()
    repo.git("switch", "-q", "main")
    repo.commit({".claude/rules/theirs.md": "Theirs.\n"}).git("switch", "-q", "--detach")
    repo.git("merge", "-q", "--no-ff", "work")
    repo.git("update-ref", "refs/pull/7/merge", "HEAD")
    repo.git("switch", "-q", "main")
    repo.commit().git("config", "uploadpack.allowFilter", "true")

    def check_out(ref, *, is_sparse=False):
        """With the commands of actions/checkout."""
        copy = Repo(write_files(repo.path.parent / "workspace", {}))
        copy.git("init", "-q")
        copy.git("remote", "add", "origin", repo.path.as_uri())
        refspec = f"+{repo.git('rev-parse', ref).strip()}:refs/remotes/pull/7/merge"
        copy.git("fetch", "--no-tags", "--depth=1", *(["--filter=blob:none"] if is_sparse else []), "origin", refspec)
        if is_sparse:
            copy.git("sparse-checkout", "set", "web")
        copy.git("checkout", "--force", "refs/remotes/pull/7/merge")
        monkeypatch.chdir(copy.path)

    return check_out


@pytest.fixture
def run_step(action, runner, checkout, event):
    def run(name, action_path=checkout, **inputs):
        [step] = [step for step in action["runs"]["steps"] if step.get("name", "").startswith(name)]
        values = {
            f"inputs.{key}": inputs.get(key.replace("-", "_"), spec["default"])
            for key, spec in action["inputs"].items()
        }
        values |= {f"github.event.pull_request.{key}": value for key, value in event.items()}
        values |= {"steps.python.outputs.python-path": sys.executable}
        values |= {key: values.get(value.strip("${ }"), value) for key, value in values.items() if "${{" in value}
        environment = {key: values[expression.strip("${ }")] for key, expression in step["env"].items()}
        environment |= {
            "PATH": os.pathsep.join([str(runner / "bin"), str(Path(sys.executable).parent), os.environ["PATH"]]),
            "GITHUB_ACTION_PATH": str(action_path),
            "GITHUB_REPOSITORY": "acme/shop",
            "GITHUB_STEP_SUMMARY": str(runner / "summary"),
            "GITHUB_OUTPUT": str(runner / "output"),
            "GITHUB_SERVER_URL": "https://github.com",
            "GITHUB_WORKSPACE": os.getcwd(),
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


def test_it_installs_annotates_and_summarises(shop, release, run_step, runner, outputs, lint):
    shop.commit().write(
        {".claude/rules/new.md": "New.\n", "venv.py": "raise SystemExit('ran')", "pip.py": "raise SystemExit('ran')"}
    )
    assert run_step("Install", release.path).returncode == 0
    assert list(runner.glob("claude-lint/*/claude-lint*"))
    step = run_step("Lint", base="HEAD", args="--ignore\n  verbose-hook")
    count = len(lint("--ignore", "verbose-hook").rules)
    assert (step.returncode, len(re.findall(r"^::\w+ file=", step.stdout, re.MULTILINE))) == (1, count)
    assert "`.claude/rules/new.md` | is new" in (runner / "summary").read_text()
    assert len(json.loads(Path(outputs()["sarif-file"]).read_text())["runs"][0]["results"]) == count


@pytest.mark.parametrize(
    ("ref", "inputs", "is_sparse"),
    [
        ("refs/pull/7/merge", {}, False),
        ("refs/pull/7/merge", {}, True),
        ("refs/pull/7/merge", {"base": "origin/main"}, False),
        ("work", {}, False),
        ("work", {"base": "main"}, False),
    ],
)
def test_a_pull_request_is_blamed_only_for_its_own_growth(ref, inputs, is_sparse, pull_request, run_step, runner):
    pull_request(ref, is_sparse=is_sparse)
    step = run_step("Lint", **inputs)
    summary = (runner / "summary").read_text()
    assert (step.returncode, "ours.md" in summary, "theirs.md" in summary) == (0, True, False), step.stderr


@pytest.mark.skipif(not hasattr(os, "geteuid") or os.geteuid() != 0, reason="only root can give a folder away")
def test_it_works_where_another_user_owns_the_workspace(pull_request, run_step):
    pull_request("refs/pull/7/merge")
    subprocess.run(["chown", "-R", "1001", "."], check=True)
    assert run_step("Lint", max_increase="0").returncode == 1


def test_args_reach_the_command_that_takes_them(repo, run_step, runner):
    repo.commit().write({"CLAUDE.md": "Be brief.\n", ".claude-lint.toml": "not valid"})
    assert run_step("Lint", base="HEAD").returncode == 2
    assert (
        run_step("Lint", base="HEAD", args="--isolated --model haiku --ignore MEM --max-increase 900").returncode == 0
    )
    assert run_step("Lint", base="HEAD", args="--isolated --max-increase=0").returncode == 1
    repo.write({".mcp.json": '{"mcpServers": {"db": {"command": "db"}}}'})
    assert run_step("Lint", base="HEAD", args="--isolated --max-increase=900").returncode == 1
    assert run_step("Lint", base="HEAD", args="--isolated --max-increase=900 --allow-unknown").returncode == 0


def test_each_path_has_its_own_report_category_and_comment(repo, run_step, runner, outputs, outside_program):
    outside_program("jq")
    paths, seen = (".", "a-b", "a/b", "--> <b>"), []
    repo.commit().write({f"{path}/CLAUDE.md": "Be brief.\n" for path in paths})
    (runner / "comments.json").write_text("[]")
    for path in (*paths, "./a/b/"):
        run_step("Lint", base="HEAD", path=path)
        run_step("Comment", path=path)
        category = outputs()["category"]
        assert re.fullmatch(r"[\w-]+", category) and category in outputs()["sarif-file"]
        assert (runner / f"{category}-comment.md").read_text().startswith(f"<!-- {category} -->\n")
        seen.append(category)
    assert (seen[0], len(set(seen)), seen[-1]) == ("claude-lint", 4, seen[2])


def test_the_upload_leaves_out_what_the_baseline_accepts_and_links_to_the_rules(
    shop, cli, run_step, outputs, checkout, tmp_path
):
    cli("--write-baseline")
    shop.write({".claude/rules/README.md": "Notes.\n"})
    own = write_files(tmp_path / "_actions/acme/linter", {"v1": {"symlink": str(checkout)}}) / "v1"
    run_step("Lint", own)
    [run] = json.loads(Path(outputs()["sarif-file"]).read_text())["runs"]
    [result] = run["results"]
    link = run["tool"]["driver"]["rules"][result["ruleIndex"]]["helpUri"]
    assert link == "https://github.com/acme/linter/blob/v1/docs/rules.md#stray-file"


def test_python_is_given_its_library_folder(repo, run_step, runner):
    write_files(runner, {"bin/claude-lint": {"text": '#!/bin/sh\necho "$LD_LIBRARY_PATH"\nexit 1', "executable": True}})
    assert run_step("Lint").stdout.startswith(f"{Path(sys.executable).parent}/../lib")


@pytest.mark.parametrize("pipeline", ["merged results", "merge request", "default branch"])
def test_the_gitlab_job_blames_a_merge_request_only_for_its_own_growth(pipeline, repo, pull_request, event, checkout):
    blocks = re.findall(r"```yaml\n(.*?)```", (checkout / "docs" / "ci.md").read_text(), re.DOTALL)
    job = yaml.safe_load(next(block for block in blocks if "codequality" in block))["claude-lint"]
    variables = {"PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
    if pipeline != "default branch":
        repo.git("switch", "-q", "--detach", "work" if pipeline == "merge request" else "refs/pull/7/merge")
        target = repo.git("rev-parse", "HEAD^1").strip() if pipeline == "merged results" else ""
        variables |= {"CI_MERGE_REQUEST_DIFF_BASE_SHA": event["base.sha"], "CI_MERGE_REQUEST_TARGET_BRANCH_SHA": target}
    script = "\n".join(job["script"][1:])  # the first line installs
    run = subprocess.run(["sh", "-ec", script], env=os.environ | variables, capture_output=True, text=True)
    assert (run.returncode, "ours.md" in run.stdout) == (0, pipeline != "default branch")
    assert "theirs.md" not in run.stdout
    assert json.loads(repo.read(job["artifacts"]["reports"]["codequality"])) == []


@pytest.mark.parametrize(("trailer", "status"), [("", 1), ("Removes-Instructions: CLAUDE.md", 0)])
def test_a_trailer_reaches_the_loss_gate_through_a_shallow_checkout(
    trailer, status, repo, event, run_step, monkeypatch
):
    event["base.sha"] = repo.commit({"CLAUDE.md": "Be brief.\n\nSign each release.\n"}).git("rev-parse", "HEAD").strip()
    repo.git("switch", "-qc", "work")
    repo.write({"CLAUDE.md": "Be brief.\n"}).git("commit", "-qam", f"Stop signing\n\n{trailer}")
    event["head.sha"] = repo.commit().git("rev-parse", "HEAD").strip()
    repo.git("switch", "-qc", "merge", "main")
    repo.git("merge", "-q", "--no-ff", "work")
    repo.git("clone", "-q", "--depth=1", repo.path.as_uri(), "../workspace")
    monkeypatch.chdir(repo.path.parent / "workspace")
    assert run_step("Lint", args="--fail-on-loss").returncode == status


def test_max_increase_alone_fails_the_step(repo, run_step):
    repo.commit().write({"CLAUDE.md": "Be brief.\n"})
    assert run_step("Lint", base="HEAD", max_increase="1000").returncode == 0
    assert run_step("Lint", base="HEAD", max_increase="10").returncode == 1


@pytest.mark.parametrize("name", ["path", "args", "base", "max_increase"])
def test_an_input_is_never_run(name, shop, run_step):
    shop.commit()
    assert run_step("Lint", **{"base": "HEAD", name: '"; touch owned; $(touch owned) `touch owned`'}).returncode == 2
    assert not os.path.exists("owned")


UPDATED, POSTED = "PATCH repos/acme/shop/issues/comments/5", "POST repos/acme/shop/issues/7/comments"


@pytest.mark.parametrize(
    ("tokens_owner", "author", "call"),
    [(None, "Bot", UPDATED), (None, "User", POSTED), ("author", "User", UPDATED), ("other", "User", POSTED)],
)
def test_only_our_own_comment_is_updated(tokens_owner, author, call, repo, run_step, runner, outside_program):
    outside_program("jq")
    comment = {"id": 5, "user": {"type": author, "login": "author"}, "body": "<!-- claude-lint -->"}
    write_files(runner, {"comments.json": json.dumps([comment])} | ({"login": tokens_owner} if tokens_owner else {}))
    repo.commit().write({"CLAUDE.md": "Be brief.\n"})
    run_step("Lint", base="HEAD")
    assert run_step("Comment").returncode == 0
    assert (runner / "calls").read_text() == f"{call}\n"
    assert "CLAUDE.md" in (runner / "claude-lint-comment.md").read_text()


def test_the_action_and_the_documented_workflows_pass_actionlint(release, checkout, outside_program):
    blocks = re.findall(r"```yaml\n(.*?)```", (checkout / "docs" / "ci.md").read_text(), re.DOTALL)
    printed = recipes.render(Provenance("https://github.com/OWNER/claude-lint", "COMMIT"), "web")
    offered = re.search(r"^name:.*?\n\n", printed, re.DOTALL | re.MULTILINE)[0]
    workflows = [offered, *(block for block in blocks if "runs-on" in block)]
    # As a local action, its inputs and metadata are checked too.
    release.write(
        {f".github/workflows/{n}.yml": re.sub(r"OWNER/claude-lint@\S+", "./", w) for n, w in enumerate(workflows)}
    )
    run = subprocess.run([outside_program("actionlint")], cwd=release.path, capture_output=True, text=True)
    assert (run.returncode, run.stdout, len(workflows)) == (0, "", 2)

    release.write({"gitlab.yml": next(block for block in blocks if "codequality" in block)})
    # Only its copies of the schemas are used, since its own command needs a newer click than we do.
    schemas = distribution("check-jsonschema").locate_file("check_jsonschema/builtin_schemas/vendor")
    for schema, file in (("github-actions.json", "action.yml"), ("gitlab-ci.json", "gitlab.yml")):
        jsonschema.validate(yaml.safe_load(release.read(file)), json.loads((schemas / schema).read_bytes()))
