"""Costly imports, and the pointers that can replace them."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.finding import Edit, Fix
from claude_lint.ledger import Entry, Kind, Ledger
from claude_lint.ledger.sources.imports import Import
from claude_lint.regexes import deferred
from claude_lint.source import Span

ALONE_ON_LINE = deferred(r"\s*(?:[-*+]\s+)?@(?:\\ |\S)++\s*")
_OPENING_LINES = 3
_TITLE = deferred(r"^# +([^\n@`<\[]{3,70}?)\s*$", re.MULTILINE)
_MEMORY_BY_ANOTHER_NAME = ("agents.md", "claude.md", "gemini.md", "copilot-instructions.md", ".cursorrules")
_INSTRUCTIONS = deferred(r"rule|convention|guideline|style|standard|instruction|principle|polic|constitution|agent")
_FURTHER_READING = deferred(
    r"\b(?:see|refer|details?|more|reference|consult)\b|参考|参见|详见|参照|詳細", re.IGNORECASE
)
_OBLIGATION = deferred(r"\b(?:must|always|mandatory|binding|every task)\b|必须|务必|必ず", re.IGNORECASE)


class LargeImport(NamedTuple):
    entry: Entry
    tokens: int
    """With what it imports in turn."""
    is_optional: bool
    """It is further reading, and no standing instruction, so a pointer would do."""


def large_imports(ledger: Ledger, limit: int) -> Iterator[LargeImport]:
    entries = ledger.memory.entries
    scoped = {entry.real_path for entry in entries if entry.kind is Kind.RULE and not entry.is_fixed}
    imports = [entry for entry in entries if entry.chain and entry.is_fixed and entry.root_path not in scoped]
    brought_by: Counter[Span] = Counter()
    for entry in imports:
        brought_by.update(dict.fromkeys(entry.chain, entry.known_tokens))
    optional: set[Span] = set()
    for entry in imports:
        span, tokens = entry.chain[-1], brought_by[entry.chain[-1]]
        is_large = tokens > limit and entry.known_tokens > tokens / 10
        if is_large and optional.isdisjoint(entry.chain) and not _is_covered_elsewhere(entry):
            if not _is_standing_instruction(entry, span):
                optional.add(span)
            yield LargeImport(entry, tokens, span in optional)


def _is_covered_elsewhere(entry: Entry) -> bool:
    is_scoped = entry.document is not None and entry.document.scope is not None
    return is_scoped or posixpath.basename(entry.path).lower() in _MEMORY_BY_ANOTHER_NAME


def _is_standing_instruction(entry: Entry, span: Span) -> bool:
    line = span.source.line_at(span.start)
    lead_in = span.source.text[max(0, line.start - 300) : line.start].rstrip().rpartition("\n")[2]
    said = (lead_in if lead_in.endswith((":", "：")) else "") + line.text
    if "/.claude/rules/" in f"/{entry.path}" or _OBLIGATION.search(said):
        return True
    reads_as_link = _FURTHER_READING.search(line.text.replace(span.text, ""))
    # A file that is imported on a line of its own is meant to be there, so its own opening words count too.
    opening = entry.text.split("\n")[:_OPENING_LINES] if line.text.strip() == span.text else []
    is_named_so = _INSTRUCTIONS.search(" ".join([entry.path, *opening]).lower()) or "/.claude/" in f"/{entry.path}"
    return entry.path.endswith(".md") and bool(is_named_so) and not reads_as_link


def pointer_fix(ledger: Ledger, entry: Entry) -> Fix | None:
    """Every import that loads the file at startup must go, or the next one would. Personal files are left alone."""
    if not (imports := ledger.memory.shared_startup_imports.get(entry.real_path)):
        return None
    path = ledger.project.tree.relative(entry.path, ledger.project.folder) or entry.name
    title = _TITLE.search(entry.text[:300]) if entry.path.endswith(".md") else None
    edits = (_pointer(item, path, title[1] if title else "") for item in imports)
    return Fix(f"point to `{path}` instead of importing it", tuple(edits))


def _pointer(item: Import, path: str, title: str) -> Edit:
    span = item.mention.span
    if item.mention.in_code:
        return Edit(span._replace(end=span.start + 1), "")
    if ALONE_ON_LINE.fullmatch(span.source.line_at(span.start).text):
        return Edit(span, f"Read `{path}`{f' ({title})' if title else ''} when it is relevant to the task.")
    written = span.text.rstrip(".,;:!?)]}")
    fragment = "".join(written.partition("#")[1:])
    return Edit(span._replace(end=span.start + len(written)), f"`{path}{fragment}`")
