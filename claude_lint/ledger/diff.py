"""How one ledger differs from another."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from claude_lint.ledger.entry import MEMORY_KINDS, Entry, Kind, When
from claude_lint.ledger.survey import Survey

_MIN_SHARED_LINES = 0.6
_MAX_RENAME_CANDIDATES = 200


class Change(NamedTuple):
    before: Entry | None
    after: Entry | None
    entry: Entry
    """As it is now, or as it last was."""

    @property
    def kind(self) -> Literal["added", "removed", "moved", "renamed", "resized"]:
        if self.before is None or self.after is None:
            return "added" if self.before is None else "removed"
        if self.before.when is not self.after.when:
            return "moved"
        return "renamed" if self.before.path != self.after.path else "resized"

    @property
    def delta(self) -> int:
        """In the fixed cost."""
        return _fixed(self.after) - _fixed(self.before)

    @property
    def size_delta(self) -> int:
        """Whenever it loads."""
        return (self.after.known_tokens if self.after else 0) - (self.before.known_tokens if self.before else 0)


def compare(before: Survey, after: Survey) -> list[Change]:
    """The largest first."""
    old, new = _by_identity(before.entries), _by_identity(after.entries)
    kept = [Change(old[key], entry, entry) for key, entry in new.items() if key in old]
    gone = [entry for key, entry in old.items() if key not in new and entry.when is not When.NEVER]
    come = [entry for key, entry in new.items() if key not in old and entry.when is not When.NEVER]
    changes = [*filter(_is_news, kept), *_pair_renames(gone, come)]
    return sorted(changes, key=lambda change: (-abs(change.delta), -abs(change.size_delta)))


def _is_news(change: Change) -> bool:
    was_open = change.before is not None and change.before.is_open
    return change.kind == "moved" or bool(change.size_delta) or was_open != change.entry.is_open


def _fixed(entry: Entry | None) -> int:
    return entry.known_tokens if entry and entry.is_fixed else 0


def _by_identity(entries: Iterable[Entry]) -> dict[tuple[str, str, int], Entry]:
    """A file keeps its identity when it turns from memory into an import. Bodies are left out."""
    seen: Counter[tuple[str, str]] = Counter()
    found = {}
    for entry in entries:
        if entry.when is not When.INVOKE:
            is_file = entry.document or entry.kind in MEMORY_KINDS
            key = entry.path, _family(entry) if is_file else f"{entry.kind} {entry.name}"
            seen[key] += 1
            found[(*key, seen[key])] = entry
    return found


def _family(entry: Entry) -> Kind:
    return Kind.MEMORY if entry.kind in MEMORY_KINDS else Kind.SKILL if entry.kind is Kind.COMMAND else entry.kind


def _pair_renames(gone: list[Entry], come: list[Entry]) -> Iterator[Change]:
    lines = {entry: _lines_of(entry) for entry in gone[:_MAX_RENAME_CANDIDATES]}
    unpaired = dict.fromkeys(gone)
    for entry in come:
        own = _lines_of(entry)
        likeness = {old: len(own & other) / len(own | other) for old, other in lines.items() if own & other}
        alike = (old for old in likeness if likeness[old] >= _MIN_SHARED_LINES and _family(old) == _family(entry))
        if former := max(alike, key=likeness.__getitem__, default=None):
            del lines[former], unpaired[former]
        yield Change(former, entry, entry)
    yield from (Change(entry, None, entry) for entry in unpaired)


def _lines_of(entry: Entry) -> set[str]:
    return set((entry.document.body or entry.document.source.text).splitlines()) - {""} if entry.document else set()
