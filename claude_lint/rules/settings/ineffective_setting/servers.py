"""MCP servers that do not start, or start although they are switched off."""

import re
from collections.abc import Iterator

from claude_lint.finding import Fix, Problem, Related
from claude_lint.project import Project
from claude_lint.project.edits import replace_string
from claude_lint.project.mcp import McpFile, Server
from claude_lint.project.origin import Scope
from claude_lint.regexes import deferred
from claude_lint.syntax.node import Node
from claude_lint.tree import Tree
from claude_lint.wording import listed, quoted

_PROJECT_FOLDER = deferred(r"\$(?:\{CLAUDE_PROJECT_DIR\}|CLAUDE_PROJECT_DIR\b)")
_PLUGIN_FILE = deferred(r"\$\{CLAUDE_PLUGIN_ROOT\}/([^$*]+)")


def problems(project: Project) -> Iterator[Problem]:
    for file in project.mcp_files:
        yield from _still_on(file, project.settings.strings("disabledMcpjsonServers"))
        for name, node in file.servers.items():
            server = Server.of(name, node, file.origin)
            if server.fault:
                yield from _skipped(server, node)
            elif file.origin.scope is Scope.PLUGIN:
                yield from _without_its_file(project.tree, server, node)
            else:
                yield from _unexpanded(server, node)


def _still_on(file: McpFile, turned_off: list[str]) -> Iterator[Problem]:
    switches = {name: server.get("disabled") for name, server in file.servers.items() if name not in turned_off}
    if still_on := {name: switch.anchor for name, switch in switches.items() if switch.value is True}:
        first, *others = still_on.values()
        yield Problem(
            first,
            f"`disabled` is ignored, so Claude Code still starts {listed([*map(quoted, still_on)])}",
            "remove the entry, or name it under `disabledMcpjsonServers` in the settings",
            related=tuple(Related(span, "ignored too") for span in others),
        )


def _skipped(server: Server, node: Node) -> Iterator[Problem]:
    """Less comments and placeholders."""
    if node.members and server.key[:1].isalnum() and "" not in (node.get("url").value, node.get("command").value):
        lacks_type = "url" in node.members and "type" not in node.members
        advice = 'add `"type": "http"`, or `"sse"` for an older server' if lacks_type else "correct the entry"
        yield Problem(node.anchor, f"{quoted(server.key)} is skipped: {server.fault}", advice)


def _without_its_file(tree: Tree, server: Server, node: Node) -> Iterator[Problem]:
    """Only the program and its script count, since a later argument may name a file to be written."""
    operands = [word for word in node.get("args").items if not word.string.startswith("-")]
    for word in (node.get("command"), *operands[:1]):
        path = tree.join(server.origin.folder, match[1]) if (match := _PLUGIN_FILE.fullmatch(word.string)) else "."
        if not (tree.kind(path) or tree.is_absent(path) or tree.would_ignore(path)):
            yield Problem(word.span, f"{quoted(server.key)} cannot start: there is no {path}", "correct the path")


def _unexpanded(server: Server, node: Node) -> Iterator[Problem]:
    """The server does get the variable, so a shell that is given a script expands it."""
    is_script = any(re.fullmatch(r"-l?c", word) for word in server.target)
    words = [node.get("command"), *([] if is_script else node.get("args").items), *node.get("env").members.values()]
    if found := [word for word in words if _PROJECT_FOLDER.search(word.string)]:
        meant = "${CLAUDE_PROJECT_DIR:-.}"
        edits = (edit for word in found for edit in replace_string(word.span, _PROJECT_FOLDER.sub(meant, word.string)))
        message = f"`CLAUDE_PROJECT_DIR` is not expanded here, so {quoted(server.key)} gets a path that does not exist"
        advice = f"write `{meant}`, which falls back to the folder where Claude Code starts"
        yield Problem(found[0].span, message, advice, fix=Fix(f"write `{meant}`", tuple(edits)), subject=server.key)
