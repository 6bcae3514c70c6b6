"""What a conversation would have saved under another setting, with the same work done. docs/usage.md has the method."""

from collections.abc import Iterator
from itertools import pairwise
from math import inf

from msgspec.structs import replace

from claude_lint.client import transcripts as client
from claude_lint.client.models import OUTPUT_FACTOR
from claude_lint.usage.attribution import miss_between
from claude_lint.usage.timeline import Part, Request, Spend

WINDOWS = (150_000, 200_000, 250_000, 300_000, 400_000, 500_000)
SUMMARY_TOKENS = 5_000
REREAD_TOKENS = 20_000
SHARED_TOKENS = 15_000
"""The system prompt and the tools, which stay in the cache through a compaction."""
SHELL_LIMIT = 10_000
READ_BACK = 0.5
"""The share of cut outputs that Claude goes on to read whole."""


def with_window(requests: list[Request], window: int) -> Spend:
    """Its count is of the added compactions. Those that really happened still do."""
    saved, limit = Spend(), window - client.COMPACTION_BUFFER
    startup, dropped = requests[0].size, 0
    for before, request in pairwise(requests):
        if request.size < startup:
            startup = request.size
        if request.follows_compaction or not (dropped or request.size >= limit):
            dropped = 0
            continue
        after = startup + SUMMARY_TOKENS + REREAD_TOKENS
        dropped = max(0, min(dropped, request.size - after))
        if request.size - dropped >= limit and before.size - dropped > after:
            # The summary is asked for with the old history, and the next request is cached anew.
            history = before.size - dropped
            anew = request.cost_of(history) + (after - min(startup, SHARED_TOKENS)) * request.write_price
            anew += SUMMARY_TOKENS * OUTPUT_FACTOR * request.input_price
            saved.add(Spend(-history * request.counts, -anew, request.counts))
            dropped = max(0, min(before.size, request.size) - after)
        saved.tokens += dropped * request.counts
        saved.dollars += request.cost_of(startup + dropped) - request.cost_of(startup)
    return saved


def with_lifetime(requests: list[Request], *, is_long: bool) -> tuple[list[Request], Spend]:
    """The requests as they would have been, and the saving. Its count is of the misses that are spared or added."""
    replayed, saved = list(requests), Spend()
    for index, request in enumerate(requests):
        if request.is_long_lived != is_long:
            kept = _kept_by_lifetime(requests[index - 1] if index else None, request, is_long=is_long)
            replayed[index] = _reading_more(request, kept, is_long_lived=is_long)
            saved.add(Spend(0, request.dollars - replayed[index].dollars, bool(kept and index and request.counts)))
    return replayed, saved


def _kept_by_lifetime(before: Request | None, request: Request, *, is_long: bool) -> int:
    """Tokens that it would also have read from the cache, or, below zero, not have found there."""
    pause = request.time - before.time if before else inf
    if pause <= client.CACHE_SECONDS:
        return 0
    if not is_long:
        return -request.read
    miss = miss_between(before, request) if before and pause <= client.LONG_CACHE_SECONDS else None
    return miss.tokens if miss and miss.cause != "model" else 0


def _reading_more(request: Request, tokens: int, **changes: object) -> Request:
    """With these tokens read from the cache, and not written to it."""
    return replace(request, read=request.read + tokens, written=request.written - tokens, **changes)


def on_one_model(requests: list[Request]) -> Iterator[tuple[str, Spend]]:
    """For each skill or command that came with a change of model, until the model changed back."""
    skill, home = "", requests[0]
    for before, request in pairwise(requests):
        is_switch = request.model != before.model
        if is_switch and not skill:
            skill, home = next((part.name for part in request.parts if part.kind == "skill"), ""), before
        if skill:
            miss = miss_between(before, request)
            kept = miss.tokens if miss and miss.cause == "model" else 0
            replayed = _reading_more(request, kept, input_price=home.input_price, read_price=home.read_price)
            if home.counts and request.counts:
                yield skill, Spend(0, request.dollars - replayed.dollars, bool(kept))
            if is_switch and before is not home:
                skill = ""


def with_shell_limit(output: Part, request: Request, cost: Spend) -> Spend:
    """For an output past the limit. One that is read back costs its preview, and a request, more than it did."""
    share = 1 - READ_BACK - client.SHELL_PREVIEW_CHARS / output.size
    extra = READ_BACK * request.size * request.counts
    return Spend(cost.tokens * share - extra, cost.dollars * share - extra * request.read_price, request.counts)
