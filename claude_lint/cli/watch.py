"""`check --watch`."""

import os
import sys
import time
from collections.abc import Callable, Sequence

import click

from claude_lint.caches import forget_projects
from claude_lint.cli import EXIT_COULD_NOT_RUN
from claude_lint.cli.extras import require_extra
from claude_lint.cli.output import deliver, notify
from claude_lint.engine.cache import Output
from claude_lint.engine.options import Options
from claude_lint.engine.recording import RecordingTree
from claude_lint.engine.workspace import TreeMaker
from claude_lint.errors import LintError
from claude_lint.tree import Home, Tree
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.location import find_home, locate

Check = Callable[[TreeMaker], Output]


def watch(run: Check, paths: Sequence[str], options: Options, output_file: str | None) -> int:
    """Until it is interrupted."""
    require_extra("watch", "--watch")
    import watchfiles

    named = {os.path.realpath(path) for path in (options.config_file, options.policy_file, *options.plugins) if path}
    places = {locate(path).root for path in paths} | {*map(os.path.dirname, named)}
    places |= {find_home().config} if options.user else set()
    shown: Output | None = None
    read: set[str] = set()
    is_ordinary = watchfiles.DefaultFilter()

    def is_watched(change: watchfiles.Change, path: str) -> bool:
        return path in read or is_ordinary(change, path)

    try:
        # The first timeout starts the first run, so that a change during that run is seen.
        for changes in watchfiles.watch(
            *filter(os.path.exists, places),
            watch_filter=is_watched,
            yield_on_timeout=True,
            rust_timeout=250,
            ignore_permission_denied=True,
        ):
            was_read = any(path in read or path in named for _, path in changes)
            may_matter = any(c is not watchfiles.Change.modified or p.endswith(".gitignore") for c, p in changes)
            if shown is None or was_read or may_matter:
                output, read = _run_and_record(run)
                if was_read or output != shown:
                    _show(output, output_file, is_first=shown is None)
                    shown = output
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LintError(f"cannot watch the files ({error}); WATCHFILES_FORCE_POLLING=1 polls them instead") from error
    return 0


def _run_and_record(run: Check) -> tuple[Output, set[str]]:
    """With the absolute path of each file that it read."""
    trees: list[RecordingTree] = []

    def make_tree(root: str, home: Home | None) -> Tree:
        trees.append(RecordingTree(DiskTree(root, home)))
        return trees[-1]

    forget_projects()
    try:
        output = run(make_tree)
    except LintError as error:
        output = Output("", [f"error: {error}"], EXIT_COULD_NOT_RUN)
    return output, {os.path.normpath(tree.absolute(path)) for tree in trees for path in tree.files_read}


def _show(output: Output, output_file: str | None, *, is_first: bool) -> None:
    if not output_file and sys.stdout:
        click.clear()
    notify(f"[{time.strftime('%X')}] {'Starting linter in watch mode' if is_first else 'File change detected'}...")
    deliver(output, output_file)
    notify(f"[{time.strftime('%X')}] Watching for file changes.")
