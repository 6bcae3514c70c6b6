"""The sentences under the ledger: what the total means, and what it leaves out."""

from collections.abc import Iterator

from claude_lint.client.extensions import COMPACTED_SKILLS_TOTAL
from claude_lint.client.models import PRICES_DATE
from claude_lint.ledger import Kind, When
from claude_lint.ledger.entry import total
from claude_lint.ledger.scenarios import ToolCost
from claude_lint.report.cost.view import CostView
from claude_lint.report.summary import left_out
from claude_lint.wording import listed, plural


def headline(view: CostView) -> str:
    tokens, survey = f"{view.fixed_tokens:,} tokens", view.survey
    if view.agent:
        return f"The agent {view.agent} starts with {tokens}"
    if view.compaction:
        return f"After compaction, {tokens} come back"
    plugins = listed([plugin.project.plugin_name for plugin in survey.plugins])
    return f"Fixed cost: {tokens} on every request" + f" for whoever installs {plugins}" * survey.is_plugin_folder


def bound(view: CostView) -> str:
    """What hooks may add to the total."""
    if any(entry.is_open and entry.kind is Kind.HOOK for entry in view.fixed):
        return "hooks can add more: `claude-lint measure --hooks` shows how much"
    more = sum(entry.most_tokens - entry.known_tokens for entry in view.fixed)
    return f"hooks can add up to {more:,} more" if more else ""


def facts(view: CostView) -> Iterator[tuple[str, str]]:
    """Each a label and a sentence."""
    ledger, dollars = view.ledger, view.dollars
    tokens, what = (view.request_tokens, "the first request") if view.shows_request else (view.fixed_tokens, "this")
    model, compact_window = ledger.model, ledger.auto_compact_window
    compacts = f", and {tokens / compact_window:.1%} of the {compact_window:,} at which it compacts"
    share = f"{what} fills {tokens / model.window:.1%} of the {model.window:,} tokens of {model.id}"
    yield "Window", share + (compacts if compact_window < model.window else "")
    whose = "your prices" if dollars.priced_as in view.prices else f"prices of {PRICES_DATE}"
    stand_in = f" for {dollars.priced_as}" if dollars.priced_as != model.id else ""
    amounts = f"${dollars.cached:,.2f} per 1,000 requests cached, ${dollars.uncached:,.2f} uncached"
    yield "Money", f"{'the fixed cost is ' if view.shows_request else ''}{amounts} ({whose}{stand_in})"
    if view.is_whole_ledger and len(view.survey.counted) == 1:
        yield from _listing(view)
    if per_prompt := total(entry for entry in view.fixed if entry.when is When.PROMPT):
        yield "Growth", f"{per_prompt:,} tokens are added again with each prompt: {20 * per_prompt:,} after 20"
    if tools := view.tool_cost:
        yield "Tools", _tools(tools)
    if (compaction := view.compaction) and compaction.skill_count:
        fit = "all" if compaction.skills_that_fit == compaction.skill_count else f"any {compaction.skills_that_fit}"
        limit = f"invoked skills come back up to {COMPACTED_SKILLS_TOTAL:,} tokens in all, and the oldest go first"
        yield "Skills", f"{limit}. Here, {fit} of them fit"
    missing = left_out(view.fixed), "" if view.shows_request else "Claude Code's own prompt, tools and skills"
    if any(missing):
        yield "Left out", ", and ".join(filter(None, missing))


def _tools(cost: ToolCost) -> str:
    what = f"about {cost.own:,} tokens at each start, with Claude Code's own and the listings that they bring"
    if cost.own < cost.all:
        return f"{what}. With every tool it would be {cost.all - cost.own:,} more"
    return f"{what}. It has them all: `tools: Read` would be {cost.own - cost.read_only:,} fewer"


def _listing(view: CostView) -> Iterator[tuple[str, str]]:
    listing = view.survey.counted[0].listing
    if listing.demand > listing.built_in_demand:
        share = f"{listing.demand / listing.budget:.0%} full"
        built_in = f"{listing.built_in_demand:,} of them built in"
        sentence = f"{share}: {listing.demand:,} of {listing.budget:,} characters, {built_in}"
        if listing.dropped:
            names = listed([entry.name for entry in listing.dropped], 5)
            sentence += f". No room for the description of {plural(len(listing.dropped), 'skill')}: {names}"
        yield "Skill listing", sentence
