"""The passages that `slim` never proposes, whatever the model says, and the comment that pins one."""

import re
from collections.abc import Iterator, Sequence

from claude_lint.finding import Edit
from claude_lint.ledger import Ledger
from claude_lint.ledger.passages import Passage, passages
from claude_lint.project.document import document_of
from claude_lint.project.suppressions import MARKER, PIN
from claude_lint.regexes import deferred
from claude_lint.slim.units import Unit
from claude_lint.source import BOM, Span

_MANAGED_MARK = deferred(r"<!--[^>\n]{0,80}?(?:\b|_)(?:(begin|start)|end)(?:\b|_)[^>\n]{0,200}", re.IGNORECASE)
_LONE_TAG = deferred(r"^<(/?)([A-Za-z][\w-]*+)[^>\n]*+(?<!/)>[ \t\r]*$", re.MULTILINE)
_FOOTNOTE = deferred(r"\[\^\w+\]")


def pinned(ledger: Ledger, file: Unit, pinning: frozenset[str]) -> dict[Passage, str]:
    """Each with the reason. `pinning` has the selectors whose suppression pins, besides `slim`."""
    source, found = file.span.source, dict[Passage, str]()
    reasons = [(span, "a tool maintains it") for span in _managed_blocks(file)]
    reasons += [(span, "a tag encloses it and its neighbours") for span in _tags_across_sections(file)]
    live = (item.mention.span for items in ledger.memory.shared_startup_imports.values() for item in items)
    reasons += [(span, "it imports a file, which is judged by itself") for span in live if span.source is source]
    for passage in file.passages:
        for span, reason in reasons:
            if span.start < passage.span.end and passage.span.start < span.end:
                found[passage] = reason
        if _FOOTNOTE.search(passage.span.text):
            found[passage] = "its footnotes work only in this file"
    for suppression in ledger.suppressions:
        if suppression.span.source is source and not (pinning | {PIN}).isdisjoint(suppression.rules):
            found |= dict.fromkeys(_covered_by(suppression.span, file.passages), "a suppression pins it")
    return found


def pin_for(unit: Unit, file: Unit) -> Edit:
    """Above all of a file's text, or under a section's heading. `file` is the unit's file as it is now."""
    source, comment = file.span.source, f"<!-- {MARKER}: ignore[{PIN}] kept here after review -->\n"
    if unit.is_file:
        start = document_of(source).frontmatter.body_start
        # Right after a BOM, a comment would be sent.
        return Edit.insert(source, start, "\n" * (source.text[:start] == BOM) + comment + "\n")
    # Of sections with one name, it is the one of the same rank.
    was, now = ([each for each in own if each.heading == unit.title] for own in (passages(unit.entry), file.passages))
    return Edit.insert(source, Unit((now[min(was.index(unit.passages[0]), len(now) - 1)],)).heading.end, "\n" + comment)


def _covered_by(comment: Span, own: Sequence[Passage]) -> Iterator[Passage]:
    """Its section with the subsections, or the whole file from the top. Just above a heading, it means that one too."""
    following = comment.source.text[comment.source.line_at(comment.start).end :]
    reach = len(comment.source.text) - len(following.lstrip()) if following.lstrip().startswith("#") else comment.start
    level = None if comment.start >= own[0].span.start else -1
    for passage in own:
        if passage.span.start <= reach and comment.start < passage.span.end:
            level = passage.level if passage.span.start <= reach < passage.span.end and level != -1 else level
            yield passage
        elif level is not None and passage.level > level:
            yield passage
        else:
            level = None


def _managed_blocks(file: Unit) -> Iterator[Span]:
    source, starts = file.span.source, list[int]()
    for mark in _MANAGED_MARK.finditer(source.text):
        if mark[1]:
            starts.append(mark.start())
        elif starts:
            yield source.span(starts.pop(), mark.end())


def _tags_across_sections(file: Unit) -> Iterator[Span]:
    opened: dict[str, Passage] = {}
    for passage in file.passages:
        prose = "\n".join(block.content for block in passage.blocks if block.kind != "code")
        for slash, name in _LONE_TAG.findall(prose):
            if not slash:
                opened[name] = passage
            elif (first := opened.pop(name, passage)) is not passage:
                yield first.span._replace(end=passage.span.end)
