"""How much of what is scoped would load again, going by the files that recent commits touched."""

from collections.abc import Callable, Iterable
from functools import cache
from statistics import median_low

from claude_lint.ledger import Ledger, When
from claude_lint.ledger.entry import MEMORY_KINDS, total
from claude_lint.project import Project
from claude_lint.syntax.patterns import PathScope
from claude_lint.tree import Tree
from claude_lint.tree.commits import recent_changes

MOST_COMMITS = 0.7
_FILES_SAMPLED = 100


def commit_share(tree: Tree, loads: Callable[[str], bool]) -> float | None:
    """The share of recent commits that touch a file for which it loads. None without history."""
    commits, loads = recent_changes(tree.root, tree.head()), cache(loads)
    return sum(any(map(loads, files)) for files in commits) / len(commits) if commits else None


def share_matching(project: Project, patterns: Iterable[str]) -> float:
    scope, tree = PathScope(patterns), project.tree
    return commit_share(tree, lambda path: scope.matches(tree.relative(path, project.folder) or ".")) or 0


def tokens_for_an_ordinary_file(ledger: Ledger) -> int:
    """What scoped rules and folders' memory add to the median file that a recent commit touched."""
    tree = ledger.project.tree
    touched = [path for files in recent_changes(tree.root, tree.head()) for path in files] or tree.inventory.files
    waiting = [entry for entry in ledger.memory.entries if entry.when is When.TOUCH and entry.kind in MEMORY_KINDS]
    sample = touched[:: len(touched) // _FILES_SAMPLED + 1]
    return median_low([total(e for e in waiting if e.trigger and e.trigger(path)) for path in sample] or [0])
