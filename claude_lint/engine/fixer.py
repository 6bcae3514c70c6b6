"""The fix loop. It works on trees in memory, and writes nothing."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

from claude_lint.engine.linter import silent_failures
from claude_lint.finding import Finding, Fix
from claude_lint.ledger import Survey
from claude_lint.rule import Rule
from claude_lint.tree.memory import EditedTree

MAX_ROUNDS = 100

Job = tuple[Finding, Fix]


class Repair(NamedTuple):
    before: Survey
    after: Survey
    texts: dict[str, str]
    """The new text of each file, by its real path."""
    applied: list[Job]
    declined: list[tuple[Finding, str]]
    """Each with the reason."""


class Fixer:
    def __init__(
        self, survey: Survey, find: Callable[[Survey], list[Finding]], rules: Sequence[Rule], *, unsafe: bool
    ) -> None:
        self._find = find
        self._rules = rules
        self._unsafe = unsafe
        self._repair = Repair(survey, survey, {}, [], [])
        self._failures_in = cache(self._count_failures)

    def run(self) -> Repair:
        for _ in range(MAX_ROUNDS):
            if not (jobs := self._next_jobs()):
                break
            self._try(jobs)
        return self._repair

    def _next_jobs(self) -> list[Job]:
        """At most one for each file. Moves wait for the rest, which may make them unnecessary."""
        declined = {finding.identity for finding, _ in self._repair.declined}
        jobs = [
            (f, f.fix)
            for f in self._find(self._repair.after)
            if f.fix and (f.fix.is_safe or self._unsafe) and f.identity not in declined
        ]
        jobs = [job for job in jobs if not job[1].new_files] or jobs
        chosen: list[Job] = []
        busy: set[str] = set()
        for finding, fix in sorted(jobs, key=lambda job: not job[1].is_safe):
            paths = {*fix.new_files, *(edit.span.path for edit in fix.edits)}
            if busy.isdisjoint(paths):
                chosen.append((finding, fix))
                busy |= paths
        return chosen

    def _try(self, jobs: list[Job]) -> None:
        """Keep them all if the new ledger bears them all out. Otherwise try each half."""
        base = self._repair.before
        texts = self._repair.texts | {path: text for _, fix in jobs for path, text in fix.texts().items()}
        trial = base.over(EditedTree(base.tree, texts))
        objection = self._objection(jobs, trial)
        if not objection:
            self._repair = self._repair._replace(after=trial, texts=texts, applied=[*self._repair.applied, *jobs])
        elif len(jobs) == 1:
            self._repair.declined.append((jobs[0][0], objection))
        else:
            self._try(jobs[: len(jobs) // 2])
            self._try(jobs[len(jobs) // 2 :])

    def _objection(self, jobs: list[Job], trial: Survey) -> str:
        current = self._repair.after
        for rule, path in self._failures_in(trial) - self._failures_in(current):
            return f"{path} would then have a `{rule}` finding"
        resolved = Counter(f.identity for f in self._find(current)) - Counter(f.identity for f in self._find(trial))
        tree = current.tree
        for finding, fix in jobs:
            if finding.identity not in resolved and (finding.tokens_saved or 0) <= 0:
                return "it would neither resolve the finding nor save anything"
            for path in fix.new_files:
                if tree.is_outside(path) or tree.resolve(path) or tree.would_ignore(path):
                    return f"{path} exists, is outside the project, or would be ignored by git"
        return ""

    def _count_failures(self, survey: Survey) -> Counter[tuple[str, str]]:
        return Counter((rule, problem.span.path) for rule, problem in silent_failures(survey, self._rules))
