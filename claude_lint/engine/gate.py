"""A change, weighed against the limits that a team has set on changes."""

from functools import partial
from typing import NamedTuple

from claude_lint.engine.workspace import Workspace
from claude_lint.judgement.references.search import stale_lines
from claude_lint.ledger import Survey
from claude_lint.ledger.diff import compare
from claude_lint.ledger.growth import growth_on_nearly_every_file, new_unknowns
from claude_lint.ledger.lost_text import TracedText, trace
from claude_lint.tree import git
from claude_lint.tree.memory import SharedTree
from claude_lint.tree.revision import RevisionTree, merge_base

TRAILER = "Removes-Instructions"
"""In a commit message, it names a file whose text is deleted on purpose."""
_FAILURES = ("lost", "reversed")


class Limits(NamedTuple):
    max_increase: int | None = None
    allow_unknown: bool = False
    fail_on_loss: bool = False


class Gate:
    """Both sides are counted with today's tokenizer, and without personal files."""

    def __init__(self, workspace: Workspace, reference: str | None, limits: Limits) -> None:
        self.tree = tree = workspace.tree
        self.limits = limits
        self.base, commit = merge_base(tree.root, reference)
        folder, config = workspace.folder, workspace.config
        self.now = now = Survey(SharedTree(tree), folder, config.model, config.tokenizer)
        revision = RevisionTree(tree.root, commit, tree.inventory.absent)
        self.then = then = Survey(revision, folder, config.model, now.ledger.tokenizer)

        self.changes = compare(then, now)
        self.delta = now.fixed_tokens - then.fixed_tokens
        self.nearly_fixed_delta = growth_on_nearly_every_file(then, now)
        self.unknowns = new_unknowns(then, now)
        self.texts = _excused(list(trace(then, now, tree, partial(stale_lines, now.ledger))), tree.root, self.base)
        self.lost = [each for each in self.texts if each.fate in _FAILURES]

        limit = limits.max_increase
        self.is_over = limit is not None and self.delta + self.nearly_fixed_delta > limit
        self.is_unbounded = limit is not None and bool(self.unknowns) and not limits.allow_unknown
        self.fails = self.is_over or self.is_unbounded or (limits.fail_on_loss and bool(self.lost))


def _excused(texts: list[TracedText], root: str, base: str) -> list[TracedText]:
    failures = {each for each in texts if each.fate in _FAILURES}
    paths = _accepted_paths(root, base) if failures else set()
    return [TracedText(t.span, "accepted", "") if t in failures and t.span.path in paths else t for t in texts]


def _accepted_paths(root: str, base: str) -> set[str]:
    """On any line of a message, since a squash leaves trailers in the middle."""
    messages = git.answer(root, "log", "--no-show-signature", "--format=%B", "--end-of-options", f"{base}..HEAD", "--")
    fields = (line.partition(":") for line in messages.splitlines())
    return {path.strip().removeprefix("./") for key, _, path in fields if key.strip().lower() == TRAILER.lower()}
