"""Inline suppressions: `claude-lint: ignore[rule, ...] reason`, in the forms that the client does not see."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from claude_lint.project.document import Document
from claude_lint.regexes import deferred
from claude_lint.source import BOM, Span
from claude_lint.syntax.comments import comment_blocks
from claude_lint.syntax.markdown import blocks
from claude_lint.syntax.node import Node

MARKER = "claude-lint"
PIN = "slim"
"""In place of a rule's name, it keeps `slim` from proposing the section that it stands in."""
_IN_MARKDOWN = deferred(rf"(<!--|#)[ \t]*{MARKER}:[ \t]*(ignore\b(?:(?!-->)[^\r\n]){{0,1000}})")
_DIRECTIVE = deferred(r"\s*ignore\s*\[([^\]]*)\][\s:-]*(.*)", re.DOTALL)


class Suppression(NamedTuple):
    span: Span
    reach: Span
    """The whole file in Markdown, and the enclosing object in JSON."""
    rules: tuple[str, ...]
    flaw: str
    """What is wrong with how it is written, if anything."""

    def covers(self, span: Span) -> bool:
        return span.path == self.reach.path and self.reach.start <= span.start <= self.reach.end


def suppressions_in_document(document: Document, *, strips_comments: bool) -> Iterator[Suppression]:
    source, block, body_start = document.source, document.frontmatter.block, document.frontmatter.body_start
    matches = list(islice(_IN_MARKDOWN.finditer(source.text), 100)) if MARKER in source.text else []
    if not matches:
        return
    as_sent = 0 if block is None else body_start
    free = [(as_sent + start, as_sent + end) for start, end in comment_blocks(source.text[as_sent:])]
    code = [(body_start + b.start, body_start + b.end) for b in blocks(document.body) if b.kind == "code"]
    for match in matches:
        start = match.start()
        before = source.text[source.line_at(start).start : start]
        if match[1] == "#" and block and block.start <= start < block.end:
            flaw = "shares a line with a value, which it can become part of" if before else ""
        elif match[1] == "#" or before.count("`") % 2 or any(low <= start < high for low, high in code):
            continue
        elif not strips_comments:
            flaw = "is sent to the model: in this kind of file, only a `#` line in the frontmatter is free"
        elif any(low <= start < high for low, high in free):
            flaw = ""
        elif source.text[:start] == BOM:
            flaw = "is sent to the model, because it follows the file's BOM"
        else:
            flaw = "is sent to the model: only a comment that starts its own block is removed"
        yield _read(source.span(*match.span()), source.span(0, len(source.text)), match[2], flaw)


def suppressions_in_json(node: Node) -> Iterator[Suppression]:
    if (directive := node.members.get(MARKER)) and directive.string.lstrip().startswith("ignore"):
        yield _read(directive.span, node.span._replace(start=node.anchor.start), directive.string, "")
    for child in (*node.members.values(), *node.items):
        yield from suppressions_in_json(child)


def _read(span: Span, reach: Span, text: str, flaw: str) -> Suppression:
    match = _DIRECTIVE.match(text)
    rules = tuple(match[1].replace(",", " ").split()) if match else ()
    if not match or not rules:
        return Suppression(span, reach, (), "names no rule, so it hides nothing")
    return Suppression(span, reach, rules, flaw or ("" if match[2].strip() else "gives no reason"))
