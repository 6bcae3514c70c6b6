"""The files that a repository used to have, and where they went.

Everything here follows from the head and the clone's depth, so a run that asked its tree for the head can be replayed.
"""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from threading import Lock

from claude_lint.caches import project_cache
from claude_lint.tree import git

MAX_COMMITS = 3_000
"""Along the main line, where a merged branch counts once."""
MAX_MOVING_COMMITS = 20
MAX_FILES_COMPARED = 200
"""In a commit that adds and removes more, git finds only the moves that keep a file's text or its name."""

# A repository's settings could make `log` start a merge driver, a signature checker or a diff program.
_LOG = ("log", "--diff-merges=first-parent", "--no-show-signature", "--no-ext-diff", "--no-textconv", "--no-color")
_searching = Lock()


def former_files(root: str, head: str) -> Mapping[str, str]:
    """Each file that was deleted, with the last commit to delete it. The head's own files come with "".

    It needs no file's text, so a clone without blobs knows as much as a whole one. A shallow one knows less.
    """
    with _searching:  # a search that was started ahead of the need is awaited, not repeated
        return _search(root, head)


@project_cache(8)
def _search(root: str, head: str) -> Mapping[str, str]:
    files: dict[str, str] = {}
    if head:
        with suppress(git.GitError):
            files = dict.fromkeys(git.split_names(git.run(root, "ls-tree", "-r", "-z", "--name-only", head)), "")
            for commit, (path,) in _changes(root, "--no-renames", "--diff-filter=D", *_main_line(head)):
                files.setdefault(path, commit)
    return files


def moves(root: str, commits: Iterable[str]) -> dict[str, str]:
    """The new path of each file that these commits moved."""
    chosen = [*dict.fromkeys(filter(None, commits))][:MAX_MOVING_COMMITS]
    # A clone without blobs can still tell the moves that changed nothing.
    for likeness in ("50%", "100%") if chosen else ():
        with suppress(git.GitError):
            search = ("--no-walk", f"--find-renames={likeness}", f"-l{MAX_FILES_COMPARED}", "--diff-filter=R")
            return {old: new for _, (old, new) in _changes(root, *search, *chosen)}
    return {}


def _main_line(head: str) -> tuple[str, ...]:
    # `--max-count` would count only the commits that are shown.
    return "--first-parent", "--ignore-missing", head, f"^{head}~{MAX_COMMITS}"


def _changes(root: str, *arguments: str) -> Iterator[tuple[str, list[str]]]:
    """A commit, and the path or the two paths of one of its changes."""
    output = git.run(root, *_LOG, "-z", "--name-status", "--format=%H", *arguments, "--")
    fields, commit = iter(git.split_names(output)), ""
    for field in map(str.strip, fields):
        if field == "D":
            yield commit, [next(fields)]
        elif field.startswith("R"):
            yield commit, [next(fields), next(fields)]
        else:
            commit = field
