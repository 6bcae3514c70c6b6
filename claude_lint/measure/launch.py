"""How a server or a hook is started, with its variables filled in as Claude Code fills them in."""

import os
import re
from contextlib import suppress
from typing import Generic, NamedTuple, TypeVar

from claude_lint.client import mcp as client
from claude_lint.client.plugins import MANIFEST_FILE
from claude_lint.project import Project
from claude_lint.project.mcp import Server, normalised
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.reader import Reader
from claude_lint.tree.location import find_home

R = TypeVar("R")

_VARIABLE = re.compile(r"\$\{(\w+|user_config\.\w+)(?::-([^}]*))?\}")


class Answer(NamedTuple, Generic[R]):
    record: R | None
    failure: str = ""
    """In our own words, since a program's may hold a secret."""


class Surroundings(NamedTuple):
    """What Claude Code gives to each program of one origin."""

    folder: str
    settings: dict[str, str]
    """The variables under `env`."""
    places: dict[str, str]
    options: dict[str, str]
    """A plugin's `userConfig`."""

    @classmethod
    def of(cls, project: Project, origin: Origin) -> "Surroundings":
        tree = project.tree
        folder = tree.absolute(project.folder)
        settings = {name: node.as_text for env in project.settings.each("env") for name, node in env.members.items()}
        if origin.scope is not Scope.PLUGIN:
            return cls(folder, settings, {client.PROJECT_VARIABLE: folder}, {})
        ids = (each.id for each in project.installs if each.components and each.components.origin == origin)
        plugin, home = next(ids, origin.name), find_home()
        # A plugin that was never used has no data yet, and measuring leaves nothing among Claude Code's files.
        installed, ours = (
            f"{base}/plugins/data/{normalised(plugin.replace('@', '-'))}" for base in (home.config, home.cache)
        )
        places = {
            client.PROJECT_VARIABLE: folder,
            client.PLUGIN_VARIABLE: tree.absolute(origin.folder),
            client.PLUGIN_DATA_VARIABLE: installed if tree.home and os.path.isdir(installed) else ours,
        }
        manifest = Reader(tree, origin).json(tree.join(origin.folder, MANIFEST_FILE))
        declared = manifest.root.get("userConfig").members if manifest else {}
        values = {key: option.get("default") for key, option in declared.items()}
        values |= project.settings.get("pluginConfigs", plugin, "options").members
        return cls(folder, settings, places, {f"user_config.{key}": node.as_text for key, node in values.items()})

    @property
    def environment(self) -> dict[str, str]:
        return {**os.environ, **self.settings, "CLAUDECODE": "1", **self.places}

    def filled(self, text: str) -> str:
        """Only Claude Code's own placeholders."""
        return _VARIABLE.sub(lambda match: (self.places | self.options).get(match[1], match[0]), text)

    def prepare(self) -> None:
        with suppress(KeyError, OSError):
            os.makedirs(self.places[client.PLUGIN_DATA_VARIABLE], mode=0o700, exist_ok=True)


class Launch(NamedTuple):
    """It holds secrets. What is shown or stored comes from `server`, or is checked by `Secrets`."""

    server: Server
    around: Surroundings
    target: list[str]
    env: dict[str, str]
    headers: dict[str, str]
    taken: dict[str, str]
    """The variables that its entry names, with the values that they stand for."""

    @classmethod
    def of(cls, project: Project, server: Server) -> "Launch":
        around, taken = Surroundings.of(project, server.origin), {}
        known = {**os.environ, **around.settings, **around.options}
        # In a project's own file this stays as written, even where a Claude Code session has set it for us.
        known.pop(client.PROJECT_VARIABLE, None)
        known |= around.places if server.origin.scope is Scope.PLUGIN else {}

        def value_of(match: re.Match[str]) -> str:
            value = known.get(match[1], match[2])
            if value is None:
                return match[0]
            taken[match[1]] = value
            return value

        def expanded(key: str) -> dict[str, str]:
            return {name: _VARIABLE.sub(value_of, text) for name, text in server.fields.get(key, {}).items()}

        target = [_VARIABLE.sub(value_of, word) for word in server.target]
        return cls(server, around, target, expanded("env"), expanded("headers"), taken)
