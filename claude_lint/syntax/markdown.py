"""The blocks and links of a Markdown text, by offset."""

import re
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

from claude_lint.caches import project_cache
from claude_lint.regexes import deferred
from claude_lint.source import line_starts

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.rules_block import StateBlock
    from markdown_it.token import Token

BlockKind = Literal["heading", "paragraph", "code", "html"]

_KINDS: dict[str, BlockKind] = {
    "heading_open": "heading",
    "paragraph_open": "paragraph",
    "fence": "code",
    "code_block": "code",
    "html_block": "html",
}
_LONE_TAG = deferred(
    r"""</?[A-Za-z][\w-]*+(?: ++[\w.:-]++(?: *+= *+(?:"[^"]*+"|'[^']*+'|[^\s"'=<>`]++))?)*+ */?>[ \t]*"""
)
_FENCED = deferred(r"[^\r\n`~]*+(?:```|~~~)[^\r\n]*+\r?\n?(?P<inside>(?s:.*?))(?:(?<=[\r\n])[ \t>]*+[`~]{3,}+\s*+)?")
_LINE_MARK = deferred(r"^(?:[-*+>#]++|\d++[.)]) ")
_LABEL = deferred(r"\*\*[^*\n]{1,80}\*\*[:：]?")
_DEFINITION = deferred(r"^ {0,3}\[(?P<label>[^\]\n^]{1,200})\]: *<?(?P<target>[^\s>]++).*\n?", re.MULTILINE)
_ADDRESS = deferred(r"""(?<=\]\()[^)\n]++|(?<=\]: )\S++|(?:(?<=\bsrc=["'])|(?<=\bhref=["']))[^"'\n]++""")
_FILE_WORD = deferred(r"(?<!\S)(?=\S*?(?:@|\.md\b))(?:\\ |\S)++")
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
    marker: str = ""
    """Where it opens an item of a top-level list: the bullet, or `.` or `)` after a number."""


class Piece(NamedTuple):
    """The inside of a fence, or all the prose between two."""

    start: int
    end: int
    language: str | None
    """A fence's, in lower case. None for prose."""


class LinkTarget(NamedTuple):
    target: str
    start: int
    end: int


@cache
def parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Escapes and entities must stay apart from the text around them: `\@x` is no import.
    markdown = MarkdownIt("commonmark").disable(["inline", "text_join", "entity"])
    markdown.block.ruler.after("html_block", "underscored_tag", _underscored_tag)
    return markdown


def _underscored_tag(state: "StateBlock", first: int, limit: int, silent: bool) -> bool:
    """Unlike CommonMark, the client lets a tag with `_` in its name open an HTML block."""
    if not _LONE_TAG.fullmatch(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[first]):
        return False
    ends = (line for line in range(first + 1, limit) if state.isEmpty(line) or state.sCount[line] < state.blkIndent)
    state.line = next(ends, limit)
    token = state.push("html_block", "", 0)
    token.map, token.content = [first, state.line], state.getLines(first, state.line, state.blkIndent, True)
    return True


def blocks(text: str) -> tuple[Block, ...]:
    """Give it a body: frontmatter would be read as a heading."""
    # A file's body and the text that is sent mostly differ only at the end, and can share one parse.
    return _parse(text.rstrip("\r\n"))


@project_cache(2048)
def _parse(text: str) -> tuple[Block, ...]:
    starts = [*line_starts(text), len(text)]
    tokens: list[Token] = parser().parse(text)
    found = []
    open_items, marker = 0, ""
    for index, token in enumerate(tokens):
        if token.type.startswith("list_item"):
            open_items += token.nesting
            marker = token.markup if token.nesting > 0 and token.level == 1 else marker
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
                    marker=marker,
                )
            )
            marker = ""
    return tuple(found)


def pieces_of(text: str) -> list[Piece]:
    """Prose and the insides of fences, in turn."""
    found: list[Piece] = []
    start = 0
    for block in blocks(text) if "```" in text or "~~~" in text else ():
        if block.kind == "code" and (fence := _FENCED.fullmatch(text, block.start, block.end)):
            found += Piece(start, block.start, None), Piece(*fence.span("inside"), block.language)
            start = block.end
    return [*found, Piece(start, len(text), None)]


def is_label(block: Block) -> bool:
    """A line in bold that serves as a heading."""
    return block.kind == "paragraph" and bool(_LABEL.fullmatch(block.content))


def link_targets(text: str) -> set[str]:
    """What may be link targets, found without parsing. `links` tells which are."""
    return {match[1] or match[2] for match in _TARGET.finditer(text)}


def links(text: str) -> list[LinkTarget]:
    """The targets of inline links, images and link definitions, outside code."""
    inline = [
        LinkTarget(match[group], *match.span(group))
        for block in (blocks(text) if "](" in text else ())
        if block.kind in ("paragraph", "heading")
        for match in _LINK.finditer(text, block.start, block.end)
        for group in (2, 3)
        if match[group]
    ]
    return [*inline, *(LinkTarget(match["target"], *match.span("target")) for match in _definitions(text))]


def link_definitions(text: str) -> list[tuple[str, int, int]]:
    """Each `[label]: target` line, by its label and its range."""
    return [(match["label"], *match.span()) for match in _definitions(text)]


def _definitions(text: str) -> list[re.Match[str]]:
    # The parser makes no block of a real one.
    matches = list(islice(_DEFINITION.finditer(text), 500)) if "]:" in text else []
    return [match for match in matches if not any(block.start <= match.start() < block.end for block in blocks(text))]


def bare_line(line: str) -> str:
    """Without its spacing, or its mark as an item, quote or heading."""
    return _LINE_MARK.sub("", " ".join(line.split()))


def without_references(line: str) -> str:
    """The line less its link targets, imports and Markdown files' paths, which change when text moves."""
    line = _ADDRESS.sub("", line) if "]" in line or "=" in line else line
    return " ".join((_FILE_WORD.sub("", line) if "@" in line or ".md" in line else line).split())
