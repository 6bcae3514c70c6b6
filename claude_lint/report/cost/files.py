"""What one file costs, and which of its sections carry that."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.ledger import Entry, Kind, Survey, When
from claude_lint.ledger.entry import largest_first, total
from claude_lint.ledger.passages import Passage, main_sections, parts_if_large
from claude_lint.project.document import Document
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.reader import Reader
from claude_lint.report.cost.layout import AMOUNT_CELLS, Detail, bar, item, quoted_text, section, short
from claude_lint.report.cost.rows import amount_of
from claude_lint.report.terminal import Line

_ROWS_SHOWN = 20
_SUBSECTIONS_SHOWN = 4


class FileCost(NamedTuple):
    path: str
    entries: list[Entry]
    imports: list[Entry]
    sections: list[Passage]

    @classmethod
    def of(cls, survey: Survey, path: str) -> "FileCost":
        tree = survey.tree
        real = tree.resolve(path) or path
        in_ledgers = ([e for e in each.entries if tree.resolve(e.path) == real] for each in survey.linted)
        entries = next(filter(None, in_ledgers), [])
        imports = [entry for entry in survey.entries if any(span.path == real for span in entry.chain)]
        document = Reader(tree, Origin(Scope.PROJECT)).document(path) if path.lower().endswith(".md") else None
        return cls(path, entries, imports, sections_of(document, path, survey) if document else [])

    @property
    def fixed_tokens(self) -> int:
        return total(entry for entry in self.entries if entry.is_fixed)


def sections_of(document: Document, path: str, survey: Survey) -> list[Passage]:
    """The file itself is cut, since a skill's entry holds only its line in the listing, and some files have none."""
    count = survey.ledger.count
    return main_sections(Entry(Kind.DOCUMENT, When.INVOKE, path, path, "", document.body, "", count, document=document))


def render(file: FileCost, survey: Survey, detail: Detail) -> Iterator[Line]:
    label = survey.tree.label(file.path)
    if file.fixed_tokens:
        share = file.fixed_tokens / max(survey.fixed_tokens, file.fixed_tokens)
        headline = f"{label}: {file.fixed_tokens:,} tokens on every request"
        yield [(headline, "bold"), (f"  {share:.0%} of the fixed cost", "dim")]
    else:
        yield [(f"{label}: no known fixed cost", "bold")]
    uses = [line for entry in file.entries for line in _use(entry, label, detail)]
    yield from section("", uses or [[("  Claude Code does not send it by itself.", "dim")]])
    rows = list(_section_rows(file.sections, detail)) if len(file.sections) > 1 else []
    yield from section("By section, with its lines", detail.abridged(rows, _ROWS_SHOWN))
    imports = largest_first(file.imports)
    yield from section("It imports", detail.abridged([item(amount_of(e), e.name, e.condition) for e in imports]))


def _use(entry: Entry, label: str, detail: Detail) -> Iterator[Line]:
    words = (entry.reason, "") if entry.name == label else (entry.name, entry.reason)
    yield item(amount_of(entry), *words)
    yield from quoted_text(entry.text) if detail.text else ()


def _section_rows(ranked: list[Passage], detail: Detail) -> Iterator[Line]:
    """A section that is a large part of the file is followed by its largest subsections."""
    whole = sum(each.tokens for each in ranked)

    def row(passage: Passage, indent: str) -> Line:
        lines = "{}-{}".format(*passage.lines)
        return [
            (f"  {passage.tokens:>{AMOUNT_CELLS},} {passage.tokens / whole:>4.0%} ", ""),
            (bar(passage.tokens, ranked[0].tokens), "blue"),
            (f" {lines:>9}  ", "dim"),
            (indent + short(passage.title), ""),
        ]

    for each in ranked:
        yield row(each, "")
        parts = parts_if_large(each, whole)[: None if detail.all else _SUBSECTIONS_SHOWN]
        yield from (row(part, "└ ") for part in parts)
