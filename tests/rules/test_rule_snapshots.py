"""What each rule prints for each of its examples. `scripts/test --snapshot-update -n0` records a deliberate change."""

import pytest
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from claude_lint.engine.check import Checker
from claude_lint.engine.options import Options
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.workspace import Workspace
from claude_lint.report import patch, terminal, text
from claude_lint.tree.memory import MemoryTree


class OneFileForEachRule(SingleFileSnapshotExtension):
    _write_mode = WriteMode.TEXT
    file_extension = "txt"


def rendered(rule, example, root):
    options = Options() if rule.runs_last else Options(select=[rule.name])
    checker = Checker(Workspace(MemoryTree(example, root), ".", options), built_in_rules())
    result = checker.check()
    yield f"=== {', '.join(example)}\n"
    for finding in result.findings:
        yield terminal.paint(text.diagnostic(result.survey.tree, finding), colour=False).rstrip() + "\n"
        fix = finding.fix and ("safe" if finding.fix.is_safe else "unsafe")
        yield f"fix: {fix}; in a baseline: {finding.subject!r} at {finding.cost}\n"
    if any(finding.fix for finding in result.findings):
        yield patch.render([checker.fix(unsafe=True, write=False)], is_for_terminal=True)[:1_500]
    yield "\n"


@pytest.mark.parametrize("rule", built_in_rules(), ids=lambda rule: rule.name)
def test_findings(rule, snapshot, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    output = "".join(part for example in rule.invalid for part in rendered(rule, example, tmp_path.as_posix()))
    assert output == snapshot.use_extension(OneFileForEachRule)
