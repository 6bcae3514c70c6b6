"""Adding sessions up. What is kept of one is only a hash of each request and use, by which copies are known."""

import heapq
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from functools import cache, lru_cache
from itertools import pairwise

from msgspec import Struct

from claude_lint.client import models
from claude_lint.client import transcripts as client
from claude_lint.client.mcp import TOOL_PREFIX
from claude_lint.client.request import recording
from claude_lint.ledger import Ledger
from claude_lint.project.mcp import tool_prefix
from claude_lint.usage import replays
from claude_lint.usage.attribution import carrying, charges, miss_between
from claude_lint.usage.in_force import window_in_force
from claude_lint.usage.timeline import Key, Request, Session, Spend, Timeline, Use, added

_COSTLIEST_SESSIONS = 5
CURRENT_VERSION = "version", "current"
"""It stands for all of Claude Code's own features, in a session of the version that was recorded, or a later one."""
_SERVER_PARTS = ("name", "definition", "instructions")


class Uses(Struct):
    count: int = 0
    sessions: int = 0
    last: float = 0

    @classmethod
    def of(cls, parts: Iterable["Uses"]) -> "Uses":
        """Together. They may share sessions, so that figure is the least that it can be."""
        parts = [cls(), *parts]
        return cls(sum(p.count for p in parts), max(p.sessions for p in parts), max(p.last for p in parts))


class Outputs(Struct):
    runs: int = 0
    chars: int = 0
    longest: str = ""
    """The one text that is kept, to turn characters into tokens."""


class Sighting(Struct):
    """What a server added to the latest session that had it."""

    time: float = 0
    texts: dict[Key, str] = {}
    """By part and name."""


class Growth(Struct):
    """A session's main conversation."""

    dollars: float
    start: float
    sizes: list[int]


class Tally:
    """A server's key is the prefix of its tools, and a file's is its path in the tree."""

    def __init__(
        self, ledger: Ledger, prices: Mapping[str, models.Price], since: float, path_of: Callable[[str], str]
    ) -> None:
        self._since = since
        self.path_of = lru_cache(4096)(path_of)
        self._price_of = cache(lambda model: models.nearest_price(models.find_model(model), prices))
        self._prefixes = sorted(map(tool_prefix, ledger.servers.running), key=len, reverse=True)
        self._names = {entry.name for entry in (*ledger.entries, *ledger.client_entries())}
        self._names.update(skill.alias for skill in ledger.listing.lines)
        self._server_of = lru_cache(4096)(self._prefix_of)
        self._seen: set[int] = set()

        self.sessions = self.understood = self.compactions = 0
        self.skipped: Counter[str] = Counter()
        self.input, self.output = Spend(), Spend()
        self.priced_as: set[str] = set()
        self.parts: dict[tuple[str, str, str], Spend] = defaultdict(Spend)
        """By kind, name and detail, in main conversations."""
        self.subagents: dict[str, Spend] = defaultdict(Spend)
        self.misses: dict[str, Spend] = defaultdict(Spend)
        self.costliest: list[Growth] = []

        self.carried: dict[str | None, Spend] = defaultdict(Spend)
        """What one token of configuration cost, by the agent that carried it. None is the main conversation."""
        self.in_front: dict[str | None, Spend] = defaultdict(Spend)
        """The same for a tool's definition. Those come first, where other sessions have often cached them."""
        self.cached: dict[str | None, float] = defaultdict(float)
        self.offered: dict[Key, Spend] = defaultdict(Spend)
        """The same where this was offered, with a count of sessions. For a server, times its characters."""
        self.listed: set[str] = set()
        """The kinds of which any session has a listing."""
        self.uses: dict[Key, Uses] = defaultdict(Uses)
        self.tools: dict[str | None, set[str]] = defaultdict(set)
        self.hooks: dict[tuple[str, str], Outputs] = defaultdict(Outputs)
        self.servers: dict[str, Sighting] = {}
        self.mentions: set[str] = set()
        """Known names that stand in what was not understood."""
        self.is_partial = False

        self.window = window_in_force(ledger)
        self.with_window: dict[tuple[int, bool], Spend] = defaultdict(Spend)
        """By window, and whether the cache is first made long-lived."""
        self.with_lifetime: dict[tuple[bool, bool], Spend] = defaultdict(Spend)
        """By whether it is for subagents, and whether it is the long one."""
        self.latest: dict[bool, tuple[float, bool]] = {}
        """The time of the last request, and whether its cache was long-lived, by whether it was a subagent's."""
        self.on_one_model: dict[str, Spend] = defaultdict(Spend)
        self.with_shell_limit = Spend()

    def add(self, session: Session) -> None:
        self.skipped += session.skipped
        self.understood += session.understood
        self.is_partial |= session.is_partial
        timelines = [timeline for timeline in session.timelines if timeline.requests[-1].time >= self._since]
        # A copy of a transcript has its session's id. A fork has its own, with copies of its parent's lines.
        is_new = bool(timelines) and self._is_new(("session", session.id))
        self.sessions += is_new
        for key in {self._add_use(use) for use in session.uses if self._counts(use.time, use.id, use.kind, use.name)}:
            self.uses[key].sessions += is_new
        is_current = _numbers_in(session.version) >= _numbers_in(recording()["client"])
        for key in set[Key]().union(*(self._add_timeline(timeline, is_current) for timeline in timelines)):
            self.offered[key].count += is_new
            self.listed.add(key[0])
            self._names.add(server_name(key[1]))
        self.mentions |= session.mentions & self._names
        self.mentions.update(self._server_of(name) for name in session.mentions if name.startswith(TOOL_PREFIX))

    def cost_of(self, kind: str, name: str, detail: str = "") -> Spend:
        """Of a hook's or a skill's text, whether it came at startup or later."""
        keys = (kind, name, detail), ("startup", f"{kind} {name}", detail)
        return added(self.parts.get(key, Spend()) for key in keys)

    def _is_new(self, identity: tuple[str, ...]) -> bool:
        known = len(self._seen)
        self._seen.add(hash(identity))
        return len(self._seen) > known

    def _counts(self, time: float, *identity: str) -> bool:
        return time >= self._since and self._is_new(identity)

    def _add_use(self, use: Use) -> Key:
        key: Key = use.kind, use.name
        if use.kind in ("memory", "doc"):
            key = use.kind, self.path_of(use.name)
        elif use.kind in ("mcp", "server"):
            key = "mcp", self._server_of(use.name) if use.kind == "mcp" else tool_prefix(use.name)
        uses = self.uses[key]
        uses.count, uses.last = uses.count + 1, max(uses.last, use.time)
        return key

    def _add_timeline(self, timeline: Timeline, is_current: bool) -> set[Key]:
        """Returns what it offered."""
        requests, agent = timeline.requests, timeline.agent
        whole = added([self._price(request) for request in requests if self._counts(request.time, "", request.id)])
        self.input.add(whole)
        self.tools[agent] |= timeline.tools
        self.compactions += sum([request.follows_compaction and request.counts for request in requests])
        for part in [part for request in requests if request.counts for part in request.parts if part.text]:
            outputs = self.hooks[part.name, part.detail]
            outputs.runs, outputs.chars = outputs.runs + 1, outputs.chars + len(part.text)
            outputs.longest = max(outputs.longest, part.text, key=len)
        for before, request in pairwise(requests):
            if request.counts and (miss := miss_between(before, request)):
                extra = miss.tokens * (request.write_price - request.read_price)
                self.misses[miss.cause].add(Spend(miss.tokens, extra, 1))
        is_subagent, last = agent is not None, (requests[-1].time, requests[-1].is_long_lived)
        self.latest[is_subagent] = max(self.latest.get(is_subagent, last), last)
        replayed = {is_long: replays.with_lifetime(requests, is_long=is_long) for is_long in (False, True)}
        for is_long, (_, saved) in replayed.items():
            self.with_lifetime[is_subagent, is_long].add(saved)
        if whole.count and agent:
            self.subagents[agent].add(Spend(whole.tokens, whole.dollars, 1))
        elif whole.count:
            self._add_main(requests, whole)
            self._add_windows(requests, replayed[True][0], is_current)
        return self._add_offers(timeline, is_current)

    def _price(self, request: Request) -> Spend:
        name, price = self._price_of(request.model)
        self.priced_as.add(name)
        limit, dearer = models.LONG_PROMPT_FACTORS.get(name, (0, 1))
        factor = (dearer if request.size > limit else 1) * (models.FAST_MODE_FACTOR if request.is_fast else 1) / 1e6
        request.counts, request.input_price, request.read_price = True, price.input * factor, price.cache_read * factor
        self.output.tokens += request.reply_tokens
        self.output.dollars += request.reply_tokens * request.input_price * models.OUTPUT_FACTOR
        return Spend(request.size, request.dollars, 1)

    def _add_main(self, requests: list[Request], whole: Spend) -> None:
        for part, request, cost in charges(requests):
            self.parts[part.kind, part.name, part.detail].add(cost)
            if part.size > replays.SHELL_LIMIT and part.name == "Bash":
                self.with_shell_limit.add(replays.with_shell_limit(part, request, cost))
        for skill, saved in replays.on_one_model(requests):
            self.on_one_model[skill].add(saved)
        growth = Growth(whole.dollars, requests[0].time, [request.size for request in requests])
        self.costliest = heapq.nlargest(_COSTLIEST_SESSIONS, [*self.costliest, growth], key=lambda each: each.dollars)

    def _add_windows(self, requests: list[Request], long_lived: list[Request], is_current: bool) -> None:
        windows = [window for window in replays.WINDOWS if window < self.window]
        # Where today's window was already the default, the session shows all that it does.
        if not is_current or models.find_model(requests[-1].model).compact_window != self.window:
            windows.append(self.window)
        largest = max([request.size for request in requests])
        for window in (window for window in windows if largest >= window - client.COMPACTION_BUFFER):
            saved = replays.with_window(requests, window)
            saved_then = saved if long_lived == requests else replays.with_window(long_lived, window)
            self.with_window[window, False].add(saved)
            self.with_window[window, True].add(saved_then)

    def _add_offers(self, timeline: Timeline, is_current: bool) -> set[Key]:
        from_each, cached = carrying(timeline.requests)
        self.carried[timeline.agent].add(from_each[0])
        self.cached[timeline.agent] += cached
        in_front = Spend(from_each[0].tokens, sum(request.cost_of(1) for request in timeline.requests))
        self.in_front[timeline.agent].add(in_front)
        offered: set[Key] = set()
        sightings: dict[str, Sighting] = defaultdict(lambda: Sighting(timeline.requests[-1].time))
        for (kind, name), offer in timeline.offers.items():
            key = kind, name
            if kind in _SERVER_PARTS:
                key = "mcp", tool_prefix(name) if kind == "instructions" else self._server_of(name)
                sightings[key[1]].texts[kind, name] = offer.text
            carried = in_front if kind in ("tool", "definition") and not offer.since else from_each[offer.since]
            self.offered[key].add(carried.times(len(offer.text) or 1))
            offered.add(key)
        for prefix, sighting in sightings.items():
            self.servers[prefix] = max(self.servers.get(prefix, sighting), sighting, key=lambda each: each.time)
        if timeline.agent is None and is_current:
            self.offered[CURRENT_VERSION].add(in_front)
            offered.add(CURRENT_VERSION)
        return offered

    def _prefix_of(self, tool: str) -> str:
        """A server's name may itself hold `__`, so the configured ones are tried first."""
        configured = next((prefix for prefix in self._prefixes if tool.startswith(prefix)), None)
        return configured or tool_prefix(tool.removeprefix(TOOL_PREFIX).partition("__")[0])


def server_name(prefix: str) -> str:
    return prefix.removeprefix(TOOL_PREFIX).removesuffix("__")


def _numbers_in(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", version)]
