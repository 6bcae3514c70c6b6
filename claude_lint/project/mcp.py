"""MCP servers, as far as their declarations go."""

import json
import re
import unicodedata
from hashlib import sha256
from typing import Any, NamedTuple

from claude_lint.client import mcp as client
from claude_lint.project.origin import Origin, Scope
from claude_lint.source import Span
from claude_lint.syntax.json import Fault, Json
from claude_lint.syntax.node import Node
from claude_lint.syntax.text import utf16_length, utf16_prefix

_INVISIBLE = ("Cc", "Cf", "Co", "Cs")
_LAUNCH_KEYS = ("type", "command", "args", "env", "url", "headers")
_FIELD_TYPES = {"command": str, "url": str, "args": list, "env": dict, "headers": dict, "alwaysLoad": bool}
_TYPE_WORDS = {str: "a string", list: "a list of strings", dict: "an object of strings", bool: "true or false"}


class McpFile(NamedTuple):
    origin: Origin
    root: Node
    servers: dict[str, Node]
    faults: tuple[Fault, ...] = ()
    """Any one of them makes the client drop the whole file."""

    @classmethod
    def read(cls, origin: Origin, parsed: Json) -> "McpFile":
        """A plugin's file may hold the servers directly."""
        root = parsed.root
        if isinstance(root.get("mcpServers").value, dict):
            return cls(origin, root, root.get("mcpServers").members, parsed.faults)
        if origin.scope is Scope.PLUGIN or not root.value:
            return cls(origin, root, root.members, parsed.faults)
        first = next((node for key, node in root.members.items() if key != "$schema"), root)
        fault = Fault(first.anchor, "servers must be in an object named `mcpServers`")
        return cls(origin, root, {}, (*parsed.faults, fault))


class Server(NamedTuple):
    """One entry under `mcpServers`."""

    key: str
    fields: dict[str, Any]
    """As written: no variable is expanded."""
    path: str
    origin: Origin
    node: Node | None = None
    """The client's state file is read without positions."""

    @classmethod
    def of(cls, key: str, node: Node, origin: Origin) -> "Server":
        return cls(key, {name: _plain(member) for name, member in node.members.items()}, node.span.path, origin, node)

    @property
    def name(self) -> str:
        return f"plugin:{self.origin.name}:{self.key}" if self.origin.scope is Scope.PLUGIN else self.key

    @property
    def span(self) -> Span | None:
        return self.node.anchor if self.node else None

    @property
    def transport(self) -> str:
        return str(self.fields.get("type", "stdio"))

    @property
    def target(self) -> list[str]:
        """The command with its arguments, or the address. Only for an entry without a fault."""
        if self.transport == "stdio":
            return [self.fields["command"], *self.fields.get("args", ())]
        return [self.fields["url"]]

    @property
    def digest(self) -> str:
        """It changes with anything that decides what runs."""
        return digest_of({key: self.fields.get(key) or None for key in _LAUNCH_KEYS} | {"type": self.transport})

    @property
    def fault(self) -> str | None:
        """Why the client skips it, if it does."""
        fields, needed = self.fields, "command" if self.transport == "stdio" else "url"
        if self.name in client.RESERVED_NAMES:
            return "its name is reserved"
        if self.transport not in client.TRANSPORTS:
            return "its `type` is not `stdio`, `http`, `sse` or `ws`"
        if "url" in fields and not {"type", "command"} & fields.keys():
            return "it has a `url` but no `type`"
        if not fields.get(needed):
            return f"it has no `{needed}`"
        if type(fields.get("timeout", 0)) not in (int, float):
            return "its `timeout` is not a number"
        for key, kind in _FIELD_TYPES.items():
            if key in fields and not _is_of(fields[key], kind):
                return f"its `{key}` is not {_TYPE_WORDS[kind]}"
        return None


def digest_of(value: Any) -> str:
    return sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def as_sent(text: str, cap: int = client.TEXT_CAP) -> str:
    """A server's instructions, or a tool's description."""
    text = "".join(each for each in text if each in "\t\n\r" or unicodedata.category(each) not in _INVISIBLE)
    return text if utf16_length(text) <= cap else utf16_prefix(text, cap) + client.CUT_MARK


def tool_prefix(server_name: str) -> str:
    return f"{client.TOOL_PREFIX}{normalised(server_name)}__"


def normalised(name: str) -> str:
    """A character past U+FFFF is two to the client."""
    return re.sub("[^A-Za-z0-9_-]", lambda match: "__" if match[0] > "\uffff" else "_", name)


def _is_of(value: Any, kind: type) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return isinstance(value, kind) and all(isinstance(item, str) for item in inner)


def _plain(node: Node) -> Any:
    if isinstance(node.value, dict):
        return {key: _plain(member) for key, member in node.value.items()}
    return [*map(_plain, node.value)] if isinstance(node.value, list) else node.value
