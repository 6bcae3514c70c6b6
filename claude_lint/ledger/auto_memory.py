"""The notes that Claude keeps for itself, of which only the head loads."""

import re
from collections.abc import Iterator

from claude_lint.client.memory import AUTO_MEMORY_CHARS, AUTO_MEMORY_FRAME, AUTO_MEMORY_LINES
from claude_lint.ledger.entry import Entry, When
from claude_lint.project import Project
from claude_lint.tokens import Counter


def auto_memory_entries(project: Project, count: Counter) -> Iterator[Entry]:
    tree, settings = project.tree, project.settings
    is_off = settings.get("autoMemoryEnabled").value is False or settings.is_on("CLAUDE_CODE_DISABLE_AUTO_MEMORY")
    if tree.home and not is_off and not project.plugin_name:
        slug = re.sub("[^A-Za-z0-9]", "-", tree.root)
        yield from index_entries(project, tree.join(tree.home, f".claude/projects/{slug}/memory/MEMORY.md"), count)


def index_entries(project: Project, path: str, count: Counter) -> Iterator[Entry]:
    document = project.reader.document(path)
    if document is None or not document.memory_text:
        return
    text = "\n".join(document.memory_text.split("\n")[:AUTO_MEMORY_LINES])
    if len(text) > AUTO_MEMORY_CHARS:
        text = text[: AUTO_MEMORY_CHARS + 1].rpartition("\n")[0] or text[:AUTO_MEMORY_CHARS]
    reason = "auto memory loads at startup"
    if text != document.memory_text:
        reason += f", cut to {AUTO_MEMORY_LINES} lines or {AUTO_MEMORY_CHARS:,} characters"
    framed = AUTO_MEMORY_FRAME.format(path=project.tree.label(path), text="> " + text.replace("\n", "\n> "))
    yield Entry("memory", When.STARTUP, path, "auto memory", reason, text, framed, count)
