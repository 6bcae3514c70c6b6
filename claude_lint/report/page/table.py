"""A row for every file and entry, which opens into its reasons, findings, moves and sections."""

from collections.abc import Iterator, Sequence

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS
from claude_lint.ledger import Entry, Kind, When
from claude_lint.ledger.entry import largest_first, total
from claude_lint.ledger.passages import Passage, parts_if_large
from claude_lint.report.cost.files import sections_of
from claude_lint.report.cost.rows import amount, amount_of
from claude_lint.report.cost.view import CostView
from claude_lint.report.page.catalogue import BUILT_IN, Catalogue, Subject
from claude_lint.report.page.findings import badge, in_full, label
from claude_lint.report.page.markup import Html, breakable, folded, part, prose
from claude_lint.report.page.picture import track
from claude_lint.report.page.steps import Adviser

_SHOWN = 8


class Table:
    def __init__(self, view: CostView, catalogue: Catalogue, adviser: Adviser, *, with_text: bool) -> None:
        self._view, self._catalogue, self._adviser, self._with_text = view, catalogue, adviser, with_text
        self._triggered = set(view.triggered)
        self._unlisted = dict(_unlisted(view))
        self._fixed_title = "At its start" if view.agent else "Comes back" if view.compaction else "Every request"
        self._later_title = "Gone or cut" if view.compaction else "On demand"

    def render(self) -> Html:
        subjects = self._catalogue.ranked
        return part(
            "table",
            fixed_title=self._fixed_title,
            later_title=self._later_title,
            fixed_total=amount([entry for each in subjects for entry in each.fixed]) or "0",
            on_demand_total=amount([entry for each in subjects for entry in each.on_demand]) or "0",
            rows=map(self._row, subjects),
        )

    def inside(self, subject: Subject) -> Iterator[Html]:
        if subject.kind == BUILT_IN:
            yield _block(f"Each part: {subject.entries[0].reason}", "meters", _parts(subject.entries))
            yield part("built-in")
            return
        uses = [*map(self._use, subject.entries), *map(_offer, subject.offered)]
        declared = [*map(_declared, self._catalogue.declared_in(subject))]
        yield _block("Findings", "findings", [*in_full(subject.findings, self._catalogue, subject)])
        yield _block("Proposed moves", "items", self._adviser.moves_out_of(subject))
        yield _block("Moves that need your review", "items", self._adviser.doubts_about(subject))
        yield _block("When it loads", "uses", folded(uses, _SHOWN) if uses or declared else [part("not-sent")])
        yield _block("What it declares, and what that adds to every request", "uses", folded(declared, _SHOWN))
        yield _block("Sections", "meters", self._sections(subject))
        for text in dict.fromkeys(entry.text for entry in subject.entries if entry.text and self._with_text):
            lines = [part("line", text=line.removesuffix("\r").expandtabs(4)) for line in text.split("\n")]
            yield part("text", lines=lines)

    def _row(self, subject: Subject) -> Html:
        path = self._view.survey.tree.label(subject.path) if subject.path else ""
        saving, has_doubts = max(subject.saving, self._adviser.moved[subject]), self._adviser.doubts_about(subject)
        unlisted = next(filter(None, map(self._unlisted.get, subject.entries)), "")
        tags = {
            "fixed": subject.fixed,
            "later": subject.on_demand,
            "never": subject.never_loads,
            "findings": subject.findings,
            "saving": saving or has_doubts,
            "unlisted": unlisted,
        }
        hope = f"could save {saving:,}" if saving else "might move" if has_doubts else ""
        return part(
            "row",
            anchor=subject.anchor,
            tags=" ".join(tag for tag, applies in tags.items() if applies),
            name=breakable(subject.name),
            path="" if subject.name.startswith(path) else path,
            kind=subject.kind,
            badges=[label(hope, "good"), label(_state(subject) or unlisted), badge(subject.findings)],
            fixed_title=self._fixed_title.lower(),
            later_title=self._later_title.lower(),
            fixed=amount(subject.fixed),
            on_demand=amount(subject.on_demand),
            on_demand_tokens=str(total(subject.on_demand)),
            saving=str(saving),
            inside=self.inside(subject),
        )

    def _use(self, entry: Entry) -> Html:
        text = entry.reason
        if self._view.compaction and entry.when is When.INVOKE:
            text = f"if it was invoked, only its first {COMPACTED_SKILL_TOKENS:,} tokens come back"
        elif self._view.compaction and not entry.is_fixed:
            text = f"gone until it is triggered again: {text}"
        elif entry in self._triggered:
            text = f"the file that you named brings it in: {text}"
        name = entry.name if entry.kind is Kind.MCP else ""
        link = self._catalogue.link_to(entry.chain[-1]) if entry.chain else ""
        line = f"(line {entry.declared_at.line})" if entry.declared_at else ""
        return part("use", amount=amount_of(entry), name=name, text=prose(text), place=link or line)

    def _sections(self, subject: Subject) -> list[Html]:
        entry = next((each for each in (*subject.entries, *subject.offered) if each.document), None)
        found = sections_of(entry.document, entry.path, self._view.survey) if entry and entry.document else []
        whole = sum(passage.tokens for passage in found)
        meters = [_section(each, whole, parts_if_large(each, whole)) for each in found]
        return folded(meters, _SHOWN) if meters[1:] else []


def _block(title: str, style: str, items: list[Html]) -> Html:
    return part("block", title=title, style=style, items=items) if items else Html()


def _unlisted(view: CostView) -> Iterator[tuple[Entry, str]]:
    """The skills and commands whose descriptions Claude does not see."""
    for listing in (ledger.listing for ledger in view.survey.counted):
        yield from ((line, "not listed") for line in listing.lines.values() if line.when is When.NEVER)
        yield from ((line, "listed by name only") for line in listing.dropped)


def _state(subject: Subject) -> str:
    """Why a row has no amounts."""
    if subject.never_loads:
        return "never loads"
    if subject.offered and not subject.entries:
        fixed = amount([entry for entry in subject.offered if entry.is_fixed]) or "0"
        return f"{fixed} for whoever installs it"
    return ""


def _offer(entry: Entry) -> Html:
    text = f"for whoever installs the plugin {entry.origin.name}: {entry.reason}"
    return part("use", amount=amount_of(entry), name="", text=prose(text), place="")


def _declared(subject: Subject) -> Html:
    cost = amount(subject.fixed) or "–"
    return part("declared", amount=cost, anchor=subject.anchor, name=subject.name, badge=badge(subject.findings))


def _parts(entries: Sequence[Entry]) -> list[Html]:
    return [_meter(each.name, each.known_tokens, total(entries)) for each in largest_first(entries)]


def _section(passage: Passage, whole: int, parts: Sequence[Passage] = ()) -> Html:
    inner = [_section(each, whole) for each in parts]
    return _meter(passage.title, passage.tokens, whole, "lines {}–{}".format(*passage.lines), folded(inner, 3))


def _meter(title: str, tokens: int, whole: int, lines: str = "", inner: Sequence[Html] = ()) -> Html:
    return part("meter", amount=tokens, track=track(0, tokens, whole), title=title, lines=lines, inner=inner)
