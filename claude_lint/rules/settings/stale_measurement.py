from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.project.records import RECORDS_FILE, remedy_for
from claude_lint.rule import Context, Rule
from claude_lint.source import Source
from claude_lint.wording import quoted

_DECLARED = '{"mcpServers": {"tickets": {"command": "tickets-mcp", "args": [%s]}}}\n'
_RECORDED = '{"version": 1, "servers": [{"file": ".mcp.json", "name": "tickets", "entry": "1941e167673d"}]}\n'
_HOOK = '{"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "%s"}]}]}}\n'
_HOOK_RECORDED = (
    '{"version": 2, "hooks": [{"file": ".claude/settings.json", "event": "SessionStart", "position": 1,\n'
    '  "command": "1707634ef2c7", "scripts": "4f53cda18c2b", "tokens": [60, 45]}]}\n'
)


class StaleMeasurement(Rule):
    """The record of an MCP server or a hook is out of date, or cannot be read.

    `claude-lint measure` records what each server adds, and totals and budgets count that record. If the server's
    command, arguments, variables, address or headers have changed since, the old record still counts, but may be
    wrong. The same holds for `measure --hooks`, when a hook's command or one of its scripts has changed.
    If the file cannot be read, none of its records counts. What was never measured is not reported.
    """

    name = "stale-measurement"
    code = "MCP002"
    invalid = (
        {".mcp.json": _DECLARED % '"--all-tools"', RECORDS_FILE: _RECORDED},
        {".mcp.json": _DECLARED % "", RECORDS_FILE: "<<<<<<< HEAD\n" + _RECORDED},
        {".mcp.json": _DECLARED % "", RECORDS_FILE: '{"version": 99}\n'},
        {".claude/settings.json": _HOOK % "git log", RECORDS_FILE: _HOOK_RECORDED},
    )
    valid = (
        {".mcp.json": _DECLARED % "", RECORDS_FILE: _RECORDED},
        {".mcp.json": _DECLARED % ""},
        {".claude/settings.json": _HOOK % "git status", RECORDS_FILE: _HOOK_RECORDED},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        servers = context.ledger.servers
        for server in filter(servers.is_stale, servers.started):
            message = f"{quoted(server.name)} has changed since it was measured, so its size may be wrong"
            span = servers.running[server.name].span
            yield Problem(span, message, f"run `{servers.command_for(server)}`", subject=server.name)
        for hook in context.ledger.measured_hooks.stale:
            entry = hook.run.entry
            message = f"this {hook.run.hook.event} hook has changed since it was measured, so its size may be wrong"
            yield Problem(entry.span, message, f"run `{hook.measuring_command}`", subject=hook.command_digest)
        for path, damage in context.project.records.damaged.items():
            message = f"this file {damage}, so what it records is not counted"
            yield Problem(Source(path).span(0, 0), message, remedy_for(damage), subject="unreadable")
