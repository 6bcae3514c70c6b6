"""The notes that Claude keeps for itself, of which only the head loads."""

from collections.abc import Iterator

from claude_lint.client.extensions import AGENT_MEMORY_FOLDERS
from claude_lint.client.memory import AUTO_MEMORY_CHARS, AUTO_MEMORY_FRAME, AUTO_MEMORY_LINES
from claude_lint.client.switches import NO_AUTO_MEMORY
from claude_lint.client.transcripts import project_folder
from claude_lint.ledger.entry import Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.ledger.sources.tools import throwing
from claude_lint.project.agents import Agent
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.reader import Reader
from claude_lint.project.user import main_worktree
from claude_lint.tree import Home, Tree


def auto_memory_entries(inputs: Inputs) -> Iterator[Entry]:
    tree, settings = inputs.project.tree, inputs.project.settings
    if tree.home and not throwing(settings, NO_AUTO_MEMORY) and not inputs.project.is_bare:
        path = tree.join(_folder(tree, tree.home, settings.get("autoMemoryDirectory").string), "MEMORY.md")
        yield from _index_entries(inputs, path, Origin(Scope.USER, tree.home.path))


def agent_index_entries(inputs: Inputs, agent: Agent) -> Iterator[Entry]:
    if folder := AGENT_MEMORY_FOLDERS.get(agent.document.frontmatter.get("memory").string):
        tree = inputs.project.tree
        folder = tree.expand_home(folder) if folder.startswith("~/") else tree.join(inputs.project.folder, folder)
        yield from _index_entries(inputs, tree.join(folder, f"{agent.name}/MEMORY.md"), agent.origin)


def _folder(tree: Tree, home: Home, chosen: str) -> str:
    """Claude Code ignores a relative path."""
    if chosen.startswith("~/"):
        return tree.expand_home(chosen)
    if tree.is_outside(path := chosen.replace("\\", "/")):
        return tree.join(".", path)
    return tree.join(home.config, f"projects/{project_folder(main_worktree(tree), home.project_name)}/memory")


def _head_of(text: str) -> str:
    """The part of an index that loads."""
    head = "\n".join(text.split("\n")[:AUTO_MEMORY_LINES])
    if len(head) > AUTO_MEMORY_CHARS:
        return head[: AUTO_MEMORY_CHARS + 1].rpartition("\n")[0] or head[:AUTO_MEMORY_CHARS]
    return head


def _index_entries(inputs: Inputs, path: str, origin: Origin) -> Iterator[Entry]:
    """It has no `document`, since what Claude writes for itself is not linted."""
    tree = inputs.project.tree
    document = Reader(tree, origin).document(path)
    if document is None or not document.memory_text:
        return
    text, reason = _head_of(document.memory_text), "auto memory loads at startup"
    if text != document.memory_text:
        reason += f", cut to {AUTO_MEMORY_LINES} lines or {AUTO_MEMORY_CHARS:,} characters"
    framed = AUTO_MEMORY_FRAME.format(path=tree.label(path), text="> " + text.replace("\n", "\n> "))
    yield Entry(Kind.MEMORY, When.STARTUP, path, "auto memory", reason, text, framed, inputs.count, origin=origin)
