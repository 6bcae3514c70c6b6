from collections import Counter
from collections.abc import Iterable, Iterator, Mapping

from claude_lint.client import variables
from claude_lint.finding import Problem, Severity
from claude_lint.ledger import Ledger
from claude_lint.ledger.sources.servers import EagerSwitch, Servers
from claude_lint.ledger.sources.tools import auto_search_percent
from claude_lint.rule import Context, Rule


class EagerMcp(Rule):
    """A setting loads MCP tool schemas up front.

    With tool search, an MCP tool costs one line until Claude needs it. Without it, every tool's description
    and schema is in every request, and Claude Code's own deferred tools come too. `alwaysLoad` on one server,
    and a gateway's settings that switch tool search off as a side effect, are notes. Where there is no gateway,
    `costly-setting` reports those instead. After `claude-lint measure`, each finding gives its saving.
    """

    name = "eager-mcp"
    code = "MCP001"
    invalid = (
        {".claude/settings.json": '{"env": {"ENABLE_TOOL_SEARCH": "false"}}\n'},
        {".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-mcp", "alwaysLoad": true}}}\n'},
        {
            ".claude/settings.json": '{"env": {"ANTHROPIC_BASE_URL": "https://gateway.example.com"}}\n',
            ".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-mcp"}}}\n',
        },
    )
    valid = (
        {".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-mcp"}}}\n'},
        {".mcp.json": '{"mcpServers": {"skipped": {"url": "https://example.com/mcp", "alwaysLoad": true}}}\n'},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        servers = context.ledger.servers
        for switch in servers.switches:
            if _is_a_costly_setting(context.ledger, switch):
                continue
            message = f"{switch.name} turns tool search off, so every MCP tool's schema loads on every request"
            problem = Problem(
                switch.span, message, saves=_savings(servers, servers.running.keys() - servers.always_loaded)
            )
            if not switch.is_side_effect:
                yield problem._replace(help="remove it, and set `alwaysLoad` on a server that needs it")
            elif servers.running:
                yield problem._replace(help="keep it only if your gateway needs it", severity=Severity.NOTE)
        for name, span in servers.always_loaded.items():
            message = f"every tool schema of `{name}` loads on every request"
            advice = "remove `alwaysLoad`, unless Claude uses these tools in most sessions"
            saves = None if servers.switches else _savings(servers, [name])
            yield Problem(span, message, advice, severity=Severity.NOTE, subject=name, saves=saves)


def _savings(servers: Servers, names: Iterable[str]) -> Mapping[str, int] | None:
    saved: Counter[str] = Counter()
    for name in names:
        saved[servers.running[name].path] += servers.saved_by_deferring(name)
    return +saved or None


def _is_a_costly_setting(ledger: Ledger, switch: EagerSwitch) -> bool:
    """That rule reports it, and one cause should be one finding."""
    settings = ledger.project.settings
    if switch.span == settings.get("env", variables.TOOL_SEARCH).anchor:
        return auto_search_percent(settings) > 0
    is_betas = switch.span == settings.get("env", variables.NO_BETAS).anchor
    return is_betas and len(ledger.servers.switches) == 1 and not any(map(settings.is_on, variables.OTHER_PROVIDERS))
