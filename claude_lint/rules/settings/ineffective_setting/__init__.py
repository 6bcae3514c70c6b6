from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.rule import Context, Rule
from claude_lint.rules.settings.ineffective_setting import keys, permissions, servers, values

_PLUGIN = {".claude-plugin/plugin.json": '{"name": "kit"}', "a.js": ""}


def _settings(text: str) -> dict[str, str]:
    return {
        ".claude/settings.json": f"{{{text}}}\n",
        ".claude/output-styles/terse.md": "---\nname: Terse\n---\nBe so.\n",
    }


def _server(fields: str, name: str = "tickets") -> dict[str, str]:
    return {".mcp.json": f'{{"mcpServers": {{"{name}": {{{fields}}}}}}}\n'}


def _timeouts(*timeouts: int) -> dict[str, str]:
    hooks = ",\n".join(f'{{"type": "command", "command": "make", "timeout": {timeout}}}' for timeout in timeouts)
    return _settings(f'"hooks": {{"Stop": [{{"hooks": [\n{hooks}\n]}}]}}')


class IneffectiveSetting(Rule):
    """A setting is accepted, but does not do what it says.

    - `claudeMdExcludes` is matched against absolute paths. A relative pattern excludes nothing, and one for
      worktrees leaves a session that starts in one without instructions.
    - `$PATH` is not expanded under `env`, nor is `${CLAUDE_PROJECT_DIR}` in a project's `.mcp.json`.
    - `CLAUDE_CODE_AUTO_COMPACT_WINDOW=500k` is read as 500, then raised to 100,000. A hook's `timeout` is in seconds.
    - `outputStyle` must be a style's exact name. A permission rule such as `Write(path)` is never consulted.
    - `mcpServers` is read only from `.mcp.json`. `disabled` does not stop a server, a malformed one is skipped,
      and a plugin's cannot start without the file that it names under `${CLAUDE_PLUGIN_ROOT}`.
    - Some keys are read only from a user's own settings, or from managed ones. Unknown keys are not reported.

    Where the meaning is plain, the fix corrects the value. It is unsafe if anything would start or stop loading.
    """

    name = "ineffective-setting"
    code = "SET002"
    is_silent_failure = True
    invalid = (
        {".claude/settings.json": '{"env": {"CLAUDE_CODE_AUTO_COMPACT_WINDOW": "500k"}}\n'},
        _settings('"claudeMdExcludes": ["vendor/CLAUDE.md"]'),
        _settings('"outputStyle": "terse"'),
        _settings('"mcpServers": {"tickets": {"command": "tickets-mcp"}}'),
        _settings('"autoCompactWindow": 500'),
        _settings('"permissions": {"denny": ["Read(.env)"]}'),
        _settings('"permissions": {"deny": ["Raed(.env)"]}'),
        _settings('"permissions": {"deny": ["Read(.env)"]}, "permissions": {}'),
        _server('"url": "https://example.com/mcp"'),
        _server('"type": "HTTP", "url": "https://example.com/mcp"'),
        _settings('"permissions": {"deny": ["Write(.env)"]}'),
        _settings('"permisions": {"deny": ["Edit(.env)"]}'),
        _settings('"outputStyle": "Pirate"'),
        _settings('"hooks": "./hooks.json"'),
        _timeouts(10_000, 2_500),
        _server('"command": "tickets-mcp", "disabled": true'),
        _settings('"permissions": {"defaultMode": "bypassPermissions"}'),
        _settings('"allowManagedHooksOnly": true, "sandbox": {"network": {"strictAllowlist": true}}'),
        _settings('"env": {"PATH": "./bin:$PATH", "NOTES": "${HOME}/notes"}'),
        {**_settings('"claudeMdExcludes": ["**/.claude/worktrees/**"]'), "CLAUDE.md": "Be brief.\n"},
        _server('"command": "node", "args": ["${CLAUDE_PROJECT_DIR}/tickets.js"]'),
        _server('"command": "node", "args": ["--no-warnings", "${CLAUDE_PLUGIN_ROOT}/gone.js"]') | _PLUGIN,
    )
    valid = (
        _settings('"env": {"PASSWORD": "pa$SWORD", "PRICE": "$5"}, "claudeMdExcludes": ["**/worktrees/*/docs/**"]'),
        _server('"command": "sh", "args": ["-c", "node ${CLAUDE_PROJECT_DIR}/tickets.js"]'),
        _server('"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/a.js", "${CLAUDE_PROJECT_DIR}"]') | _PLUGIN,
        _server('"url": "https://example.com/mcp"', "_example"),
        _settings('"permissions": {"allow": ["Write(src/*.ts)", "Edit(src/**)"]}'),
        {".mcp.json": '{"mcpServers": {"note": "Fill these in.", "mail": {"type": "http", "url": ""}}}\n'},
        _settings('"claudeMdExcludes": ["**/vendor/CLAUDE.md"], "outputStyle": "Terse", "autoCompactWindow": 500000'),
        _settings('"permissions": {"deny": ["Write(.env)", "Edit(.env)", "ToolFromNextYear(x)"]}'),
        _timeouts(30, 900, 1_200, 1_800, 3_600),
        _server('"command": "tickets-mcp", "disabled": false'),
        _server('"command": "tickets-mcp", "disabled": true') | _settings('"disabledMcpjsonServers": ["tickets"]'),
        _settings('"permissions": {"defaultMode": "acceptEdits"}, "allowManagedHooksOnly": false'),
        _settings('"outputStyle": "explanatory"'),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        yield from servers.problems(context.project)
        for file in context.project.settings.files:
            yield from keys.problems(file)
            yield from values.problems(context.project, file)
            yield from permissions.problems(file)
