"""What moves whole or stays whole: a rule, or a main section of any other file."""

import posixpath
import re
from typing import NamedTuple

from claude_lint.judgement.relevance.features import is_main
from claude_lint.ledger import Entry, Kind
from claude_lint.ledger.passages import Passage, passages, unit_level
from claude_lint.project.document import Document, document_of
from claude_lint.slim.pointer import Language, language_of, names_an_occasion, parts_of, telling_words
from claude_lint.source import Span


class Unit(NamedTuple):
    passages: tuple[Passage, ...]
    """Neighbours in one file."""
    is_file: bool = False

    @property
    def entry(self) -> Entry:
        return self.passages[0].entry

    @property
    def document(self) -> Document:
        return document_of(self.span.source)

    @property
    def is_rule(self) -> bool:
        return self.is_file and (self.entry.kind is Kind.RULE or is_in_rules(self.span.path))

    @property
    def may_be_cut(self) -> bool:
        """Unlike a rule, or an imported page of the project's documentation."""
        is_for_agents = is_main(self.entry) or any(name.startswith(".") for name in self.span.path.split("/"))
        return is_for_agents and not self.is_rule

    @property
    def language(self) -> Language | None:
        """That of its whole file."""
        return language_of(self.span.source.text)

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
    def topic(self) -> str:
        """Of a file's title, the part that its name agrees with: "Shop: UI rules" in ui.md is about the UI."""
        if not self.is_file:
            return self.title
        name = stem_of(self.span.path)
        words, parts = re.sub("[-_]", " ", name), filter(names_an_occasion, parts_of(self.title) * (self.title != name))
        best = max(parts, key=lambda part: len({*telling_words(part)} & {*telling_words(words)}), default=words)
        # One other word is likely the name of a product.
        return words if best.isascii() and best.isalpha() and best.lower() not in words.lower() else best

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
