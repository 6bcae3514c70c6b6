"""Files in a project's top folder and its `.claude` that look like configuration, but are never read."""

from itertools import islice

from claude_lint.client.memory import LOCAL_FILE
from claude_lint.project.reader import Reader, Skipped
from claude_lint.source import BOM
from claude_lint.wording import near_miss

_IGNORE_FILE = ".claudeignore"
_SHARED_SETTINGS = ".claude/settings.json"
_MAX_HOOK_FILES = 100
_MEMORY_NAMES = {name.lower(): name for name in ("CLAUDE.md", LOCAL_FILE, "AGENTS.md")}
_FOLDER_KINDS = {"rules": "rule", "skills": "skill", "commands": "command", "agents": "agent"}
_HOOKS = ("hook", "a project's hooks are read only from its settings", "move them under `hooks` in `settings.json`")
_MCP = ("mcp", "servers are read only from `.mcp.json` in the project's top folder", "move it there")
_SETTINGS = ("setting", "only `settings.json` and `settings.local.json` are read", "rename it, as strict JSON")
# Each with whether it is often deliberate: passed with --mcp-config, or named by a plugin manifest.
_NEVER_READ = {
    LOCAL_FILE: ("memory", f"`{LOCAL_FILE}` is not read inside `.claude`", "move it up one folder", False),
    "hooks.json": (*_HOOKS, False),
    "hooks/hooks.json": (*_HOOKS, True),
    ".mcp.json": (*_MCP, False),
    "mcp.json": (*_MCP, True),
    **dict.fromkeys(("setting.json", "settings.jsonc", "settings.yaml", "settings.yml"), (*_SETTINGS, False)),
}


def note_misplaced(reader: Reader) -> None:
    tree, folder = reader.tree, reader.origin.folder
    dot_claude = tree.join(folder, ".claude")
    has_claude_md = any("CLAUDE.md" in tree.names(place) for place in (folder, dot_claude))
    for place in (folder, dot_claude):
        names = tree.names(place)
        for name in names:
            proper = _MEMORY_NAMES.get(name.lower().removesuffix(".txt"), name)
            # Beside a CLAUDE.md, no AGENTS.md would load, so `agents.md` is some other document.
            if proper not in names and not (proper == "AGENTS.md" and has_claude_md):
                reason = f"the name must be exactly `{proper}`, at least where letter case matters, as on Linux"
                reader.note(Skipped(tree.join(place, name), "memory", reason, "rename it"))
    for name, (kind, reason, remedy, is_often_deliberate) in _NEVER_READ.items():
        if tree.is_file(path := tree.join(dot_claude, name)):
            reader.note(Skipped(path, kind, reason, remedy, is_often_deliberate))
    _note_ignore_file(reader)
    _note_settings_above(reader)
    for name in tree.names(dot_claude):
        if meant := near_miss(name, _FOLDER_KINDS):
            reason, remedy = f"the folder must be named `{meant}`", f"rename `{name}` to `{meant}`"
            for path in tree.walk(tree.join(dot_claude, name)):
                if path.endswith(".md"):
                    reader.note(Skipped(path, _FOLDER_KINDS[meant], reason, remedy))


def _note_ignore_file(reader: Reader) -> None:
    tree, folder = reader.tree, reader.origin.folder
    path = tree.join(folder, _IGNORE_FILE)
    source = reader.source(path)
    if not source or all(line.strip()[:1] in ("", "#") for line in source.text.removeprefix(BOM).splitlines()):
        return
    hooks = islice(tree.walk(tree.join(folder, ".claude/hooks")), _MAX_HOOK_FILES)
    # These files are only being searched, so one that cannot be read is not for `reader` to report.
    readers = filter(None, map(Reader(tree, reader.origin).source, [tree.join(folder, _SHARED_SETTINGS), *hooks]))
    if not any(_IGNORE_FILE in each.text for each in readers):
        reason = f"Claude Code knows no `{_IGNORE_FILE}`, so Claude can read all that it lists"
        remedy = "add `Read(…)` rules to `permissions.deny` for what must stay unread, and delete this file"
        reader.note(Skipped(path, "setting", reason, remedy))


def _note_settings_above(reader: Reader) -> None:
    tree = reader.tree
    own = tree.join(reader.origin.folder, _SHARED_SETTINGS)
    if tree.resolve(own) == tree.resolve(_SHARED_SETTINGS):
        return
    parsed = Reader(tree, reader.origin).json(_SHARED_SETTINGS)
    if parsed and (parsed.root.get("hooks").value or parsed.root.get("permissions", "deny").value):
        reason = f"a session started in {reader.origin.folder}/ reads only that folder's `{_SHARED_SETTINGS}`"
        remedy = f"start at the top of the repository, or repeat its hooks and deny rules in {own}"
        reader.note(Skipped(_SHARED_SETTINGS, "setting", reason, remedy, is_often_deliberate=tree.is_file(own)))
