"""What the client keeps in the home directory about the user and this project."""

import json
from contextlib import suppress
from typing import Any

from claude_lint.errors import UnreadableError
from claude_lint.tree import Tree


def read_client_state(tree: Tree) -> dict[str, Any]:
    """`~/.claude.json`, which is too large to read with positions."""
    with suppress(UnreadableError, ValueError, RecursionError, TypeError):
        return dict(json.loads(tree.source(tree.join(".", tree.home.state_file)).text)) if tree.home else {}
    return {}


def main_worktree(tree: Tree) -> str:
    """The absolute path of the checkout that this one was added to, or else its own."""
    with suppress(UnreadableError):
        git_folder = tree.absolute(tree.join(".", tree.source(".git").text.removeprefix("gitdir:").strip()))
        return git_folder.rpartition("/.git/worktrees/")[0] or tree.root
    return tree.root
