"""The transcripts and the ledger, side by side."""

from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from claude_lint.client import transcripts as client
from claude_lint.client.extensions import BUILT_IN_AGENTS
from claude_lint.errors import LintError
from claude_lint.ledger import Ledger
from claude_lint.ledger.entry import Kind, total
from claude_lint.ledger.scenarios import subagent_entries
from claude_lint.project.origin import Scope
from claude_lint.source import Source
from claude_lint.usage.hooks import hook_uses
from claude_lint.usage.items import Item, find_items, mean_carried
from claude_lint.usage.settings import Fragment, combined, merged, stored_settings
from claude_lint.usage.tally import Tally
from claude_lint.usage.timeline import Key, Spend, added, ranked

ENOUGH_SESSIONS = 10
THIS_PROJECT = "this project"
_NEARLY_ALL = 0.8
_FEWEST_FOR_A_SHARE = 5


class Remedy(NamedTuple):
    """What turns some things off."""

    items: list[Item]
    settings: Fragment
    tokens_saved: int
    """On every request of an interactive session."""

    @property
    def saved(self) -> Spend:
        """Over the period."""
        return mean_carried(self.items).times(self.tokens_saved)


class Account:
    def __init__(self, ledger: Ledger, tally: Tally, *, is_for_user: bool) -> None:
        self.ledger, self.tally, self.tree = ledger, tally, ledger.project.tree
        self.is_for_user = is_for_user
        assert self.tree.home
        self.settings_file = self.tree.join(ledger.project.folder, ".claude/settings.local.json")
        """Where a setting reaches all these sessions, and nobody else's."""
        if is_for_user:
            self.settings_file = self.tree.join(self.tree.home.config, "settings.json")
        self.items = sorted(find_items(ledger, tally), key=lambda item: (-(item.fixed_tokens or 0), -item.uses.count))
        self.hooks = sorted(hook_uses(ledger, tally), key=lambda hook: -hook.runs * hook.mean_tokens)
        fixed = ((hook, hook.entry) for hook in self.hooks if hook.entry and hook.entry.is_fixed and hook.entry.is_open)
        self.seen_tokens = sum(max(0, hook.mean_tokens - entry.known_tokens) for hook, entry in fixed)
        """What the transcripts add to the fixed cost, where the ledger has "unknown"."""
        self.seen_tokens += _seen_in(item for item in self.items if item.path)
        self.fixed_tokens = ledger.fixed_tokens + self.seen_tokens

    @property
    def has_too_few_sessions(self) -> bool:
        return self.tally.sessions < ENOUGH_SESSIONS

    def share_of(self, spend: Spend) -> float:
        """Of what all input cost."""
        return spend.dollars / (self.tally.input.dollars or 1)

    # Where it went

    @cached_property
    def sources(self) -> dict[Key, Spend]:
        """By kind and name. They add up to all input."""
        parts = self.tally.parts
        sources = ranked(((kind, name), spend) for (kind, name, _), spend in parts.items())
        if startup := sources.get(("startup", "")):
            # A hook has its own row already.
            own = (e for e in self.ledger.fixed if e.origin.scope is Scope.PROJECT and e.kind is not Kind.HOOK)
            tokens = self.tally.carried[None].tokens * total(own)
            share = min(1, tokens / (startup.tokens or 1))
            sources["startup", THIS_PROJECT], sources["startup", ""] = startup.times(share), startup.times(1 - share)
        return ranked([*sources.items(), *((("subagent", name), each) for name, each in self.tally.subagents.items())])

    @property
    def files(self) -> dict[str, Spend]:
        """Read or mentioned with `@`, in main conversations."""
        read = ((path, spend) for (_, name, path), spend in self.tally.parts.items() if path and name in ("Read", "@"))
        return ranked((self._shown(self.tally.path_of(path)), spend) for path, spend in read)

    @property
    def programs(self) -> dict[str, Spend]:
        return self._details(client.SHELL_TOOLS)

    @cached_property
    def reports(self) -> dict[str, Spend]:
        """What each type of subagent returned."""
        return self._details(client.AGENT_TOOLS)

    def _details(self, tools: tuple[str, ...]) -> dict[str, Spend]:
        parts = self.tally.parts.items()
        return ranked((detail or "(other)", spend) for (_, name, detail), spend in parts if name in tools)

    def _shown(self, path: str) -> str:
        in_home = self.tree.label(path)
        return self.tree.relative(path, self.ledger.project.folder) or (in_home if in_home[0] == "~" else path)

    @cached_property
    def paid(self) -> tuple[Spend, int]:
        """What today's fixed cost comes to over these requests, and how many of its tokens were read from the cache."""
        sizes = {agent: self._fixed_tokens_of(agent) for agent in self.tally.carried}
        cached = sum(self.tally.cached[agent] * size for agent, size in sizes.items())
        return added(self.tally.carried[agent].times(size) for agent, size in sizes.items()), round(cached)

    def _fixed_tokens_of(self, agent: str | None) -> int:
        if agent is None:
            return self.fixed_tokens
        known = {*BUILT_IN_AGENTS, *(line.name for line in self.ledger.agents.values() if line.is_fixed)}
        return total(subagent_entries([self.ledger], agent if agent in known else client.DEFAULT_AGENT))

    # What was used

    @cached_property
    def unused(self) -> list[Item]:
        """A plugin stands for its parts."""
        found = [item for item in self.items if item.is_idle]
        plugins = {item.origin for item in found if item.kind == "plugin"}
        return [item for item in found if item.kind == "plugin" or item.origin not in plugins]

    @cached_property
    def remedies(self) -> list[Remedy]:
        """For the unused servers, and for the rest."""
        groups = ([item for item in self.unused if (item.kind == "mcp") is is_server] for is_server in (True, False))
        return [self.remedy_for(group) for group in groups]

    @property
    def nearly_always_loaded(self) -> list[Item]:
        least = max(_FEWEST_FOR_A_SHARE, _NEARLY_ALL * self.tally.sessions)
        return [item for item in self.items if item.kind in ("rule", "memory") and item.uses.sessions >= least]

    @property
    def unread(self) -> list[Item]:
        return [item for item in self.items if item.kind == "doc" and not item.uses.count and self.tally.sessions]

    def remedy_for(self, items: list[Item]) -> Remedy:
        """In auto mode deny rules are sent too, and can cost more than what they remove."""
        undenied = [item for item in items if "permissions" not in (item.turn_off or {})]
        choices = [items] if len(undenied) == len(items) else [items, undenied]
        return max(map(self._turning_off, choices), key=lambda remedy: remedy.tokens_saved)

    def _turning_off(self, items: list[Item]) -> Remedy:
        """The saving is measured, since room in a full skill listing goes to other skills."""
        if not (settings := combined(item.turn_off for item in items)):
            return Remedy([], {}, 0)
        before, path = self.ledger, self.settings_file
        try:
            stored = stored_settings(self.tree, path)
        except LintError:
            stored = Source(path)
        after = before.edited({self.tree.resolve(path) or path: merged(stored, settings)})
        stopped = (item for item in self.items if item.path and item.name not in after.servers.running)
        saved = before.fixed_tokens + before.client_tokens() - after.fixed_tokens - after.client_tokens()
        return Remedy(items, settings, saved + _seen_in([*stopped, *(item for item in items if not item.path)]))


def _seen_in(items: Iterable[Item]) -> int:
    return sum(item.fixed_tokens or 0 for item in items if item.seen_tools is not None)
