"""Each skill, agent, server, plugin, rule, document and built-in feature, with its uses."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client import transcripts as client
from claude_lint.ledger import Entry, Ledger, When
from claude_lint.ledger.entry import Cause, Kind, total
from claude_lint.ledger.features import switchable_features
from claude_lint.project.mcp import tool_prefix
from claude_lint.project.origin import CLIENT, Origin, Scope
from claude_lint.usage.settings import Fragment
from claude_lint.usage.tally import CURRENT_VERSION, Sighting, Tally, Uses, server_name
from claude_lint.usage.timeline import Spend, added

_COUNTED_KINDS = (Kind.SKILL, Kind.COMMAND, Kind.INLINED, Kind.AGENT, Kind.MCP)
"""A plugin with anything else, such as a hook, can be at work without a use to show for it."""
_FEWEST_OFFERS = 3


class Item(NamedTuple):
    kind: str
    name: str
    uses: Uses
    fixed_tokens: int | None = 0
    """None where neither the ledger nor a transcript tells."""
    path: str | None = None
    """None for what the transcripts have and the configuration does not: built in, from an account, or removed."""
    origin: Origin | None = None
    turn_off: Fragment | None = None
    """The setting that takes it out of the request."""
    carried: Spend | None = None
    """What each of its tokens cost. None if too few sessions offered it to tell whether it is wanted."""
    is_doubtful: bool = False
    """Something that was not understood may have been a use."""
    seen_tools: tuple[str, ...] | None = None
    """For a server whose size comes from a transcript."""

    @property
    def is_idle(self) -> bool:
        """It is paid for, was there to be used, surely was not, and can be turned off."""
        is_unused = self.carried is not None and not self.uses.count and not self.is_doubtful
        return is_unused and bool(self.turn_off) and self.fixed_tokens != 0


def find_items(ledger: Ledger, tally: Tally) -> list[Item]:
    parts = [*_skills(ledger, tally), *_agents(ledger, tally), *_servers(ledger, tally)]
    seen = _servers_only_seen(ledger, tally)
    return [*parts, *seen, *_plugins(ledger, parts), *_on_demand(ledger, tally)]


def feature_items(ledger: Ledger, tally: Tally) -> Iterator[Item]:
    """Claude Code's own tools and skills, where a session had them: older versions have fewer."""
    called = set[str]().union(*tally.tools.values())
    sizes = {entry.name: entry.known_tokens for entry in ledger.client_entries() if entry.kind is Kind.SKILL}
    for feature in switchable_features(ledger):
        for name, value in feature.settings.get("skillOverrides", {}).items():
            item = Item("skill", name, _uses(tally, "skill", name), sizes.get(name, 0), origin=CLIENT)
            yield _offered(tally, item._replace(turn_off={"skillOverrides": {name: value}}), ("skill", name))
        denied = feature.settings.get("permissions", {}).get("deny", ())
        for tool in ["Workflow"] if "disableWorkflows" in feature.settings else denied:
            item = Item("tool", tool, Uses(tool in called), feature.tokens, None, CLIENT, feature.settings)
            yield _offered(tally, item, ("tool", tool) if "tool" in tally.listed else CURRENT_VERSION)


def _uses(tally: Tally, kind: str, *names: str) -> Uses:
    kinds = (kind, "typed") if kind == "skill" else (kind,)
    return Uses.of(tally.uses.get((kind, name), Uses()) for kind in kinds for name in set(names))


def _item(entry: Entry, uses: Uses, turn_off: Fragment | None = None) -> Item:
    return Item(entry.kind, entry.name, uses, entry.tokens if entry.is_fixed else 0, entry.path, entry.origin, turn_off)


def _offered(tally: Tally, item: Item, key: tuple[str, str] | None, *aliases: str) -> Item:
    """Without a key, the transcripts cannot show which sessions had it, so all are taken to."""
    spend = tally.offered.get(key, Spend()) if key else tally.carried[None]
    sessions = spend.count if key else tally.sessions
    is_doubtful = tally.is_partial or not tally.mentions.isdisjoint((item.name, *aliases))
    is_known = sessions >= max(1, min(_FEWEST_OFFERS, tally.sessions))
    return item._replace(carried=spend if is_known else None, is_doubtful=is_doubtful)


def _others(tally: Tally, kind: str, known: set[str]) -> Iterator[Item]:
    return (Item(kind, key[1], uses) for key, uses in tally.uses.items() if key[0] == kind and key[1] not in known)


def _skills(ledger: Ledger, tally: Tally) -> Iterator[Item]:
    lines = {skill: line for skill, line in ledger.listing.lines.items() if line.cause in (None, Cause.CHOICE)}
    known = {line.name for line in lines.values()}
    for skill, line in lines.items():
        names = [line.name, *([skill.alias] if skill.alias and skill.alias not in known else [])]
        known.update(names)
        setting = {"skillOverrides": {line.name: "user-invocable-only"}} if line.is_fixed and not skill.plugin else None
        key = ("skill", line.name) if line.is_fixed and "skill" in tally.listed else None
        yield _offered(tally, _item(line, _uses(tally, "skill", *names), setting), key, *names)
    yield from _others(tally, "skill", known)


def _agents(ledger: Ledger, tally: Tally) -> Iterator[Item]:
    lines = [line for line in ledger.agents.values() if line.cause in (None, Cause.CHOICE)]
    # To deny one of these would break the setting or the skill that runs it.
    needed = {skill.document.frontmatter.get("agent").string for skill in ledger.listing.lines}
    needed.add(ledger.project.settings.get("agent").string)
    for line in lines:
        can_go = line.is_fixed and line.name not in needed
        setting = {"permissions": {"deny": [f"Agent({line.name})"]}} if can_go else None
        key = ("agent", line.name) if line.is_fixed and "agent" in tally.listed else None
        yield _offered(tally, _item(line, _uses(tally, "agent", line.name), setting), key)
    yield from _others(tally, "agent", {line.name for line in lines})


def _servers(ledger: Ledger, tally: Tally) -> Iterator[Item]:
    called_by_hooks = {run.hook.handler.get("server").string for run in ledger.hooks if run.can_fire}
    for name, entries in ledger.servers.parts.items():
        own, prefix = entries[0], tool_prefix(name)
        setting = {"disabledMcpjsonServers": [name]} if own.origin.scope is Scope.PROJECT else _denying(name)
        item = _item(own, _uses(tally, "mcp", prefix), None if name in called_by_hooks else setting)
        # Transcripts may list only deferred tools, so they cannot show that another kind of server was absent.
        is_shown = prefix in tally.servers or (bool(tally.servers) and ledger.servers.defers_a_tool(name))
        item = _offered(tally, item, ("mcp", prefix) if is_shown else None, prefix)
        item = _as_seen(ledger, item, tally.servers.get(prefix))
        yield item if own.tokens is None else item._replace(fixed_tokens=total(entries), seen_tools=None)


def _servers_only_seen(ledger: Ledger, tally: Tally) -> Iterator[Item]:
    """Connectors, and the servers of other projects or of the past."""
    settings = ledger.project.settings
    denied = (item.get("serverName").string for each in settings.each("deniedMcpServers") for item in each.items)
    known = (entry.name for entry in ledger.servers.entries)
    toggled = ledger.project.state("projects", ledger.project.tree.root, "disabledMcpServers")
    toggled = map(str, toggled if isinstance(toggled, list) else ())
    spared = {*map(tool_prefix, (*denied, *known, *toggled, client.EDITOR_SERVER))}
    has_connectors = not any(node.value for node in settings.each("disableClaudeAiConnectors"))
    seen = {*tally.servers, *(name for kind, name in tally.uses if kind == "mcp")}
    for prefix in sorted(seen - set(map(tool_prefix, ledger.servers.parts))):
        name, sighting = server_name(prefix), tally.servers.get(prefix)
        is_on = prefix not in spared and (has_connectors or not name.startswith(client.CONNECTOR_PREFIX))
        setting = _denying(_full_name(name, sighting)) if sighting and is_on else None
        item = Item("mcp", name, _uses(tally, "mcp", prefix), None, turn_off=setting)
        yield _as_seen(ledger, _offered(tally, item, ("mcp", prefix), prefix), sighting)


def _denying(server: str) -> Fragment:
    return {"deniedMcpServers": [{"serverName": server}]}


def _full_name(name: str, sighting: Sighting) -> str:
    """The names of tools have `_` for a space, a dot or a colon. Only a server's instructions have its real name."""
    if real := next((name for part, name in sighting.texts if part == "instructions"), None):
        return real
    if name.startswith(client.CONNECTOR_PREFIX):
        return "claude.ai " + name.removeprefix(client.CONNECTOR_PREFIX).replace("_", " ")
    return name.replace("_", ":", 2) if name.startswith(client.PLUGIN_SERVER_PREFIX) else name


def _as_seen(ledger: Ledger, item: Item, sighting: Sighting | None) -> Item:
    if sighting is None:
        return item
    tools = sorted({name for part, name in sighting.texts if part != "instructions"})
    return item._replace(
        fixed_tokens=ledger.count("\n".join(sighting.texts.values())) + 1,
        seen_tools=tuple(tools),
        carried=item.carried and item.carried.times(1 / max(1, sum(map(len, sighting.texts.values())))),
    )


def _plugins(ledger: Ledger, items: list[Item]) -> Iterator[Item]:
    ids = {install.components.origin: install.id for install in ledger.project.installs if install.components}
    for origin, key in ids.items():
        parts = [item for item in items if item.origin == origin]
        entries = [entry for entry in ledger.entries if entry.origin == origin]
        seen = sum(item.fixed_tokens or 0 for item in parts if item.seen_tools is not None)
        tokens = total(entry for entry in entries if entry.is_fixed) + seen
        has_language_server = ledger.project.tree.is_file(f"{origin.folder}/.lsp.json")
        is_counted = not has_language_server and all(entry.kind in _COUNTED_KINDS for entry in entries)
        setting = {"enabledPlugins": {key: False}} if is_counted else None
        carried = mean_carried(parts) if all(item.carried for item in parts) else None
        uses, is_doubtful = Uses.of(item.uses for item in parts), any(item.is_doubtful for item in parts)
        yield Item("plugin", origin.name, uses, tokens, origin.folder, origin, setting, carried, is_doubtful)


def mean_carried(items: list[Item]) -> Spend:
    """For a token of them all together."""
    weighed = [(item.carried, item.fixed_tokens or 0) for item in items if item.carried]
    whole = max(1, sum(tokens for _, tokens in weighed))
    return added(carried.times(tokens / whole) for carried, tokens in weighed)


def _on_demand(ledger: Ledger, tally: Tally) -> Iterator[Item]:
    for entry in ledger.entries:
        if entry.kind in (Kind.RULE, Kind.MEMORY) and entry.when is When.TOUCH:
            yield _item(entry, _uses(tally, "memory", entry.path, entry.real_path))
        elif entry.kind is Kind.DOCUMENT:
            yield _item(entry, _uses(tally, "doc", entry.path, entry.real_path))._replace(kind="doc")
