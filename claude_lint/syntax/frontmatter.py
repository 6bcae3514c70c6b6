"""Frontmatter as the client reads it: where it ends, its one repair, and what is lost when that fails."""

import re
from bisect import bisect_right
from typing import NamedTuple

from frontmatter.default_handlers import BaseHandler

from claude_lint.client.extensions import TRUE_WORDS
from claude_lint.errors import UnreadableError
from claude_lint.regexes import deferred
from claude_lint.source import BOM, Source, Span
from claude_lint.syntax.node import Node
from claude_lint.syntax.yaml import YamlError, parse_yaml

MAX_FRONTMATTER_CHARS = 100_000

_PAIR = deferred(r"([A-Za-z_-]+):[ \t]+([^\r\n]+)")
_QUOTED = deferred(r"""(["']).*\1|(?:"[^"]*+"|'[^']*+')[ \t]++#.*""")
# On a line that ends in CRLF, the client gives up on a value that has a comment or looks like YAML's own syntax.
_UNSAFE_WITH_CRLF = deferred(r"""^(?=.*\r$)[\w-]++:[ \t]++(?:.* #|\*\w|[&!>|"']|\{.*\}\r|\[.*[^\]]\r)""")
_BLOCK_OPENING = deferred(r": [>|][+-]?$")
_NEEDS_QUOTES = deferred(r"[{}\[\]*&#!|>%@`]|: ")


class Frontmatter(NamedTuple):
    root: Node
    """Empty when there is no frontmatter, or when it is lost."""
    block: Span | None = None
    """What lies between the two `---`."""
    body_start: int = 0
    fault: tuple[Span, str] | None = None
    """Why the text as written is not valid YAML."""
    is_lost: bool = False
    """The repair did not help either."""

    def get(self, key: str) -> Node:
        return self.root.get(key)

    def is_true(self, key: str) -> bool:
        return self.get(key).as_text.strip().lower() in TRUE_WORDS


class ClientHandler(BaseHandler):
    """Unlike the stock handler: it allows a BOM but no blank line first, closes mid-line, and repairs."""

    FM_BOUNDARY = re.compile(f"{BOM}?---\\s*\\n")
    START_DELIMITER = END_DELIMITER = "---"

    def detect(self, text: str) -> bool:
        opening = self.FM_BOUNDARY.match(text)
        return opening is not None and text.find(self.END_DELIMITER, opening.end()) >= 0

    def split(self, text: str) -> tuple[str, str]:
        block, _, rest = self.FM_BOUNDARY.sub("", text, count=1).partition(self.END_DELIMITER)
        return block, rest.lstrip()

    def read(self, block: Span) -> Frontmatter:
        """In place of `load`, whose plain values would lose their positions."""
        lines = block.text.split("\n")
        try:
            return Frontmatter(_Rewritten(block, lines, lines).parse(), block)
        except _FaultError as error:
            return _repaired(block, lines, error.fault)


_HANDLER = ClientHandler()


def read_frontmatter(source: Source) -> Frontmatter:
    text = source.text
    opening = _HANDLER.FM_BOUNDARY.match(text)
    if not opening or not _HANDLER.detect(text):
        return Frontmatter(Node.empty(source), body_start=int(text.startswith(BOM)))
    block, body = _HANDLER.split(text)
    if len(block) > MAX_FRONTMATTER_CHARS:
        raise UnreadableError(f"has frontmatter longer than the limit of {MAX_FRONTMATTER_CHARS:,} characters")
    loaded = _HANDLER.read(source.span(opening.end(), opening.end() + len(block)))
    return loaded._replace(body_start=len(text) - len(body))


def is_valid_yaml(text: str) -> bool:
    try:
        parse_yaml(text, Source("").span)
    except YamlError:
        return False
    return True


def _repaired(block: Span, lines: list[str], fault: tuple[Span, str]) -> Frontmatter:
    span, reason = fault
    repaired = [*map(_repair, lines)]
    touched = [old for old, new in zip(lines, repaired, strict=True) if new != old]
    if any(map(_UNSAFE_WITH_CRLF.search, touched)):
        fault = span, f"{reason}, which Claude Code does not repair in a CRLF file"
    else:
        try:
            return Frontmatter(_Rewritten(block, lines, repaired).parse(), block, fault=fault)
        except _FaultError as error:
            # Where the repair itself destroyed a block value, the line to fix is the one that set it off.
            fault = fault if any(map(_BLOCK_OPENING.search, touched)) else error.fault
    return Frontmatter(Node.empty(block.source), block, fault=fault, is_lost=True)


def _repair(line: str) -> str:
    """Quote the value of a top-level line if it holds a special character, faulty or not."""
    if line.startswith("\t"):
        return "  " * (len(line) - len(line.lstrip("\t"))) + line.lstrip("\t")
    pair = _PAIR.fullmatch(line.removesuffix("\r"))
    if not pair or not _NEEDS_QUOTES.search(value := pair[2].rstrip() or " "):
        return line
    if _QUOTED.fullmatch(value) or (value[0] + value[-1] == "[]" and is_valid_yaml(value)):
        return line
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    return f'{line[: pair.start(2)]}"{escaped}"'


class _FaultError(Exception):
    def __init__(self, span: Span, reason: str) -> None:
        self.fault = span, reason


class _Rewritten:
    """The block with some lines rewritten, and the way back from its offsets to the file's."""

    def __init__(self, block: Span, written: list[str], rewritten: list[str]) -> None:
        self._block = block
        self._written = written
        self._rewritten = rewritten
        self._starts = [0]
        self._file_starts = [block.start]
        for old, new in zip(written[:-1], rewritten, strict=False):
            self._file_starts.append(self._file_starts[-1] + len(old) + 1)
            self._starts.append(self._starts[-1] + len(new) + 1)

    def parse(self) -> Node:
        source = self._block.source
        try:
            root = parse_yaml(
                "\n".join(self._rewritten), lambda start, end: source.span(self._at(start), self._at(end))
            )
        except YamlError as error:
            offset = min(self._at(error.offset), max(self._block.start, self._block.end - 1))
            raise _FaultError(source.line_at(offset), str(error)) from error
        return root if root.members else Node.empty(source)

    def _at(self, offset: int) -> int:
        row = bisect_right(self._starts, offset) - 1
        column, old, new = offset - self._starts[row], self._written[row], self._rewritten[row]
        if old != new and old.startswith("\t"):
            column = max(0, column - len(new) + len(old))
        elif old != new and column == len(new):
            column = len(old.removesuffix("\r"))
        return self._file_starts[row] + min(column, len(old))
