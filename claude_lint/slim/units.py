"""What moves whole or stays whole: a rule, or a main section of any other file."""

import posixpath
from typing import NamedTuple

from claude_lint.ledger import Entry, Kind
from claude_lint.ledger.passages import Passage, passages, unit_level
from claude_lint.source import Span


class Unit(NamedTuple):
    passages: tuple[Passage, ...]
    """Neighbours in one file."""
    is_file: bool = False

    @property
    def entry(self) -> Entry:
        return self.passages[0].entry

    @property
    def span(self) -> Span:
        return self.passages[0].span._replace(end=self.passages[-1].span.end)

    @property
    def tokens(self) -> int:
        return sum(passage.tokens for passage in self.passages)

    @property
    def title(self) -> str:
        """A file that opens without a title goes by its name."""
        first = self.passages[0]
        is_titled = first.heading and all(each.level > first.level for each in self.passages[1:])
        return first.heading if is_titled or not self.is_file else stem_of(first.span.path)

    @property
    def heading(self) -> Span:
        """The lines of a section's own heading."""
        first = self.passages[0].blocks[0]
        return self.span._replace(end=self.span.start + first.end - first.start)

    @property
    def subtitles(self) -> list[str]:
        under = [passage for passage in self.passages if passage.heading not in ("", self.title)]
        top = min((passage.level for passage in under), default=0)
        return [passage.heading for passage in under if passage.level == top]

    def cut_at(self, level: int) -> list["Unit"]:
        groups: list[list[Passage]] = []
        for passage in self.passages:
            if not groups or passage.level <= level:
                groups.append([])
            groups[-1].append(passage)
        return [Unit(tuple(group)) for group in groups]


def is_rule(entry: Entry) -> bool:
    return entry.kind is Kind.RULE or is_in_rules(entry.real_path)


def is_in_rules(path: str) -> bool:
    return "/.claude/rules/" in f"/{path}"


def stem_of(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def whole_file(entry: Entry) -> Unit:
    return Unit(tuple(passages(entry)), is_file=True)


def main_sections_of(file: Unit) -> list[Unit]:
    """Less the title's own text, and a heading that only introduces the sections under it."""
    level = unit_level(file.entry)
    parts = file.cut_at(level)
    levels = [*(part.passages[0].level for part in parts), 0]
    return [
        part
        for part, own, following in zip(parts, levels, levels[1:], strict=False)
        if own >= max(following, 1) and (part is not parts[0] or own == level)
    ]
