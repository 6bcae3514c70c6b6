"""The fix loop. It works on trees in memory, and writes nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache
from math import inf
from typing import NamedTuple

from claude_lint.engine.linter import Linter
from claude_lint.engine.writer import is_read_only
from claude_lint.finding import Finding, Fix, apply_edits
from claude_lint.judgement.safety import what_loads
from claude_lint.ledger import Survey
from claude_lint.source import Source
from claude_lint.tree import Tree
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
        self, survey: Survey, find: Callable[[Survey], list[Finding]], linter: Linter, *, unsafe: bool
    ) -> None:
        self._find = cache(find)  # the loop asks again about the survey that it has just accepted
        self._failures_in = cache(linter.silent_failures)
        self._unsafe = unsafe
        self._repair = Repair(survey, survey, {}, [], [])

    def run(self) -> Repair:
        for _ in range(MAX_ROUNDS):
            if not (jobs := self._next_jobs()):
                break
            self._try(jobs)
        return self._repair

    def _next_jobs(self) -> list[Job]:
        """Those whose edits do not meet."""
        declined = {finding.identity for finding, _ in self._repair.declined}
        jobs = [
            (f, f.fix)
            for f in self._find(self._repair.after)
            if f.fix and (f.fix.is_safe or self._unsafe) and f.identity not in declined
        ]
        chosen: list[Job] = []
        busy: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for finding, fix in sorted(jobs, key=lambda job: not job[1].is_safe):
            ranges = [(edit.span.path, edit.span.start, edit.span.end) for edit in fix.edits]
            claims = [*ranges, *((path, 0, inf) for path in fix.new_files)]
            if not any(start <= high and low <= end for path, start, end in claims for low, high in busy[path]):
                chosen.append((finding, fix))
                for path, start, end in claims:
                    busy[path].append((start, end))
        return chosen

    def _try(self, jobs: list[Job]) -> None:
        """Keep them all if the new ledger bears them all out. Otherwise try each half."""
        base, tree = self._repair.before, self._repair.after.tree
        # The first half may have changed a file under the second. The next round finds those again.
        jobs = [job for job in jobs if all(_is_current(edit.span.source, tree) for edit in job[1].edits)]
        texts = self._repair.texts | apply_edits(edit for _, fix in jobs for edit in fix.edits)
        for _, fix in jobs:
            texts |= fix.new_files
        trial = base.over(EditedTree(base.tree, texts))
        objection = self._objection(jobs, trial) if jobs else ""
        if not objection:
            self._repair = self._repair._replace(after=trial, texts=texts, applied=[*self._repair.applied, *jobs])
        elif len(jobs) == 1:
            self._repair.declined.append((jobs[0][0], objection))
        else:
            self._try(jobs[: len(jobs) // 2])
            self._try(jobs[len(jobs) // 2 :])

    def _objection(self, jobs: list[Job], trial: Survey) -> str:
        current = self._repair.after
        tree = current.tree
        if not self._unsafe and what_loads(trial) != what_loads(current):
            return "it would change which files load, and that takes --unsafe-fixes"
        for rule, path in self._failures_in(trial) - self._failures_in(current):
            return f"{path} would then have a `{rule}` finding"
        for path in _personal_files(trial) - _personal_files(current):
            return f"{path}, which is not committed, would then be sent to the model"
        resolved = Counter(f.identity for f in self._find(current)) - Counter(f.identity for f in self._find(trial))
        for finding, fix in jobs:
            if finding.identity not in resolved and (finding.tokens_saved or 0) <= 0:
                return "it would neither resolve the finding nor save anything"
            for path in (edit.span.path for edit in fix.edits):
                if is_read_only(tree.root, path):
                    return f"{path} is read-only"
            for path in fix.new_files:
                if tree.is_outside(path) or tree.resolve(path) or tree.would_ignore(path):
                    return f"{path} exists, is outside the project, or would be ignored by git"
        return ""


def _is_current(source: Source, tree: Tree) -> bool:
    return tree.is_file(source.path) and tree.source(source.path).text == source.text


def _personal_files(survey: Survey) -> set[str]:
    imported = (entry.real_path for entry in survey.ledger.memory.entries if entry.chain)
    return set(filter(survey.tree.is_personal, imported))
