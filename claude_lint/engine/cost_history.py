"""The fixed cost along the main line, read from git without a checkout."""

from collections import Counter
from datetime import datetime
from typing import NamedTuple

from claude_lint.errors import LintError
from claude_lint.ledger import Survey
from claude_lint.tree import git
from claude_lint.tree.timeline import Commit, Snapshot, main_line


class Cause(NamedTuple):
    kind: str
    path: str
    name: str
    delta: int

    @property
    def label(self) -> str:
        return self.name if self.name in (self.path, self.kind) else f"{self.kind} {self.name}"


class Point(NamedTuple):
    commit: Commit
    fixed_tokens: int
    delta: int
    causes: list[Cause]
    """The largest first. They add up to `delta`."""


class History(NamedTuple):
    start: Point
    """The cost that the period began with."""
    changes: list[Point]
    """The oldest first."""
    begin: datetime
    end: datetime
    is_cut_short: bool
    """The clone is shallow, and the period began before its oldest commit."""

    @property
    def fixed_tokens(self) -> int:
        return [self.start, *self.changes][-1].fixed_tokens

    def largest(self, count: int) -> list[Point]:
        chosen = {point.commit for point in sorted(self.changes, key=lambda point: -abs(point.delta))[:count]}
        return [point for point in self.changes if point.commit in chosen]

    def levels(self, count: int) -> list[int]:
        """The cost at the start, and then at the end of each of some equal spans of time."""
        levels = [self.start.fixed_tokens] * count
        for point in self.changes:
            share = (point.commit.date - self.begin) / (self.end - self.begin) if self.end > self.begin else 1
            column = min(max(int(share * count), 1), count - 1)
            levels[column:] = [point.fixed_tokens] * (count - column)
        return levels


def history_of(today: Survey, since: datetime | None) -> History:
    """Every commit is counted with today's tokenizer, so that a change of model is no jump."""
    root, model = today.tree.root, today.ledger.choices[0]
    if not today.tree.head():
        raise LintError("--history reads git, and this folder is in no repository that has a commit")
    commits = main_line(root)
    before = max((index for index, commit in enumerate(commits) if since and commit.date < since), default=None)
    points: list[Point] = []
    snapshot, sizes = None, Counter[tuple[str, str, str]]()
    for commit in commits[before:]:
        if snapshot and snapshot.reads_the_same_at(commit):
            continue
        snapshot, earlier, sizes = Snapshot(root, commit, snapshot), sizes, Counter()
        survey = Survey(snapshot, today.folder, model, today.ledger.tokenizer)
        for entry in (entry for ledger in survey.counted for entry in ledger.only_fixed()):
            sizes[entry.kind, entry.path, entry.name] += entry.known_tokens
        if not points or sizes.total() != earlier.total():
            causes = [Cause(*key, delta) for key in {**earlier, **sizes} if (delta := sizes[key] - earlier[key])]
            causes.sort(key=lambda cause: -abs(cause.delta))
            points.append(Point(commit, sizes.total(), sizes.total() - earlier.total(), causes))
    start, *changes = points
    if since and before is not None:
        return History(start, changes, since, commits[-1].date, is_cut_short=False)
    is_shallow = git.answer(root, "rev-parse", "--is-shallow-repository") == "true"
    if start.delta and not is_shallow:
        # A repository's first commit is a change like any other.
        start, changes = Point(start.commit, 0, 0, []), points
    # The years before there was any configuration would only flatten the chart.
    first = changes[0] if changes and not (start.fixed_tokens or is_shallow) else start
    return History(start, changes, first.commit.date, commits[-1].date, is_shallow)
