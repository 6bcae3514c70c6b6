"""What a subagent starts with."""

from collections.abc import Iterator
from dataclasses import replace

from claude_lint.client.extensions import AGENT_MEMORY_FOLDERS, AGENTS_WITHOUT_MEMORY, BUILT_IN_AGENTS
from claude_lint.errors import LintError
from claude_lint.hooks import Bound
from claude_lint.ledger.agents import prompt_of
from claude_lint.ledger.auto_memory import index_entries
from claude_lint.ledger.entry import Entry, When
from claude_lint.ledger.ledger import Ledger
from claude_lint.project.agents import Agent
from claude_lint.syntax.matchers import may_match
from claude_lint.wording import did_you_mean, listed


def subagent_entries(ledgers: list[Ledger], name: str) -> list[Entry]:
    """The first ledger is the project's. The agent may come from any."""
    agents = {a.name: (a, ledger) for ledger in ledgers for a, line in ledger.agents.items() if line.is_fixed}
    if name not in agents and name not in BUILT_IN_AGENTS:
        names = [*agents, *BUILT_IN_AGENTS]
        raise LintError(f"no agent is named `{name}`{did_you_mean(name, names) or '; try ' + listed(names, 6, 'or')}")
    agent, home = agents.get(name, (None, ledgers[0]))
    entries = [*(_own(home, agent) if agent else [_built_in_prompt(name)]), *_inherited(ledgers[0], name, agent)]
    return [replace(entry, when=When.STARTUP, trigger=None) for entry in entries]


def _built_in_prompt(name: str) -> Entry:
    return Entry("agent", When.STARTUP, ".", name, "a built-in agent's prompt is the client's own", bound=Bound.UNKNOWN)


def _own(ledger: Ledger, agent: Agent) -> Iterator[Entry]:
    project, frontmatter = ledger.project, agent.document.frontmatter
    yield prompt_of(agent, ledger.count)
    usable = {
        s.name: s for s, line in reversed(ledger.listing.lines.items()) if not s.is_manual_only and not line.rival
    }
    for name in dict.fromkeys(agent.names_under("skills")):
        if skill := usable.get(name) or usable.get(f"{project.plugin_name}:{name}"):
            yield replace(
                ledger.listing.body_of(skill), name=f"{name} (body)", reason="`skills:` preloads its whole body"
            )
    if folder := AGENT_MEMORY_FOLDERS.get(frontmatter.get("memory").string):
        path = f"{folder.replace('~', project.tree.home or '/~')}/{agent.name}/MEMORY.md"
        yield from index_entries(project, project.tree.join(project.folder, path), ledger.count)
    for server in frontmatter.get("mcpServers").items:
        for name in server.members:
            yield Entry("mcp", When.STARTUP, agent.path, name, "the agent starts this server", bound=Bound.UNKNOWN)


def _inherited(ledger: Ledger, name: str, agent: Agent | None) -> Iterator[Entry]:
    if not (agent.document.frontmatter.is_true("omitClaudeMd") if agent else name in AGENTS_WITHOUT_MEMORY):
        yield from (entry for entry in ledger.memory_block if entry.is_fixed)
    if _has_tool(agent, "Skill"):
        yield from (entry for entry in ledger.listing.entries if entry.is_fixed)
    for run in ledger.hooks:
        if (
            run.hook.event == "SubagentStart"
            and run.entry.when is When.EVENT
            and may_match(run.hook.matcher.string, name)
        ):
            yield run.entry
    for entry in ledger.entries:
        if entry.kind == "mcp" and entry.is_fixed and _has_tool(agent, f"mcp__{entry.name}"):
            yield replace(entry, reason="it inherits this server's tools, which only the running server knows")


def _has_tool(agent: Agent | None, tool: str) -> bool:
    if agent is None:
        return True
    removals = {tool, f"{tool}__*", *(["mcp__*"] if tool.startswith("mcp__") else [])}
    is_granted = agent.tools is None or any(own == tool or own.startswith(f"{tool}__") for own in agent.tools)
    return is_granted and removals.isdisjoint(agent.names_under("disallowedTools"))
