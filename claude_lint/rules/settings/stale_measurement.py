from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.project.records import RECORDS_FILE, remedy_for
from claude_lint.rule import Context, Rule
from claude_lint.source import Source
from claude_lint.wording import quoted

_DECLARED = '{"mcpServers": {"tickets": {"command": "tickets-mcp", "args": [%s]}}}\n'
_RECORDED = '{"version": 1, "servers": [{"file": ".mcp.json", "name": "tickets", "entry": "1941e167673d"}]}\n'


class StaleMeasurement(Rule):
    """The record of an MCP server is out of date, or cannot be read.

    `claude-lint measure` records what each server adds, and totals and budgets count that record. If the server's
    command, arguments, variables, address or headers have changed since, the old record still counts, but may be
    wrong. If the file cannot be read, its servers are left out. A server that was never measured is not reported.
    """

    name = "stale-measurement"
    code = "MCP002"
    invalid = (
        {".mcp.json": _DECLARED % '"--all-tools"', RECORDS_FILE: _RECORDED},
        {".mcp.json": _DECLARED % "", RECORDS_FILE: "<<<<<<< HEAD\n" + _RECORDED},
        {".mcp.json": _DECLARED % "", RECORDS_FILE: '{"version": 2}\n'},
    )
    valid = (
        {".mcp.json": _DECLARED % "", RECORDS_FILE: _RECORDED},
        {".mcp.json": _DECLARED % ""},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        servers = context.ledger.servers
        for server in filter(servers.is_stale, servers.started):
            message = f"{quoted(server.name)} has changed since it was measured, so its size may be wrong"
            span = servers.running[server.name].span
            yield Problem(span, message, f"run `{servers.command_for(server)}`", subject=server.name)
        for path, damage in servers.records.damaged.items():
            message = f"this file {damage}, so the servers that it records are not counted"
            yield Problem(Source(path).span(0, 0), message, remedy_for(damage), subject="unreadable")
