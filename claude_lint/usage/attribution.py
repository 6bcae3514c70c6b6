"""Where a conversation's input went. Text costs its size in every request that carried it."""

from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import NamedTuple

from claude_lint.client.transcripts import CACHE_SECONDS, LONG_CACHE_SECONDS
from claude_lint.usage.timeline import Part, Request, Spend

_BYTES_PER_TOKEN = 3
_MOST_TOKENS_PER_BYTE = 0.75
_FRAME_BYTES = 60
"""Around each message. It keeps an empty result from weighing nothing."""
_LEAST_MISS = 2_000
"""Claude Code often rewrites a few tokens at the end, which is no miss."""
_TAIL = 1_000
_REPLY, _OTHER, _STARTUP = Part("reply"), Part("other"), Part("startup")

Charge = tuple[Part, Request, Spend]
"""A part, the request that brought it, and what it cost from then on."""


class Miss(NamedTuple):
    cause: str
    tokens: int


def charges(requests: list[Request]) -> Iterator[Charge]:
    """They add up to the requests, in tokens and in dollars."""
    starts = [index for index, request in enumerate(requests) if request.follows_compaction or not index]
    for start, end in pairwise([*starts, len(requests)]):
        yield from _between_compactions(requests[start:end])


def _between_compactions(requests: list[Request]) -> Iterator[Charge]:
    """A request is the startup, what was kept of the one before, and growth. Going backwards finds each's future."""
    startups = _smallest_so_far(requests)
    startup = Spend()
    times = price = 0.0  # in the later requests, of one token of this one
    for index in reversed(range(len(requests))):
        request, base = requests[index], startups[index]
        base_cost = request.cost_of(base)
        startup.tokens += base * request.counts
        startup.dollars += base_cost
        if index:
            before = requests[index - 1].size - startups[index - 1]
            kept = min(before, request.size - base)
            kept_cost = request.cost_of(base + kept)
            if growth := request.size - base - kept:
                own_times, own_price = times + request.counts, price + (request.dollars - kept_cost) / growth
                for part, tokens in _shares(growth, requests[index - 1], request.parts):
                    yield part, request, Spend(tokens * own_times, tokens * own_price, request.counts)
            # Where a conversation shrinks, nothing says what went, so everything shrinks alike.
            share = kept / before if before else 0
            times, price = (times + request.counts) * share, price * share + (kept_cost - base_cost) / (before or 1)
    yield from _split_startup(requests[0], startup)


def _shares(growth: float, before: Request, parts: list[Part]) -> Iterator[tuple[Part, float]]:
    """The usage figures give the growth, and the texts' lengths only divide it."""
    weights = [(part, part.size + _FRAME_BYTES) for part in parts if part.size]
    if before.is_reply_counted:
        yield _REPLY, (reply := min(growth, before.reply_tokens))
        growth -= reply
    else:
        weights.append((_REPLY, before.reply_bytes + _FRAME_BYTES))
    whole = sum([weight for _, weight in weights])
    explained = min(growth, whole * _MOST_TOKENS_PER_BYTE)
    for part, weight in weights:
        yield part, explained * weight / whole
    if growth > explained:
        yield _OTHER, growth - explained


def _split_startup(first: Request, startup: Spend) -> Iterator[Charge]:
    """Hooks and skills are told apart, by their length, since they can be changed."""
    left = 1.0
    for part in first.parts:
        if part.kind in ("hook", "skill") and part.size:
            share = min(left, part.size / _BYTES_PER_TOKEN / first.size)
            left -= share
            spend = Spend(startup.tokens * share, startup.dollars * share, first.counts)
            yield Part("startup", f"{part.kind} {part.name}", part.detail), first, spend
    yield _STARTUP, first, startup.times(left)


def _smallest_so_far(requests: list[Request]) -> list[int]:
    return list(accumulate((request.size for request in requests), min))


def carrying(requests: list[Request]) -> tuple[list[Spend], float]:
    """What a token of configuration cost from each request on, and how often it was read from the cache.

    Configuration comes at the end of the first request, after the part that all sessions share.
    """
    spends, cached = [Spend()], 0.0
    for request, end in zip(reversed(requests), reversed(_smallest_so_far(requests)), strict=True):
        start, later = max(0, end - _TAIL), spends[-1]
        price = (request.cost_of(end) - request.cost_of(start)) / (end - start)
        spends.append(Spend(later.tokens + request.counts, later.dollars + price))
        cached += request.counts * (min(end, max(start, request.read)) - start) / (end - start)
    return spends[::-1], cached


def miss_between(before: Request, request: Request) -> Miss | None:
    """What had been cached, and was written again."""
    lost = before.read + before.written - request.read
    if lost < _LEAST_MISS or request.written < _LEAST_MISS or request.follows_compaction:
        return None
    if request.model != before.model:  # even after a pause, since no lifetime would have kept that cache
        cause = "model"
    elif request.time - before.time > (LONG_CACHE_SECONDS if before.is_long_lived else CACHE_SECONDS):
        cause = "idle"
    else:
        cause = "effort" if request.effort != before.effort else "other"
    return Miss(cause, min(lost, request.written))
