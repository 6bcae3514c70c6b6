import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from claude_lint.client import settings as client
from claude_lint.client import variables
from claude_lint.client.extensions import BUILT_IN_STYLES
from claude_lint.finding import Edit, Fix, Problem, Related, Severity
from claude_lint.judgement.permissions import why_never_consulted
from claude_lint.project import Project
from claude_lint.project.edits import replace_string
from claude_lint.project.mcp import Server, lacks_type
from claude_lint.project.origin import Scope
from claude_lint.project.settings import SettingsFile, read_compact_variable
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.syntax.node import Node
from claude_lint.wording import listed, near_miss, plural, quoted

_ELSEWHERE = {
    "mcpServers": ("these servers do not start", "move it to `.mcp.json`"),
    "claudeMd": ("this text is not sent", "put it in CLAUDE.md; the key works only in managed settings"),
    "allowedTools": ("nothing is pre-approved", "write `permissions.allow`"),
    "disallowedTools": ("nothing is denied", "write `permissions.deny`"),
    **dict.fromkeys(("allow", "ask", "deny", "defaultMode"), ("it has no effect", "move it under `permissions`")),
}
_WITH_UNIT = deferred(r"(\d{1,4}(?:\.\d{1,3})?) ?([km])", re.IGNORECASE)


def _settings(text: str) -> dict[str, str]:
    return {
        ".claude/settings.json": f"{{{text}}}\n",
        ".claude/output-styles/terse.md": "---\nname: Terse\n---\nBe so.\n",
    }


def _timeouts(*timeouts: int) -> dict[str, str]:
    hooks = ",\n".join(f'{{"type": "command", "command": "make", "timeout": {timeout}}}' for timeout in timeouts)
    return _settings(f'"hooks": {{"Stop": [{{"hooks": [\n{hooks}\n]}}]}}')


class IneffectiveSetting(Rule):
    """A setting is accepted, but does not do what it says.

    `claudeMdExcludes` is matched against absolute paths, so a relative pattern excludes nothing.
    `outputStyle` must be a style's exact name. `mcpServers` is read only from `.mcp.json`.
    `CLAUDE_CODE_AUTO_COMPACT_WINDOW=500k` is read as 500, then raised to 100,000. A permission rule such as
    `Write(path)` is never consulted. A hook's `timeout` is in seconds. `disabled` does not stop a server, and a
    malformed server entry is skipped. Some keys are read only from a user's own settings, or from managed ones. Keys
    that are merely unknown are not reported.

    Where the meaning is plain, the fix corrects the value. It is unsafe if it would exclude a file, hide a
    skill or bring a key into effect.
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
        {".mcp.json": '{"mcpServers": {"tickets": {"url": "https://example.com/mcp"}}}\n'},
        {".mcp.json": '{"mcpServers": {"tickets": {"type": "HTTP", "url": "https://example.com/mcp"}}}\n'},
        _settings('"permissions": {"deny": ["Write(.env)"]}'),
        _settings('"permisions": {"deny": ["Edit(.env)"]}'),
        _settings('"outputStyle": "Pirate"'),
        _settings('"hooks": "./hooks.json"'),
        _timeouts(10_000, 2_500),
        {".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-mcp", "disabled": true}}}\n'},
        _settings('"permissions": {"defaultMode": "bypassPermissions"}'),
        _settings('"allowManagedHooksOnly": true, "sandbox": {"network": {"strictAllowlist": true}}'),
    )
    valid = (
        {".mcp.json": '{"mcpServers": {"note": "Fill these in.", "mail": {"type": "http", "url": ""}}}\n'},
        _settings('"claudeMdExcludes": ["**/vendor/CLAUDE.md"], "outputStyle": "Terse", "autoCompactWindow": 500000'),
        _settings('"permissions": {"deny": ["Write(.env)", "Edit(.env)", "ToolFromNextYear(x)"]}'),
        _timeouts(30, 900, 1_200, 1_800, 3_600),
        {".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-mcp", "disabled": false}}}\n'},
        {
            ".mcp.json": '{"mcpServers": {"tickets": {"command": "tickets-mcp", "disabled": true}}}\n',
            **_settings('"disabledMcpjsonServers": ["tickets"]'),
        },
        _settings('"permissions": {"defaultMode": "acceptEdits"}, "allowManagedHooksOnly": false'),
        _settings('"outputStyle": "explanatory"'),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        yield from _servers(context.project)
        for file in context.project.settings.files:
            for key in file.overwritten_keys:
                yield Problem(
                    key, f"{quoted(key.text)} stands again further down, so this value is lost", "merge the two"
                )
            yield from _milliseconds(file)
            if file.layer in (Scope.PROJECT, Scope.LOCAL):
                yield from _not_for_projects(file.root)
            if file.layer is not Scope.PLUGIN:
                for find in (_keys, _excludes, _compact_window, _permissions):
                    yield from find(file.root)
                yield from _names(context.project, file.root)


def _corrected(node: Node, message: str, meant: str, *, is_safe: bool = False) -> Problem:
    return Problem(
        node.span, message, f"write `{meant}`", fix=Fix(f"write `{meant}`", replace_string(node.span, meant), is_safe)
    )


def _keys(root: Node) -> Iterator[Problem]:
    for key, node in root.members.items():
        if key in _ELSEWHERE and node.value:
            consequence, advice = _ELSEWHERE[key]
            yield Problem(node.anchor, f"`{key}` is not read here, so {consequence}", advice)
    hooks = root.get("hooks")
    if hooks.string or any(item.string for item in hooks.items):
        yield Problem(hooks.span, "`hooks` cannot name a file, so it is ignored", "write the hooks here, by event")
    for parent, known in ((root, client.KEYS), (root.get("permissions"), client.PERMISSION_KEYS)):
        for key, node in parent.members.items():
            meant = None if key in known else near_miss(key, known)
            if meant and meant not in parent.members and key != f"{meant}s":
                fix = Fix(f"rename `{key}` to `{meant}`", replace_string(node.anchor, meant))
                yield Problem(node.anchor, f"`{key}` is not a setting, so it is ignored", f"write `{meant}`", fix=fix)


def _servers(project: Project) -> Iterator[Problem]:
    turned_off = project.settings.strings("disabledMcpjsonServers")
    for file in project.mcp_files:
        still_on = {
            name: server.get("disabled").anchor
            for name, server in file.servers.items()
            if server.get("disabled").value is True and name not in turned_off
        }
        if still_on:
            first, *others = still_on.values()
            yield Problem(
                first,
                f"`disabled` is ignored, so the client still starts {listed([*map(quoted, still_on)])}",
                "remove the entry, or name it under `disabledMcpjsonServers` in the settings",
                related=tuple(Related(span, "ignored too") for span in others),
            )
    for file in project.mcp_files:
        for name, node in file.servers.items():
            yield from _skipped_server(Server.of(name, node, file.origin), node)


def _skipped_server(server: Server, node: Node) -> Iterator[Problem]:
    is_placeholder = not node.members or "" in (server.fields.get("url"), server.fields.get("command"))
    if lacks_type(node):
        message = f"{quoted(server.key)} has a `url` but no `type`, so it is skipped"
        yield Problem(node.anchor, message, 'add `"type": "http"`, or `"sse"` for an older server')
    elif server.fault and not is_placeholder:
        yield Problem(node.anchor, f"{quoted(server.key)} is skipped: {server.fault}", "correct the entry")


def _milliseconds(file: SettingsFile) -> Iterator[Problem]:
    timeouts = (hook.handler.get("timeout") for hook in file.hooks.hooks)
    # Whoever means a long time writes whole minutes, as in 1800 or 3600. Milliseconds come in 500s.
    suspects = {node.span: n for node in timeouts if (n := node.number or 0) >= 1_000 and n % 500 == 0}
    if suspects:
        (first, seconds), *others = suspects.items()
        edits = tuple(Edit(span, f"{number / 1_000:g}") for span, number in suspects.items())
        yield Problem(
            first,
            f"`timeout` is in seconds, so a hook that hangs gets {seconds / 60:,.0f} minutes",
            f"if milliseconds were meant, write `{edits[0].text}`",
            fix=Fix("give the timeouts in seconds", edits),
            related=tuple(Related(span, "in seconds too") for span, _ in others),
            subject="timeout",
        )


def _not_for_projects(root: Node) -> Iterator[Problem]:
    for keys, home in ((client.MANAGED_KEYS, "managed settings"), (client.USER_KEYS, "`~/.claude/settings.json`")):
        for key in keys:
            if (node := root.get(*key.split("."))).value:
                yield Problem(node.anchor, f"a project may not set `{key}`, so it is ignored", f"move it to {home}")
    if (mode := root.get("permissions", "defaultMode")).string in client.USER_MODES:
        message = f"a project may not choose the mode `{mode.string}`, so it is ignored"
        yield Problem(mode.span, message, "set it in `~/.claude/settings.json`, or pass `--permission-mode`")


def _excludes(root: Node) -> Iterator[Problem]:
    for node in root.get("claudeMdExcludes").items:
        if node.string and not re.match(r"\*\*|[/!{]|[A-Za-z]:", node.string):
            message = f"{quoted(node.string)} excludes nothing, because it is matched against absolute paths"
            meant = (
                "**/" + node.string.removeprefix("./").removeprefix("~/") + ("**" if node.string.endswith("/") else "")
            )
            yield _corrected(node, message, meant)
        elif node.string.endswith("/"):
            yield _corrected(node, f"{quoted(node.string)} excludes nothing: a folder needs `/**`", node.string + "**")


def _compact_window(root: Node) -> Iterator[Problem]:
    low, high = client.AUTO_COMPACT_MIN, client.AUTO_COMPACT_MAX
    advice = f"write a number from {low} to {high}, in digits alone"
    variable = root.get("env", variables.AUTO_COMPACT_WINDOW)
    reading = read_compact_variable(variable.as_text)
    if variable.as_text and not (reading and low <= reading[0] <= high):
        read_as = "is read as {:,}, then moved to {:,}".format(*reading) if reading else "is ignored"
        message = f"{quoted(variable.as_text)} {read_as}"
        unit = _WITH_UNIT.fullmatch(variable.as_text.strip())
        meant = int(float(unit[1]) * (1_000 if unit[2] in "kK" else 1_000_000)) if unit else 0
        yield (
            _corrected(variable, message, str(meant), is_safe=True)
            if low <= meant <= high
            else Problem(variable.span, message, advice)
        )
    setting = root.get("autoCompactWindow")
    if setting.value is not None and not low <= (setting.number or 0) <= high:
        yield Problem(setting.span, "`autoCompactWindow` is out of range or not a number, so it is ignored", advice)


def _permissions(root: Node) -> Iterator[Problem]:
    for verdict in ("deny", "ask", "allow"):
        rules = root.get("permissions", verdict).items
        written = {rule.string for rule in rules}
        groups: dict[str, list[tuple[Node, str]]] = defaultdict(list)
        for rule in rules:
            if (flaw := why_never_consulted(rule.string, verdict)) and flaw.meant not in written:
                groups[flaw.reason].append((rule, flaw.meant))
        for reason, ((rule, meant), *others) in groups.items():
            also = f", like {plural(len(others), 'other')}" if others else ""
            yield Problem(
                rule.span,
                f"the {verdict} rule {quoted(rule.string or rule.span.text)} is never consulted{also}: {reason}",
                f"write `{meant}`" if meant else "correct or remove it",
                related=tuple(Related(other.span, "never consulted either") for other, _ in others),
            )


def _names(project: Project, root: Node) -> Iterator[Problem]:
    style, names = root.get("outputStyle"), [*(style.name for style in project.styles), *BUILT_IN_STYLES[1:]]
    if (
        style.string
        and style.string not in names
        and style.string.lower() not in map(str.lower, BUILT_IN_STYLES)
        and ":" not in style.string
    ):
        message = f"no output style is named {quoted(style.string)}, so none is applied"
        by_file = {posixpath.basename(own.path).removesuffix(".md"): own.name for own in project.styles}
        if meant := by_file.get(style.string) or near_miss(style.string, names):
            yield _corrected(style, message, meant)
        else:
            advice = "add it under `.claude/output-styles`, unless everyone has it in their home directory"
            yield Problem(style.span, message, advice, severity=Severity.NOTE)
    folders = {skill.alias: skill.name for skill in project.skills if skill.alias}
    for key, node in root.get("skillOverrides").members.items():
        if key in folders and all(skill.name != key for skill in project.skills):
            message = f"overrides go by a skill's folder, not its `name`, so {quoted(key)} has no effect"
            yield _corrected(node._replace(span=node.anchor), message, folders[key])
