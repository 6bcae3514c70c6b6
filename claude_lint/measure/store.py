"""Putting each record in the file where it belongs."""

import os
from collections.abc import Sequence

from claude_lint.engine.workspace import Workspace
from claude_lint.engine.writer import write_files
from claude_lint.errors import LintError, UnreadableError
from claude_lint.ledger import Ledger
from claude_lint.ledger.sources.measured_hooks import MeasurableHook, command_digest
from claude_lint.project.mcp import McpFile, Server
from claude_lint.project.records import (
    RECORDS_FILE,
    HookRecord,
    Record,
    Records,
    Shelf,
    dump,
    name_in,
    parse,
    personal_hooks,
    personal_servers,
    remedy_for,
)
from claude_lint.tree.base import MAX_FILE_BYTES
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.location import find_home


class Store:
    """It reads its files at once, so that a damaged one is refused before anything starts."""

    def __init__(
        self, workspace: Workspace, servers: Sequence[Server] = (), hooks: Sequence[MeasurableHook] = ()
    ) -> None:
        self._home = find_home()
        self._tree = tree = DiskTree(workspace.tree.root, self._home)
        self._is_personal = workspace.tree.is_personal
        self._shared = _shared_file(workspace)
        self._own_hooks = personal_hooks(tree, self._home)
        paths = dict.fromkeys([self._shared, *map(self._personal, servers), *([self._own_hooks] if hooks else [])])
        self._shelves: dict[str, Shelf] = {}
        self._originals: dict[str, str] = {}
        for path in paths:
            try:
                if tree.kind(path):
                    self._originals[path] = tree.source(path).text
                self._shelves[path] = parse(self._originals[path]) if path in self._originals else Shelf({}, {})
            except UnreadableError as error:
                raise LintError(f"{tree.label(path)} {error}; {remedy_for(error)}") from error
        self._stored = {path: dump(shelf) for path, shelf in self._shelves.items()}

    def has(self, server: Server) -> bool:
        path = self._file_of(server)
        record = self._shelves[path].servers.get(self._key(path, server))
        return record is not None and not record.is_missing

    def put(self, server: Server, record: Record | None) -> None:
        """Without a record, the server's old one stays."""
        personal = self._personal(server)
        if not (self.has(server) and self._file_of(server) == personal):
            self._shelves[personal].servers.pop(self._key(personal, server), None)
        if record and not (record.is_missing and self.has(server)):
            path = personal if record.is_missing else self._file_of(server)
            self._shelves[path].servers[self._key(path, server)] = record

    def drop_undeclared(self, files: Sequence[McpFile]) -> None:
        """Records from files that this run did not read may be another folder's, and stay while the file does."""
        tree, shelf = self._tree, self._shelves[self._shared].servers
        declared = {(file.root.span.path, name) for file in files for name in file.servers}
        read = {file.root.span.path for file in files}
        for file, name in list(shelf):
            path = tree.join(tree.parent(self._shared), file)
            if (path, name) not in declared and (path in read or not tree.is_file(path)):
                del shelf[file, name]

    def put_hook(self, hook: MeasurableHook, record: HookRecord) -> None:
        path = self._own_hooks if hook.is_personal else self._shared
        self._shelves[path].hooks.setdefault(name_in(self._tree, path, hook.path), []).append(record)

    def drop_hooks(self, ledger: Ledger) -> None:
        """Its hooks are about to be measured again. One that is only switched off here may still run for others."""
        files = {file.source.path for file in ledger.project.settings.in_effect}
        off = {(run.entry.path, run.hook.event, command_digest(run.hook)) for run in ledger.hooks if not run.can_fire}
        for path, shelf in self._shelves.items():
            for name, records in shelf.hooks.items():
                file = self._tree.join(self._tree.parent(path), name)
                if file in files or not self._tree.is_file(file):
                    records[:] = [record for record in records if (file, record.event, record.command) in off]

    def write(self) -> str | None:
        """Returns the shared file, if it changed."""
        texts = {path: text for path, shelf in self._shelves.items() if (text := dump(shelf)) != self._stored[path]}
        if any(len(text.encode()) > MAX_FILE_BYTES for text in texts.values()):
            raise LintError("the records would be larger than the limit of 4 MiB, so none was written")
        for path, text in texts.items():
            folder, name = os.path.split(self._tree.absolute(path))
            if path != self._shared:
                self._make_private(folder)
            write_files(folder, {name: text}, {name: self._originals[path]} if path in self._originals else {})
        return self._shared if self._shared in texts else None

    @staticmethod
    def _make_private(folder: str) -> None:
        try:
            os.makedirs(folder, mode=0o700, exist_ok=True)
        except OSError as error:
            raise LintError(f"cannot create {folder}: {error.strerror}") from error

    def _key(self, path: str, server: Server) -> tuple[str, str]:
        return name_in(self._tree, path, server.path), server.key

    def _personal(self, server: Server) -> str:
        return personal_servers(self._tree, self._home, server)

    def _file_of(self, server: Server) -> str:
        return self._personal(server) if self._is_personal(server.path) else self._shared


def _shared_file(workspace: Workspace) -> str:
    """The nearest that exists, or else a new one beside the configuration or at the root."""
    tree, config = workspace.tree, workspace.config.source
    beside = tree.parent(config.path) if config else "."
    new = tree.join(beside if beside in workspace.folders else ".", RECORDS_FILE)
    return next(iter(Records(tree, workspace.folder).shared_files), new)
