"""One project, with the configuration and baseline that go with it."""

import os
from collections.abc import Callable, Sequence

from claude_lint.config import Config
from claude_lint.engine.config_files import load_config
from claude_lint.engine.options import Options
from claude_lint.engine.unsaved import UnsavedTree, contents_for, place_in
from claude_lint.errors import LintError
from claude_lint.judgement.budgets import folder_key
from claude_lint.ledger import Survey
from claude_lint.tree import Home, Tree
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.location import find_home, locate, shown_path

TreeMaker = Callable[[str, Home | None], Tree]


class Workspace:
    def __init__(self, tree: Tree, folder: str, options: Options, only: Sequence[str] = (), name: str = ".") -> None:
        self.tree = tree
        self.folder = folder
        self.options = options
        self.only = only
        """The files and folders to report on. Empty for the whole project."""
        self.name = name
        """The project's folder, as it was given."""
        self.folders = [folder]
        """Where the linter's own files may be, nearest first."""
        while self.folders[-1] != ".":
            self.folders.append(tree.parent(self.folders[-1]))
        stored = load_config(tree, self.folders, options)
        budget = stored.folder_budgets.get(folder_key(stored, tree, folder), stored.budget)
        self.config = _overridden(stored._replace(budget=budget), options)

    def survey(self, touched: Sequence[str] = ()) -> Survey:
        return Survey(self.tree, self.folder, self.config.model, self.config.tokenizer, touched)

    def is_reported(self, path: str) -> bool:
        places = [place for given in self.only for place in (given, self.tree.resolve(given) or given)]
        return not places or any(self.tree.relative(path, place) is not None for place in places)


def open_workspaces(paths: Sequence[str], options: Options, make_tree: TreeMaker = DiskTree) -> list[Workspace]:
    """Paths in the same project share one."""
    projects: dict[tuple[str, str], dict[str | None, str]] = {}
    unsaved = {os.path.realpath(path) for path in options.unsaved}
    for path in paths:
        root, folder, only = locate(path, must_exist=os.path.realpath(path) not in unsaved)
        projects.setdefault((root, folder), {}).setdefault(only, path)
    workspaces = []
    for (root, folder), given in projects.items():
        tree = _tree(root, options, make_tree)
        if contents := contents_for(tree, options.unsaved):
            tree = UnsavedTree(tree, contents)
        parts = [] if None in given else [*filter(None, given)]
        workspaces.append(Workspace(tree, folder, options, parts, given.get(None) or shown_path(tree.absolute(folder))))
    # An absolute path may be another project's. A relative one was more likely meant to start from this project.
    for file in options.unsaved:
        if not (os.path.isabs(file) or any(place_in(workspace.tree, file) for workspace in workspaces)):
            raise LintError(f"the text for {file} is for {os.path.realpath(file)}, which is no file of the project")
    return workspaces


def _tree(root: str, options: Options, make_tree: TreeMaker) -> Tree:
    if not (options.staged or options.tracked_only):
        return make_tree(root, find_home() if options.user else None)
    if options.user:
        raise LintError("--staged leaves personal files out, so it cannot be used with --user")
    from claude_lint.tree.staged import StagedTree, TrackedTree

    return StagedTree(root) if options.staged else TrackedTree(make_tree(root, None))


def _overridden(config: Config, options: Options) -> Config:
    # As in ruff, --select starts afresh, and the other lists add up.
    select, ignore = (options.select, ()) if options.select else (config.select, config.ignore)
    return config._replace(
        select=[*select, *options.extend_select],
        ignore=[*(name for name in ignore if name not in options.extend_select), *options.ignore],
        exclude=[*config.exclude, *options.exclude],
        model=options.model or config.model,
        tokenizer=options.tokenizer or config.tokenizer,
        fail_on=options.fail_on or config.fail_on,
        budget={**config.budget, **({} if options.budget is None else {"total": options.budget})},
    )
