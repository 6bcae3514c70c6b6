"""Running the rules over a survey, and weighing what they find."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from claude_lint.config import Config
from claude_lint.engine.selection import Selection
from claude_lint.errors import LintError
from claude_lint.finding import Finding, Fix, Problem, most_expensive_first
from claude_lint.judgement.generated import is_generated
from claude_lint.ledger import Ledger, Survey
from claude_lint.ledger.what_if import WhatIf
from claude_lint.project.plugin import MANIFEST_FOLDER
from claude_lint.project.suppressions import PIN, Suppression
from claude_lint.rule import Context, Rule
from claude_lint.tree import Tree

MAX_FINDINGS_PER_RULE = 2_000
# Measuring a fix reads its whole file, or the whole project, so without these a run would be quadratic.
MAX_MEASURED_PER_FILE = 20
MAX_REBUILDS = 20


class Lint(NamedTuple):
    findings: list[Finding]
    crashes: dict[str, str]
    """By rule."""


class Linter:
    """The fix loop asks about each survey several times and in two ways, so a rule runs only once on each ledger."""

    def __init__(self, rules: Sequence[Rule], config: Config, tree: Tree) -> None:
        self.selection = Selection(rules, config, tree)
        self._config = config
        self._outcomes: dict[object, tuple[list[Problem], str]] = {}
        self.lint = cache(self._lint)

    def silent_failures(self, survey: Survey) -> Counter[tuple[str, str]]:
        """Every one, whatever is selected or suppressed, by rule and file."""
        return Counter(
            (rule.name, problem.span.path)
            for context in self._contexts(survey)
            for rule in self.selection.known
            if rule.is_silent_failure
            for problem in self.run(rule, context)[0]
        )

    def run(self, rule: Rule, context: Context) -> tuple[list[Problem], str]:
        """With the error that stopped it, if one did."""
        key = rule.name, context.ledger, *context.idle_suppressions
        if key not in self._outcomes:
            self._outcomes[key] = _outcome(rule, context)
        return self._outcomes[key]

    def _lint(self, survey: Survey, skipped: frozenset[str]) -> Lint:
        rules = [rule for rule in self.selection.rules if rule.name not in skipped]
        findings: dict[object, Finding] = {}
        crashes: dict[str, str] = {}
        for context in self._contexts(survey):
            # A file can serve both the project and a plugin. It is reported once.
            for finding in _Pass(self, context, crashes).findings(rules):
                findings.setdefault((finding.identity, finding.span.start), finding)
        return Lint(most_expensive_first(findings.values()), crashes)

    def _contexts(self, survey: Survey) -> list[Context]:
        return [Context(ledger, self._config, self.selection.thresholds, survey) for ledger in survey.linted]


def _outcome(rule: Rule, context: Context) -> tuple[list[Problem], str]:
    problems: list[Problem] = []
    try:
        for problem in rule.check(context):
            if not isinstance(problem, Problem):
                raise TypeError(f"check() must yield Problem, not {type(problem).__name__}")
            if len(problems) == MAX_FINDINGS_PER_RULE:
                raise OverflowError(f"it passed the limit of {MAX_FINDINGS_PER_RULE:,} findings")
            problems.append(problem)
    except LintError:
        raise
    except Exception as error:
        return problems, f"{type(error).__name__}: {error}"
    return problems, ""


class _Pass:
    def __init__(self, linter: Linter, context: Context, crashes: dict[str, str]) -> None:
        self._run, self._selection = linter.run, linter.selection
        self._context = context
        self._ledger: Ledger = context.ledger
        self._crashes = crashes
        self._measured: Counter[str] = Counter()
        self._rebuilds = 0
        self._used: set[tuple[Suppression, str]] = set()
        self._suppressions: dict[str, list[Suppression]] = defaultdict(list)
        for suppression in self._ledger.suppressions:
            self._suppressions[suppression.span.path].append(suppression)

    def findings(self, rules: list[Rule]) -> Iterator[Finding]:
        for rule in sorted(rules, key=lambda rule: rule.runs_last):
            idle = list(self._idle(rules)) if rule.runs_last else ()
            problems, crash = self._run(rule, self._context._replace(idle_suppressions=idle))
            if crash:
                self._crashes[rule.name] = crash
            for problem in problems:
                if not self._is_suppressed(rule, problem) and self._is_wanted(rule, problem.span.path):
                    try:
                        yield self._weigh(rule, problem)
                    except ValueError as error:
                        self._crashes[rule.name] = f"its fix is not valid: {error}"

    def _is_wanted(self, rule: Rule, path: str) -> bool:
        survey = self._context.survey
        if survey.is_plugin_folder and self._ledger is survey.ledger and MANIFEST_FOLDER not in path:
            return rule.is_project_wide
        project = self._ledger.project
        is_not_ours = project.is_foreign(path) or (project.is_sample(path) and path not in self._always_read)
        return rule.is_project_wide or not (is_not_ours or self._selection.is_ignored(rule.name, path))

    @cached_property
    def _always_read(self) -> set[str]:
        return {entry.real_path for entry in self._ledger.entries if entry.is_fixed}

    def _is_suppressed(self, rule: Rule, problem: Problem) -> bool:
        uses = {
            (suppression, selector)
            for suppression in self._suppressions.get(problem.span.path, ())
            for selector in suppression.rules
            if suppression.covers(problem.span) and rule.name in self._selection.names_for(selector)
        }
        self._used |= uses
        return bool(uses)

    def _idle(self, rules: list[Rule]) -> Iterator[tuple[Suppression, str, bool]]:
        """A suppression of a rule that did not run is given the benefit of the doubt."""
        ran = {rule.name for rule in rules if not rule.runs_last} - self._crashes.keys()
        for suppression in self._ledger.suppressions:
            for selector in suppression.rules:
                names = self._selection.names_for(selector)
                if selector != PIN and (suppression, selector) not in self._used and ran.issuperset(names):
                    yield suppression, selector, bool(names)

    def _weigh(self, rule: Rule, problem: Problem) -> Finding:
        advice = problem.help
        savings = self._measure(problem.fix) if problem.fix else problem.saves
        saved = sum(savings.values()) if savings else 0
        if self._ledger not in self._context.survey.counted:
            advice += f" (saves {saved:,} tokens for whoever installs the plugin)" if saved > 0 else ""
            savings = None
        return Finding(
            rule.name,
            rule.code,
            self._selection.severities.get(rule.name) or problem.severity or rule.severity,
            problem.span,
            problem.message,
            advice,
            problem.label,
            problem.fix if problem.fix and self._may_apply(rule, problem.fix) else None,
            problem.related,
            savings,
            subject=" ".join(problem.span.text[:200].split()) if problem.subject is None else problem.subject,
            cost=max(saved, 0) if problem.cost is None else problem.cost,
            tokens=max(problem.tokens, saved if savings else 0),
            habit=rule.habit_of(problem),
        )

    def _measure(self, fix: Fix) -> Mapping[str, int] | None:
        """None where a full skill listing would only hand the room to another skill, or past a limit."""
        paths = {edit.span.path for edit in fix.edits}
        self._measured.update(paths)
        if any(self._measured[path] > MAX_MEASURED_PER_FILE for path in paths):
            return None
        texts = fix.changes()
        if (savings := self._what_if.shortcut(texts)) is not None:
            return savings
        if self._rebuilds == MAX_REBUILDS or (self._ledger.listing.is_full and self._skill_files.issuperset(texts)):
            return None
        self._rebuilds += 1
        return self._what_if.savings(texts)

    @cached_property
    def _skill_files(self) -> set[str]:
        return {skill.document.path for skill in self._ledger.listing.lines}

    def _may_apply(self, rule: Rule, fix: Fix) -> bool:
        """Never to a file that is outside, excluded, generated, or would not survive being written back."""
        tree = self._ledger.project.tree
        sources = {edit.span.source for edit in fix.edits}
        return not any(
            tree.is_outside(source.path)
            or source.is_garbled
            or self._selection.is_ignored(rule.name, source.path)
            or (not fix.is_safe and is_generated(source))
            for source in sources
        )

    @cached_property
    def _what_if(self) -> WhatIf:
        return WhatIf(self._ledger)
