"""The `@path` mentions in a memory file, and which of them the client takes for imports."""

from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, NamedTuple

from claude_lint.regexes import deferred
from claude_lint.source import Source, Span
from claude_lint.syntax.comments import blank_comments
from claude_lint.syntax.markdown import Block, blocks, parser

if TYPE_CHECKING:
    from markdown_it.token import Token

MAX_IMPORTS = 2_000
MAX_INLINE_CHARS = 20_000
"""A longer paragraph is scanned as plain text, without regard to its inline markup."""

_IMPORT = deferred(r"(?<!\S)@((?:[^\s\\]++|\\ )++)")
_ANY_MENTION = deferred(r"(?<![A-Za-z0-9\\])@(?:[^\s\\@]++|\\ )++")
_OUTSIDE_CODE = deferred(r"@(?<![A-Za-z0-9\\]@)(?<![\s(]`@)\S")
_CODE_SPAN = deferred(r"(`++)[^`]++\1")
_PATH_START = deferred(r"[A-Za-z0-9._-]|~/|/.")
_CLOSING_PUNCTUATION = ".,;:!?)]}"


class Mention(NamedTuple):
    span: Span
    """From the `@` to the end of what the client would take for the path."""
    path: str | None
    """What the client looks for. None where it sees no import at all."""
    in_code: bool = False
    """In a code span of a list item, which the client scans by accident."""


def has_too_many_imports(text: str) -> bool:
    return text.count("@") > MAX_IMPORTS and next(islice(_IMPORT.finditer(text), MAX_IMPORTS, None), None) is not None


def find_mentions(source: Source, body_start: int) -> list[Mention]:
    body = source.text[body_start:]
    if "@" not in body or not _OUTSIDE_CODE.search(body):
        return []
    return [
        mention
        for block in blocks(body)
        if "@" in block.content and block.kind != "code"
        for mention in _mentions_in(block, source.span(body_start + block.start, body_start + block.end))
    ]


def _mentions_in(block: Block, place: Span) -> list[Mention]:
    raw = place.text
    prose = _CODE_SPAN.sub(lambda code: " " * len(code[0]), blank_comments(raw, " "))
    found: dict[int, Mention] = {}

    def add(start: int, written: str, path: str | None) -> None:
        span = place.source.span(place.start + start, place.start + start + len(written))
        found.setdefault(start, Mention(span, path, in_code=prose[start] != "@"))

    for texts, haystack in ((_text_runs(block), prose), ([block.content] * _is_list_text(block), raw)):
        cursor = 0
        for match in islice((match for text in texts for match in _IMPORT.finditer(text)), MAX_IMPORTS):
            if (start := haystack.find(match[0], cursor)) >= 0 or (start := raw.find(match[0], cursor)) >= 0:
                cursor = start + 1
                add(start, match[0], _path_of(match[1]))
    for match in islice(_ANY_MENTION.finditer(prose), MAX_IMPORTS):
        add(match.start(), match[0], None)
    return [found[start] for start in sorted(found)]


def _is_list_text(block: Block) -> bool:
    return block.in_list and block.kind == "paragraph"


def _text_runs(block: Block) -> Iterator[str]:
    """The stretches of plain text between one piece of inline markup and the next."""
    if block.kind == "html":
        if block.content.lstrip().startswith("<!--") and "-->" in block.content:
            yield blank_comments(block.content)
    elif len(block.content) > MAX_INLINE_CHARS:
        yield block.content
    else:
        tokens: list[Token] = []
        parser().inline.parse(block.content, parser(), {}, tokens)
        run = ""
        for token in tokens:
            # markdown-it sets `\ ` apart as if it were an escape.
            if token.type == "text" or (token.type == "text_special" and token.content == token.markup):
                run += token.content
            else:
                yield run
                run = ""
        yield run


def _path_of(written: str) -> str | None:
    path = written.partition("#")[0].replace("\\ ", " ")
    if path.rstrip(_CLOSING_PUNCTUATION).lower().endswith(".md"):
        path = path.rstrip(_CLOSING_PUNCTUATION)
    return path if _PATH_START.match(path) else None
