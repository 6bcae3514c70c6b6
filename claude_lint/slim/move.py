"""The new text of every file, once some moves are made. Nothing is written here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from claude_lint.client.extensions import FOREIGN_SCOPE_KEYS
from claude_lint.finding import apply_edits
from claude_lint.ledger import Entry, Kind, Ledger
from claude_lint.ledger.entry import MEMORY_KINDS, total
from claude_lint.ledger.passages import unit_level
from claude_lint.ledger.sources.hooks import files_read
from claude_lint.ledger.sources.imports import Import
from claude_lint.project.document import Document
from claude_lint.project.edits import set_paths
from claude_lint.project.skills import SKILL_FILE
from claude_lint.regexes import deferred
from claude_lint.slim.cut import Cut, Cutter
from claude_lint.slim.placement import Placement, Placer
from claude_lint.slim.plan import Destination, Move, MoveError
from claude_lint.slim.pointer import index_heading, pointer
from claude_lint.slim.references import References
from claude_lint.source import BOM, Source, Span
from claude_lint.syntax.comments import strip_comments
from claude_lint.syntax.markdown import link_definitions

_LIST_ITEM = deferred(r"(?:[ \t]*\r?\n)*+([ \t]*(?:[-*+]|\d+[.)]) +)")
_OUTER_BLANK_LINES = deferred(r"\A(?:[ \t]*(?:\r\n?|\n))++|(?<=[\r\n])(?<!\r(?=\n))(?:[ \t]*(?:\r\n?|\n))++[ \t]*\Z")
_ENDS_IN_A_BLANK_LINE = deferred(r"(?:\n|\r(?!\n))[ \t]*(?:\r\n?|\n)\Z")


class Rearrangement(NamedTuple):
    placements: list[Placement]
    texts: dict[str, str | None]
    savings: list[int]
    """Of each placement, in fixed tokens."""


def rearrange(ledger: Ledger, moves: Sequence[Move]) -> Rearrangement:
    """Raises MoveError."""
    cutter = Cutter(ledger)
    placer = Placer(ledger, cutter, moves)
    return _Mover(ledger, cutter, [placer.place(cut) for cut in cutter.cuts(moves)]).run()


class _Mover:
    def __init__(self, ledger: Ledger, cutter: Cutter, placements: list[Placement]) -> None:
        self._ledger, self._tree, self._cutter = ledger, ledger.project.tree, cutter
        self._main = cutter.main_file
        self._definitions_in = cache(_definitions_in)
        # In the order of the files, so that the order of a plan's moves makes no difference.
        in_order = sorted(placements, key=lambda each: (each.cut.span.path, each.cut.span.start))
        self._placements = [self._with_stub_if_needed(each) for each in in_order]
        self._references = References(ledger, cutter, self._placements)
        self._texts: dict[str, str | None] = {}
        self._saved: dict[Placement, int] = defaultdict(int)
        self._by_destination: dict[str, list[Placement]] = defaultdict(list)
        for placement in sorted(self._placements, key=self._narrowness):
            self._by_destination[placement.path].append(placement)

    def _narrowness(self, placement: Placement) -> tuple[bool, ...]:
        """A shared pointer goes where the most readers will see it."""
        entry = placement.cut.entry
        return not entry.is_fixed, not self._cutter.is_read_by_other_tools(entry.real_path), entry.kind is Kind.RULE

    def run(self) -> Rearrangement:
        by_source: dict[Document, list[Placement]] = defaultdict(list)
        for placement in self._placements:
            by_source[placement.cut.document].append(placement)
        for document in dict.fromkeys([*by_source, *self._references.documents_that_refer()]):
            if not self._cutter.why_untouchable(document.path):
                self._texts[document.path] = self._what_stays(document, by_source.get(document, []))
        for path, placements in self._by_destination.items():
            self._fill(path, placements)
        texts = {path: text for path, text in self._texts.items() if text != self._original(path)}
        return Rearrangement(self._placements, texts, [self._saved[each] for each in self._placements])

    def _with_stub_if_needed(self, placement: Placement) -> Placement:
        """A file is not renamed where a link or a hook would miss it, or where its pointer has no other place."""
        cut, path = placement.cut, placement.cut.document.path
        if placement.home == path or not cut.is_whole:
            return placement
        namesakes = self._ledger.project.files.containing(path.rpartition("/")[2].rpartition(".")[0])
        is_linked = any(other != path and self._tree.resolve(other) == path for other in namesakes)
        is_imported = path in self._cutter.importers
        lacks_host = placement.to is Destination.DOC and not is_imported and not (cut.entry.is_fixed and self._main)
        is_needed = is_linked or lacks_host or path in files_read(self._ledger.hooks)
        return placement._replace(cut=cut._replace(is_whole=False)) if is_needed else placement

    def _what_stays(self, document: Document, placements: list[Placement]) -> str | None:
        source, text, done = document.source, "", 0
        if placements and placements[0].cut.is_whole:
            return self._whole_file(placements[0])
        for placement in sorted(placements, key=lambda each: each.cut.span.start):
            span = placement.cut.span
            text += self._references.adjusted(document, source.span(done, span.start), document.path)
            stub = self._stub(placement, text[-200:])
            self._saved[placement] += self._fixed_tokens_of(placement.cut, stub)
            text, done = text + stub, span.end
        text += self._references.adjusted(document, source.span(done, len(source.text)), document.path)
        return text if _ENDS_IN_A_BLANK_LINE.search(source.text[-200:]) else _without_blank_lines_at_the_end(text)

    def _whole_file(self, placement: Placement) -> str | None:
        document = placement.cut.document
        self._saved[placement] += self._tokens_imported(placement.cut) + (
            placement.cut.entry.is_fixed and placement.cut.entry.known_tokens
        )
        for item in self._cutter.importers.get(document.path, ()):
            line = item.mention.span.source.lines(item.mention.span.line, item.mention.span.line)
            now = self._references.adjusted(item.importer, line, item.importer.path)
            self._saved[placement] += self._ledger.count(line.text) - self._ledger.count(now)
        if not placement.stays_put:
            return None
        text = self._references.adjusted(document, document.source.span(0, len(document.source.text)), document.path)
        if placement.to is not Destination.RULE or document.scope:
            return text
        return apply_edits([set_paths(Document(Source("", text)), placement.patterns)])[""]

    def _stub(self, placement: Placement, before: str) -> str:
        """What takes the place of a cut: the heading that stays, the pointer, and then the other lines that stay."""
        cut, source = placement.cut, placement.cut.span.source
        staying = [*cut.kept, *self._definitions_still_used(cut)]
        item = None if cut.headings else _LIST_ITEM.match(cut.span.text)
        parts = [_trimmed(self._references.adjusted(cut.document, span, source.path), source) for span in staying]
        parts = [part for part in parts if part.strip()]
        if placement.leaves_pointer and placement is self._by_destination[placement.path][0]:
            has_lead = bool(cut.kept) and not source.text[cut.span.start : cut.kept[0].start].strip()
            parts.insert(has_lead, (item[1] if item else "") + self._pointer(placement.path) + source.newline)
        stub = ""
        for previous, part in zip(["", *parts], parts, strict=False):
            is_tight = not previous or (_LIST_ITEM.match(previous) and _LIST_ITEM.match(part))
            stub += part if is_tight else source.newline + part
        is_open_above = bool(before.removeprefix(BOM).strip()) and not _ENDS_IN_A_BLANK_LINE.search(before)
        following = source.text[cut.span.end : cut.span.end + 200].splitlines()
        is_open_below = bool(following and following[0].strip())
        lines = cut.span.text.splitlines()
        needs_gap_above, needs_gap_below = (not item or not line.strip() for line in (lines[0], lines[-1]))
        if not stub:
            return source.newline if is_open_above and is_open_below and (needs_gap_above or needs_gap_below) else ""
        above, below = is_open_above and needs_gap_above, is_open_below and needs_gap_below
        return (source.newline if above else "") + stub + (source.newline if below else "")

    def _pointer(self, path: str) -> str:
        occasions = dict.fromkeys(
            each.cut.move.when.strip() for each in self._by_destination[path] if each.cut.move.when.strip()
        )
        first, *others = occasions or [self._by_destination[path][0].when]
        when = ", or ".join([first, *(other[0].lower() + other[1:] for other in others)])
        return pointer(when, self._references.shown(path))

    def _fill(self, path: str, placements: list[Placement]) -> None:
        first = placements[0]
        for other in placements[1:]:
            if (other.to, set(other.patterns)) != (first.to, set(first.patterns)):
                raise MoveError(other.cut.move, f"{first.cut.move.place} also goes to {path}, but in another way")
        if path in self._texts and self._texts[path] is None:
            raise MoveError(first.cut.move, f"another move takes {path} away")
        for placement in placements:
            for text in self._arrivals(placement, is_new=self._current(path) is None):
                self._append(path, text, placement.cut.span.source, head=first.head)
        is_unannounced = first.cut.is_whole and first.cut.document.path not in self._cutter.importers
        if first.leaves_pointer and is_unannounced and (main := self._main):
            # A sentence that already sends Claude to the file will do, unless the move names an occasion.
            if first.cut.move.when.strip() or self._references.shown(path) not in (self._current(main.real_path) or ""):
                self._add_to_index(main, first)
        elif (
            first.skill
            and self._references.shown(path).rpartition("/")[2]
            not in (self._current(first.skill.document.path) or "") + SKILL_FILE
        ):
            self._append(first.skill.document.path, self._pointer(path), first.skill.document.source)
        elif first.to is Destination.SKILL and not first.skill:
            self._saved[first] -= self._ledger.count(f"- {path.split('/')[-2]}: {first.when}") + 1

    def _add_to_index(self, main: Entry, placement: Placement) -> None:
        """At the end, under a heading, or it would read as part of the last section."""
        source, text = main.span.source, self._current(main.real_path) or ""
        heading, item = (
            f"{'#' * unit_level(main)} {index_heading(source.text)}",
            f"- {self._pointer(placement.path)}",
        )
        if text.rpartition("\n#")[2].startswith(heading[1:]):
            self._texts[main.real_path] = text.rstrip("\r\n") + source.newline + item + source.newline
        else:
            self._append(main.real_path, heading + 2 * source.newline + item, source)
        self._saved[placement] -= self._ledger.count(item) + 1

    def _arrivals(self, placement: Placement, *, is_new: bool) -> Iterator[str]:
        cut, document = placement.cut, placement.cut.document
        if placement.stays_put:
            if placement.path != document.path and not any(
                item.importer.path == placement.path for item in self._imports_of(document)
            ):
                yield self._references.import_of(document.path, placement.path)
            return
        is_renamed = cut.is_whole and is_new and not placement.head and placement.to is not Destination.FOLDER
        if cut.is_whole and not is_renamed:
            yield from _frontmatter_as_comment(placement)
        spans = [document.source.span(0, len(document.source.text))] if is_renamed else cut.moved
        yield (text := "".join(self._references.adjusted(document, span, placement.path) for span in spans))
        for label, span in self._definitions_in(document):
            if label in text.lower() and not cut.span.start <= span.start < cut.span.end:
                yield self._references.adjusted(document, span, placement.path)

    def _imports_of(self, document: Document) -> Iterator[Import]:
        return (item for item in self._ledger.imports.values() if self._tree.resolve(item.target) == document.path)

    def _append(self, path: str, text: str, origin: Source, head: str = "") -> None:
        existing = self._current(path)
        newline = (Source(path, existing) if existing else origin).newline
        if existing is None:
            start = head.replace("\n", newline)
        else:
            start = existing if not existing.strip() or existing.endswith(("\n", "\r")) else existing + newline
            start += newline if existing.strip() and not _ENDS_IN_A_BLANK_LINE.search(start[-200:]) else ""
        self._texts[path] = start + _trimmed(text, origin)

    def _current(self, path: str) -> str | None:
        return self._texts[path] if path in self._texts else self._original(path)

    def _original(self, path: str) -> str | None:
        return self._tree.source(path).text if self._tree.is_file(path) else None

    def _fixed_tokens_of(self, cut: Cut, stub: str) -> int:
        """Counted between its neighbours, since a token can span a line break."""
        if not (cut.entry.is_fixed and cut.entry.kind in MEMORY_KINDS):
            return 0
        text, start, end = cut.span.source.text, cut.span.start, cut.span.end
        above, below = text[max(cut.document.frontmatter.body_start, start - 80) : start], text[end : end + 80]
        before, after = (
            self._ledger.count((above + strip_comments(part) + below).strip()) for part in (cut.span.text, stub)
        )
        return before - after + (0 if cut.move.to is Destination.RULE else self._tokens_imported(cut))

    def _tokens_imported(self, cut: Cut) -> int:
        fixed = (entry for entry in self._ledger.memory.entries if entry.is_fixed)
        return total(filter(cut.brings_in, fixed))

    def _definitions_still_used(self, cut: Cut) -> Iterator[Span]:
        text, start, end = cut.span.source.text, cut.span.start, cut.span.end
        for label, span in self._definitions_in(cut.document):
            if start <= span.start < end and span.line not in cut.move.keep:
                rest = "".join([text[:start], *(kept.text for kept in cut.kept), text[end:]])
                yield from [span] if label in rest.lower() else []


def _definitions_in(document: Document) -> list[tuple[str, Span]]:
    """`[label]: address` works only in the file that holds it, so each side of a move needs its own."""
    return [(f"[{label.lower()}]", document.body_span(*place)) for label, *place in link_definitions(document.body)]


def _frontmatter_as_comment(placement: Placement) -> Iterator[str]:
    """Unless it says only when the file loaded. As keys, its lines might come to mean something else."""
    document = placement.cut.document
    block, members = document.frontmatter.block, document.frontmatter.root.members
    spent = {"paths", "alwaysApply", *FOREIGN_SCOPE_KEYS}
    spent |= {"description"} if placement.when == document.frontmatter.get("description").string else set()
    if block and (members.keys() - spent or "#" in block.text or document.frontmatter.is_lost):
        if "-->" in block.text:
            raise MoveError(placement.cut.move, "its frontmatter holds `-->`, so it cannot be kept as a comment")
        yield document.source.newline.join(["<!--", block.text.strip("\r\n"), "-->"])


def _trimmed(text: str, source: Source) -> str:
    """Whole lines, without the blank ones around them."""
    text = _OUTER_BLANK_LINES.sub("", text)
    return text if text.endswith(("\n", "\r")) else text + source.newline


def _without_blank_lines_at_the_end(text: str) -> str:
    return (
        text[: len(text.rstrip("\r\n"))] + Source("", text).newline
        if _ENDS_IN_A_BLANK_LINE.search(text[-200:])
        else text
    )
