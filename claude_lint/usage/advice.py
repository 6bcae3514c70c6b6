"""What to change. Each kind of advice is one function, and each saving is that of its change alone."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.client import transcripts as client
from claude_lint.client import variables
from claude_lint.ledger.entry import Kind, total
from claude_lint.project.agents import Agent
from claude_lint.project.origin import Scope
from claude_lint.source import Span
from claude_lint.usage import replays
from claude_lint.usage.account import Account, Remedy
from claude_lint.usage.in_force import stopping_compaction, variable
from claude_lint.usage.items import feature_items
from claude_lint.usage.settings import Fragment
from claude_lint.usage.timeline import Spend
from claude_lint.wording import listed, plural

_LEAST_SHARE = 0.02
_SMALL_ENOUGH = 200_000
"""Whoever chose such a window has made the trade, and a smaller one costs many compactions for little."""
_NEARLY_AS_GOOD = 0.85
"""A larger window loses less, so it wins if it saves this share of what the best one does."""
_FEWEST_RUNS = 5


class Advice(NamedTuple):
    change: str
    saved: Spend
    gives_up: str
    settings: Fragment = {}
    """Empty where the change is to be made by hand."""
    place: Span | None = None
    """Where to make it by hand."""
    is_free: bool = False
    """It gives up nothing that was used."""


def advise(account: Account) -> list[Advice]:
    """The most valuable first. What was not used is worth turning off, however little that saves."""
    kinds = (_window, _lifetimes, _shell_limit, _switches, _long_texts, _agents)
    found = [advice for kind in kinds for advice in kind(account) if account.share_of(advice.saved) >= _LEAST_SHARE]
    found += (advice for advice in _never_used(account) if advice.saved.dollars > 0)
    return sorted(found, key=lambda advice: -advice.saved.dollars)


def _setting(key: str, value: object, advice: Advice, stronger: Sequence[str] = ()) -> Advice:
    """`stronger` names what would beat the setting. That may be a variable of the shell's, which no file can undo."""
    change = f'"{key}": {json.dumps(value)}'
    if stronger:
        return Advice(f"unset {listed(stronger)}, and set {change}", advice.saved, advice.gives_up)
    return advice._replace(change=change, settings={key: value, **advice.settings})


def _those_set(account: Account, *names: str) -> list[str]:
    return [name for name in names if variable(account.ledger, name)]


def _window(account: Account) -> Iterator[Advice]:
    tally, settings = account.tally, account.ledger.project.settings
    if settings.get("autoCompactWindow").number == tally.window <= _SMALL_ENOUGH:
        return

    def saved(window: int, is_long: bool) -> Spend:
        """Beyond what today's window, which may be the default, would have."""
        return tally.with_window[window, is_long].less(tally.with_window[tally.window, is_long])

    # A longer lifetime gives up nothing, so detail is not given up for misses that it would spare.
    spared = max(0, tally.with_lifetime[False, True].dollars)
    worth = {window: saved(window, spared > 0).dollars for window in replays.WINDOWS if window < tally.window}
    if (best := max(worth.values(), default=0)) > _LEAST_SHARE * (tally.input.dollars - spared):
        window = max(window for window in worth if worth[window] >= _NEARLY_AS_GOOD * best)
        loss = f"{plural(saved(window, False).count, 'more compaction')}, and a summary loses detail"
        models = {name for each in settings.each("modelSettings") for name in each.members}
        own = sorted(name for name in models if settings.get("modelSettings", name, "autoCompactWindow").value)
        by_model = {"modelSettings": {name: {"autoCompactWindow": window} for name in own}} if own else {}
        stronger = _those_set(account, variables.AUTO_COMPACT_WINDOW) + stopping_compaction(account.ledger)
        yield _setting("autoCompactWindow", window, Advice("", saved(window, False), loss, by_model), stronger)


def _lifetimes(account: Account) -> Iterator[Advice]:
    """Only away from what the latest request had."""
    for is_subagent, (_, was_long) in account.tally.latest.items():
        key, value = "subagentPromptCacheTtl" if is_subagent else "promptCacheTtl", "5m" if was_long else "1h"
        saved = account.tally.with_lifetime[is_subagent, not was_long]
        if account.ledger.project.settings.get(key).string != value:
            pauses = saved.count if was_long else 0
            loss = f"the cache after {plural(pauses, 'pause')}, which is counted" if pauses else "nothing"
            advice = Advice("", saved, loss, is_free=not pauses)
            yield _setting(key, value, advice, _those_set(account, *client.CACHE_VARIABLES))


def _never_used(account: Account) -> Iterator[Advice]:
    yield from (_turning_off(account, remedy) for remedy in account.remedies)
    features = [item for item in feature_items(account.ledger, account.tally) if item.is_idle]
    yield _turning_off(account, account.remedy_for(features), "built-in ")


def _turning_off(account: Account, remedy: Remedy, whose: str = "") -> Advice:
    counts = Counter("server" if item.kind == "mcp" else item.kind for item in remedy.items)
    what = listed([plural(count, f"unused {whose}{kind}") for kind, count in counts.items()], 9)
    is_free = not account.has_too_few_sessions
    loss = "nothing that was used" + ("" if is_free else ", but these sessions are too few to tell")
    return Advice(f"turn off {what}", remedy.saved, loss, remedy.settings, is_free=is_free)


def _shell_limit(account: Account) -> Iterator[Advice]:
    saved, now = account.tally.with_shell_limit, account.ledger.project.settings.get("bashOutputMaxChars").number
    if not now or now > replays.SHELL_LIMIT:
        loss = f"{plural(saved.count, 'long output')} would arrive as a preview and a path"
        yield _setting("bashOutputMaxChars", replays.SHELL_LIMIT, Advice("", saved, loss))


def _switches(account: Account) -> Iterator[Advice]:
    for skill, line in account.ledger.listing.lines.items():
        model = skill.document.frontmatter.get("model")
        if model.string and (saved := account.tally.on_one_model.get(line.name)):
            yield Advice("remove `model:`", saved, f"/{line.name} runs on the main model", place=model.anchor)


def _long_texts(account: Account) -> Iterator[Advice]:
    for hook in account.hooks:
        if hook.entry:
            loss = f"the {plural(hook.mean_tokens, 'token')} that it added, {plural(hook.runs, 'time')}"
            yield Advice(f"silence this {hook.event} hook", hook.cost, loss, place=hook.entry.span)
    for skill, line in account.ledger.listing.lines.items():
        saved = account.tally.cost_of("skill", line.name).times(0.5)
        loss = f"half of what /{line.name} sends, unless it moves to files that are read when needed"
        yield Advice(f"halve this {skill.kind}", saved, loss, place=skill.document.first_line)


def _agents(account: Account) -> Iterator[Advice]:
    ledger, tally = account.ledger, account.tally
    for agent, line in ledger.agents.items():
        runs = tally.subagents.get(line.name, Spend()).count
        if not line.is_fixed or runs < _FEWEST_RUNS or agent.origin.scope is Scope.PLUGIN:
            continue
        called, place = sorted(tally.tools[line.name]), agent.document.frontmatter.get("name").anchor
        if agent.tools is None and called and not tally.is_partial:
            saved = tally.in_front[line.name].times(_tokens_of_tools(account, agent, spared=called))
            loss = f"tools that its {runs:,} runs never called"
            yield Advice(f"add `tools: {', '.join(called)}`", saved, loss, {}, place)
        if not agent.document.frontmatter.is_true("omitClaudeMd"):
            saved = tally.carried[line.name].times(total(entry for entry in ledger.memory_block if entry.is_fixed))
            yield Advice("add `omitClaudeMd: true`", saved, f"{line.name} works without CLAUDE.md and rules", {}, place)


def _tokens_of_tools(account: Account, agent: Agent, spared: list[str]) -> int:
    absent = {*spared, *client.MAIN_ONLY_TOOLS, *agent.document.names_under("disallowedTools")}
    return total(e for e in account.ledger.client_entries() if e.kind is Kind.TOOL and e.name not in absent)
