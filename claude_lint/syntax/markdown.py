"""The blocks and sections of a Markdown text, by offset."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING, Literal, NamedTuple

from claude_lint.regexes import deferred
from claude_lint.source import line_starts

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token

BlockKind = Literal["heading", "paragraph", "code", "html"]

_KINDS: dict[str, BlockKind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
}
_TARGET = deferred(r"\]\(\s{0,9}(?:<([^<>\n]{1,500})>|((?:[^\s()]|\([^\s()]{0,99}\)){1,500}+))")
_LINK = deferred(r"(`{1,3})[^`\n]{1,500}+\1|" + _TARGET.pattern)


class Block(NamedTuple):
    """A block that holds text. Tables are paragraphs, as they are to the client."""

    kind: BlockKind
    start: int
    end: int
    """Whole lines, with their list and quote marks, their fences and, but for the last block, the line break."""
    content: str
    """The text without those marks."""
    is_nested: bool
    in_list: bool
    level: int
    """A heading's, from 1 to 6."""
    language: str
    """A fence's, in lower case."""


class Section(NamedTuple):
    title: str
    level: int
    start: int
    own_end: int
    """Where the next heading of any level starts."""
    end: int
    """Where its subsections end too."""


class Link(NamedTuple):
    target: str
    start: int
    end: int


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Escapes and entities must stay apart from the text around them: `\@x` is no import.
    return MarkdownIt("commonmark").disable(["inline", "text_join", "entity"])


def blocks(text: str) -> tuple[Block, ...]:
    """Give it a body: frontmatter would be read as a heading."""
    # A file's body and the text that is sent mostly differ only at the end, and can share one parse.
    return _parse(text.rstrip("\r\n"))


@lru_cache(maxsize=2048)
def _parse(text: str) -> tuple[Block, ...]:
    starts = [*line_starts(text), len(text)]
    tokens: list[Token] = parser().parse(text)
    found = []
    open_items = 0
    for index, token in enumerate(tokens):
        if token.type.startswith("list_item"):
            open_items += token.nesting
        elif token.map and (kind := _KINDS.get(token.type)):
            found.append(
                Block(
                    kind,
                    starts[token.map[0]],
                    starts[token.map[1]],
                    content=tokens[index + 1].content if token.nesting else token.content,
                    is_nested=token.level > 0,
                    in_list=open_items > 0,
                    level=int(token.tag[1]) if kind == "heading" else 0,
                    language=(token.info.split() or [""])[0].lower(),
                )
            )
    return tuple(found)


def sections(text: str) -> list[Section]:
    """One for each heading, in order. Text before the first heading is a section of level 0."""
    headings = [block for block in blocks(text) if block.kind == "heading" and not block.is_nested]
    found: list[Section] = []
    own_end = len(text)
    end_by_level = [len(text)] * 7
    for heading in reversed(headings):
        title = " ".join(heading.content.split())
        found.append(Section(title, heading.level, heading.start, own_end, end_by_level[heading.level]))
        end_by_level[heading.level :] = [heading.start] * (7 - heading.level)
        own_end = heading.start
    if text[:own_end].strip():
        found.append(Section("", 0, 0, own_end, own_end))
    return found[::-1]


def link_targets(text: str) -> set[str]:
    """What may be link targets, found without parsing. `links` tells which are."""
    return {match[1] or match[2] for match in _TARGET.finditer(text)}


def links(text: str) -> list[Link]:
    """The targets of inline links and images, outside code."""
    if "](" not in text:
        return []
    return [
        Link(match[group], *match.span(group))
        for block in blocks(text)
        if block.kind in ("paragraph", "heading")
        for match in _LINK.finditer(text, block.start, block.end)
        for group in (2, 3)
        if match[group]
    ]
