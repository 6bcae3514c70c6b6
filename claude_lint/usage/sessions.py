"""Finding the transcripts of a project, in all its checkouts and subfolders, and reading them in parallel."""

import os
import posixpath
import re
import signal
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from claude_lint.client import transcripts as client
from claude_lint.errors import UnreadableError
from claude_lint.project.user import main_worktree
from claude_lint.tree import Tree
from claude_lint.usage.lines import DAMAGE, Line, decode, lines_of
from claude_lint.usage.reader import read_session
from claude_lint.usage.timeline import Session

_OPENING_LINES = 200
_BYTES_PER_WORKER = 100 * 10**6
"""Less is read before another process has started."""
_MAX_WORKERS = 3
_READ_AHEAD = 16


class Transcripts(NamedTuple):
    """A session's own, then its subagents'."""

    size: int
    paths: list[Path]


class Checkouts:
    """The repository's worktrees. A file has the same path in all of them."""

    def __init__(self, tree: Tree) -> None:
        self._tree = tree
        main = main_worktree(tree)
        roots = {tree.root, main}
        register = tree.join(main, ".git/worktrees")
        for place in (tree.join(register, name) for name in tree.names(register)):
            with suppress(UnreadableError):
                link = tree.join(place, tree.source(f"{place}/gitdir").text.strip())
                roots.add(posixpath.dirname(tree.absolute(link)))
        self._roots = sorted(roots, key=len, reverse=True)

    def path_of(self, absolute: str) -> str:
        """As this checkout names it."""
        # On Windows, an editor's terminal spells the drive in lower case.
        absolute = re.sub("^[a-z]:", lambda drive: drive[0].upper(), Path(absolute).as_posix())
        tree, path = self._tree, self._tree.join(".", absolute)
        inside = next(filter(None, (tree.relative(path, root) for root in self._roots)), path)
        if inside.startswith(f"{client.WORKTREES}/"):
            return inside.removeprefix(f"{client.WORKTREES}/").partition("/")[2] or "."
        return inside

    def started_in(self, folder: str, transcript: Path) -> bool:
        """Or below it, but not in another repository, which this one's settings do not reach.

        The folder that holds a transcript can have any name, so that decides only where the file does not say.
        """
        tree, start = self._tree, _starting_folder(transcript)
        if not start:
            return transcript.parent.name == client.project_folder(tree.absolute(folder))
        rest = tree.relative(self.path_of(start), folder)
        steps = [Path(rest), *Path(rest).parents][:-1] if rest else []
        return bool(rest) and not any(os.path.exists(Path(tree.absolute(folder), step, ".git")) for step in steps)


def recent_transcripts(projects: Path, since: float) -> Iterator[Path]:
    return (path for path in projects.glob("*/*.jsonl") if os.path.isfile(path) and path.stat().st_mtime >= since)


def with_subagents(transcript: Path) -> Transcripts:
    agents = sorted(transcript.with_suffix("").glob("subagents/**/agent-*.jsonl"))
    paths = [transcript, *filter(os.path.isfile, agents)]
    return Transcripts(sum(path.stat().st_size for path in paths), paths)


def read_sessions(sessions: list[Transcripts]) -> Iterator[Session]:
    """In order."""
    size = sum(session.size for session in sessions)
    workers = min(os.cpu_count() or 1, _MAX_WORKERS, size // _BYTES_PER_WORKER)
    if workers < 2:
        yield from (read_session(session.paths) for session in sessions)
        return
    from concurrent.futures import Future, ProcessPoolExecutor
    from multiprocessing import get_context

    # A new interpreter would otherwise look for its imports in the working directory, which is the project.
    os.environ["PYTHONSAFEPATH"] = "1"
    with ProcessPoolExecutor(workers, get_context("spawn"), signal.signal, (signal.SIGINT, signal.SIG_IGN)) as pool:
        pending: deque[Future[Session]] = deque()
        for session in sessions:
            pending.append(pool.submit(read_session, session.paths))
            if len(pending) > _READ_AHEAD:
                yield pending.popleft().result()
        yield from (future.result() for future in pending)


def _starting_folder(path: Path) -> str:
    with suppress(OSError):
        for data in islice(lines_of(path), _OPENING_LINES):
            with suppress(*DAMAGE):
                if folder := decode(data, Line).cwd:
                    return folder
    return ""
