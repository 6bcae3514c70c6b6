"""Showing, on a rebuilt ledger, that some moves lose nothing and change nothing else."""

from collections import Counter
from collections.abc import Iterable, Iterator

from claude_lint.ledger import Cause, Entry, Kind, Ledger, When
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.ledger.sources.hooks import files_read
from claude_lint.project.document import document_of
from claude_lint.slim.move import Rearrangement
from claude_lint.slim.placement import Placement
from claude_lint.slim.plan import Destination, MoveError
from claude_lint.syntax.comments import strip_comments
from claude_lint.syntax.markdown import without_references
from claude_lint.wording import quoted

_TIMINGS = {When.STARTUP: "on every request", When.TOUCH: "on demand"}


def prove(before: Ledger, change: Rearrangement) -> Ledger:
    """Returns the new ledger. Raises MoveError."""
    after = before.edited(change.texts)
    for placement, reason in _objections(before, after, change):
        raise MoveError(placement.cut.move, reason)
    return after


def _objections(before: Ledger, after: Ledger, change: Rearrangement) -> Iterator[tuple[Placement, str]]:
    placements = change.placements
    entries = (entry for entry in reversed(after.entries) if entry.kind is not Kind.DOCUMENT)
    loaded = {entry.real_path: entry for entry in entries if entry.document and entry.when is not When.NEVER}
    for placement in placements:
        if reason := _why_out_of_reach(placement, after, loaded):
            yield placement, reason
    yield from _side_effects(before, after, placements)
    written = Counter(line for path in change.texts for line in _lines(_body(after, path)))
    for path in change.texts:
        lines = Counter(_lines(_body(before, path)))
        for line in (line for line, count in lines.items() if count > written[line]):
            yield _blamed(placements, path), f"{quoted(line)} would stand in no file"
        written.subtract(lines)
    # Text that stays can also be lost, as when it comes to stand between two `---` at the top.
    expected = Counter(line for each in placements for span in each.cut.moved for line in _lines(span.text))
    for entry in before.memory.entries:
        if entry.real_path in change.texts and entry.text and not any(each.cut.brings_in(entry) for each in placements):
            sent = loaded[entry.real_path].text if entry.real_path in loaded else ""
            for line in Counter(_lines(entry.text)) - Counter(_lines(sent)) - expected:
                yield _blamed(placements, entry.real_path), f"{quoted(line)} would no longer be sent"


def _why_out_of_reach(placement: Placement, after: Ledger, loaded: dict[str, Entry]) -> str:
    entry, home, cut = loaded.get(placement.home), placement.home, placement.cut
    name = home.rpartition("/")[2]
    if not placement.stays_put and home in files_read(after.hooks):
        return f"a hook reads {home}, and may print it"
    if placement.skill:
        host = loaded.get(placement.skill.document.path)
        if cut.entry.kind in MEMORY_KINDS and not (host and host.is_fixed):
            return f"Claude cannot invoke the skill `{placement.skill.name}` by itself"
        is_cited = home == placement.skill.document.path or name in _body(after, placement.skill.document.path)
        return "" if is_cited else f"the skill `{placement.skill.name}` would not name it"
    if placement.to is Destination.SKILL:
        is_listed = entry and entry.kind is Kind.SKILL and entry.is_fixed and entry not in after.listing.dropped
        return "" if is_listed else f"the skill listing would not describe {home}"
    if entry and entry.is_fixed and not any(after.project.tree.is_personal(link.path) for link in entry.chain):
        return f"{home} would load on every request ({entry.reason})"
    if placement.to is Destination.DOC:
        hosts = (
            each
            for each in loaded.values()
            if each.is_fixed or not cut.entry.is_fixed or cut.entry.kind not in MEMORY_KINDS
        )
        is_named = any(
            name in (each.text if each.kind in MEMORY_KINDS else _body(after, each.real_path)) for each in hosts
        )
        is_brought = cut.entry.kind not in MEMORY_KINDS or any(link.path not in loaded for link in cut.entry.chain)
        return "" if is_named or is_brought else f"nothing that loads would point to {home}"
    if not entry:
        return f"{home} would never load"
    base = entry.base
    if placement.patterns and not any(
        next(after.project.files.matching(each, base), None) for each in placement.patterns
    ):
        return "its `paths` match no file, so the rule would never load"
    missing = {*_lines(strip_comments("".join(span.text for span in cut.moved)))} - {*_lines(entry.text)}
    return f"{quoted(min(missing))} would not be sent from {home}" if missing else ""


def _side_effects(before: Ledger, after: Ledger, placements: list[Placement]) -> Iterator[tuple[Placement, str]]:
    involved = {path for each in placements for path in (each.cut.document.path, each.path)}
    imported = (entry for entry in before.memory.entries if entry.chain)
    involved |= {entry.real_path for entry in imported if any(each.cut.brings_in(entry) for each in placements)}
    # A file that held nothing but the import has no text left to send.
    involved |= {entry.real_path for entry in after.memory.entries if entry.cause is Cause.EMPTY}
    was, now = (_loading(ledger, involved) for ledger in (before, after))
    for path, when in sorted(now ^ was):
        verb = "start" if (path, when) in now else "stop"
        yield _blamed(placements, path), f"{path} would {verb} loading {_TIMINGS.get(when, 'when it is used')}"
    for name in sorted({e.name for e in after.listing.dropped} - {e.name for e in before.listing.dropped}):
        skills = [each for each in placements if each.to is Destination.SKILL]
        yield (skills or placements)[-1], f"the skill listing would have no room left for the description of `{name}`"


def _loading(ledger: Ledger, involved: set[str]) -> set[tuple[str, When]]:
    entries = (e for e in ledger.entries if e.when is not When.NEVER and e.kind not in (Kind.WRAPPER, Kind.DOCUMENT))
    return {(entry.real_path, entry.when) for entry in entries if entry.real_path not in involved}


def _blamed(placements: list[Placement], path: str) -> Placement:
    """The last move out of that file, or else into or out of its folder."""
    folder = path.rpartition("/")[0]
    own = [each for each in placements if each.cut.document.path == path]
    near = [
        each for each in placements if folder in (p.rpartition("/")[0] for p in (each.path, each.cut.document.path))
    ]
    return (own or near or placements)[-1]


def _body(ledger: Ledger, path: str) -> str:
    tree = ledger.project.tree
    return document_of(tree.source(path)).body if tree.is_file(path) else ""


def _lines(text: str) -> Iterable[str]:
    return (line for line in map(without_references, text.splitlines()) if line.strip("-*+` "))
