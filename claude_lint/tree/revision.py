"""A git revision, read without checking it out."""

import os
from collections.abc import Mapping

from claude_lint.errors import LintError
from claude_lint.tree import git
from claude_lint.tree.base import MAX_FILE_BYTES, Inventory, Kind, Tree
from claude_lint.tree.memory import listings_of

DEFAULT_BASES = ("origin/HEAD", "origin/main", "origin/master", "main", "master")
_KINDS = {"120000": Kind.LINK, "160000": Kind.FOLDER}
_FETCH_ADVICE = "run `git fetch --unshallow`, or check out with `fetch-depth: 0` (GitHub) or `GIT_DEPTH: 0` (GitLab)"


class RevisionTree(Tree):
    def __init__(self, root: str, commit: str) -> None:
        super().__init__(root)
        self._objects: dict[str, list[str]] = {}
        for row in git.split_names(git.run(root, "ls-tree", "-r", "-z", "--full-tree", commit)):
            fields, _, path = row.partition("\t")
            self._objects[path] = fields.split()
        self._folders = listings_of((path, _KINDS.get(fields[0], Kind.FILE)) for path, fields in self._objects.items())

    def list_folder(self, real: str) -> Mapping[str, Kind]:
        return self._folders.get(real, {})

    def read_link(self, real: str) -> str:
        return os.fsdecode(self.read_bytes(real))

    def read_bytes(self, real: str) -> bytes:
        with git.start(self.root, "cat-file", "blob", self._objects[real][2]) as process:
            data = process.stdout.read(MAX_FILE_BYTES + 1) if process.stdout else b""
            if len(data) > MAX_FILE_BYTES:
                process.kill()
            elif process.wait():
                raise LintError(f"this clone lacks the earlier version of {real}: clone without `--filter`")
        return data

    def has_execute_bit(self, real: str) -> bool:
        return self._objects.get(real, [""])[0] == "100755"

    def take_inventory(self) -> Inventory:
        return Inventory(list(self._objects))


def merge_base(root: str, reference: str | None) -> tuple[str, str]:
    """The revision's name, and the commit at which the working tree's branch left it."""
    if not os.path.exists(os.path.join(root, ".git")):
        raise LintError("`diff` compares with a git revision, and this folder is not in a git repository")
    is_shallow = git.run(root, "rev-parse", "--is-shallow-repository").strip() == b"true"
    for name in [reference] if reference else DEFAULT_BASES:
        if commit := _answer(root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}"):
            if base := _answer(root, "merge-base", commit, "HEAD"):
                return name, base
            advice = f"this clone is shallow: {_FETCH_ADVICE}" if is_shallow else "name a revision that it grew from"
            raise LintError(f"HEAD and `{name}` have no commit in common; {advice}")
    problem = f"unknown revision `{reference}`" if reference else "no main branch was found to compare with"
    advice = (
        f"this clone is shallow: {_FETCH_ADVICE}" if is_shallow else "fetch it, or name one that `git branch -a` lists"
    )
    raise LintError(f"{problem}; {advice}")


def _answer(root: str, *arguments: str) -> str:
    try:
        return git.run(root, *arguments).decode().strip()
    except git.GitError:
        return ""
