"""What `measure` recorded of each server and hook: the files' format, and where they are."""

import json
from hashlib import sha256
from typing import Any, NamedTuple, TypeVar

from claude_lint.client.mcp import Tokens
from claude_lint.errors import UnreadableError
from claude_lint.project.mcp import Server, digest_of
from claude_lint.project.offers import folders_above
from claude_lint.project.origin import Scope
from claude_lint.source import BOM
from claude_lint.tree import Home, Tree

T = TypeVar("T")

RECORDS_FILE = ".claude-lint-servers.json"
VERSION = 2
"""It added hooks and withheld texts. A file without either is written as version 1, which older releases read."""


class NewerFormatError(UnreadableError):
    """Nothing is wrong with the file."""


def remedy_for(error: UnreadableError) -> str:
    if isinstance(error, NewerFormatError):
        return "upgrade claude-lint"
    return "restore the file, or delete it and run `claude-lint measure`"


class Tool(NamedTuple):
    name: str
    """Without the server's prefix."""
    description: str = ""
    schema: str = ""
    """Compact JSON."""
    always_load: bool = False
    rejection: str = ""
    """Why the client sends a notice in its place."""
    withheld: Tokens | None = None
    """The size of its description and schema, where those are left out because they may hold a secret."""


class Record(NamedTuple):
    digest: str
    """Of the server's entry, when it was measured."""
    instructions: str = ""
    tools: tuple[Tool, ...] = ()
    has_resources: bool = False
    is_missing: bool = False
    """Its program was not found. That is a fact about one machine, so only a personal file says it."""
    withheld: Tokens | None = None
    """The size of its instructions, where those are left out."""

    @property
    def withheld_texts(self) -> int:
        return bool(self.withheld) + sum(bool(tool.withheld) for tool in self.tools)


class HookRecord(NamedTuple):
    event: str
    position: int
    command: str
    """A digest, like `scripts`."""
    scripts: str
    tokens: Tokens


class Shelf(NamedTuple):
    """One file's records, by the file that declares them."""

    servers: dict[tuple[str, str], Record]
    """And by the server's name there."""
    hooks: dict[str, list[HookRecord]]


class Records:
    def __init__(self, tree: Tree, folder: str) -> None:
        self._tree = tree
        self._shelves: dict[str, Shelf] = {}
        self.damaged: dict[str, UnreadableError] = {}
        """Each file that could not be used."""
        paths = (tree.join(each, RECORDS_FILE) for each in (folder, *folders_above(tree, folder)))
        self.shared_files = [path for path in paths if tree.is_file(path)]
        """Nearest first."""

    def find(self, server: Server) -> Record | None:
        """A record of the entry as it stands, or else a stale one."""
        tree = self._tree
        paths = [*self.shared_files, *([personal_servers(tree, tree.home, server)] if tree.home else [])]
        keys = ((path, (name_in(tree, path, server.path), server.key)) for path in paths)
        found = [record for path, key in keys if (record := self._shelf(path).servers.get(key))]
        current = (record for record in found if record.digest == server.digest)
        return next(current, None) or next((record for record in found if not record.is_missing), None)

    def of_hooks_in(self, file: str) -> list[HookRecord]:
        tree = self._tree
        paths = [*self.shared_files, *([personal_hooks(tree, tree.home)] if tree.home else [])]
        return [record for path in paths for record in self._shelf(path).hooks.get(name_in(tree, path, file), ())]

    def _shelf(self, path: str) -> Shelf:
        if path not in self._shelves:
            self._shelves[path] = Shelf({}, {})
            try:
                if self._tree.is_file(path):
                    self._shelves[path] = parse(self._tree.source(path).text)
            except UnreadableError as error:
                self.damaged[path] = error
        return self._shelves[path]


def personal_servers(tree: Tree, home: Home, server: Server) -> str:
    """There is one for each place that declares servers, so the user's own are measured once for all projects."""
    place = f"{tree.absolute(server.path)}\0{tree.root if server.origin.scope is Scope.LOCAL else ''}"
    return tree.join(home.cache, f"servers/{sha256(ascii(place).encode()).hexdigest()[:16]}.json")


def personal_hooks(tree: Tree, home: Home) -> str:
    """There is one for each repository, since what a hook prints depends on where it runs."""
    return tree.join(home.cache, f"hooks/{digest_of(tree.root)}.json")


def name_in(tree: Tree, records_file: str, declaring_file: str) -> str:
    return tree.way(tree.parent(records_file), declaring_file)


def compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def dump(shelf: Shelf) -> str:
    """Sorted, with a line for each tool and hook, so that a diff shows which one changed."""
    servers = [_dump_server(*key, record) for key, record in sorted(shelf.servers.items())]
    hooks = [
        compact({"file": file, **each._asdict()}) for file, own in sorted(shelf.hooks.items()) for each in sorted(own)
    ]
    version = VERSION if hooks or any(record.withheld_texts for record in shelf.servers.values()) else 1
    members = [f'"version": {version}', f'"servers": {_block("[]", servers, 1)}']
    return _block("{}", [*members, f'"hooks": {_block("[]", hooks, 1)}'] if hooks else members, 0) + "\n"


def _dump_server(file: str, name: str, record: Record) -> str:
    fields = {"file": file, "name": name, "entry": record.digest, "instructions": record.instructions}
    marks = {"withheld": record.withheld, "resources": record.has_resources, "missing": record.is_missing}
    lines = [f'"{key}": {compact(value)}' for key, value in (fields | marks).items() if value or key == "name"]
    return _block("{}", [*lines, f'"tools": {_block("[]", [*map(_dump_tool, sorted(record.tools))], 3)}'], 2)


def _block(brackets: str, items: list[str], depth: int) -> str:
    inside = ",".join(f"\n{'  ' * (depth + 1)}{item}" for item in items)
    return f"{brackets[0]}{inside}\n{'  ' * depth}{brackets[1]}" if items else brackets


def _dump_tool(tool: Tool) -> str:
    fields = {"description": tool.description, "always_load": tool.always_load, "rejected": tool.rejection}
    schema = {"schema": json.loads(tool.schema)} if tool.schema else {}
    size = {"withheld": tool.withheld} if tool.withheld else {}
    return compact({"name": tool.name, **{key: value for key, value in fields.items() if value}, **schema, **size})


def parse(text: str) -> Shelf:
    """Raises UnreadableError."""
    try:
        stored = json.loads(text.removeprefix(BOM))
        version = _field(stored, "version", 0)
        if version > VERSION:
            raise NewerFormatError(f"is from a newer claude-lint (format version {version})")
        if version < 1:
            raise ValueError("it has no `version`")
        shelf = Shelf({}, {})
        for each in _field(stored, "servers", list[Any]()):
            shelf.servers[_field(each, "file", ""), _field(each, "name", "")] = _parse_record(each)
        for each in _field(stored, "hooks", list[Any]()):
            shelf.hooks.setdefault(_field(each, "file", ""), []).append(_parse_hook(each))
        return shelf
    except json.JSONDecodeError as error:
        raise UnreadableError(f"is not valid JSON (line {error.lineno})") from error
    except (ValueError, RecursionError) as error:
        raise UnreadableError(f"is damaged ({error})") from error


def _parse_record(stored: Any) -> Record:
    tools = (
        Tool(
            _field(tool, "name", ""),
            _field(tool, "description", ""),
            compact(_field(tool, "schema", dict[str, Any]())) if "schema" in tool else "",
            _field(tool, "always_load", False),
            _field(tool, "rejected", ""),
            _tokens(tool, "withheld") if "withheld" in tool else None,
        )
        for tool in _field(stored, "tools", list[Any]())
    )
    return Record(
        _field(stored, "entry", ""),
        _field(stored, "instructions", ""),
        tuple(tools),
        _field(stored, "resources", False),
        _field(stored, "missing", False),
        _tokens(stored, "withheld") if "withheld" in stored else None,
    )


def _parse_hook(stored: Any) -> HookRecord:
    event, command, scripts = (_field(stored, key, "") for key in ("event", "command", "scripts"))
    return HookRecord(event, _field(stored, "position", 0), command, scripts, _tokens(stored, "tokens"))


def _tokens(stored: Any, key: str) -> Tokens:
    sizes = _field(stored, key, list[Any]())
    if len(sizes) != 2 or not all(type(size) is int and 0 <= size < 10**9 for size in sizes):
        raise ValueError(f"`{key}` must be two numbers of tokens")
    return Tokens(*sizes)


def _field(stored: Any, key: str, default: T) -> T:
    if not isinstance(stored, dict):
        raise ValueError("an object was expected")
    value: T = stored.get(key, default)
    if type(value) is not type(default):
        raise ValueError(f"`{key}` has the wrong type")
    return value
