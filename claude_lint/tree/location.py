"""From a path on the command line to the repository, and the folder where Claude Code would be started."""

import os  # not pathlib, which is slow to import
from typing import NamedTuple

from claude_lint.client import transcripts, variables
from claude_lint.client.plugins import CACHED_PLUGIN
from claude_lint.errors import LintError
from claude_lint.tree.base import Home
from claude_lint.tree.disk import posix


class Location(NamedTuple):
    root: str
    folder: str
    """Relative to the root."""
    only: str | None
    """The file or folder to report on, where that is less than the project."""


def locate(given: str, *, must_exist: bool = True) -> Location:
    if must_exist and not os.path.exists(given):
        raise LintError(f"no such file or folder: {given}")
    whole = os.path.abspath(given)
    above, name = os.path.split(whole)
    # The last step stays as it is, so that a link to a file elsewhere is linted in its own project.
    is_plain_folder = os.path.isdir(whole) and ".claude" not in whole.split(os.sep)
    path = os.path.realpath(whole) if is_plain_folder else os.path.join(os.path.realpath(above), name)
    upwards = _upwards_from(path)
    repository = next((folder for folder in upwards if _holds(folder, ".git")), None)
    start = _starting_folder(upwards[: upwards.index(repository) + 1] if repository else upwards, repository)
    root = repository or start
    only = None if path == start else posix(os.path.relpath(path, root))
    return Location(posix(root), posix(os.path.relpath(start, root)), only)


def _upwards_from(path: str) -> list[str]:
    folders = [path]
    while (parent := os.path.dirname(folders[-1])) != folders[-1]:
        folders.append(parent)
    return folders


def _holds(folder: str, *names: str) -> bool:
    return any(os.path.exists(os.path.join(folder, name)) for name in names)


def _starting_folder(upwards: list[str], repository: str | None) -> str:
    path, steps = upwards[0], [os.path.split(folder) for folder in upwards if folder != repository]
    if cached := next((folder for folder in upwards if CACHED_PLUGIN.search(folder.replace(os.sep, "/"))), None):
        return cached
    if owner := next((above for above, name in steps if name == ".claude"), None):
        return owner
    plugins = (above for above, name in steps if name in ("skills", "commands", "agents", "hooks"))
    if plugin := next((folder for folder in plugins if os.path.isdir(f"{folder}/.claude-plugin")), None):
        return plugin
    if os.path.isdir(path):
        return path
    marks = (".claude/settings.json", ".claude-plugin") if repository else (".claude", ".claude-plugin", "CLAUDE.md")
    home = os.path.normpath(os.path.expanduser("~"))
    marked = (folder for folder in upwards[1:] if folder != home and _holds(folder, *marks))
    return next(marked, repository or os.path.dirname(path))


def find_home() -> Home:
    override = os.environ.get(variables.CONFIG_DIR)
    config = posix(os.path.realpath(override)) if override else ""
    project_name = os.environ.get(transcripts.FOLDER_VARIABLE, "") if override else ""  # it counts only with the other
    return Home(posix(os.path.realpath(os.path.expanduser("~"))), config, posix(cache_folder()), project_name)


def cache_folder() -> str:
    base = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA") or os.path.expanduser("~/.cache")
    return os.path.realpath(os.environ.get("CLAUDE_LINT_CACHE_DIR") or os.path.join(base, "claude-lint"))


def shown_path(absolute: str) -> str:
    """Relative to the working directory, with `/`."""
    try:
        return posix(os.path.relpath(absolute))
    except ValueError:  # on another drive
        return absolute
