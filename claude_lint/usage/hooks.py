"""What hooks really added."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.ledger import Entry, Ledger
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.project.origin import Scope
from claude_lint.usage.tally import Tally
from claude_lint.usage.timeline import Spend


class HookUse(NamedTuple):
    event: str
    entry: Entry | None
    """None for one that is not in the settings: a skill's, or one that has since changed."""
    runs: int
    """Those whose output reached the model."""
    mean_tokens: int
    most_tokens: int
    cost: Spend
    """In main conversations."""

    @property
    def name(self) -> str:
        """A personal hook's command may hold a token, so its line stands for it."""
        if not self.entry:
            return f"{self.event}: (not in today's settings)"
        if self.entry.origin.scope in (Scope.USER, Scope.LOCAL):
            return f"{self.event}: line {self.entry.span.line} of your {self.entry.origin} configuration"
        return self.entry.name


def hook_uses(ledger: Ledger, tally: Tally) -> Iterator[HookUse]:
    """Those that added something, and those of unknown size that did not."""
    entries = {(run.hook.event, _label_of(run)): run.entry for run in reversed(ledger.hooks) if run.can_fire}
    for (event, label), outputs in tally.hooks.items():
        most = ledger.count(outputs.longest) + 1
        mean = round(most * outputs.chars / outputs.runs / max(1, len(outputs.longest)))
        yield HookUse(
            event, entries.pop((event, label), None), outputs.runs, mean, most, tally.cost_of("hook", event, label)
        )
    yield from (HookUse(event, entry, 0, 0, 0, Spend()) for (event, _), entry in entries.items() if entry.is_open)


def _label_of(run: HookRun) -> str:
    """What a transcript calls it."""
    hook = run.hook
    return hook.handler.get("statusMessage").string or hook.command_line
