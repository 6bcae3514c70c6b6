"""Finding a project's configuration, the files that it extends, and the policy under them all."""

import os
from collections.abc import Sequence
from pathlib import Path

from claude_lint.config import CONFIG_FILE, Config, Keys, config_of, read_keys
from claude_lint.engine.options import Options
from claude_lint.errors import LintError, UnreadableError
from claude_lint.source import Source
from claude_lint.tree import Tree
from claude_lint.wording import near_miss

_NAMES = (CONFIG_FILE, "claude-lint.toml", "pyproject.toml")
_MISTAKEN_NAMES = [f".claude-lint.{ending}" for ending in ("toml.txt", "yml", "yaml", "json", "ini", "cfg")]


def load_config(tree: Tree, folders: Sequence[str], options: Options) -> Config:
    """`folders` are those in which the project's own may be, nearest first."""
    policy = _named(tree, options.policy_file) if options.policy_file else None
    own = None
    if not options.isolated:
        own = _named(tree, options.config_file) if options.config_file else _nearest(tree, folders)
    return config_of((keys for source in (policy, own) if source for keys in _layers(tree, source)), own)


def read_own_file(tree: Tree, path: str) -> Source | None:
    """One of the linter's own files, without which a run would be wrong. None if it is not there."""
    path = tree.join(".", path)
    try:
        return tree.source(path) if tree.is_file(path) else None
    except UnreadableError as error:
        raise LintError(f"{path} {error}") from error


def _nearest(tree: Tree, folders: Sequence[str]) -> Source | None:
    for folder in folders:
        for name in _NAMES:
            if (source := read_own_file(tree, f"{folder}/{name}")) and read_keys(source) is not None:
                return source
        # To pass over one of these would switch a budget off in silence.
        for name in tree.names(folder):
            if name in _MISTAKEN_NAMES or (name.lower().endswith(".toml") and near_miss(name, _NAMES[:2])):
                raise LintError(f"{tree.join(folder, name)} would not be read; use a TOML file named {CONFIG_FILE}")
    return None


def _named(tree: Tree, file: str) -> Source:
    """A file that the user chose, which may lie anywhere."""
    try:
        return Source.decode(tree.join(".", Path(file).resolve().as_posix()), Path(file).read_bytes())
    except (OSError, ValueError) as error:
        raise LintError(f"cannot read {file}: {getattr(error, 'strerror', error)}") from error


def _layers(tree: Tree, source: Source) -> list[Keys]:
    """The keys of each file that it extends, the farthest first, and then its own."""
    layers: dict[str, Keys] = {}
    while source.path not in layers:
        if (keys := read_keys(source)) is None:
            raise LintError(f"{source.path} has no [tool.claude-lint] table")
        layers[source.path] = keys
        if "extend" not in keys:
            return [*reversed(layers.values())]
        source = _extended(tree, source.path, keys["extend"])
    raise LintError(f"`extend` goes round in a circle: {' extends '.join([*layers, source.path])}")


def _extended(tree: Tree, extender: str, name: str) -> Source:
    path = tree.join(tree.parent(extender), name)
    if tree.is_outside(extender):
        if os.path.isfile(tree.absolute(path)):
            return _named(tree, tree.absolute(path))
    elif name.startswith("~") or tree.is_outside(path) or tree.leads_outside(path):
        raise LintError(f"{extender} extends `{name}`, which is outside the repository; pass that with --policy")
    elif source := read_own_file(tree, path):
        return source
    raise LintError(f"{extender} extends `{name}`, but there is no such file")
