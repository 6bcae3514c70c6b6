"""What is being committed."""

import os
from collections.abc import Mapping

from claude_lint.errors import LintError
from claude_lint.tree import git
from claude_lint.tree.base import Inventory, Kind, Tree
from claude_lint.tree.memory import View
from claude_lint.tree.objects import Objects, Stored
from claude_lint.tree.stored import StoredTree


class StagedTree(StoredTree):
    """Git's index."""

    def __init__(self, root: str) -> None:
        if not os.path.exists(os.path.join(root, ".git")):
            raise LintError("--staged reads git's index, and this folder is not in a git repository")
        objects, entries, left_out = Objects(root), {}, []
        index = _index_in_use(root)
        committed = _committed_paths(root, index)
        for row in git.split_names(git.run(root, "ls-files", "-z", "--stage", "-t", index=index)):
            fields, _, path = row.partition("\t")
            tag, mode, name, _ = fields.split()
            if tag == "M":
                raise LintError(f"{path} has a merge conflict; resolve it, and `git add` it")
            if path in committed:
                entries[path] = Stored(mode, name, objects)
                left_out += [path] if tag == "S" else []
        super().__init__(root, entries, [path for path in left_out if entries[path].name in objects.unfetched])

    def head(self) -> str:
        return git.answer(self.root, "rev-parse", "--verify", "HEAD")


class TrackedTree(View):
    """The working copies of the files in git's index. Only these can be written to."""

    def __init__(self, disk: Tree) -> None:
        super().__init__(disk, home=None)
        self._staged = StagedTree(disk.root)

    def list_folder(self, real: str) -> Mapping[str, Kind]:
        staged = self._staged.list_folder(real)
        return {name: kind for name, kind in super().list_folder(real).items() if name in staged}

    def take_inventory(self) -> Inventory:
        return self._staged.inventory


def _committed_paths(root: str, index: str) -> set[str]:
    """The index also lists a file after `git add -N`, though a commit leaves it out."""
    empty_tree = git.answer(root, "hash-object", "-t", "tree", "--stdin")
    question = ("diff-index", "--cached", "--ita-invisible-in-index", "--ignore-submodules=none", "--name-only", "-z")
    return set(git.split_names(git.run(root, *question, empty_tree, "--", index=index)))


def _index_in_use(root: str) -> str:
    """`git commit -a` and `git commit FILE` give their hooks an index of their own. Empty for the usual one."""
    given = os.environ.get("GIT_INDEX_FILE")
    if not given or not os.path.isfile(index := os.path.join(root, given)):
        return ""
    folder = os.path.dirname(index)
    if os.path.exists(os.path.join(folder, "HEAD")):
        is_ours = os.path.samefile(folder, os.fsdecode(git.run(root, "rev-parse", "--absolute-git-dir")).rstrip("\n"))
    else:
        is_ours = os.path.samefile(".", root)  # a hook starts at the top of its repository
    return index if is_ours else ""
