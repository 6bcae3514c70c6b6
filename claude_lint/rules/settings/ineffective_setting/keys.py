"""Keys that are not read where they stand."""

from collections.abc import Iterator

from claude_lint.client import settings as client
from claude_lint.finding import Fix, Problem
from claude_lint.project.edits import replace_string
from claude_lint.project.origin import Scope
from claude_lint.project.settings import SettingsFile
from claude_lint.syntax.node import Node
from claude_lint.wording import near_miss, quoted

_ELSEWHERE = {
    "mcpServers": ("these servers do not start", "move it to `.mcp.json`"),
    "claudeMd": ("this text is not sent", "put it in CLAUDE.md; the key works only in managed settings"),
    "allowedTools": ("nothing is pre-approved", "write `permissions.allow`"),
    "disallowedTools": ("nothing is denied", "write `permissions.deny`"),
    **dict.fromkeys(("allow", "ask", "deny", "defaultMode"), ("it has no effect", "move it under `permissions`")),
}


def problems(file: SettingsFile) -> Iterator[Problem]:
    for key in file.overwritten_keys:
        yield Problem(key, f"{quoted(key.text)} stands again further down, so this value is lost", "merge the two")
    if file.layer is not Scope.PLUGIN:
        yield from _unread(file.root)
    if file.layer in (Scope.PROJECT, Scope.LOCAL):
        yield from _not_for_projects(file.root)


def _unread(root: Node) -> Iterator[Problem]:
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


def _not_for_projects(root: Node) -> Iterator[Problem]:
    for keys, home in ((client.MANAGED_KEYS, "managed settings"), (client.USER_KEYS, "`~/.claude/settings.json`")):
        for key in keys:
            if (node := root.get(*key.split("."))).value:
                yield Problem(node.anchor, f"a project may not set `{key}`, so it is ignored", f"move it to {home}")
    if (mode := root.get("permissions", "defaultMode")).string in client.USER_MODES:
        message = f"a project may not choose the mode `{mode.string}`, so it is ignored"
        yield Problem(mode.span, message, "set it in `~/.claude/settings.json`, or pass `--permission-mode`")
