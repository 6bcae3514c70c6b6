"""The pointer that can replace a costly import."""

import re

from claude_lint.finding import Edit, Fix
from claude_lint.ledger import Entry, Ledger
from claude_lint.ledger.sources.imports import Import
from claude_lint.regexes import deferred

ALONE_ON_LINE = deferred(r"\s*(?:[-*+]\s+)?@(?:\\ |\S)++\s*")
_TITLE = deferred(r"^# +([^\n@`<\[]{3,70}?)\s*$", re.MULTILINE)


class Pointers:
    """Fixes that turn imports into plain paths, which Claude follows only when it needs to."""

    def __init__(self, ledger: Ledger) -> None:
        self._project = ledger.project
        self._imports_of = ledger.memory.shared_startup_imports

    def fix_for(self, entry: Entry) -> Fix | None:
        """Every import that loads the file at startup must go, or the next one would. Personal files are left alone."""
        if entry.real_path not in self._imports_of:
            return None
        path = self._project.tree.relative(entry.path, self._project.folder) or entry.name
        title = _TITLE.search(entry.text[:300]) if entry.path.endswith(".md") else None
        edits = (_pointer(item, path, title[1] if title else "") for item in self._imports_of[entry.real_path])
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
