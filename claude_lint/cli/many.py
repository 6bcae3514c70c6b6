"""Running one job on many projects: on every core, in flat memory, and so that a broken one fails alone."""

import gc
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple, TypeVar

from claude_lint.caches import forget_projects
from claude_lint.errors import LintError, reason_for
from claude_lint.tree.disk import PREFETCHER
from claude_lint.tree.location import locate

T = TypeVar("T")
Paths = Sequence[str]


class Failure(NamedTuple):
    project: str
    reason: str


def grouped(paths: Paths, *, by_repository: bool = False) -> list[Paths]:
    """The paths of each project, or of each repository, in the order given. One that is missing stands alone."""
    groups: dict[object, list[str]] = {}
    for path in paths:
        key: object = path
        with suppress(LintError):
            location = locate(path)
            key = location.root, by_repository or location.folder
        groups.setdefault(key, []).append(path)
    return list(groups.values())


def run_each(job: Callable[[Paths], T], groups: Sequence[Paths]) -> Iterator[T | Failure]:
    """What `job` gives for each group, in their order. A lone group runs in this process, and its errors are raised.

    The job and its result pass between processes. So it is a module's function, or a `partial` of one,
    and gives plain data with no ledger, tree or span in it.
    """
    if len(groups) == 1:
        yield job(groups[0])
        return
    outcomes: Iterable[T | Failure] = _in_processes(job, deque(groups))
    if sys.stderr and sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import track

        # Without `auto_refresh` it needs no thread, which a fork would not survive.
        outcomes = track(outcomes, "", len(groups), auto_refresh=False, console=Console(stderr=True), transient=True)
    yield from outcomes


def attempt(job: Callable[[Paths], T], paths: Paths) -> T | Failure:
    try:
        return job(paths)
    except Exception as error:
        return Failure(paths[0], reason_for(error))
    finally:
        forget_projects()


def _in_processes(job: Callable[[Paths], T], waiting: deque[Paths]) -> Iterator[T | Failure]:
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    for thread in threading.enumerate():
        if thread.name == PREFETCHER:
            thread.join()  # a lock that it held at the fork would never be released
    # A worker that dies breaks the whole pool. The next group then runs alone, to learn whether it was the cause.
    is_trial = False
    while waiting:
        batch = [waiting[0]] if is_trial else list(waiting)
        pool = ProcessPoolExecutor(min(len(batch), os.cpu_count() or 1, 32), initializer=_start_worker)
        try:
            for outcome in pool.map(attempt, [job] * len(batch), batch):
                waiting.popleft()
                yield outcome
            is_trial = False
        except BrokenProcessPool:
            if is_trial:
                yield Failure(waiting.popleft()[0], "its process was killed, perhaps for lack of memory")
            is_trial = not is_trial
        finally:
            pool.shutdown(cancel_futures=True)


def _start_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Ctrl-C ends it without a traceback
    gc.freeze()  # so that each collection looks only at what a project left behind
