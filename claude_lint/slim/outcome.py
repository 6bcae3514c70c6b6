"""Moves that have been proved, with the ledger that they lead to."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from claude_lint.finding import apply_edits
from claude_lint.judgement.relevance import Relevance, shipped
from claude_lint.ledger import Ledger, When
from claude_lint.ledger.passages import Passage
from claude_lint.slim.choose import Candidate, Chooser
from claude_lint.slim.move import Rearrangement, rearrange
from claude_lint.slim.pins import Limits, pin_for
from claude_lint.slim.placement import Placement
from claude_lint.slim.plan import Destination, Move, MoveError
from claude_lint.slim.pointer import plain
from claude_lint.slim.proof import prove
from claude_lint.slim.reloading import commit_share
from claude_lint.slim.units import Unit, whole_file
from claude_lint.wording import listed

_MAX_ATTEMPTS = 25


class MoveGroup(NamedTuple):
    """The moves that share a destination, for people to read."""

    placements: list[Placement]
    tokens: int
    reason: str
    commit_share: float | None
    """For a scoped rule or a folder's memory: the share of recent commits that would load it again."""

    @property
    def placement(self) -> Placement:
        return self.placements[0]

    @property
    def title(self) -> str:
        return plain(self.placement.cut.title)

    @property
    def destination(self) -> str:
        first = self.placement
        match first.to:
            case Destination.RULE:
                return f"rule for {listed(first.patterns, 1 if first.patterns[2:] else 2)}"
            case Destination.SKILL if not first.skill:
                return f"skill {first.path.split('/')[-2]}"
        return "a pointer to it" if first.stays_put and first.to is Destination.DOC else first.path


class Slimming(NamedTuple):
    before: Ledger
    after: Ledger
    change: Rearrangement
    proposed: Sequence[Candidate] = ()
    """The candidates whose first option is in `change`."""
    doubtful: Sequence[Candidate] = ()
    """The largest first."""
    files: Sequence[Unit] = ()
    pinned: Mapping[Passage, str] = {}

    @property
    def tokens_saved(self) -> int:
        return self.before.fixed_tokens - self.after.fixed_tokens if self.change.texts else 0

    def rows(self) -> list[MoveGroup]:
        """The largest first."""
        reasons = {each.options[0]: each.reason for each in self.proposed}
        rows: dict[str, MoveGroup] = {}
        for placement, tokens in zip(self.change.placements, self.change.savings, strict=True):
            reason = reasons.get(placement.cut.move, "")
            row = rows.get(placement.path) or MoveGroup([], 0, reason, self._commit_share(placement))
            rows[placement.path] = row._replace(placements=[*row.placements, placement], tokens=row.tokens + tokens)
        return sorted(rows.values(), key=lambda row: -row.tokens)

    def _commit_share(self, placement: Placement) -> float | None:
        if placement.to not in (Destination.RULE, Destination.FOLDER):
            return None
        scoped = (e for e in self.after.memory.entries if e.real_path == placement.home and e.when is When.TOUCH)
        triggers = [entry.trigger for entry in scoped if entry.trigger]
        return commit_share(self.before.project.tree, lambda path: any(loads(path) for loads in triggers))


def carry_out(ledger: Ledger, moves: Sequence[Move]) -> Slimming:
    """All of them, in memory. Raises MoveError."""
    change = rearrange(ledger, moves)
    if not moves:
        return Slimming(ledger, ledger, change)
    after, savings = prove(ledger, change), list(change.savings)
    # What no one move's text accounts for, such as the wrapper going with the last file, goes to the largest.
    savings[savings.index(max(savings))] += ledger.fixed_tokens - after.fixed_tokens - sum(savings)
    return Slimming(ledger, after, change._replace(savings=savings))


def with_pins(slimming: Slimming, units: Sequence[Unit]) -> Slimming:
    """So that they are not proposed again. They are looked up anew, since the moves may have shifted them."""
    files = {each.real_path: whole_file(each) for each in slimming.after.memory.entries if each.is_fixed}
    edits = [pin_for(unit, files[unit.span.path]) for unit in units if unit.span.path.lower().endswith(".md")]
    change = slimming.change._replace(texts=slimming.change.texts | apply_edits(edits))
    return slimming._replace(change=change, after=slimming.before.edited(change.texts)) if edits else slimming


def propose(ledger: Ledger, limits: Limits, model: Relevance | None = None) -> Slimming:
    chooser = Chooser(ledger, model or shipped(), limits)
    candidates = sorted(chooser.candidates(), key=lambda each: -each.unit.tokens)
    slimming = provable(ledger, [each for each in candidates if not each.doubt])
    doubtful = [each for each in candidates if each.doubt]
    return slimming._replace(doubtful=doubtful, files=chooser.files, pinned=chooser.pinned)


def provable(ledger: Ledger, candidates: Sequence[Candidate]) -> Slimming:
    """As many of them as can be proved together, each by the best option that holds. The largest come first."""
    if slimming := _without_failures(ledger, candidates):
        return slimming
    # So many fail that it is quicker to try each alone.
    alone = filter(None, (_without_failures(ledger, [each]) for each in candidates[: 2 * _MAX_ATTEMPTS]))
    return _without_failures(ledger, [each for one in alone for each in one.proposed]) or carry_out(ledger, [])


def _without_failures(ledger: Ledger, candidates: Sequence[Candidate]) -> Slimming | None:
    for _ in range(_MAX_ATTEMPTS):
        try:
            return carry_out(ledger, [each.options[0] for each in candidates])._replace(proposed=candidates)
        except MoveError as error:
            retried = (c._replace(options=c.options[1:]) if c.options[0] == error.move else c for c in candidates)
            candidates = [each for each in retried if each.options]
    return None
