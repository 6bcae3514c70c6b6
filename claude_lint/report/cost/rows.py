"""Ordering entries for a table: biggest first, imports under their importer, small listing lines together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from claude_lint.hooks import Bound
from claude_lint.ledger import Entry, Kind, When
from claude_lint.ledger.entry import total
from claude_lint.project.origin import Origin
from claude_lint.tree import Tree
from claude_lint.wording import listed, plural

_SHOWN_OF_A_KIND = 3
_LISTED_KINDS = (Kind.SKILL, Kind.COMMAND, Kind.AGENT)


class Row(NamedTuple):
    label: str
    kind: str
    tokens: int
    amount: str
    depth: int = 0
    entry: Entry | None = None
    remark: str = ""
    """For a row that stands for several entries."""


def amount_of(entry: Entry) -> str:
    if entry.bound is Bound.EXACT:
        return f"{entry.known_tokens:,}"
    if entry.bound is Bound.AT_MOST:
        return f"≤ {entry.known_tokens:,}"
    return f"{entry.bound}" if not entry.text else f"{entry.known_tokens:,} + {entry.bound}"


def amount(entries: Sequence[Entry]) -> str:
    """Their total, which stays "at most" or "unknown" if any part of it is."""
    if len(entries) <= 1:
        return "".join(map(amount_of, entries))
    known = f"≤ {total(entries):,}" if any(e.bound is Bound.AT_MOST for e in entries) else f"{total(entries):,}"
    if all(entry.tokens is not None for entry in entries):
        return known
    return f"{known} + unknown" if total(entries) else "unknown"


def label_of(tree: Tree, entry: Entry) -> str:
    name = "(the client's wrapper)" if entry.kind == Kind.WRAPPER else entry.name
    return name + (" (personal)" if entry.kind != Kind.WRAPPER and tree.is_personal(entry.path) else "")


def rows_of(tree: Tree, entries: Sequence[Entry], plugins: Collection[Origin], *, is_complete: bool) -> Iterator[Row]:
    """Each of `plugins` gets one row, with its total."""
    present = {entry.real_path for entry in entries}
    imports: dict[tuple[object, ...], list[Entry]] = defaultdict(list)
    tops: list[Entry] = []
    of_plugins: dict[Origin, list[Entry]] = {plugin: [] for plugin in plugins}
    for entry in entries:
        if entry.origin in of_plugins:
            of_plugins[entry.origin].append(entry)
            continue
        is_nested = entry.chain and entry.chain[-1].path in present
        (imports[entry.chain[:-1], entry.chain[-1].path] if is_nested else tops).append(entry)

    def family(entry: Entry, depth: int) -> list[Row]:
        own = Row(label_of(tree, entry), entry.kind, entry.tokens or 0, amount_of(entry), depth, entry)
        children = [family(child, depth + 1) for child in imports.pop((entry.chain, entry.real_path), ())]
        return [own, *(row for rows in sorted(children, key=_weight) for row in rows)]

    folded = {} if is_complete else _small_listing_lines(tops)
    hidden = {entry for group in folded.values() for entry in group}
    families = [family(entry, 0) for entry in tops if entry not in hidden]
    while imports:
        families += [family(entry, 0) for entry in imports.popitem()[1]]
    families += [
        [Row(f"{plural(len(g), f'other {kind}')}", kind, total(g), f"{total(g):,}")] for kind, g in folded.items()
    ]
    for plugin, own in of_plugins.items():
        parts = sorted((family(entry, 1)[0] for entry in own if is_complete), key=lambda row: -row.tokens)
        families.append([_plugin_row(tree, plugin, own), *parts])
    return (row for rows in sorted(families, key=_weight) for row in rows)


def _plugin_row(tree: Tree, plugin: Origin, entries: Sequence[Entry]) -> Row:
    # A server has an entry for each tool that it loads up front, all declared in one place.
    parts = {(entry.kind, entry.span) for entry in entries}
    kinds = Counter("MCP server" if kind == "mcp" else kind for kind, _ in sorted(parts, key=lambda part: part[0]))
    label = plugin.name + (" (personal)" if tree.is_personal(plugin.folder) else "")
    remark = listed([plural(count, kind) for kind, count in kinds.items()], 9)
    return Row(label, "plugin", total(entries), amount(entries) or "0", remark=remark)


def _weight(rows: list[Row]) -> int:
    """A plugin's row already holds the total of those under it."""
    return -sum(row.tokens for row in (rows[:1] if rows[0].kind == "plugin" else rows))


def _small_listing_lines(entries: Sequence[Entry]) -> dict[Kind, list[Entry]]:
    groups = {
        kind: sorted((e for e in entries if e.kind == kind and e.when is When.STARTUP), key=lambda e: -e.known_tokens)
        for kind in _LISTED_KINDS
    }
    return {kind: group[_SHOWN_OF_A_KIND:] for kind, group in groups.items() if len(group) > _SHOWN_OF_A_KIND + 1}
