"""What a tree's own .gitignore files say. Git can be asked only about a checkout."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from claude_lint.caches import project_cache
from claude_lint.errors import UnreadableError
from claude_lint.source import BOM
from claude_lint.tree.base import Tree

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec

MAX_WILDCARDS = 6  # pathspec backtracks, so a line made of wildcards would never finish


def gitignore_covers(tree: Tree, path: str) -> bool:
    """For a path that may not exist. Where no rules can be read, any file may be left out."""
    verdict = gitignore_verdict(tree, path)
    return tree.is_absent(path.rstrip("/") or ".") if verdict is None else verdict


def gitignore_verdict(tree: Tree, path: str) -> bool | None:
    """That of the nearest file that mentions the path. A folder's path ends in `/`."""
    parts = path.split("/")
    for depth in reversed(range(len(parts))):
        below = "/".join(parts[depth:])
        with suppress(UnreadableError):
            rules = _rules_in(tree.source("/".join([*parts[:depth], ".gitignore"])).text)
            # Few lines pass this, and compiling them all would be slow.
            lines = tuple(line for line, word in rules if word in below)
            if lines and (verdict := _compiled(lines).check_file(below).include) is not None:
                return verdict
    return None


@project_cache(256)
def _rules_in(text: str) -> list[tuple[str, str]]:
    """Each line, with the longest word that a path needs to match it."""
    lines = (line for line in text.removeprefix(BOM).splitlines() if line.strip() and line.count("*") <= MAX_WILDCARDS)
    return [(line, max(re.split(r"[!*?/\\\s]", line.partition("[")[0]), key=len)) for line in lines]


@project_cache(1024)
def _compiled(lines: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    patterns: list[Any] = []
    for line in lines:
        with suppress(ValueError):  # git skips a malformed line too
            patterns += GitIgnoreSpec.from_lines([line]).patterns
    return GitIgnoreSpec(patterns)
