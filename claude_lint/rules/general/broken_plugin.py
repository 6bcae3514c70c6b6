from collections.abc import Iterator

from claude_lint.finding import Problem, Related, Severity
from claude_lint.project.components import Components
from claude_lint.rule import Context, Rule
from claude_lint.wording import quoted

_MANIFEST = ".claude-plugin/plugin.json"


class BrokenPlugin(Rule):
    """One mistake makes Claude Code drop a whole plugin.

    Its skills, commands, agents, hooks and servers are then all missing, and a session does not say so. The
    manifest must be strict JSON, with a `name` that has no space. Each path in it starts with `./`, and `agents`
    names files, not folders. A malformed hook under `PreToolUse` or `PermissionRequest` drops the plugin too, as
    does a marketplace entry with `strict: false` and components beside a manifest. A `hooks.json` without its
    `hooks` key loses only its hooks.

    A plugin that is dropped costs nothing, and its other files are checked once it loads.
    """

    name = "broken-plugin"
    code = "GEN009"
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = (
        {_MANIFEST: '{\n  "name": "kit",\n  "agents": "./agents",\n  "skills": "more"\n}\n'},
        {_MANIFEST: '{"name": "kit",}\n'},
        {_MANIFEST: '{"name": "my kit"}\n'},
        {_MANIFEST: '{"name": "kit", "mcpServers": {"docs": {"url": "https://example.com/mcp"}}}\n'},
        {_MANIFEST: '{"name": "kit"}', "hooks/hooks.json": '{"hooks": {"PreToolUse": [{"command": "./guard.sh"}]}}\n'},
        {"hooks/hooks.json": '{"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}\n'},
        {
            ".claude-plugin/marketplace.json": '{"plugins": [\n'
            '  {"name": "kit", "source": "./kit", "strict": false, "skills": ["./skills"]}\n]}\n',
            f"kit/{_MANIFEST}": '{"name": "kit"}\n',
        },
    )
    valid = (
        {_MANIFEST: '{"name": "kit", "agents": ["./scout.md"], "author": "Acme", "colour": "red"}\n'},
        {_MANIFEST: '{"name": "kit", "skills": ".", "hooks": {"PostToolUse": [{"command": "./format.sh"}]}}\n'},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        return (_problem(plugin) for plugin in context.project.components if plugin.defects)


def _problem(plugin: Components) -> Problem:
    first, *others = sorted(plugin.defects, key=lambda defect: not defect.is_fatal)
    if first.is_fatal:
        message = f"Claude Code drops the whole plugin {quoted(plugin.origin.name)}: {first.reason}"
    else:
        message = f"none of this file's hooks run: {first.reason}"
    related = tuple(Related(defect.span, defect.reason) for defect in others[:9])
    return Problem(first.span, message, first.remedy, related=related, subject=first.reason)
