"""What recent commits touched."""

from claude_lint.caches import project_cache
from claude_lint.tree import git

RECENT = 200


@project_cache(2)
def recent_changes(root: str, head: str) -> list[list[str]]:
    """The files of each of the last commits that are no merge. Empty without history."""
    if not head:
        return []
    # A root commit, or the first of a shallow clone, adds every file and says nothing of daily work.
    flags = ("--no-merges", "--min-parents=1", "--no-renames", "--no-show-signature", "--no-color", "--name-only", "-z")
    listing = git.answer(root, "log", *flags, f"--max-count={RECENT}", "--format=%x00%x00", head, "--")
    commits = ([name.lstrip("\n") for name in part.split("\0") if name.strip("\n")] for part in listing.split("\0\0\0"))
    return [files for files in commits if files]
