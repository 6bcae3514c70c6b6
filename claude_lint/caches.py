"""Caches of what was read from a project. A process that lints again and again empties them between runs."""

import gc
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar, cast

Function = TypeVar("Function", bound=Callable[..., Any])

_clearers: list[Callable[[], None]] = []


def project_cache(maxsize: int) -> Callable[[Function], Function]:
    """`lru_cache`, for a long-lived function whose arguments or results hold a project's text."""

    def decorate(function: Function) -> Function:
        cached = lru_cache(maxsize)(function)
        _clearers.append(cached.cache_clear)
        return cast(Function, cached)

    return decorate


def forget_projects() -> None:
    for clear in _clearers:
        clear()
    gc.collect()  # a ledger is a cycle of few objects and much text, and the collector counts only objects
