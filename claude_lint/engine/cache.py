"""Replaying a run when nothing that it looked at has changed.

A run reads the project only through its tree. So an entry holds the output, and a digest of every answer
that the tree gave. It is used only if the disk gives the same answers again, by content, never by time.
"""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from hashlib import sha256
from typing import Any, NamedTuple

import claude_lint
from claude_lint.engine.installed import distributions
from claude_lint.errors import UnreadableError
from claude_lint.tree import Inventory, Kind, Tree
from claude_lint.tree.disk import DiskTree

MAX_ENTRIES = 200


class Output(NamedTuple):
    text: str
    notices: list[str]
    status: int


def _digest(answer: Any) -> str:
    if isinstance(answer, Inventory):
        answer = "\0".join([*answer.files, "", *sorted(answer.ignored)])
    elif isinstance(answer, Mapping):
        answer = "\0".join(sorted(map("/".join, answer.items())))
    return sha256(answer if isinstance(answer, bytes) else str(answer).encode("utf-8", "surrogatepass")).hexdigest()


class RecordingTree(Tree):
    def __init__(self, root: str, home: str | None) -> None:
        super().__init__(root, home)
        self._disk = DiskTree(root, home)
        self.answers: list[tuple[str, tuple[str, ...], str]] = []

    def ask(self, question: str, *arguments: str) -> Any:
        try:
            answer = getattr(self._disk, question)(*arguments)
        except UnreadableError as error:
            self.answers.append((question, arguments, str(error)))
            raise
        self.answers.append((question, arguments, _digest(answer)))
        return answer

    def list_folder(self, real: str) -> Mapping[str, Kind]:
        listing: Mapping[str, Kind] = self.ask("list_folder", real)
        return listing

    def read_link(self, real: str) -> str:
        return str(self.ask("read_link", real))

    def read_bytes(self, real: str) -> bytes:
        return bytes(self.ask("read_bytes", real))

    def has_execute_bit(self, real: str) -> bool:
        return bool(self.ask("has_execute_bit", real))

    def would_ignore(self, path: str) -> bool:
        return bool(self.ask("would_ignore", path))

    def take_inventory(self) -> Inventory:
        return Inventory(*self.ask("take_inventory"))


class Cache:
    def __init__(self, roots: list[str], request: object) -> None:
        """`request` is everything else that the output depends on."""
        self._trees: list[RecordingTree] = []
        self._folder = _cache_folder()
        self._path = os.path.join(self._folder, _digest(repr((roots, request))) + ".json")
        self._is_usable = not any(
            (self._folder + os.sep).startswith(os.path.join(os.path.normpath(r), "")) for r in roots
        )
        self._program = _program_digest()

    def make_tree(self, root: str, home: str | None) -> Tree:
        self._trees.append(RecordingTree(root, home))
        return self._trees[-1]

    def load(self) -> Output | None:
        if not self._is_usable:
            return None
        with suppress(OSError, ValueError), open(self._path, "rb") as file:
            checksum, _, payload = file.read().partition(b"\n")
            if checksum.decode() == _digest(self._program.encode() + payload):
                trees, output = json.loads(payload)
                return Output(*output) if all(_still_holds(*tree) for tree in trees) else None
        return None

    def store(self, output: Output) -> None:
        if not self._is_usable:
            return
        payload = json.dumps([[(tree.root, tree.home, tree.answers) for tree in self._trees], output]).encode()
        staged = f"{self._path}.{os.getpid()}"
        with suppress(OSError):
            os.makedirs(self._folder, mode=0o700, exist_ok=True)
            with open(staged, "wb") as file:
                file.write(_digest(self._program.encode() + payload).encode() + b"\n" + payload)
            os.replace(staged, self._path)
            own = [entry for entry in os.scandir(self._folder) if entry.name[64:69] == ".json"]
            if len(own) > MAX_ENTRIES:
                for entry in sorted(own, key=lambda entry: entry.stat().st_mtime)[: MAX_ENTRIES // 2]:
                    os.unlink(entry)


def _still_holds(root: str, home: str | None, answers: list[Any]) -> bool:
    """In the order of the run, so a file is opened only once its folder is known to be unchanged."""
    tree = RecordingTree(root, home)
    for question, arguments, digest in answers:
        with suppress(UnreadableError):
            tree.ask(question, *arguments)
        if tree.answers[-1][2] != digest:
            return False
    return True


def _cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.environ.get("CLAUDE_LINT_CACHE_DIR") or os.path.join(base, "claude-lint"))


def _program_digest() -> str:
    digest = sha256(repr((sys.version, distributions())).encode())
    for folder, subfolders, names in os.walk(claude_lint.__path__[0]):
        subfolders[:] = sorted(set(subfolders) - {"__pycache__"})
        for name in sorted(names):
            with open(os.path.join(folder, name), "rb") as file:
                digest.update(file.read())
    return digest.hexdigest()
