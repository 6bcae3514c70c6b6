"""Everything that Claude Code would find if it were started in one folder."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate
from typing import Any

from claude_lint.client.plugins import MANIFEST_FILE
from claude_lint.project.agents import Agent, find_agents
from claude_lint.project.components import Components
from claude_lint.project.installed import Install, Installs
from claude_lint.project.mcp import McpFile
from claude_lint.project.misplaced import note_misplaced
from claude_lint.project.offers import Offer, find_offers
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.plugin import read_plugin
from claude_lint.project.reader import Reader
from claude_lint.project.records import Records
from claude_lint.project.settings import Settings, SettingsFile
from claude_lint.project.skills import Skill, find_commands, find_skills
from claude_lint.project.styles import Style, find_styles
from claude_lint.project.user import main_worktree, read_client_state
from claude_lint.project.workflows import Workflow, find_workflows
from claude_lint.syntax.patterns import FileIndex
from claude_lint.syntax.text import collation_key
from claude_lint.tree import Tree

_NESTED_NAMES = ("/CLAUDE.md\0", "/CLAUDE.local.md\0", "/AGENTS.md\0", "/.claude/", "/.claude\0")
_SAMPLE_NAMES = {"fixtures", "__fixtures__", "testdata", "examples", "samples", "template", "templates"}


class Project:
    def __init__(
        self,
        tree: Tree,
        folder: str = ".",
        touched: Sequence[str] = (),
        plugins: Sequence[Offer] = (),
        *,
        is_bare: bool = False,
    ) -> None:
        self.tree = tree
        self.folder = folder
        self.touched = touched
        """Files that Claude works on. Their folders are searched even where git ignores them."""
        self.is_bare = is_bare
        """It stands for the project of someone who has its plugins and nothing else."""
        self._plugins = plugins

    def over(self, tree: Tree) -> "Project":
        """The same project in other files."""
        return Project(tree, self.folder, plugins=self._plugins, is_bare=self.is_bare)

    def under(self, settings: Settings) -> "Project":
        """The same files and plugins with other settings."""
        other = copy(self)
        other.settings = settings
        return other

    @cached_property
    def components(self) -> list[Components]:
        """The user's, then the project's from the starting folder up, the local settings, and each plugin's."""
        installed = (install.components for install in self.installs if install.components)
        return [*self._own, *installed, *(read_plugin(self.tree, offer) for offer in self._plugins)]

    @cached_property
    def installs(self) -> list[Install]:
        """The plugins that its sessions are asked to load."""
        settings = Settings([file for each in self._own for file in each.settings])
        in_skills = [
            (each.origin, folder)
            for each in self._own
            if each.origin.scope is not Scope.LOCAL and (dot_claude := self._dot_claude_of(each.origin))
            for folder in _plugins_in(self.tree, f"{dot_claude}/skills")
        ]
        return Installs(self.tree, self.folder, settings, is_trusted=self._is_trusted).find(in_skills)

    @cached_property
    def offers(self) -> list[Offer]:
        """The plugins that the folder holds for others to install."""
        return find_offers(Reader(self.tree, Origin(Scope.PROJECT, self.folder)))

    @property
    def plugin_name(self) -> str:
        return self.components[0].origin.name if self.is_bare else ""

    @cached_property
    def files(self) -> FileIndex:
        return FileIndex(self.tree.inventory.files)

    @cached_property
    def ancestors(self) -> list[str]:
        """The folders whose memory loads at startup, outermost first."""
        folders = [self.folder]
        while (parent := self.tree.parent(folders[-1])) != folders[-1] and self.tree.is_folder(parent):
            folders.append(parent)
        return [] if self.is_bare else folders[::-1]

    @cached_property
    def nested_folders(self) -> list[str]:
        """The folders below the starting one that may hold configuration."""
        if self.is_bare:
            return []
        folders = {
            f"{path}\0".partition(name)[0]
            for index in (self.files, FileIndex(list(self.tree.inventory.ignored)))
            for name in _NESTED_NAMES
            for path in index.containing(name)
            if name in f"{path}\0"
        }
        for path in self.touched:
            folders |= {path[:index] for index, character in enumerate(path) if character == "/"}
        below = (folder for folder in folders if self.tree.relative(folder, self.folder) not in (None, "."))
        return sorted(below, key=lambda folder: folder.split("/"))

    def is_sample(self, path: str) -> bool:
        """Whether it belongs to a nested project that is test data, an example or a template for others."""
        return not self._sample_folders.isdisjoint(_folders_of(path))

    def is_foreign(self, path: str) -> bool:
        """Whether it belongs to a plugin that someone else wrote, and this user merely installed."""
        return not self._foreign_places.isdisjoint(_folders_of(path))

    @cached_property
    def _foreign_places(self) -> set[str]:
        return {place for install in self.installs for place in install.foreign_places}

    @cached_property
    def _sample_folders(self) -> set[str]:
        names = ((folder, (self.tree.relative(folder, self.folder) or "").split("/")) for folder in self.nested_folders)
        return {folder for folder, steps in names if _SAMPLE_NAMES.intersection(steps)}

    def is_nested(self, origin: Origin) -> bool:
        return origin.scope is Scope.PROJECT and origin.folder not in self.ancestors

    @cached_property
    def settings(self) -> Settings:
        return Settings([file for each in self.components for file in each.settings])

    @cached_property
    def mcp_files(self) -> list[McpFile]:
        return [file for each in self.components for file in each.servers]

    @cached_property
    def records(self) -> Records:
        return Records(self.tree, self.folder)

    @cached_property
    def skills(self) -> list[Skill]:
        """Skills and commands, in the order in which they are listed and win a clash."""
        found = [skill for each in self.components for skill in each.skills]
        commands = (skill for skill in found if skill.kind == "command" and not skill.plugin)
        readers = (Reader(self.tree, Origin(Scope.PROJECT, folder)) for folder in self.nested_folders)
        return [
            *(skill for skill in found if skill.kind == "skill" and not skill.plugin),
            *sorted(commands, key=lambda command: collation_key(command.name)),
            *(skill for skill in found if skill.plugin),
            *(skill for reader in readers for skill in find_skills(reader, f"{reader.origin.folder}/.claude/skills")),
        ]

    @cached_property
    def workflows(self) -> list[Workflow]:
        return [workflow for each in self.components for workflow in each.workflows]

    @cached_property
    def agents(self) -> list[Agent]:
        """In the order in which they win a clash."""
        return [agent for each in self._user_last for agent in each.agents]

    @property
    def main_agent(self) -> Agent | None:
        """The one that the `agent` setting puts in charge of the main conversation."""
        name = self.settings.get("agent").string
        return next((agent for agent in self.agents if agent.name == name and not agent.defect), None) if name else None

    @cached_property
    def styles(self) -> list[Style]:
        """In the order in which they win a clash."""
        return [style for each in self._user_last for style in each.styles]

    @cached_property
    def client_state(self) -> dict[str, Any]:
        return read_client_state(self.tree)

    def state(self, *keys: str) -> Any:
        value: Any = self.client_state
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    @property
    def _user_last(self) -> list[Components]:
        return sorted(self.components, key=lambda each: each.origin.scope is Scope.USER)

    @property
    def _is_trusted(self) -> bool:
        """Without a home to ask, it is taken to be."""
        if not self.tree.home:
            return True
        folders = (self.tree.absolute(self.folder), self.tree.root, main_worktree(self.tree))
        return any(self.state("projects", folder, "hasTrustDialogAccepted") is True for folder in folders)

    @cached_property
    def _own(self) -> list[Components]:
        return [] if self.is_bare else list(self._read_own())

    def _dot_claude_of(self, origin: Origin) -> str:
        """Empty for a project's that is also the user's."""
        users = self.tree.join(".", self.tree.home.config) if self.tree.home else ""
        own = self.tree.join(origin.folder, ".claude")
        if origin.scope is Scope.USER:
            return users
        return "" if own == users else own

    def _read_own(self) -> Iterator[Components]:
        tree = self.tree
        if tree.home:
            reader = Reader(tree, Origin(Scope.USER, tree.join(".", tree.home.path)))
            yield _read_dot_claude(reader, self._dot_claude_of(reader.origin), has_settings=True)
        for folder in reversed(self.ancestors):
            if not tree.is_outside(folder):
                yield self._read_folder(Reader(tree, Origin(Scope.PROJECT, folder)))
        for folder in dict.fromkeys((".", self.folder)):
            reader = Reader(tree, Origin(Scope.LOCAL, folder))
            settings = _read_settings(reader, tree.join(folder, ".claude/settings.local.json"))
            yield Components(reader.origin, settings, skipped=reader.skipped)

    def _read_folder(self, reader: Reader) -> Components:
        origin, dot_claude = reader.origin, self._dot_claude_of(reader.origin)
        is_start = origin.folder == self.folder
        found = _read_dot_claude(reader, dot_claude, has_settings=is_start) if dot_claude else Components(origin)
        servers = reader.json(self.tree.join(origin.folder, ".mcp.json"))
        if is_start:
            find_offers(reader)  # for what is wrong with its marketplace
            note_misplaced(reader)
        return found._replace(servers=[McpFile.read(origin, servers)] if servers else [], skipped=reader.skipped)


def _read_dot_claude(reader: Reader, folder: str, *, has_settings: bool) -> Components:
    skills = [*find_commands(reader, f"{folder}/commands"), *find_skills(reader, f"{folder}/skills")]
    plugins = set(_plugins_in(reader.tree, f"{folder}/skills"))
    reader.skipped = [skipped for skipped in reader.skipped if plugins.isdisjoint(_folders_of(skipped.path))]
    return Components(
        reader.origin,
        settings=_read_settings(reader, f"{folder}/settings.json") if has_settings else [],
        skills=skills,
        workflows=list(find_workflows(reader, f"{folder}/workflows")),
        agents=list(find_agents(reader, f"{folder}/agents"))[::-1],  # the path that sorts last wins
        styles=list(find_styles(reader, f"{folder}/output-styles")),
        skipped=reader.skipped,
    )


def _plugins_in(tree: Tree, skills: str) -> Iterator[str]:
    folders = (tree.join(skills, name) for name in tree.names(skills))
    return (folder for folder in folders if tree.is_file(f"{folder}/{MANIFEST_FILE}"))


def _folders_of(path: str) -> Iterator[str]:
    """Each one above it, and itself."""
    return accumulate(path.split("/"), "{}/{}".format)


def _read_settings(reader: Reader, path: str) -> list[SettingsFile]:
    parsed = reader.json(path)
    return [SettingsFile.read(reader.origin, parsed)] if parsed else []
