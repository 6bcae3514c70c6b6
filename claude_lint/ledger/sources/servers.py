"""MCP servers: what each adds, and whether its tools wait behind tool search."""

import re
from collections.abc import Iterator
from functools import cached_property, partial
from typing import Any, NamedTuple

from claude_lint.client import mcp as client
from claude_lint.client import variables
from claude_lint.hooks import Bound
from claude_lint.ledger.entry import Basis, Cause, Entry, Kind, When, never
from claude_lint.ledger.inputs import Inputs
from claude_lint.ledger.sources.tools import auto_search_percent
from claude_lint.project.mcp import Server, as_sent, tool_prefix
from claude_lint.project.origin import CLIENT
from claude_lint.project.records import Record, Tool, compact
from claude_lint.project.servers import choose_servers
from claude_lint.source import Span
from claude_lint.wording import plural


class EagerSwitch(NamedTuple):
    """A setting that turns tool search off."""

    span: Span
    name: str
    is_side_effect: bool = False
    """It is set for another purpose."""


def eager_switches(inputs: Inputs) -> Iterator[EagerSwitch]:
    settings = inputs.project.settings
    search, url = settings.variable(variables.TOOL_SEARCH), settings.variable(variables.BASE_URL)
    if search.lower() in variables.TOOL_SEARCH_OFF:
        yield EagerSwitch(settings.get("env", variables.TOOL_SEARCH).anchor, f"`{variables.TOOL_SEARCH}={search}`")
    is_direct = variables.FIRST_PARTY_HOST in url or any(f"//{host}" in url for host in client.LOOPBACK_HOSTS)
    is_proxied = bool(url) and not is_direct and not search
    for name, is_set in ((variables.NO_BETAS, settings.is_on(variables.NO_BETAS)), (variables.BASE_URL, is_proxied)):
        if is_set:
            yield EagerSwitch(settings.get("env", name).anchor, f"`{name}`", is_side_effect=True)
    yield from (EagerSwitch(rule.span, "denying `ToolSearch`") for rule in inputs.tools.denials_of("ToolSearch"))


class Servers:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs, self._project = inputs, inputs.project
        self.switches = list(eager_switches(inputs))
        self.started, self._idle = choose_servers(self._project)
        records = self._project.records
        self.measured = {server.name: record for server in self.started if (record := records.find(server))}
        self.parts = {server.name: list(self._entries_of(server)) for server in self.started}
        """Each server's own entry, then one for each tool whose definition is sent."""
        self.running = {name: entries[0] for name, entries in self.parts.items()}
        self.entries = [
            *self._unstarted(),
            *(entry for entries in self.parts.values() for entry in entries),
            *self._clients_additions(),
        ]

    @property
    def always_loaded(self) -> dict[str, Span]:
        """Those that ask for it themselves, each with its `alwaysLoad`."""
        asking = (server for server in self.started if server.fields.get("alwaysLoad"))
        return {server.name: server.node.get("alwaysLoad").anchor for server in asking if server.node}

    def saved_by_deferring(self, name: str) -> int:
        """What the definitions of a measured server's tools cost more than their names would."""
        return sum(entry.known_tokens - self._inputs.count(entry.name) - 1 for entry in self.parts[name][1:])

    def is_stale(self, server: Server) -> bool:
        return server.name in self.measured and self.measured[server.name].digest != server.digest

    def command_for(self, server: Server) -> str:
        """The one that measures it."""
        return "claude-lint measure --user" if self._project.tree.is_personal(server.path) else "claude-lint measure"

    def _unstarted(self) -> Iterator[Entry]:
        for file in self._project.mcp_files:
            if file.faults:
                path, reason = file.root.span.path, f"the whole file is ignored: {file.faults[0].reason}"
                yield never(Kind.MCP, path, path, reason, Cause.DEFECTIVE, origin=file.origin)
        for server, reason, rival in self._idle:
            skipped = partial(never, Kind.MCP, server.path, server.name, reason, origin=server.origin)
            skipped = partial(skipped, declared_at=server.span, variant=server.origin.scope)
            cause = Cause.DEFECTIVE if server.fault else Cause.CHOICE
            yield skipped(Cause.SHADOWED, rival=rival.path) if rival else skipped(cause)

    def _entries_of(self, server: Server) -> Iterator[Entry]:
        record = self.measured.get(server.name)
        if record is None:
            yield self._unmeasured(server)
        elif record.is_missing:
            reason = f"its program was not found; once it is installed, run `{self.command_for(server)}`"
            line = client.FAILURE_LINE.format(name=server.name, command="")
            yield self._entry(server, server.name, reason, text=line, condition="cannot start")
        else:
            yield self._listed(server, record)
            for name, tool in self._tools(server).items():
                if self._is_up_front(server, tool) or self.is_below_auto_threshold:
                    reason, text = f"the definition of a tool of `{server.name}`", self._definition(name, tool)
                    size, condition = self._size(tool.withheld), "loaded up front"
                    yield self._entry(server, name, reason, text=text, condition=condition, recorded_tokens=size)

    def _entry(self, server: Server, name: str, reason: str, **fields: Any) -> Entry:
        fields = {"basis": Basis.MEASURED, "origin": server.origin, "declared_at": server.span, **fields}
        return Entry(Kind.MCP, When.STARTUP, server.path, name, reason, count=self._inputs.count, **fields)

    def _unmeasured(self, server: Server) -> Entry:
        is_eager = self.switches or server.fields.get("alwaysLoad")
        condition, what = ("always loaded", "full tool schemas") if is_eager else ("deferred", "tool names")
        command = self.command_for(server)
        reason = f"{condition}: its {what} and its instructions load at startup; `{command}` counts them"
        for path, damage in self._project.records.damaged.items():
            reason += f". {self._project.tree.label(path)} {damage}"
        return self._entry(server, server.name, reason, bound=Bound.UNKNOWN, basis=Basis.COUNTED, condition=condition)

    def _listed(self, server: Server, record: Record) -> Entry:
        """Everything but definitions: the names of deferred tools, the instructions, and why any tool was rejected."""
        names = sorted(name for name, tool in self._tools(server).items() if not self._is_up_front(server, tool))
        rejected = (tool for tool in record.tools if tool.rejection)
        why = (client.REJECTION_LINE.format(tool=t.name, name=server.name, reason=t.rejection) for t in rejected)
        lines = [*names, *why]
        parts = [plural(len(names), "deferred tool")] if names else []
        if record.instructions or record.withheld:
            lines.append(f"## {server.name}\n{re.sub('<(?![0-9])', '&lt;', self._capped(record.instructions))}")
            parts.append("instructions")
        condition = " and ".join(parts) or "no deferred tools or instructions"
        reason = f"{condition}, as measured"
        if self.is_stale(server):
            condition += " (stale)"
            reason += f" before its entry changed; run `{self.command_for(server)}`"
        text, withheld = "\n".join(lines), self._size(record.withheld)
        return self._entry(server, server.name, reason, text=text, condition=condition, recorded_tokens=withheld)

    def _tools(self, server: Server) -> dict[str, Tool]:
        """Those that the model is offered, by their full names."""
        prefix, record = tool_prefix(server.name), self.measured.get(server.name)
        if record is None or self._is_denied(prefix.removesuffix("__")):
            return {}
        named = ((prefix + tool.name, tool) for tool in record.tools if not tool.rejection)
        return {name: tool for name, tool in named if len(name) <= client.MAX_TOOL_NAME and not self._is_denied(name)}

    def defers_a_tool(self, name: str) -> bool:
        """As far as is known, for a server that has not been measured."""
        server = next(each for each in self.started if each.name == name)
        if name not in self.measured:
            return not (self.switches or server.fields.get("alwaysLoad"))
        return not all(self._is_up_front(server, tool) for tool in self._tools(server).values())

    def _is_up_front(self, server: Server, tool: Tool) -> bool:
        return bool(self.switches or server.fields.get("alwaysLoad", tool.always_load))

    @cached_property
    def is_below_auto_threshold(self) -> bool:
        """Then the client sends each deferred tool's definition as well as its name."""
        if not (percent := auto_search_percent(self._project.settings)):
            return False
        tokens = sum(
            self._inputs.count(self._definition(name, tool)) + self._size(tool.withheld)
            for server in self.started
            for name, tool in self._tools(server).items()
            if not self._is_up_front(server, tool)
        )
        return client.OWN_DEFERRED_TOKENS + tokens < self._inputs.model.window * percent / 100

    def _is_denied(self, tool: str) -> bool:
        return bool(self._inputs.tools.denials_of(tool))

    def _definition(self, name: str, tool: Tool) -> str:
        description = compact(self._capped(tool.description))
        return f'{{"name":"{name}","description":{description},"input_schema":{tool.schema}}}'

    def _capped(self, text: str) -> str:
        asked = re.fullmatch(r"[1-9][0-9]{0,8}", self._project.settings.variable(client.TEXT_CAP_VARIABLE))
        return as_sent(text, int(asked[0]) if asked else client.TEXT_CAP)

    def _size(self, size: client.Tokens | None) -> int:
        return size.on(self._inputs.model) if size else 0

    def _clients_additions(self) -> Iterator[Entry]:
        records = self.measured.values()
        if any(record.instructions or record.withheld for record in records):
            yield self._addition(
                "(header of the instructions)", "a server has instructions", client.INSTRUCTIONS_HEADER
            )
        if any(record.is_missing for record in records):
            yield self._addition("(notice of failed servers)", "a server cannot start", client.FAILURE_NOTICE)
        if any(tool.rejection for record in records for tool in record.tools):
            yield self._addition("(notice of rejected tools)", "a tool's schema is invalid", client.REJECTION_NOTICE)
        if any(record.has_resources for record in records):
            tools = {name: size for name, size in client.RESOURCE_TOOLS.items() if not self._is_denied(name)}
            cause = "a server offers resources"
            if not self.switches:
                yield self._addition("(names of the resource tools)", cause, text="\n".join(tools))
            if self.switches or self.is_below_auto_threshold:
                yield from (self._addition(name, cause, size) for name, size in tools.items())

    def _addition(self, name: str, cause: str, size: client.Tokens | None = None, text: str = "") -> Entry:
        tokens = self._size(size)
        entry = partial(Entry, count=self._inputs.count, origin=CLIENT, basis=Basis.MEASURED, recorded_tokens=tokens)
        return entry(Kind.MCP, When.STARTUP, self._project.folder, name, f"the client adds it because {cause}", text)
