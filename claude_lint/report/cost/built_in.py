"""Claude Code's own share of the first request, and how to make it smaller, in a few lines."""

import json
from collections import defaultdict
from collections.abc import Iterator

from claude_lint.ledger import Entry
from claude_lint.ledger.entry import largest_first, total
from claude_lint.ledger.sources.client import DEFERRED
from claude_lint.report.cost.layout import AMOUNT_CELLS, Detail, item, section, short
from claude_lint.report.cost.view import CostView
from claude_lint.report.terminal import Line
from claude_lint.wording import listed, plural

_FEATURES_SHOWN = 4
_NOUNS = {
    "tool": "tool",
    DEFERRED: "deferred tool name",
    "skill": "built-in skill",
    "agent": "built-in agent",
    "message": "message",
}


def render(view: CostView, detail: Detail) -> Iterator[Line]:
    session = "an interactive session" if view.mode == "interactive" else "print mode"
    yield [(f"First request: {view.request_tokens:,} tokens", "bold"), (f"  {view.ledger.model.id}, {session}", "dim")]
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in largest_first(view.client_entries):
        groups[entry.condition or entry.kind].append(entry)
    ranked = sorted(groups.items(), key=lambda group: -total(group[1]))
    lines = [line for kind, entries in ranked for line in _group(kind, entries, detail)]
    yield from section(f"Claude Code's own share: {view.client_tokens:,} tokens", lines)
    yield []


def features(view: CostView, detail: Detail) -> list[Line]:
    lines = []
    for feature in view.features:
        setting = json.dumps(feature.settings)[1:-1]
        shown = setting if detail.all or short(setting) == setting else f"{feature.name} (--all shows the setting)"
        lines.append([(f"  {feature.tokens:>{AMOUNT_CELLS},}  {shown}", ""), (f"  gives up {feature.gives_up}", "dim")])
    title = "Settings that would shrink Claude Code's share (in .claude/settings.json)"
    return section(title, detail.abridged(lines, _FEATURES_SHOWN))


def _group(kind: str, entries: list[Entry], detail: Detail) -> Iterator[Line]:
    if kind not in _NOUNS:
        yield from (item(f"{entry.known_tokens:,}", entry.name, "") for entry in entries)
        return
    largest = listed([f"{entry.name} {entry.known_tokens:,}" for entry in entries], 2)
    remark = "" if detail.all or kind == DEFERRED else largest
    yield item(f"{total(entries):,}", f"{plural(len(entries), _NOUNS[kind]):<18}", remark)
    if detail.all:
        yield from ([(f"  {entry.known_tokens:>8,}  └ {entry.name}", "dim")] for entry in entries)
