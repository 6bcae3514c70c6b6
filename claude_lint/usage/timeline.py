"""What is kept of a session: its requests, and what was added between them."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from typing import Literal, TypeVar

from msgspec import Struct

from claude_lint.client.models import CACHE_WRITE_FACTOR, LONG_CACHE_WRITE_FACTOR

Name = TypeVar("Name")
Key = tuple[str, str]
"""A kind of thing, and its name."""
UseKind = Literal["skill", "typed", "agent", "mcp", "server", "memory", "doc"]
"""`typed` is a prompt's first word after a slash, which is how a forked skill is typed. `mcp` has the full name of a
server's tool or prompt, and `server` the name of one whose resources were read. Files have absolute paths."""


class Part(Struct, gc=False):
    """Text that was added to a conversation."""

    kind: Literal["startup", "tool", "reply", "prompt", "hook", "skill", "memory", "other"]
    name: str = ""
    detail: str = ""
    """The file that was read, the program that ran, the agent that reported, or the hook's label."""
    size: int = 0
    """In bytes."""
    text: str = ""
    """Only a hook's is kept."""


class Request(Struct, gc=False):
    """Its tokens come in order: those read from the cache, those written to it, and the rest."""

    id: str
    time: float
    model: str
    size: int
    read: int = 0
    written: int = 0
    is_long_lived: bool = False
    is_fast: bool = False
    effort: str = ""
    follows_compaction: bool = False
    parts: list[Part] = []
    """What was added since the request before, apart from that one's reply."""
    reply_bytes: int = 0
    reply_tokens: int = 0
    is_reply_counted: bool = False
    """Otherwise `reply_tokens` is only the figure with which the stream began."""

    counts: bool = False
    """It is in the period, and no copy. The others still shape the conversation, but have no price."""
    input_price: float = 0
    read_price: float = 0
    """Dollars a token."""

    @property
    def write_price(self) -> float:
        return self.input_price * (LONG_CACHE_WRITE_FACTOR if self.is_long_lived else CACHE_WRITE_FACTOR)

    @property
    def dollars(self) -> float:
        return self.cost_of(self.size)

    def cost_of(self, tokens: float) -> float:
        """Of its first tokens."""
        if (rest := tokens - self.read) <= 0:
            return tokens * self.read_price
        written = rest if rest < self.written else self.written
        return self.read * self.read_price + written * self.write_price + (rest - written) * self.input_price


class Offer(Struct, gc=False):
    """Something that the model was told it could use."""

    since: int
    """The number of requests before that."""
    text: str = ""
    """For a server's tool or instructions."""


class Timeline(Struct):
    """One conversation."""

    agent: str | None = None
    """For a subagent's."""
    requests: list[Request] = []
    offers: dict[Key, Offer] = {}
    """Of a `skill`, `agent` or `tool`, and a server's `name`, `definition` or `instructions`."""
    tools: set[str] = set()
    """Those that were called."""


class Use(Struct, gc=False):
    id: str
    time: float
    kind: UseKind
    name: str


class Session(Struct):
    id: str
    skipped: Counter[str]
    version: str = ""
    timelines: list[Timeline] = []
    uses: list[Use] = []
    mentions: set[str] = set()
    """Names in what was not understood, any of which may have been a use."""
    is_partial: bool = False
    """Too much is missing to say that something was not used."""
    understood: int = 0
    """Lines of conversation, of any date."""


class Spend(Struct, gc=False):
    tokens: float = 0
    dollars: float = 0
    count: int = 0
    """Of reads, runs, misses or whatever it is the cost of."""

    def add(self, other: "Spend") -> None:
        self.tokens += other.tokens
        self.dollars += other.dollars
        self.count += other.count

    def less(self, other: "Spend") -> "Spend":
        return Spend(self.tokens - other.tokens, self.dollars - other.dollars, self.count - other.count)

    def times(self, factor: float) -> "Spend":
        return Spend(self.tokens * factor, self.dollars * factor, self.count)


def added(spends: Iterable[Spend]) -> Spend:
    whole = Spend()
    for spend in spends:
        whole.add(spend)
    return whole


def ranked(spends: Iterable[tuple[Name, Spend]]) -> dict[Name, Spend]:
    """Added up by name, the costliest first."""
    sums: dict[Name, Spend] = defaultdict(Spend)
    for name, spend in spends:
        sums[name].add(spend)
    return {name: spend for name, spend in sorted(sums.items(), key=lambda pair: -pair[1].dollars) if spend.tokens}
