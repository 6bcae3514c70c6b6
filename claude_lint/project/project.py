"""Everything that Claude Code would find if it were started in one folder."""

import json
import posixpath
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from claude_lint.errors import UnreadableError
from claude_lint.project.agents import Agent, find_agents
from claude_lint.project.mcp import McpFile
from claude_lint.project.misplaced import note_misplaced
from claude_lint.project.reader import Reader
from claude_lint.project.settings import Layer, Settings, SettingsFile
from claude_lint.project.skills import Skill, find_commands, find_skills
from claude_lint.project.styles import Style, find_styles
from claude_lint.project.workflows import Workflow, find_workflows
from claude_lint.regexes import deferred
from claude_lint.source import Source
from claude_lint.syntax.patterns import FileIndex
from claude_lint.syntax.text import collation_key
from claude_lint.tree import Tree

_NESTED_NAMES = ("/CLAUDE.md\0", "/CLAUDE.local.md\0", "/AGENTS.md\0", "/.claude/", "/.claude\0")
_SAMPLE_NAMES = {"fixtures", "__fixtures__", "testdata", "examples", "samples", "template", "templates"}
_PATH_VARIABLE = deferred(r"""^["']?(?:\$\{?\w+\}?|\{\w+\}|<[\w -]+>)["']?/""")


class Project:
    plugin_name = ""

    def __init__(self, tree: Tree, folder: str = ".", touched: Sequence[str] = ()) -> None:
        self.tree = tree
        self.folder = folder
        self.touched = touched
        """Files that Claude works on. Their folders are searched even where git ignores them."""
        self.reader = Reader(tree)

    def over(self, tree: Tree) -> "Project":
        """The same project in other files."""
        return Project(tree, self.folder)

    @cached_property
    def files(self) -> FileIndex:
        return FileIndex(self.tree.inventory.files)

    @cached_property
    def ancestors(self) -> list[str]:
        """The folders whose memory loads at startup, outermost first."""
        folders = [self.folder]
        while (parent := self.tree.parent(folders[-1])) != folders[-1] and self.tree.is_folder(parent):
            folders.append(parent)
        return folders[::-1]

    @cached_property
    def nested_folders(self) -> list[str]:
        """The folders below the starting one that may hold configuration."""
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
        return any(self.tree.relative(path, folder) is not None for folder in self._sample_folders)

    @cached_property
    def _sample_folders(self) -> list[str]:
        names = ((folder, (self.tree.relative(folder, self.folder) or "").split("/")) for folder in self.nested_folders)
        return [folder for folder, steps in names if _SAMPLE_NAMES.intersection(steps)]

    def is_nested(self, base: str) -> bool:
        return base not in self._bases

    @cached_property
    def settings(self) -> Settings:
        places: dict[str, Layer] = {f"{home}/.claude/settings.json": "user" for home in self._home}
        places.setdefault(f"{self.folder}/.claude/settings.json", "project")
        places |= {f"{folder}/.claude/settings.local.json": "local" for folder in (".", self.folder)}
        parsed = ((layer, self.reader.json(self.tree.join(".", path))) for path, layer in places.items())
        return Settings([SettingsFile.read(layer, file) for layer, file in parsed if file])

    @cached_property
    def mcp_files(self) -> list[McpFile]:
        parsed = (self.reader.json(self.tree.join(folder, ".mcp.json")) for folder in self._own_bases)
        return [McpFile.read(file) for file in parsed if file]

    @cached_property
    def skills(self) -> list[Skill]:
        """Skills and commands, in the order in which they are listed and win a clash."""
        nested = (folder for folder in self.nested_folders if self.tree.is_folder(f"{folder}/.claude/skills"))
        commands = [c for base in self._bases for c in find_commands(self.reader, self._in(base, "commands"), base)]
        return [
            *(skill for base in self._bases for skill in find_skills(self.reader, self._in(base, "skills"), base)),
            *sorted(commands, key=lambda command: collation_key(command.name)),
            *(skill for base in nested for skill in find_skills(Reader(self.tree), self._in(base, "skills"), base)),
        ]

    @cached_property
    def workflows(self) -> list[Workflow]:
        return [flow for base in self._bases for flow in find_workflows(self.reader, self._in(base, "workflows"))]

    @cached_property
    def agents(self) -> list[Agent]:
        """In the order in which they win a clash."""
        found = (list(find_agents(self.reader, self._in(base, "agents"), base)) for base in self._nearest_first)
        return [agent for agents in found for agent in reversed(agents)]

    @cached_property
    def styles(self) -> list[Style]:
        """In the order in which they win a clash."""
        return [s for base in self._nearest_first for s in find_styles(self.reader, self._in(base, "output-styles"))]

    @cached_property
    def client_state(self) -> dict[str, Any]:
        """The user's `~/.claude.json`, which is too large to read with positions."""
        for home in self._home:
            with suppress(UnreadableError, ValueError, RecursionError, TypeError):
                return dict(json.loads(self.tree.source(posixpath.join(home, ".claude.json")).text))
        return {}

    def state(self, *keys: str) -> Any:
        value: Any = self.client_state
        for key in keys:
            value = value.get(key) if isinstance(value, dict) else None
        return value

    def script_of(self, skill: Skill, written: str) -> Source | None:
        """A script that a skill names, from its own folder or the project's."""
        path = _PATH_VARIABLE.sub("", written)
        places = (self.tree.join(base, path) for base in (self.tree.parent(skill.path), skill.base, self.folder))
        # A reader of its own, because a script that cannot be read is no fault in the configuration.
        return next(filter(None, map(Reader(self.tree).source, places)), None)

    def note_misplaced(self) -> None:
        note_misplaced(self.reader, self.folder)

    @cached_property
    def _home(self) -> list[str]:
        return [self.tree.join(".", self.tree.home)] if self.tree.home else []

    @cached_property
    def _own_bases(self) -> list[str]:
        return [folder for folder in reversed(self.ancestors) if not self.tree.is_outside(folder)]

    @cached_property
    def _bases(self) -> list[str]:
        return list(dict.fromkeys([*self._home, *self._own_bases]))

    @property
    def _nearest_first(self) -> list[str]:
        return list(dict.fromkeys([*self._own_bases, *self._home]))

    def _in(self, base: str, name: str) -> str:
        return self.tree.join(base, f".claude/{name}")
