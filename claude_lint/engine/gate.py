"""A change, weighed against the limits that a team has set on changes."""

from functools import partial
from typing import NamedTuple

from claude_lint.judgement.references.search import stale_lines
from claude_lint.ledger import Entry
from claude_lint.ledger.diff import LedgerDiff
from claude_lint.ledger.gate import growth_on_nearly_every_file, new_unknowns
from claude_lint.ledger.lost_text import TracedText, trace
from claude_lint.tree import Tree, git

TRAILER = "Removes-Instructions"
"""In a commit message, it names a file whose text is deleted on purpose."""
_FAILURES = ("lost", "reversed")


class Limits(NamedTuple):
    max_increase: int | None = None
    allow_unknown: bool = False
    fail_on_loss: bool = False


class Gate(NamedTuple):
    diff: LedgerDiff
    limits: Limits
    texts: list[TracedText]
    nearly_fixed_delta: int
    unknowns: list[Entry]

    @classmethod
    def of(cls, diff: LedgerDiff, limits: Limits, with_personal: Tree) -> "Gate":
        sides = diff.then, diff.now
        texts = list(trace(*sides, with_personal, partial(stale_lines, diff.now.ledger)))
        if any(each.fate in _FAILURES for each in texts):
            accepted = _accepted_paths(with_personal.root, diff.base)
            texts = [
                each._replace(fate="accepted", now_in="")
                if each.fate in _FAILURES and each.span.path in accepted
                else each
                for each in texts
            ]
        return cls(diff, limits, texts, growth_on_nearly_every_file(*sides), new_unknowns(*sides))

    @property
    def lost(self) -> list[TracedText]:
        return [each for each in self.texts if each.fate in _FAILURES]

    @property
    def is_over(self) -> bool:
        limit = self.limits.max_increase
        return limit is not None and self.diff.delta + self.nearly_fixed_delta > limit

    @property
    def is_unbounded(self) -> bool:
        return self.limits.max_increase is not None and bool(self.unknowns) and not self.limits.allow_unknown

    @property
    def fails(self) -> bool:
        return self.is_over or self.is_unbounded or (self.limits.fail_on_loss and bool(self.lost))


def _accepted_paths(root: str, base: str) -> set[str]:
    """On any line of a message, since a squash leaves trailers in the middle."""
    messages = git.answer(root, "log", "--no-show-signature", "--format=%B", "--end-of-options", f"{base}..HEAD", "--")
    fields = (line.partition(":") for line in messages.splitlines())
    return {path.strip().removeprefix("./") for key, _, path in fields if key.strip().lower() == TRAILER.lower()}
