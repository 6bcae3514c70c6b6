"""The listing of subagents."""

from collections.abc import Iterator, Sequence

from claude_lint.ledger.entry import Cause, Entry, When, never
from claude_lint.project import Project
from claude_lint.project.agents import Agent
from claude_lint.syntax.text import trim
from claude_lint.tokens import Counter


def agent_lines(project: Project, agents: Sequence[Agent], count: Counter) -> Iterator[tuple[Agent, Entry]]:
    """Each agent's entry for its line in the listing, or for why it has none."""
    denied = project.settings.denied("Agent", "Task")
    winners: dict[str, Agent] = {}
    for agent in agents:
        name, document = agent.name or project.tree.label(agent.path), agent.document
        if agent.defect:
            entry = never("agent", agent.path, name, agent.defect, Cause.DEFECTIVE, document)
        elif (rival := winners.setdefault(name, agent)) is not agent:
            if rival.document is document:
                continue
            reason = f"{project.tree.label(rival.path)} has the same name, and wins"
            entry = never("agent", agent.path, name, reason, Cause.SHADOWED, document)
            entry.rival = rival.path
        elif denied & {"", name}:
            entry = never("agent", agent.path, name, "a deny rule removes it", Cause.CHOICE, document)
        else:
            reason = "its name, description and tools are in the agent listing"
            entry = Entry("agent", When.STARTUP, agent.path, name, reason, agent.listing_line, count=count)
            entry.document = document
        yield agent, entry


def prompt_of(agent: Agent, count: Counter) -> Entry:
    reason = "its body is the subagent's system prompt"
    return Entry("agent", When.INVOKE, agent.path, agent.name, reason, trim(agent.document.body), count=count)
