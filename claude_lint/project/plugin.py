"""A plugin, seen as the project of someone who has installed it and nothing else."""

import posixpath
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from claude_lint.project.agents import Agent, find_agents
from claude_lint.project.mcp import McpFile
from claude_lint.project.project import Project
from claude_lint.project.reader import Misplaced, Reader
from claude_lint.project.settings import Settings, SettingsFile
from claude_lint.project.skills import SKILL_FILE, Skill, find_commands, find_skills
from claude_lint.project.styles import Style, find_styles
from claude_lint.project.workflows import Workflow, find_workflows
from claude_lint.source import Source
from claude_lint.syntax.json import Json
from claude_lint.syntax.node import Node
from claude_lint.tree import Tree

MANIFEST_FOLDER = ".claude-plugin"
_COMPONENTS = {"skills": "skill", "commands": "command", "agents": "agent", "hooks": "hook"}


class Plugin(Project):
    def __init__(self, tree: Tree, folder: str, offer: Node | None = None) -> None:
        """`offer` is its entry in a marketplace, which stands in for a missing manifest."""
        super().__init__(tree, folder)
        own = _read_manifest(self.reader, folder, "plugin.json")
        self.manifest = own._replace(value={**(offer.members if offer else {}), **own.members})
        self.plugin_name = self.manifest.get("name").string or posixpath.basename(tree.absolute(folder))

    def over(self, tree: Tree) -> "Plugin":
        return Plugin(tree, self.folder, self.manifest)

    @cached_property
    def ancestors(self) -> list[str]:
        return []

    @cached_property
    def nested_folders(self) -> list[str]:
        return []

    def is_nested(self, base: str) -> bool:
        return False

    @cached_property
    def settings(self) -> Settings:
        inline = self.manifest.get("hooks")
        files = [*self._json_files("hooks", "hooks/hooks.json"), Json(inline._replace(value={"hooks": inline}))]
        return Settings([SettingsFile.read("plugin", file) for file in (files if inline.members else files[:-1])])

    @cached_property
    def mcp_files(self) -> list[McpFile]:
        inline = self.manifest.get("mcpServers")
        files = [*self._json_files("mcpServers", ".mcp.json"), *([Json(inline)] if inline.members else [])]
        return [McpFile.read(file, needs_key=False) for file in files]

    @cached_property
    def skills(self) -> list[Skill]:
        found = [*self._commands(), *self._skills()]
        return [replace(skill, name=self._qualified(skill.name), plugin=self.plugin_name) for skill in found]

    @cached_property
    def workflows(self) -> list[Workflow]:
        found = (flow for folder in self._places("workflows") for flow in find_workflows(self.reader, folder))
        return [flow._replace(name=self._qualified(flow.name)) for flow in found]

    @cached_property
    def agents(self) -> list[Agent]:
        agents = []
        for place in self._places("agents"):
            if document := self.reader.document(place):
                agents.append(Agent(place, document, self.folder, self.plugin_name))
            for agent in find_agents(self.reader, place, self.folder):
                subfolders = (self.tree.relative(agent.path, place) or "").split("/")[:-1]
                agents.append(agent._replace(plugin=":".join([self.plugin_name, *subfolders])))
        return agents

    @cached_property
    def styles(self) -> list[Style]:
        return [
            Style(self._qualified(name), path, document, document.frontmatter.is_true("force-for-plugin"))
            for folder in self._places("outputStyles", "output-styles")
            for name, path, document, _ in find_styles(self.reader, folder)
        ]

    def note_misplaced(self) -> None:
        for name, kind in _COMPONENTS.items():
            folder = self.tree.join(self.folder, f"{MANIFEST_FOLDER}/{name}")
            if not any(self.tree.relative(place, folder) for place in self._declared(name)):
                reason = f"`{name}` belongs beside `{MANIFEST_FOLDER}`, not inside it"
                for path in self.tree.walk(folder):
                    self.reader.note(Misplaced(path, kind, reason, "move the folder up"))
            for place in self._declared(name):
                _note_if_missing(self.reader, self.manifest.get(name), place, kind)

    def _commands(self) -> Iterator[Skill]:
        for place in self._places("commands"):
            if document := self.reader.document(place):
                yield Skill("command", posixpath.basename(place).removesuffix(".md"), place, document, self.folder)
            yield from find_commands(self.reader, place, self.folder)

    def _skills(self) -> Iterator[Skill]:
        default, declared = self.tree.join(self.folder, "skills"), self._declared("skills")
        # A marketplace can offer one folder's skills as several plugins, each naming its own.
        is_offered = self.manifest.get("skills").span.path.endswith("marketplace.json")
        is_selection = is_offered and any(self.tree.parent(place) == default for place in declared)
        places = declared if is_selection else [default, *declared]
        for place in dict.fromkeys(places if any(map(self.tree.is_folder, places)) else [self.folder]):
            if document := self.reader.document(path := self.tree.join(place, SKILL_FILE)):
                own_name = place == self.folder and document.frontmatter.get("name").string
                name = own_name or posixpath.basename(self.tree.absolute(place))
                yield Skill("skill", name, path, document, self.folder)
            elif place != self.folder:
                yield from find_skills(self.reader, place, self.folder)

    def _declared(self, key: str) -> list[str]:
        node = self.manifest.get(key)
        return [self.tree.join(self.folder, item.string) for item in node.items or [node] if item.string]

    def _places(self, key: str, default: str = "") -> list[str]:
        return self._declared(key) or [self.tree.join(self.folder, default or key)]

    def _json_files(self, key: str, default: str) -> list[Json]:
        paths = dict.fromkeys([self.tree.join(self.folder, default), *self._declared(key)])
        return [file for path in paths if (file := self.reader.json(path))]

    def _qualified(self, name: str) -> str:
        return f"{self.plugin_name}:{name}"


def find_plugins(project: Project) -> list[Plugin]:
    """The plugin that the folder is, and those that it offers as a marketplace from its own files."""
    tree, folder = project.tree, project.folder
    marketplace = _read_manifest(project.reader, folder, "marketplace.json")
    plugin_root = tree.join(folder, marketplace.get("metadata", "pluginRoot").string or ".")
    plugins = []
    for offer in marketplace.get("plugins").items:
        if source := offer.get("source").string:
            places = [tree.join(base, source) for base in (folder, plugin_root)]
            if place := next(filter(tree.is_folder, places), None):
                plugins.append(Plugin(tree, tree.resolve(place) or place, offer))
            else:
                _note_if_missing(project.reader, offer.get("source"), places[0], "plugin")
    if tree.is_file(tree.join(folder, f"{MANIFEST_FOLDER}/plugin.json")) and all(p.folder != folder for p in plugins):
        plugins.insert(0, Plugin(tree, folder))
    return plugins


def _note_if_missing(reader: Reader, declaration: Node, path: str, kind: str) -> None:
    if not reader.tree.kind(path) and not reader.tree.leads_outside(path):
        reason = f"the manifest names {path}, which does not exist"
        reader.note(Misplaced(path, kind, reason, "correct the path", named_at=declaration.span))


def _read_manifest(reader: Reader, folder: str, name: str) -> Node:
    path = reader.tree.join(folder, f"{MANIFEST_FOLDER}/{name}")
    parsed = reader.json(path)
    if parsed and parsed.faults:
        fault = parsed.faults[0]
        reader.unreadable[path] = f"is not valid JSON (line {fault.span.line}: {fault.reason})"
    return parsed.root if parsed else Node.empty(Source(path))
