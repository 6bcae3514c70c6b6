"""The listing of subagents."""

from collections.abc import Iterator, Sequence
from functools import partial

from claude_lint.ledger.entry import Cause, Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.project.agents import Agent
from claude_lint.syntax.text import trim


def agent_lines(inputs: Inputs, agents: Sequence[Agent]) -> Iterator[tuple[Agent, Entry]]:
    """Each agent's entry for its line in the listing, or for why it has none."""
    label = inputs.project.tree.label
    winners: dict[str, Agent] = {}
    for agent in agents:
        name = agent.name or label(agent.path)
        line = partial(Entry, Kind.AGENT, path=agent.path, name=name, document=agent.document, origin=agent.origin)
        if agent.defect:
            yield agent, line(When.NEVER, reason=agent.defect, cause=Cause.DEFECTIVE)
        elif (rival := winners.setdefault(name, agent)) is not agent:
            if rival.document is not agent.document:
                reason = f"{label(rival.path)} has the same name, and wins"
                yield agent, line(When.NEVER, reason=reason, cause=Cause.SHADOWED, rival=rival.path)
        elif reason := inputs.tools.why_unlisted(name):
            yield agent, line(When.NEVER, reason=reason, cause=Cause.CHOICE)
        else:
            reason = "its name, description and tools are in the agent listing"
            yield agent, line(When.STARTUP, reason=reason, text=agent.listing_line, count=inputs.count)


def prompt_of(inputs: Inputs, agent: Agent) -> Entry:
    reason, text = "its body is the subagent's system prompt", trim(agent.document.body)
    body = partial(Entry, origin=agent.origin, condition="when it is started", variant="body")
    return body(Kind.AGENT, When.INVOKE, agent.path, agent.name, reason, text, count=inputs.count)
