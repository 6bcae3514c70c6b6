"""Fixing one file, where no other can be written."""

from collections.abc import Sequence

from claude_lint.engine.check import Checker, Result
from claude_lint.engine.workspace import Workspace
from claude_lint.finding import Fix
from claude_lint.ledger import Survey
from claude_lint.rule import Rule


class OneFileChecker(Checker):
    """It offers no fix that reaches another file: half of one could do harm."""

    def __init__(self, workspace: Workspace, rules: Sequence[Rule], path: str) -> None:
        super().__init__(workspace, rules)
        self._path = path

    def check(self, survey: Survey | None = None, skipped: frozenset[str] = frozenset()) -> Result:
        result = super().check(survey, skipped)
        kept = [f if f.fix and stays_within(f.fix, self._path) else f._replace(fix=None) for f in result.findings]
        return result._replace(findings=kept)


def stays_within(fix: Fix, path: str) -> bool:
    return not fix.new_files and all(edit.span.path == path for edit in fix.edits)
