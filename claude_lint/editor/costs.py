"""What hints and hover say about one file."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.ledger import Entry, When
from claude_lint.ledger.entry import total
from claude_lint.ledger.passages import Passage, sections
from claude_lint.report.cost.files import FileCost
from claude_lint.report.cost.rows import amount_of
from claude_lint.report.summary import OCCASIONS
from claude_lint.source import Source, Span
from claude_lint.wording import plural


class Hint(NamedTuple):
    after: Span
    label: str


def hints(file: FileCost, source: Source) -> Iterator[Hint]:
    by_line: dict[Span, list[Entry]] = defaultdict(list)
    for entry in file.entries:
        by_line[source.line_at(entry.span.start if _is_part(entry, file) else 0)].append(entry)
    for line, entries in by_line.items():
        yield Hint(line, "; ".join(dict.fromkeys(map(_cost_of, entries))))
    for nest in outline(file):
        if (line := source.line_at(nest[0].span.start)) not in by_line:
            yield Hint(line, plural(sum(section.tokens for section in nest), "token"))
    for mention, entries in _imports(file).items():
        yield Hint(mention, "+" + plural(total(entries), "token"))


def explanation(file: FileCost, line: int) -> str:
    """About what that line imports or declares, or else about the file."""
    imported = [entry for mention, entries in _imports(file).items() if mention.line == line for entry in entries]
    declared = [entry for entry in file.entries if _is_part(entry, file) and entry.span.line == line]
    entries = imported or declared or file.entries
    return "\n\n".join(dict.fromkeys(f"{e.name} ({e.kind}): {_cost_of(e)}\nWhy: {e.reason}" for e in entries))


def outline(file: FileCost) -> Iterator[list[Passage]]:
    """Each section that has a heading, followed by its subsections."""
    cut = list(sections(file.sections[0].entry, 6)) if file.sections else []
    for index, head in enumerate(cut):
        if head.level:
            end = next((after for after in range(index + 1, len(cut)) if cut[after].level <= head.level), None)
            yield cut[index:end]


def _imports(file: FileCost) -> dict[Span, list[Entry]]:
    """All that each import brings in. Where several files import this one, each import counts once."""
    found: dict[Span, dict[str, Entry]] = defaultdict(dict)
    for entry in file.imports:
        for mention in entry.chain:
            if mention.path == file.path:
                found[mention].setdefault(entry.real_path, entry)
    return {mention: [*entries.values()] for mention, entries in found.items()}


def _is_part(entry: Entry, file: FileCost) -> bool:
    return not entry.document and entry.span.path == file.path


def _cost_of(entry: Entry) -> str:
    if entry.when is When.NEVER:
        return "never loads"
    occasion = entry.condition or OCCASIONS[entry.when]
    return f"{amount_of(entry)} size, {occasion}" if entry.tokens is None else f"{amount_of(entry)} tokens {occasion}"
