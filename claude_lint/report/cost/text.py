"""The ledger as tables that a person takes in at a glance."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS
from claude_lint.hooks import Bound
from claude_lint.ledger import Cause, Entry, Kind, Ledger, When
from claude_lint.ledger.entry import MEMORY_KINDS, largest_first, total
from claude_lint.ledger.passages import main_sections
from claude_lint.ledger.scenarios import expensive_places
from claude_lint.report.cost import built_in
from claude_lint.report.cost.facts import bound, facts, headline
from claude_lint.report.cost.layout import AMOUNT_CELLS, BAR_CELLS, Detail, bar, item, quoted_text, section, short
from claude_lint.report.cost.rows import Row, amount_of, counted, label_of, rows_of
from claude_lint.report.cost.view import CostView
from claude_lint.report.places import local_path
from claude_lint.report.terminal import Line
from claude_lint.wording import listed, plural

_ROWS_SHOWN = 15
_COLOURS = {"rule": "green", "skill": "magenta", "command": "magenta", "agent": "cyan", "hook": "yellow"}
_OCCASIONS = {Kind.INLINED: "with the body that names it", Kind.DOCUMENT: "when Claude reads it"}


def render(view: CostView, detail: Detail) -> Iterator[Line]:
    return _Report(view, detail).lines()


class _Report:
    def __init__(self, view: CostView, detail: Detail) -> None:
        self._view = view
        self._detail = detail
        self._tree = view.survey.tree

    def lines(self) -> Iterator[Line]:
        view = self._view
        yield from built_in.render(view, self._detail) if view.shows_request else ()
        yield [(headline(view), "bold"), (f"  {bound(view)}", "dim")]
        yield from self._table(view.fixed)
        yield from section("", [[(f"{label + ':':<15}", "bold"), (text, "")] for label, text in facts(view)])
        if view.touched:
            triggered, files = view.triggered, listed([*map(self._tree.label, view.touched)])
            title = f"Working on {files} adds {total(triggered):,} tokens"
            yield from section(title, self._table(triggered, with_reasons=True)) or [[], [(title, "bold")]]
        elif view.is_whole_ledger:
            yield from self._the_rest()
        if compaction := view.compaction:
            yield from section("Gone until triggered again", self._list(compaction.lost))
            kept, bodies = COMPACTED_SKILL_TOKENS, compaction.cut_skills
            cut = [item(f"{e.known_tokens:,}", e.name, f"loses {e.known_tokens - kept:,}") for e in bodies]
            yield from section(f"Skills cut to their first {kept:,} tokens", self._detail.abridged(cut))

    def _the_rest(self) -> Iterator[Line]:
        view = self._view
        by_time: dict[When, list[Entry]] = defaultdict(list)
        for entry in view.entries:
            by_time[entry.when].append(entry)
        waiting = self._list(by_time[When.TOUCH] + by_time[When.EVENT]) + self._on_request(by_time[When.INVOKE])
        yield from section("Waits until it is needed", waiting)
        places = [
            item(f"+{place.tokens:,}", place.path, listed([entry.name for entry in place.entries], 2))
            for place in expensive_places(view.ledger)
        ]
        yield from section("The most expensive places to work in (--touch FILE shows one)", places)
        yield from section("Never loads", self._never(by_time[When.NEVER]))
        offered = [] if view.survey.is_plugin_folder else view.survey.only_offered
        plugins = [self._offer(ledger) for ledger in sorted(offered, key=lambda ledger: -ledger.fixed_tokens)]
        yield from section("What each plugin offered here costs whoever installs it", self._detail.abridged(plugins))
        yield from built_in.features(view, self._detail)

    def _offer(self, plugin: Ledger) -> Line:
        folder = plugin.project.folder
        command = f"claude-lint cost {shlex.quote(local_path(self._tree, folder))}"
        remark = "" if folder == self._view.survey.folder else command
        return item(f"{plugin.fixed_tokens:,}", plugin.project.plugin_name, remark)

    def _table(self, entries: Sequence[Entry], *, with_reasons: bool = False) -> list[Line]:
        is_complete = self._detail.all or self._detail.text or bool(self._view.agent and len(entries) < 30)
        plugins = [] if with_reasons else self._view.plugins
        rows = list(rows_of(self._tree, entries, plugins, is_complete=is_complete))
        if not is_complete and len(rest := rows[_ROWS_SHOWN:]) > 1:
            tokens = sum(row.tokens for row in rest)
            amount = f"{tokens:,}" if tokens else rest[0].amount
            rows[_ROWS_SHOWN:] = [Row(f"{len(rest):,} more", "", tokens, amount, remark="--all shows them")]
        whole, widest = max(total(entries), 1), max((row.tokens for row in rows), default=0)
        width = max([AMOUNT_CELLS, *(len(row.amount) for row in rows)])
        lines: list[Line] = []
        for row in rows:
            percent = f"{row.tokens / whole:.0%}" if row.tokens else ""
            figures, kind = f"  {row.amount:>{width}} {percent:>4} ", f" {row.kind.removeprefix('output-'):<7} "
            meter = bar(row.tokens, widest), _COLOURS.get(row.kind, "blue")
            reason = row.remark if not row.entry else row.entry.reason if with_reasons else self._timing(row.entry)
            label = "  " * (row.depth - 1) + ("└ " if row.depth else "") + short(row.label)
            lines.append([(figures, ""), meter, (kind, "dim"), (label, ""), (f"  {reason}", "dim")])
            lines += self._inside(row.entry, width) if row.entry else []
        return lines

    def _inside(self, entry: Entry, width: int) -> Iterator[Line]:
        if self._detail.sections and entry.kind in MEMORY_KINDS and len(costs := main_sections(entry)) > 1:
            lines: list[Line] = [
                [(f"  {c.tokens:>{width},}{'':{BAR_CELLS + 17}}§ {short(c.title)}", "dim")] for c in costs
            ]
            yield from self._detail.abridged(lines, indent=width + BAR_CELLS + 19)
        yield from quoted_text(entry.text) if self._detail.text else ()

    def _list(self, entries: Sequence[Entry]) -> list[Line]:
        opaque = [e for e in entries if e.bound is Bound.UNKNOWN and not e.text and not self._detail.all]
        shown = largest_first(entry for entry in entries if entry not in opaque)
        lines = [item(amount_of(entry), label_of(self._tree, entry), self._timing(entry)) for entry in shown]
        rest = item("unknown", plural(len(opaque), "hook"), "only a run would show the output")
        return [*self._detail.abridged(lines), *([rest] if opaque else [])]

    def _timing(self, entry: Entry) -> str:
        return entry.reason if self._detail.all else short(entry.condition)

    def _on_request(self, entries: Sequence[Entry]) -> list[Line]:
        if self._detail.all:
            return self._list(entries)
        groups: dict[str, list[Entry]] = defaultdict(list)
        for entry in entries:
            groups[_OCCASIONS.get(entry.kind, "the body, when it is invoked")].append(entry)
        return [item(f"{total(group):,}", counted(group), occasion) for occasion, group in groups.items()]

    def _never(self, entries: Sequence[Entry]) -> list[Line]:
        groups: dict[str, list[str]] = defaultdict(list)
        for entry in entries:
            if self._detail.all or not (entry.kind is Kind.HOOK and entry.cause is Cause.EMPTY):
                groups[entry.reason].append(entry.name)
        limit = len(entries) if self._detail.all else 3
        return self._detail.abridged(
            [[(f"  {listed([*map(short, names)], limit)}", ""), (f"  {why}", "dim")] for why, names in groups.items()]
        )
