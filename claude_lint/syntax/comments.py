"""The HTML comments that the client removes from a memory file."""

import re

from claude_lint.regexes import deferred
from claude_lint.source import LINE_BREAK
from claude_lint.syntax.markdown import blocks

_BLANK_LINES = deferred(r"[\r\n]*")
_OPENING = deferred(r"(?:^|\r) {0,3}<!--", re.MULTILINE)


def comment_blocks(text: str) -> list[tuple[int, int]]:
    """The top-level blocks that open with a closed comment, each with the empty lines after it."""
    if "<!--" not in text or not _OPENING.search(text):
        return []
    found = []
    paragraph_end = None
    for block in blocks(text):
        raw = text[block.start : block.end]
        # CommonMark lets an indented comment interrupt a paragraph. The client's parser does not.
        continues_text = paragraph_end == block.start and raw[0] == " "
        is_comment = block.kind == "html" and raw.lstrip(" ").startswith("<!--") and "-->" in raw
        if is_comment and not block.is_nested and not continues_text:
            blank = _BLANK_LINES.match(text, block.end)
            found.append((block.start, blank.end() if blank else block.end))
        paragraph_end = block.end if block.kind == "paragraph" and not block.is_nested else None
    return found


def blank_comments(text: str, filler: str = "") -> str:
    """Remove every closed comment, or overwrite it with `filler` to keep offsets."""
    parts: list[str] = []
    done = 0
    while (start := text.find("<!--", done)) >= 0 and (end := text.find("-->", start + 4)) >= 0:
        parts += text[done:start], filler * (end + 3 - start)
        done = end + 3
    return "".join([*parts, text[done:]])


def strip_comments(text: str) -> str:
    """Removing any comment also turns the whole text to LF."""
    parts: list[str] = []
    done = 0
    for start, end in comment_blocks(text):
        rest = blank_comments(text[start:end])
        parts += text[done:start], rest if rest.strip() else ""
        done = end
    return LINE_BREAK.sub("\n", "".join([*parts, text[done:]])) if parts else text
