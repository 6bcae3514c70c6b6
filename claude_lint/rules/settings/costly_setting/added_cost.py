"""Settings that make the client's share of a request larger as a side effect, and by how much."""

from collections.abc import Callable
from typing import NamedTuple

from claude_lint.client import switches, variables
from claude_lint.client.extensions import HIDING_OVERRIDES
from claude_lint.ledger.features import settled_tokens
from claude_lint.ledger.ledger import Ledger
from claude_lint.ledger.sources.tools import auto_search_percent, throwing
from claude_lint.project.settings import Settings
from claude_lint.source import Span
from claude_lint.syntax.node import Node


class AddedCost(NamedTuple):
    causes: list[Node]
    tokens: int
    """What every request would lose without all of them."""


def for_workflow_skill(ledger: Ledger) -> AddedCost | None:
    """What keeps that skill from the model moves its text into the Workflow tool."""

    def causes(ledger: Ledger) -> list[Node]:
        settings = ledger.project.settings
        override = settings.get("skillOverrides", switches.WORKFLOW_SKILL)
        return [
            *throwing(settings, switches.NO_BUNDLED_SKILLS),
            *([override] if override.string in HIDING_OVERRIDES else []),
            *ledger.inputs.tools.denials_of("Skill"),
        ]

    return _added_by(ledger, causes)


def for_ultracode(ledger: Ledger) -> AddedCost | None:
    def causes(ledger: Ledger) -> list[Node]:
        return [node] if (node := ledger.project.settings.get(switches.ULTRACODE)).value is True else []

    return _added_by(ledger, causes)


def for_betas(ledger: Ledger) -> AddedCost | None:
    """Tool search is one of the betas."""
    return _for_variable(ledger, variables.NO_BETAS, lambda settings: settings.is_on(variables.NO_BETAS))


def for_auto_search(ledger: Ledger) -> AddedCost | None:
    return _for_variable(ledger, variables.TOOL_SEARCH, lambda settings: auto_search_percent(settings) > 0)


def for_deny_rules(ledger: Ledger) -> AddedCost | None:
    """Auto mode sends them."""
    if not (causes := [node for _, node in ledger.inputs.tools.deny_rules]):
        return None
    sent = (entry for entry in ledger.client_entries() if entry.name == switches.DENY_RULES)
    return next((AddedCost(causes, entry.known_tokens) for entry in sent), None)


def _for_variable(ledger: Ledger, name: str, is_set: Callable[[Settings], bool]) -> AddedCost | None:
    def causes(ledger: Ledger) -> list[Node]:
        return [ledger.project.settings.get("env", name)] if is_set(ledger.project.settings) else []

    return _added_by(ledger, causes)


def _added_by(ledger: Ledger, causes_in: Callable[[Ledger], list[Node]]) -> AddedCost | None:
    causes: list[Node] = []
    plain = ledger
    # A weaker layer of settings can hold the same cause again.
    while found := causes_in(plain):
        causes += found
        spans = {node.span for node in found}
        files = [file._replace(root=_without(file.root, spans)) for file in plain.project.settings.files]
        plain = plain.under(Settings(files))
    tokens = settled_tokens(ledger) - settled_tokens(plain) if causes else 0
    return AddedCost(causes, tokens) if tokens > 0 else None


def _without(node: Node, spans: set[Span]) -> Node:
    if node.members:
        kept = {key: member for key, member in node.members.items() if member.span not in spans}
        return node._replace(value={key: _without(member, spans) for key, member in kept.items()})
    return node._replace(value=[item for item in node.items if item.span not in spans]) if node.items else node
