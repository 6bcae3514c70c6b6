"""What a conversation would have saved under another setting, with the same work done. docs/usage.md has the method."""

from collections.abc import Iterator
from itertools import pairwise

from msgspec.structs import replace

from claude_lint.client import transcripts as client
from claude_lint.client.models import CACHE_WRITE_FACTOR, LONG_CACHE_WRITE_FACTOR, OUTPUT_FACTOR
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
    startup = requests[0].size
    dropped = 0
    for before, request in pairwise(requests):
        startup = min(startup, request.size)
        after = startup + SUMMARY_TOKENS + REREAD_TOKENS
        dropped = 0 if request.follows_compaction else dropped and max(0, min(dropped, request.size - after))
        growth = max(0, request.size - before.size)
        if request.size - dropped >= limit and before.size - dropped > after and not request.follows_compaction:
            # The summary is asked for with the old history, and the next request is cached anew.
            history = before.size - dropped
            anew = request.cost_of(history) + (after - min(startup, SHARED_TOKENS)) * request.write_price
            anew += SUMMARY_TOKENS * OUTPUT_FACTOR * request.input_price
            saved.add(Spend(-history * request.counts, -anew, request.counts))
            dropped = max(0, request.size - growth - after)
        if dropped:
            saved.tokens += dropped * request.counts
            saved.dollars += request.cost_of(startup + dropped) - request.cost_of(startup)
    return saved


def with_long_cache(requests: list[Request]) -> Spend:
    """Its count is of the misses that are spared."""
    saved = Spend()
    for before, request in zip([None, *requests], requests, strict=False):
        if not request.is_long_lived:
            is_bridged = before and client.CACHE_SECONDS < request.time - before.time <= client.LONG_CACHE_SECONDS
            miss = miss_between(before, request) if before and is_bridged else None
            kept = miss.tokens if miss and before and before.model == request.model else 0
            surcharge = request.input_price * (LONG_CACHE_WRITE_FACTOR - CACHE_WRITE_FACTOR)
            saved.dollars += kept * (request.write_price - request.read_price) - (request.written - kept) * surcharge
            saved.count += bool(kept) and request.counts
    return saved


def with_short_cache(requests: list[Request]) -> Spend:
    """Its count is of the added misses. A first request is taken to find nothing cached."""
    saved = Spend()
    for before, request in zip([None, *requests], requests, strict=False):
        if request.is_long_lived:
            lost = 0 if before and request.time - before.time <= client.CACHE_SECONDS else request.read
            price = request.input_price * CACHE_WRITE_FACTOR
            saved.dollars += request.written * (request.write_price - price) - lost * (price - request.read_price)
            saved.count += bool(lost and before) and request.counts
    return saved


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
            replayed = replace(request, read=request.read + kept, written=request.written - kept)
            replayed.input_price, replayed.read_price = home.input_price, home.read_price
            if home.counts and request.counts:
                yield skill, Spend(0, request.dollars - replayed.dollars, bool(kept))
            if is_switch and before is not home:
                skill = ""


def with_shell_limit(output: Part, request: Request, cost: Spend) -> Spend:
    """For an output past the limit. One that is read back costs its preview, and a request, more than it did."""
    share = 1 - READ_BACK - client.SHELL_PREVIEW_CHARS / output.size
    extra = READ_BACK * request.size * request.counts
    return Spend(cost.tokens * share - extra, cost.dollars * share - extra * request.read_price, request.counts)
