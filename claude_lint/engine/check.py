"""Checking a workspace from start to end: lint, compare with the baseline, and perhaps fix."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from claude_lint.engine.baseline import BASELINE_FILE, Baseline
from claude_lint.engine.config_files import read_own_file
from claude_lint.engine.linter import Lint, Linter
from claude_lint.engine.merging import merge_habits
from claude_lint.engine.workspace import Workspace
from claude_lint.errors import LintError
from claude_lint.finding import Finding, Severity, most_expensive_first
from claude_lint.ledger import Survey
from claude_lint.rule import Rule
from claude_lint.source import Source
from claude_lint.tree.memory import Texts

if TYPE_CHECKING:
    from claude_lint.engine.fixer import Repair


class Result(NamedTuple):
    survey: Survey
    findings: list[Finding]
    crashes: dict[str, str]
    """The rules that crashed, each with its error."""
    fail_on: str = "warning"
    baselined: int = 0
    stale: int = 0
    """Entries of the baseline that no longer have a finding."""
    repair: "Repair | None" = None
    accepted: Sequence[Finding] = ()
    """The findings that the baseline hides."""
    fix_saves: int = 0
    """What `--fix` would save, where `Checker.forecast` has tried it."""
    project: str = "."
    """Its folder, as it was given."""

    @property
    def fails(self) -> bool:
        return self.fail_on != "never" and any(f.severity.rank <= Severity(self.fail_on).rank for f in self.findings)

    def after(self, repair: "Repair") -> "Result":
        """It offers no fix that the repair declined."""
        declined = {finding.identity for finding, _ in repair.declined}
        findings = [f._replace(fix=None) if f.identity in declined else f for f in self.findings]
        return self._replace(findings=findings, repair=repair)


def without_repeats(results: Sequence[Result], *, across_files: bool = False) -> list[Result]:
    """Where one project lies inside another, both find the same things. One habit is one finding."""
    seen: set[object] = set()
    distinct = []
    for result in results:
        keyed = {(result.survey.tree.root, f.identity, f.span.start): f for f in result.findings}
        new = [finding for key, finding in keyed.items() if key not in seen]
        distinct.append(result._replace(findings=merge_habits(new, across_files=across_files)))
        seen.update(keyed)
    return distinct


class Checker:
    def __init__(self, workspace: Workspace, rules: Sequence[Rule]) -> None:
        self.workspace = workspace
        self._rules = rules
        forced = (rule.name for rule in rules if rule.holds_budget and workspace.options.budget is not None)
        config = workspace.config._replace(select=[*workspace.config.select, *forced])
        self._linter = Linter(rules, config, workspace.tree)
        self.baseline_path = workspace.tree.join(workspace.folder, BASELINE_FILE)

    def check(self, survey: Survey | None = None, skipped: frozenset[str] = frozenset()) -> Result:
        """`skipped` names rules whose findings the caller has no use for."""
        workspace = self.workspace
        survey = survey or workspace.survey()
        findings, crashes = self._lint(survey, skipped)
        result = Result(survey, findings, crashes, workspace.config.fail_on, project=workspace.name)
        project_wide = {rule.name for rule in self._rules if rule.is_project_wide}
        if workspace.options.use_baseline and (stored := self._nearest_baseline()):
            shared = findings if survey.shared is survey else self._lint(survey.shared, skipped).findings
            comparison = Baseline.parse(stored).compare(shared, survey.shared.ledger.tokenizer)
            personal = [f for f in findings if survey.tree.is_personal(f.path) and f.rule not in project_wide]
            # The shared files have git's line endings, and a fix must keep those on disk.
            fixes = {(f.identity, f.span.line): f.fix for f in findings}
            new = [f._replace(fix=fixes.get((f.identity, f.span.line), f.fix)) for f in comparison.new]
            findings = most_expensive_first([*new, *personal])
            is_narrowed = workspace.options.select or workspace.options.ignore or workspace.options.exclude
            is_whole_run = not is_narrowed and stored.path == self.baseline_path
            result = result._replace(
                baselined=len(comparison.accepted),
                stale=len(comparison.stale) if is_whole_run else 0,
                accepted=[f for f in comparison.accepted if workspace.is_reported(f.path)],
            )
        return result._replace(
            findings=[f for f in findings if f.rule in project_wide or workspace.is_reported(f.path)]
        )

    def forecast(self, result: Result) -> Result:
        """With what `--fix` would save. It is tried only where it may save something."""
        if not result.repair and any(f.fix and f.fix.is_safe and f.tokens_saved for f in result.findings):
            saved = result.survey.fixed_tokens - self._repair(result.survey).after.fixed_tokens
            return result._replace(fix_saves=saved)
        return result

    def fix(self, *, unsafe: bool, write: bool) -> Result:
        """The result holds what is left."""
        repair = self._repair(self.workspace.survey(), unsafe=unsafe)
        if write:
            self._write(repair.texts)
        return self.check(repair.after).after(repair)

    def write_baseline(self, *, prune_only: bool) -> int:
        """Returns the number of entries. Pruning drops stale ones and lowers costs, but accepts nothing new."""
        if self.workspace.only:
            raise LintError("a baseline covers the whole project: name its folder, not a file in it")
        shared = self.workspace.survey().shared
        findings, crashes = self._lint(shared)
        for rule, error in crashes.items():
            raise LintError(f"the rule `{rule}` crashed, so the baseline was not written: {error}")
        stored = read_own_file(self.workspace.tree, self.baseline_path)
        acceptable = {rule.name for rule in self._rules if rule.is_acceptable}
        baseline = Baseline.of((f for f in findings if f.rule in acceptable), shared.ledger.tokenizer, stored)
        if prune_only:
            if not stored:
                raise LintError("there is no baseline to prune; --write-baseline makes one")
            old = Baseline.parse(stored)
            baseline = old._replace(entries=old.compare(findings, baseline.tokenizer).kept)
        self._write({self.baseline_path: baseline.dump()})
        return len(baseline.entries)

    def _lint(self, survey: Survey, skipped: frozenset[str] = frozenset()) -> Lint:
        findings, crashes = self._linter.lint(survey, skipped)
        return Lint([finding._replace(project=self.workspace.name) for finding in findings], crashes)

    def _repair(self, survey: Survey, *, unsafe: bool = False) -> "Repair":
        from claude_lint.engine.fixer import Fixer

        # A safe fix mends a silent failure. So a safe trial can do without the other rules, which are the slow ones.
        first = self.check(survey).findings
        fixing = {finding.rule for finding in first if finding.fix and finding.fix.is_safe}
        skipped = frozenset(r.name for r in self._rules if not (unsafe or r.is_silent_failure or r.name in fixing))

        def find(trial: Survey) -> list[Finding]:
            return first if trial is survey else self.check(trial, skipped).findings

        return Fixer(survey, find, self._linter, unsafe=unsafe).run()

    def _nearest_baseline(self) -> Source | None:
        stored = (read_own_file(self.workspace.tree, f"{each}/{BASELINE_FILE}") for each in self.workspace.folders)
        return next(filter(None, stored), None)

    def _write(self, texts: Texts) -> None:
        from claude_lint.engine.writer import write_changes

        write_changes(self.workspace.tree, texts)
