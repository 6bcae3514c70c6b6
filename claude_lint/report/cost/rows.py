"""Ordering entries for a table: biggest first, imports under their importer, small listing lines together."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from claude_lint.ledger import Entry, Kind, When
from claude_lint.ledger.entry import largest_first, total
from claude_lint.project.origin import Origin
from claude_lint.tree import Tree
from claude_lint.wording import listed, plural

_NOUNS = {Kind.MCP: "MCP server", Kind.INLINED: "inlined file"}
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
    if entry.when is When.NEVER:
        return "never"
    tokens = entry.known_tokens
    if entry.is_open:
        return f"{tokens:,} or more" if tokens else entry.bound
    return f"{tokens:,} (up to {entry.most_tokens:,})" if entry.most_tokens > tokens else f"{tokens:,}"


def amount(entries: Sequence[Entry]) -> str:
    """What they are known to add up to, and whether that is all."""
    if len(entries) <= 1:
        return "".join(map(amount_of, entries))
    if not any(entry.is_open for entry in entries):
        return f"{total(entries):,}"
    return f"{total(entries):,} or more" if total(entries) else "unknown"


def counted(entries: Sequence[Entry]) -> str:
    """As in "2 skills and 1 agent"."""
    kinds = Counter(_NOUNS.get(entry.kind, entry.kind) for entry in entries)
    return listed([plural(count, noun) for noun, count in kinds.items()], 9)


def label_of(tree: Tree, entry: Entry) -> str:
    name = "(Claude Code's wrapper)" if entry.kind is Kind.WRAPPER else entry.name
    return name + (" (personal)" if entry.kind is not Kind.WRAPPER and tree.is_personal(entry.path) else "")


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
    families += [[Row(plural(len(g), f"other {kind}"), kind, total(g), f"{total(g):,}")] for kind, g in folded.items()]
    for plugin, own in of_plugins.items():
        parts = sorted((family(entry, 1)[0] for entry in own if is_complete), key=lambda row: -row.tokens)
        families.append([_plugin_row(tree, plugin, own), *parts])
    return (row for rows in sorted(families, key=_weight) for row in rows)


def _plugin_row(tree: Tree, plugin: Origin, entries: Sequence[Entry]) -> Row:
    label = plugin.name + (" (personal)" if tree.is_personal(plugin.folder) else "")
    # A server has an entry for each tool that it loads up front, all declared in one place.
    remark = counted(sorted({(entry.kind, entry.span): entry for entry in entries}.values(), key=lambda e: e.kind))
    return Row(label, Kind.PLUGIN, total(entries), amount(entries) or "0", remark=remark)


def _weight(rows: list[Row]) -> int:
    """A plugin's row already holds the total of those under it."""
    return -sum(row.tokens for row in (rows[:1] if rows[0].kind == Kind.PLUGIN else rows))


def _small_listing_lines(entries: Sequence[Entry]) -> dict[Kind, list[Entry]]:
    lines = largest_first(entry for entry in entries if entry.when is When.STARTUP)
    groups = {kind: [entry for entry in lines if entry.kind is kind] for kind in _LISTED_KINDS}
    return {kind: group[_SHOWN_OF_A_KIND:] for kind, group in groups.items() if len(group) > _SHOWN_OF_A_KIND + 1}
