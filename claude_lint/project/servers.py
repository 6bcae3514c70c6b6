"""Which of the declared MCP servers the client starts."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from claude_lint.client import mcp as client
from claude_lint.project.mcp import McpFile, Server
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.project import Project
from claude_lint.project.reader import Reader
from claude_lint.project.user import main_worktree
from claude_lint.syntax.node import Node


class Idle(NamedTuple):
    """A server that is declared and does not start."""

    server: Server
    reason: str
    rival: Server | None = None
    """The one that starts instead, if it differs."""


def choose_servers(project: Project) -> tuple[list[Server], list[Idle]]:
    started: dict[str, Server] = {}
    idle = []
    for server in _declared(project):
        if reason := server.fault or _switched_off(project, server):
            idle.append(Idle(server, reason))
        elif (rival := started.get(server.name)) and rival.digest == server.digest:
            idle.append(Idle(server, f"{project.tree.label(rival.path)} declares it in the same way"))
        elif rival:
            idle.append(Idle(server, f"a server of the same name in {project.tree.label(rival.path)} wins", rival))
        elif twin := _twin_of(project, server, list(started.values())):
            idle.append(Idle(server, f"`{twin.name}` is the same server", twin))
        else:
            started[server.name] = server
    return list(started.values()), idle


def _declared(project: Project) -> Iterator[Server]:
    """In the order in which they win a clash."""
    files = [file for file in (*project.mcp_files, *_files_above(project)) if not file.faults]
    servers = [Server.of(key, node, file.origin) for file in files for key, node in file.servers.items()]
    yield from _personal(project, Scope.LOCAL, _own_state(project, "mcpServers"))
    yield from (server for server in servers if server.origin.scope is not Scope.PLUGIN)
    yield from _personal(project, Scope.USER, project.state("mcpServers"))
    yield from (server for server in servers if server.origin.scope is Scope.PLUGIN)


def _files_above(project: Project) -> Iterator[McpFile]:
    """The client goes on looking past the repository's root."""
    tree = project.tree
    for folder in filter(tree.is_outside, reversed(project.ancestors)):
        reader = Reader(tree, Origin(Scope.PROJECT, folder))
        if parsed := reader.json(tree.join(folder, ".mcp.json")):
            yield McpFile.read(reader.origin, parsed)


def _own_state(project: Project, key: str) -> Any:
    if not project.client_state:
        return None
    own, main = (project.state("projects", root, key) for root in (project.tree.root, main_worktree(project.tree)))
    return own or main


def _personal(project: Project, scope: Scope, entries: Any) -> Iterator[Server]:
    if (home := project.tree.home) and isinstance(entries, dict) and not project.is_bare:
        origin = Origin(scope, home.path if scope is Scope.USER else ".")
        for key, fields in entries.items():
            yield Server(key, fields if isinstance(fields, dict) else {}, home.state_file, origin)


def _switched_off(project: Project, server: Server) -> str | None:
    settings, toggled = project.settings, _own_state(project, "disabledMcpServers")
    if server.origin.scope is Scope.PROJECT and server.name in settings.strings("disabledMcpjsonServers"):
        return "`disabledMcpjsonServers` lists it"
    if isinstance(toggled, list) and server.name in toggled:
        return "it is switched off in /mcp"
    if _is_listed(server, settings.each("deniedMcpServers")):
        return "`deniedMcpServers` lists it"
    if (allowed := settings.each("allowedMcpServers")) and not _is_listed(server, allowed):
        return "`allowedMcpServers` does not list it"
    return None


def _is_listed(server: Server, lists: list[Node]) -> bool:
    return any(
        item.get("serverName").string == server.name
        or [word.string for word in item.get("serverCommand").items] == server.target
        or (server.transport != "stdio" and fnmatchcase(server.target[0], item.get("serverUrl").string))
        for each in lists
        for item in each.items
    )


def _twin_of(project: Project, server: Server, started: list[Server]) -> Server | None:
    """Only a plugin's server gives way to another with the same command or address."""
    if server.origin.scope is not Scope.PLUGIN:
        return None
    root = project.tree.absolute(server.origin.folder)
    target = [word.replace(f"${{{client.PLUGIN_VARIABLE}}}", root) for word in server.target]
    return next((other for other in started if other.target == target), None)
