"""The one way in which a file's text is cut into passages, for cost reports, rules and moves."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple

from claude_lint.ledger.entry import Entry
from claude_lint.source import BOM, Span
from claude_lint.syntax.comments import strip_comments
from claude_lint.syntax.markdown import Block, blocks


class Passage(NamedTuple):
    entry: Entry
    span: Span
    """Whole lines of the file as it is written."""
    heading: str
    level: int
    """The heading's, or 0 for text before the first."""
    above: tuple[str, ...] = ()
    """The headings that it stands under, outermost first."""

    @property
    def lines(self) -> tuple[int, int]:
        return self.span.line, self.span.last_line

    @property
    def id(self) -> str:
        return "{}:{}-{}".format(self.span.path, *self.lines)

    @property
    def tokens(self) -> int:
        source, start, end = self.span
        # With the BOM, because it hides a comment that follows it.
        sent = strip_comments(source.text[0 if start <= 1 else start : end]).lstrip().removeprefix(BOM)
        return self.entry.count(sent.rstrip() if end == len(source.text) else sent) + 1

    @property
    def title(self) -> str:
        return self.heading or "(before the first heading)"

    @property
    def blocks(self) -> list[Block]:
        """By offset in the file's body."""
        document = self.entry.document
        if not (document and _is_markdown(self.entry)):
            return []
        found, start = blocks(document.body), self.span.start - document.frontmatter.body_start
        first, last = (bisect_left(found, at, key=attrgetter("start")) for at in (start, start + len(self.span.text)))
        return list(found[first:last])


def parts_if_large(section: Passage, whole: int) -> list[Passage]:
    """The subsections, most expensive first, of a section that is over a quarter of `whole` tokens."""
    if not section.level or 4 * section.tokens <= whole:
        return []
    _, start, end = section.span
    inner = (each for each in sections(section.entry, section.level + 1) if start < each.span.start < end)
    return sorted(inner, key=lambda each: -each.tokens)


def sections(entry: Entry, level: int) -> Iterator[Passage]:
    """All of the entry's file, cut at each heading down to `level`."""
    if not (document := entry.document):
        return
    headings, body = _headings(entry), document.body
    has_lead = bool(strip_comments(body[: headings[0].start if headings else None]).strip())
    cuts = [(0, "", 0)] if has_lead else []
    for heading in headings:
        if heading.level <= level or not cuts:
            cuts.append((heading.start, " ".join(heading.content.split()), heading.level))
    open_titles: dict[int, str] = {}
    for (start, title, depth), (end, _, _) in pairwise([*cuts, (len(body), "", 0)]):
        open_titles = {outer: name for outer, name in open_titles.items() if 0 < outer < depth}
        yield Passage(entry, document.body_span(start, end), title, depth, tuple(open_titles.values()))
        open_titles[depth] = title


def main_sections(entry: Entry) -> list[Passage]:
    """Cut at the first level that has more than one heading. The most expensive comes first."""
    levels = [heading.level for heading in _headings(entry)]
    main = next((level for level in range(1, 7) if levels.count(level) > 1), 6)
    return (
        sorted(sections(entry, main), key=lambda passage: -passage.tokens) if entry.text and _is_markdown(entry) else []
    )


def passages(entry: Entry) -> list[Passage]:
    """Sections down to the third level, or to that of the units if it is deeper."""
    return list(sections(entry, max(3, unit_level(entry))))


def unit_level(entry: Entry) -> int:
    """The shallowest level below the title that has more than one heading."""
    levels = [heading.level for heading in _headings(entry)]
    return next((level for level in range(2, 7) if levels.count(level) > 1), 2)


def _is_markdown(entry: Entry) -> bool:
    return entry.path.lower().endswith(".md")


def _headings(entry: Entry) -> list[Block]:
    body = entry.document.body if entry.document and _is_markdown(entry) else ""
    return [block for block in blocks(body) if block.kind == "heading" and not block.is_nested]
