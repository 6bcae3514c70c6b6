"""The passages that `slim` never proposes, whatever the model says, and the comment that pins one."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple

from claude_lint.finding import Edit
from claude_lint.judgement.frontmatter import find_damage
from claude_lint.judgement.generated import is_generated
from claude_lint.judgement.relevance.features import is_main
from claude_lint.ledger import Kind, Ledger
from claude_lint.ledger.passages import Passage, passages
from claude_lint.project.suppressions import MARKER, PIN
from claude_lint.regexes import deferred
from claude_lint.slim.cut import Cutter
from claude_lint.slim.units import Unit
from claude_lint.source import BOM, Span

EXCLUDED = "it is excluded"
MAX_PASSAGES = 3_000
_FOR_PEOPLE = deferred(r"(?i)(?:^|/)(?:readme|contributing|development|hacking)\.md$")
_MANAGED_MARK = deferred(r"<!--[^>\n]{0,80}?(?:\b|_)(?:(begin|start)|end)(?:\b|_)[^>\n]{0,200}", re.IGNORECASE)
_LONE_TAG = deferred(r"^<(/?)([A-Za-z][\w-]*+)[^>\n]*+(?<!/)>[ \t\r]*$", re.MULTILINE)
_FOOTNOTE = deferred(r"\[\^\w+\]")


class Limits(NamedTuple):
    """What the linter's configuration keeps `slim` from."""

    excluded: frozenset[str] = frozenset()
    pinning: frozenset[str] = frozenset()
    """The selectors of rules about length. To suppress one is to pin."""


def pinned(ledger: Ledger, cutter: Cutter, files: Sequence[Unit], limits: Limits) -> dict[Passage, str]:
    """Each with the reason."""
    found: dict[Passage, str] = {}
    for file, count in zip(files, accumulate(len(file.passages) for file in files), strict=True):
        reason = EXCLUDED if file.span.path in limits.excluded else _why_left_alone(file, cutter)
        if reason or count > MAX_PASSAGES:
            found |= dict.fromkeys(file.passages, reason or f"it passes the limit of {MAX_PASSAGES:,} sections in all")
        else:
            found |= _pinned_in(ledger, file, limits.pinning)
    return found


def _why_left_alone(file: Unit, cutter: Cutter) -> str:
    if is_main(file.entry) and _FOR_PEOPLE.search(file.span.path):
        return "it is also a page for people"
    if file.is_rule and (damage := find_damage(file.document, Kind.RULE)):
        return f"{damage.what}; `claude-lint` says how to mend that"
    return "the file is generated" if is_generated(file.span.source) else cutter.why_it_stays(file.span.path)


def _pinned_in(ledger: Ledger, file: Unit, pinning: frozenset[str]) -> dict[Passage, str]:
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
        start = file.document.frontmatter.body_start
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
