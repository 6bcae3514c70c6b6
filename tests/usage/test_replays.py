"""Attribution and replays, on timelines whose answers are worked out by hand."""

import random

import pytest

from claude_lint.usage import replays
from claude_lint.usage.attribution import charges, miss_between
from claude_lint.usage.timeline import Part, Request, Spend, added


def request(size, read=0, minute=0, model="opus", **fields):
    """Input costs 10 a token, and 1 from the cache. So a write costs 12.5, or 20 for an hour."""
    fields = {"counts": True, "input_price": 10, "read_price": 1} | fields
    return Request("", minute * 60, model, size, read, size - read, **fields)


@pytest.mark.parametrize("seed", range(20))
def test_the_charges_add_up_however_a_conversation_grows_or_shrinks(seed):
    dice, requests = random.Random(seed), []
    for _ in range(60):
        size = max(1, (requests[-1].size if requests else 9_000) + dice.choice([0, 40, 3_000, 3_000, -5_000]))
        parts = [
            Part(dice.choice(["tool", "hook"]), size=dice.choice([0, 90, 10**6])) for _ in range(dice.randrange(3))
        ]
        unpaid = {"counts": False, "input_price": 0, "read_price": 0} if dice.random() < 0.2 else {}
        reply = {"reply_tokens": dice.randrange(200), "is_reply_counted": dice.random() < 0.5}
        fields = {"parts": parts, "follows_compaction": dice.random() < 0.1, **reply, **unpaid}
        requests.append(request(size, dice.randrange(size), **fields))
    costs = [cost for _, _, cost in charges(requests)]
    assert added(costs).tokens == pytest.approx(sum(each.size for each in requests if each.counts))
    assert added(costs).dollars == pytest.approx(sum(each.dollars for each in requests))
    assert all(cost.tokens >= 0 and cost.dollars > -1e-6 for cost in costs)


def test_growth_that_no_text_explains_is_not_blamed_on_a_small_result():
    requests = [request(9_000, is_reply_counted=True), request(29_000, parts=[Part("tool", size=100)])]
    tokens = {part.kind: cost.tokens for part, _, cost in charges(requests)}
    assert tokens["tool"] < 200 and tokens["other"] > 19_800


@pytest.mark.parametrize(
    ("before", "after", "miss"),
    [
        (request(50_000), request(55_000, 49_900), None),
        (request(50_000), request(20_000, follows_compaction=True), None),
        (request(50_000), request(55_000, 10_000, minute=6), ("idle", 40_000)),
        (request(50_000, is_long_lived=True), request(55_000, minute=6), ("other", 50_000)),
        (request(50_000), request(55_000, model="sonnet"), ("model", 50_000)),
        (request(50_000), request(55_000, model="sonnet", minute=6), ("model", 50_000)),
        (request(50_000), request(55_000, effort="high"), ("effort", 50_000)),
        (request(50_000), request(30_000), ("other", 30_000)),
    ],
)
def test_a_miss_is_what_was_cached_and_written_again(before, after, miss):
    assert miss_between(before, after) == miss


def test_a_compaction_pays_for_its_request_its_summary_and_reading_again():
    requests = [request(20_000), request(110_000, 20_000), request(120_000, 110_000), request(121_000, 120_000)]
    # The history of 110,000 becomes 20,000 + 5,000 + 20,000, in two requests.
    own_cost = 110_000 + 5_000 * 50 + (45_000 - 15_000) * 12.5
    assert replays.with_window(requests, 150_000) == Spend(2 * 65_000 - 110_000, 2 * 65_000 - own_cost, 1)
    assert replays.with_window(requests, 200_000) == Spend()


def test_a_long_cache_bridges_pauses_of_up_to_an_hour_and_pays_more_for_every_write():
    requests = [request(10_000), request(12_000, minute=30), request(12_000, minute=120)]
    _, saved = replays.with_lifetime(requests, is_long=True)
    assert saved == Spend(0, 10_000 * 11.5 - (10_000 + 2_000 + 12_000) * 7.5, 1)


def test_a_short_cache_is_lost_in_every_pause():
    times = ((10_000, 0, 0), (12_000, 10_000, 1), (12_000, 12_000, 30))
    requests = [request(*each, is_long_lived=True) for each in times]
    assert replays.with_lifetime(requests, is_long=False)[1] == Spend(0, 12_000 * 7.5 - 12_000 * 11.5, 1)


def test_a_cut_output_is_sometimes_read_back_in_a_request_of_its_own():
    saved = replays.with_shell_limit(Part("tool", size=22_500), request(40_000), Spend(100_000, 200_000))
    assert (saved.tokens, saved.dollars) == pytest.approx((40_000 - 20_000, 80_000 - 20_000))
