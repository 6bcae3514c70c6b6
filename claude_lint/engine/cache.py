"""Replaying a run when nothing that it looked at has changed.

A run reads the project only through its tree. So an entry holds the output, and a digest of every answer
that the tree gave. It is used only if the disk gives the same answers again, by content, never by time.
"""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import claude_lint
from claude_lint.engine.cache_files import lies_in, store
from claude_lint.engine.recording import RecordingTree, digest
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.location import cache_folder

MAX_ENTRIES = 200


class Output(NamedTuple):
    text: str
    notices: list[str]
    status: int


class Cache:
    def __init__(self, request: object) -> None:
        """`request` is everything but the repository that the output depends on."""
        self._disk = cache(DiskTree)
        self._path = os.path.join(cache_folder(), f"{digest(repr(request))}.json")

    def load(self) -> Output | None:
        with suppress(OSError, ValueError, LookupError, TypeError, RecursionError), open(self._path, "rb") as file:
            checksum, _, payload = file.read().partition(b"\n")
            root, answers, output = json.loads(payload)
            if not lies_in(self._path, root):
                self._disk(root).prefetch()
                if checksum == _checksum(payload) and RecordingTree(self._disk(root)).gives(answers):
                    return Output(*output)
        return None

    def record(self, root: str) -> RecordingTree:
        """The tree for a run that could not be replayed."""
        self._disk(root).prefetch(with_history=True)
        return RecordingTree(self._disk(root))

    def store(self, tree: RecordingTree, output: Output) -> None:
        if not lies_in(self._path, tree.root):  # a project could otherwise supply its own result
            payload = json.dumps([tree.root, tree.answers, output]).encode()
            store(self._path, _checksum(payload) + b"\n" + payload, keep=MAX_ENTRIES)


def _checksum(payload: bytes) -> bytes:
    return digest(_program_digest().encode() + payload).encode()


@cache
def _program_digest() -> str:
    # To install, upgrade or remove any package changes the time of the folder that holds it.
    installed = [(folder, os.stat(folder).st_mtime_ns) for folder in sys.path if os.path.isdir(folder)]
    return digest(repr((sys.version, installed, sorted(_stamps(claude_lint.__path__[0])))))


def _stamps(folder: str) -> Iterator[tuple[str, int, int]]:
    """The program's own files go by size and time, as they do for Python's bytecode."""
    with os.scandir(folder) as entries:
        for entry in entries:
            if not entry.is_dir():
                yield entry.name, entry.stat().st_size, entry.stat().st_mtime_ns
            elif entry.name != "__pycache__":
                yield from _stamps(entry.path)
