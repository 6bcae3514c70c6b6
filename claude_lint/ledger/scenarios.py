"""What the model holds at other moments than the start: in a subagent, after compaction, and at work on a file."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, islice
from typing import NamedTuple

from claude_lint.client import events, request, switches
from claude_lint.client import extensions as client
from claude_lint.errors import LintError
from claude_lint.hooks import Bound
from claude_lint.ledger.entry import Entry, Kind, When, largest_first, total
from claude_lint.ledger.ledger import Ledger
from claude_lint.ledger.sources.agents import prompt_of
from claude_lint.ledger.sources.auto_memory import agent_index_entries
from claude_lint.project.agents import Agent
from claude_lint.project.mcp import tool_prefix
from claude_lint.project.origin import CLIENT
from claude_lint.regexes import deferred
from claude_lint.syntax.matchers import may_match
from claude_lint.wording import did_you_mean, listed

_PLACES_SHOWN = 5
_PLACES_TRIED = 40
_CONFIGURATION = deferred(r"(?:^|/)(?:\.|CLAUDE\.|AGENTS\.)")


class Grant(NamedTuple):
    """Which tools a subagent gets."""

    tools: Sequence[str] | None = None
    """None for all."""
    disallowed: Sequence[str] = ()

    @classmethod
    def of(cls, agent: Agent | None) -> "Grant":
        return cls(agent.tools, agent.document.names_under("disallowedTools")) if agent else cls()

    def covers(self, tool: str, server: str = "") -> bool:
        """`tool` may also be a server, of which any one tool will do."""
        names = {tool, f"{tool}__*", *([server, f"{server}__*"] if server else [])}
        is_granted = self.tools is None or any(own in names or own.startswith(f"{tool}__") for own in self.tools)
        return is_granted and {*names, *(["mcp__*"] if tool.startswith("mcp__") else [])}.isdisjoint(self.disallowed)


class ToolCost(NamedTuple):
    """Tokens for a subagent's tools and the listings that they bring, Claude Code's and the project's."""

    own: int
    all: int
    """If it had no `tools`."""
    read_only: int
    """If it had `tools: Read`."""


def subagent_entries(ledgers: list[Ledger], name: str) -> list[Entry]:
    """The first ledger is the project's. The agent may come from any."""
    agent, home = _find_agent(ledgers, name)
    entries = [*(_own(home, agent) if agent else [_built_in_prompt(name)]), *_inherited(ledgers[0], name, agent)]
    return [replace(entry, when=When.STARTUP, trigger=None, condition="") for entry in entries]


def subagent_tool_cost(ledgers: list[Ledger], name: str) -> ToolCost | None:
    """None for a built-in agent."""
    agent, ledger = _find_agent(ledgers, name)[0], ledgers[0]
    grants = (Grant.of(agent), Grant(), Grant(["Read"]))
    costs = (_built_in_tools(ledger, grant) + total(_with_tools(ledger, grant)) for grant in grants)
    return ToolCost(*costs) if agent else None


def _find_agent(ledgers: list[Ledger], name: str) -> tuple[Agent | None, Ledger]:
    agents = {a.name: (a, ledger) for ledger in ledgers for a, line in ledger.agents.items() if line.is_fixed}
    if name not in agents and name not in client.BUILT_IN_AGENTS:
        names = [*agents, *client.BUILT_IN_AGENTS]
        raise LintError(f"no agent is named `{name}`{did_you_mean(name, names) or '; try ' + listed(names, 6, 'or')}")
    return agents.get(name, (None, ledgers[0]))


def _built_in_prompt(name: str) -> Entry:
    reason = "a built-in agent's prompt is Claude Code's own"
    return Entry(Kind.AGENT, When.STARTUP, ".", name, reason, bound=Bound.UNKNOWN, origin=CLIENT)


def _own(ledger: Ledger, agent: Agent) -> Iterator[Entry]:
    yield prompt_of(ledger.inputs, agent)
    named = map(ledger.listing.names_to_preload(agent.origin.name).get, agent.document.names_under("skills"))
    for skill in dict.fromkeys(filter(None, named)):
        if not ledger.listing.why_not_preloaded(skill):
            body = ledger.listing.body_of(skill)
            yield replace(body, name=f"{skill.name} (body)", reason="`skills:` preloads its whole body")
    yield from agent_index_entries(ledger.inputs, agent)
    for server in agent.document.frontmatter.get("mcpServers").items:
        for name in server.members:
            yield Entry(Kind.MCP, When.STARTUP, agent.path, name, "the agent starts this server", bound=Bound.UNKNOWN)


def _inherited(ledger: Ledger, name: str, agent: Agent | None) -> Iterator[Entry]:
    if not (agent.document.frontmatter.is_true("omitClaudeMd") if agent else name in client.AGENTS_WITHOUT_MEMORY):
        yield from (entry for entry in ledger.memory_block if entry.is_fixed)
    for run in ledger.hooks:
        is_for_subagents = run.hook.event == events.SUBAGENT_START and not run.owner and run.entry.when is When.EVENT
        if is_for_subagents and may_match(run.hook.matcher.string, name):
            yield run.entry
    yield from _with_tools(ledger, Grant.of(agent))


def _with_tools(ledger: Ledger, grant: Grant) -> Iterator[Entry]:
    if grant.covers("Skill"):
        yield from (entry for entry in ledger.listing.entries if entry.is_fixed)
    for server, (own, *tools) in ledger.servers.parts.items():
        prefix = tool_prefix(server).removesuffix("__")
        if own.is_fixed and grant.covers(prefix):
            yield replace(own, reason="it inherits this server's tools")
            yield from (tool for tool in tools if grant.covers(tool.name, prefix))


def _built_in_tools(ledger: Ledger, grant: Grant) -> int:
    """A tool that `tools` names is sent whole, even one that the main conversation defers or lacks."""
    without_bash = [switches.WITHOUT_TOOL.format(tool="Bash")]
    sizes = request.parts_of(ledger.model, "print", without_bash) | request.parts_of(ledger.model, "print", [])
    named = switches.SUBAGENT_TOOLS if grant.tools is None else {tool.partition("(")[0] for tool in grant.tools}
    tools = [tool for tool in named if tool not in grant.disallowed and not ledger.inputs.tools.denials_of(tool)]
    listings = [kind for kind, tool in ((Kind.SKILL, "Skill"), (Kind.AGENT, "Agent")) if tool in tools]
    lines = (entry for entry in ledger.client_entries("print") if entry.kind in listings)
    return sum(sizes.get(f"tool:{tool}", 0) for tool in tools) + total(lines)


class Compaction(NamedTuple):
    restored: list[Entry]
    lost: list[Entry]
    """Gone until something triggers them again."""
    cut_skills: list[Entry]
    """Bodies of which only the first part returns, the most expensive first."""
    skills_that_fit: int
    """How many invoked skills are sure to come back, whichever they are."""
    skill_count: int


def after_compaction(ledgers: list[Ledger]) -> Compaction:
    """This follows Claude Code's documentation: it has not been observed."""
    entries = [entry for ledger in ledgers for entry in ledger.entries]
    restored = [entry for entry in entries if entry.when is When.STARTUP and entry.kind is not Kind.HOOK]
    lost = [entry for entry in entries if entry.when is When.TOUCH]
    for run in (run for ledger in ledgers for run in ledger.hooks if not run.owner):
        if run.entry.when is When.PROMPT:
            restored.append(run.entry)
        elif run.hook.event == events.SESSION_START and run.entry.when is not When.NEVER:
            if may_match(run.hook.matcher.string, events.AFTER_COMPACTION):
                restored.append(replace(run.entry, when=When.STARTUP, reason="it runs again after compaction"))
            elif run.entry.is_fixed:
                lost.append(run.entry)
    bodies = largest_first(e for e in entries if e.when is When.INVOKE and e.kind in (Kind.SKILL, Kind.COMMAND))
    room, fit = client.COMPACTED_SKILLS_TOTAL, 0
    for body in bodies:
        room -= min(body.known_tokens, client.COMPACTED_SKILL_TOKENS)
        fit += room >= 0
    cut = [body for body in bodies if body.known_tokens > client.COMPACTED_SKILL_TOKENS]
    return Compaction(restored, lost, cut, fit, len(bodies))


class Place(NamedTuple):
    path: str
    entries: list[Entry]

    @property
    def tokens(self) -> int:
        return total(self.entries)


def expensive_places(ledger: Ledger) -> list[Place]:
    return costliest(widest_places(ledger))


def costliest(places: list[Place]) -> list[Place]:
    return sorted(places, key=lambda place: (-place.tokens, place.path))[:_PLACES_SHOWN]


def widest_places(ledger: Ledger) -> list[Place]:
    """Files that bring in most when Claude reads them. One stands for all that bring in the same. It counts nothing."""
    waiting = sorted((e for e in ledger.entries if e.when is When.TOUCH), key=lambda e: -len(e.framed or e.text))
    samples = dict.fromkeys(path for entry in waiting[:_PLACES_TRIED] for path in _samples(ledger, entry))
    places: dict[frozenset[Entry], Place] = {}
    for path in samples:
        entries = [entry for entry in ledger.triggered_by([path]) if entry.when is When.TOUCH]
        places.setdefault(frozenset(entries), Place(path, entries))
    return [place for key, place in places.items() if key and not any(key < other for other in places)]


def _samples(ledger: Ledger, entry: Entry) -> list[str]:
    patterns = [pattern.text for pattern in entry.document.patterns] if entry.document else []
    files = ledger.project.files
    matches = [files.matching(pattern, entry.base) for pattern in patterns[:3]]
    sources = matches or [files.containing(f"\0{entry.base}/")]
    return [path for source in sources for path in islice(filterfalse(_CONFIGURATION.search, source), 1)]
