import os
import subprocess
import sys

import pytest

from claude_lint import api
from claude_lint.engine.check import Checker
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.workspace import open_workspaces
from claude_lint.testing import check_examples

AGENT = {".claude/agents/critic.md": "---\nname: critic\ndescription: Reviews.\n---\nBe strict.\n"}
CRASHING = """
from claude_lint.api import Rule

class Boom(Rule):
    name, code = "boom", "X001"

    def check(self, context):
        raise KeyError("oops")
"""


def test_the_guides_plugin_installs_passes_its_examples_and_fixes(repo, checkout, program, tmp_path):
    site = tmp_path / "site"
    install = ["pip", "install", "--quiet", "--target", site, checkout / "fixtures" / "example-rule"]
    subprocess.run([sys.executable, "-m", *install], check=True)
    environment = os.environ | {"PYTHONPATH": str(site)}
    examples = "import acme_rules, claude_lint.testing as t; t.check_examples(acme_rules.AgentWithoutModel())"
    subprocess.run([sys.executable, "-c", examples], env=environment, check=True)

    repo.write(AGENT)
    assert subprocess.run([program], capture_output=True).returncode == 0
    assert (
        "ACME001 agent-without-model"
        in subprocess.run([program], env=environment, capture_output=True, text=True).stdout
    )
    subprocess.run([program, "--fix", "--unsafe-fixes"], env=environment, check=True)
    assert "model: sonnet\n---" in repo.read(".claude/agents/critic.md")


def test_a_crashing_rule_is_named_and_hides_no_other_finding(shop, lint):
    shop.write({"boom.py": CRASHING})
    assert lint().status == 1
    outcome = lint("--plugin", "boom.py")
    assert (outcome.status, len(outcome.rules), outcome.json["crashed_rules"]) == (2, 4, {"boom": "KeyError: 'oops'"})
    assert "`boom`" in outcome.err


@pytest.mark.parametrize(
    ("source", "words"),
    [("1 +", "did not load"), ("x = 1", "subclass of Rule"), (CRASHING.replace("X001", "MEM001"), "takes `MEM001`")],
)
def test_a_plugin_that_cannot_be_used_says_why(source, words, shop, cli):
    shop.write({"bad.py": source})
    status, _, err = cli("--plugin", "bad.py")
    assert (status, words in err) == (2, True)


class Shouting(api.Rule):
    name, code = "shouting", "X002"
    invalid = ({"CLAUDE.md": "STOP\n"},)
    valid = ({"CLAUDE.md": "Stop\n"},)

    def check(self, context):
        for document in context.ledger.documents:
            if document.body.isupper():
                yield api.Problem(
                    document.first_line, "too loud", fix=api.Fix("more", (api.Edit.insert(document.source, 5, "!"),))
                )


def test_the_example_runner_rejects_a_fix_that_does_not_work():
    with pytest.raises(AssertionError, match="is declined"):
        check_examples(Shouting())


def test_the_python_interface(repo):
    repo.write({"CLAUDE.md": "STOP\n"})
    assert [finding.rule for finding in api.check(repo.path, rules=[Shouting()]).findings] == ["shouting"]
    assert api.cost(repo.path, api.Options(model="claude-haiku-4-5")).fixed_tokens < api.cost(repo.path).fixed_tokens
    with pytest.raises(api.LintError):
        api.check("missing")


@pytest.mark.parametrize(("is_silent", "runs"), [(True, 2), (False, 1)])
def test_the_forecast_runs_a_rule_again_only_if_it_can_object(repo, is_silent, runs):
    seen = []

    class Watcher(api.Rule):
        name, code, is_silent_failure = "watcher", "X001", is_silent

        def check(self, context):
            seen.append(context.ledger)
            return ()

    repo.write({".claude/rules/a.md": "---\nglobs: src/**\n---\nUse type hints.\n", "src/a.py": ""})
    checker = Checker(*open_workspaces(["."], api.Options()), [*built_in_rules(), Watcher()])
    assert checker.forecast(checker.check()).fix_saves > 0
    assert len(seen) == len(set(seen)) == runs


def test_any_rule_may_offer_a_safe_fix_that_takes_several_rounds(repo):
    class Trimmer(api.Rule):
        name, code = "trimmer", "X001"

        def check(self, context):
            source = context.project.tree.source("CLAUDE.md")
            if (start := source.text.find("Please ")) >= 0:
                span = source.span(start, start + len("Please "))
                yield api.Problem(span, "padding", fix=api.Fix("trim", (api.Edit(span, ""),), is_safe=True))

    repo.write({"CLAUDE.md": "Please test.\nPlease lint.\n"})
    checker = Checker(*open_workspaces(["."], api.Options()), [*built_in_rules(), Trimmer()])
    assert checker.fix(unsafe=False, write=False).repair.texts == {"CLAUDE.md": "test.\nlint.\n"}
