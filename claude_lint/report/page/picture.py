"""Where the context goes, on one axis where each bar starts at the end of the last; and how it grew."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.engine.cost_history import History
from claude_lint.ledger import Entry, Kind
from claude_lint.ledger.entry import MEMORY_KINDS, total
from claude_lint.report import history as words
from claude_lint.report.cost.layout import short
from claude_lint.report.cost.rows import amount
from claude_lint.report.cost.view import CostView
from claude_lint.report.page.catalogue import BUILT_IN, Catalogue, Subject
from claude_lint.report.page.findings import badge
from claude_lint.report.page.markup import Content, Html, breakable, folded, part, prose
from claude_lint.wording import listed, plural

_NAMED = 5
"""So many of a band's largest rows get a bar of their own. The others are grouped by kind or by plugin."""
_THINNEST = 0.008
_COLUMNS = 400
_PLAIN_FROM_THE_NAME = (*MEMORY_KINDS, Kind.WRAPPER, BUILT_IN)


class Band(NamedTuple):
    title: str
    colour: str
    entries: Sequence[Entry]


class Bar(NamedTuple):
    label: str
    entries: list[Entry]
    subject: Subject | None = None
    inner: "Sequence[Bar]" = ()


def render(view: CostView, catalogue: Catalogue) -> Iterator[Html]:
    bands = list(_bands(view))
    whole, start = sum(total(band.entries) for band in bands), 0
    for band in bands:
        yield part(
            "band",
            title=band.title,
            colour=band.colour,
            amount=_known(band.entries) or "0",
            share=f"{total(band.entries) / whole:.0%}" if view.shows_request else "",
            track=track(start, total(band.entries), whole),
            bars=_drawn(_bars(view, catalogue, band.entries), catalogue, start, whole),
        )
        start += total(band.entries)


def track(start: int, tokens: int, whole: int) -> Html:
    width = max(tokens / whole, _THINNEST) if tokens else 0
    return part("track", x=f"{min(start / max(whole, 1), 1 - width):.2%}", width=f"{width:.2%}")


def growth(history: History) -> Html:
    levels = history.levels(_COLUMNS)
    peak = max(*levels, 1)
    jumps = [
        part("jump", amount=f"{point.delta:+,}", title=words.heading(point), causes=words.causes(point, _NAMED))
        for point in sorted(history.changes, key=lambda point: -abs(point.delta))
    ]
    return part(
        "history",
        summary=[f"{words.summary(history)}. ", prose(words.caveat(history))],
        peak=peak,
        columns=_COLUMNS,
        outline="".join(f"V{1 - level / peak:.3f}h1" for level in levels),
        begin=str(history.begin.date()),
        end=str(history.end.date()),
        jumps=folded(jumps, _NAMED),
    )


def _bands(view: CostView) -> Iterator[Band]:
    if view.agent:
        yield Band(f"The agent {view.agent}", "own", view.fixed)
    elif view.compaction:
        yield Band("Comes back", "own", view.fixed)
    else:
        yield Band("This project" if view.shows_request else "Once installed", "own", view.fixed)
    if view.touched:
        yield Band(f"Working on {listed([*map(view.survey.tree.label, view.touched)])}", "touched", view.triggered)
    if view.shows_request:
        yield Band("Claude Code itself", "built-in", view.client_entries)


def _bars(view: CostView, catalogue: Catalogue, entries: Sequence[Entry]) -> list[Bar]:
    by_subject: dict[Subject, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_subject[catalogue.of_entry[entry]].append(entry)
    singles = _ranked([Bar(short(subject.name), own, subject) for subject, own in by_subject.items()])
    plugins = set(view.plugins)
    bars: list[Bar] = []
    of_plugins: dict[str, list[Bar]] = defaultdict(list)
    of_kinds: dict[str, list[Bar]] = defaultdict(list)
    for bar in singles:
        if (origin := bar.entries[0].origin) in plugins:
            of_plugins[origin.name].append(bar)
        elif len(bars) < _NAMED:
            bars.append(bar)
        else:
            of_kinds[catalogue.of_entry[bar.entries[0]].kind].append(bar)
    for kind, own in of_kinds.items():
        noun = "memory file" if kind == Kind.MEMORY else kind
        is_the_rest = any(bar.subject and bar.subject.kind == kind for bar in bars)
        bars.append(_group(plural(len(own), f"smaller {noun}" if is_the_rest else noun), own) if own[1:] else own[0])
    by_plugin = _ranked([_group(f"The plugin {name}", own) for name, own in of_plugins.items()])
    if len(rest := by_plugin[2 * _NAMED :]) > 1:
        by_plugin[2 * _NAMED :] = [_group(plural(len(rest), "smaller plugin"), rest)]
    return _ranked([*bars, *by_plugin])


def _group(label: str, bars: list[Bar]) -> Bar:
    return Bar(label, [entry for bar in bars for entry in bar.entries], inner=bars)


def _ranked(bars: list[Bar]) -> list[Bar]:
    return sorted(bars, key=lambda bar: -total(bar.entries))


def _known(entries: Sequence[Entry]) -> str:
    return amount([entry for entry in entries if entry.tokens])


def _drawn(bars: Sequence[Bar], catalogue: Catalogue, start: int, whole: int) -> Iterator[Html]:
    for label, entries, subject, inner in bars:
        findings = {id(each): each for entry in entries for each in catalogue.of_entry[entry].findings}
        slots: dict[str, Content] = {
            "label": breakable(label),
            "badge": badge([*findings.values()]),
            "track": track(start, total(entries), whole),
        }
        if subject:
            kind = "" if subject.kind in _PLAIN_FROM_THE_NAME else subject.kind
            yield part("bar", anchor=subject.anchor, kind=kind, amount=amount(entries), **slots)
        else:
            unknown = sum(entry.is_open for entry in entries) if total(entries) else 0
            yield part(
                "bar-group",
                amount=_known(entries) or amount(entries),
                unknown=f"{unknown:,} of unknown size" if unknown else "",
                bars=_drawn(inner, catalogue, start, whole),
                **slots,
            )
        start += total(entries)
