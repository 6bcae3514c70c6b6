"""`claude-lint check`."""

import sys
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

import click

from claude_lint.cli import EXIT_COULD_NOT_RUN
from claude_lint.cli.many import grouped
from claude_lint.cli.output import deliver, goes_to_terminal, notify
from claude_lint.cli.shared import (
    list_option,
    output_options,
    pass_options,
    plugin_option,
    project_options,
    user_option,
)
from claude_lint.engine.cache import Cache, Output
from claude_lint.engine.options import Options
from claude_lint.errors import LintError
from claude_lint.tree.location import locate, shown_path

if TYPE_CHECKING:
    from claude_lint.cli.runs import Task

# With only these, a run depends on nothing but its arguments and what it reads through the repository's tree.
_REPLAYABLE = {
    *("paths", "output_format", "statistics", "unsafe_fixes", "select", "extend_select", "ignore", "exclude"),
    *("budget", "fail_on", "no_baseline", "model", "tokenizer", "isolated", "exit_zero", "show_notes"),
}
# These write between one project and the next, run again and again, or read more or less than the working tree.
_WITH_OWN_TREES = ("fix", "write_baseline", "prune_baseline", "watch", "user", "staged")
# A baseline covers the whole project, as it is on disk.
_NOT_WITH_A_BASELINE = ("statistics", "diff", "fix", "select", "ignore", "exclude", "watch", "stdin_filename", "format")
_CONFLICTS = {
    "write_baseline": ("prune_baseline", *_NOT_WITH_A_BASELINE),
    "prune_baseline": _NOT_WITH_A_BASELINE,
    "diff": ("statistics", "format"),
    "statistics": ("format",),
    "watch": ("staged", "stdin_filename"),
}


class Flags(NamedTuple):
    """Those that are not `Options`."""

    output_format: str
    output_file: str | None
    show_notes: bool
    statistics: bool
    fix: bool
    unsafe_fixes: bool
    diff: bool
    exit_zero: bool
    write_baseline: bool
    prune_baseline: bool
    no_baseline: bool
    no_cache: bool
    watch: bool
    stdin_filename: str | None

    @property
    def form(self) -> str:
        modes = ("diff", "write_baseline", "prune_baseline", *(() if self.output_format == "json" else ("statistics",)))
        if mode := next((mode for mode in modes if getattr(self, mode)), None):
            return mode.replace("_", "-")
        if self.output_format in ("full", "text"):
            return "with-notes" if self.show_notes else "full"
        return self.output_format


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@output_options("full", "text", "concise", "json", "sarif", "github", "gitlab", "markdown")
@click.option("--show-notes", is_flag=True, help="Show the notes too, not only count them.")
@click.option("--statistics", is_flag=True, help="Count the findings of each rule.")
@click.option("--fix", is_flag=True, help="Apply the fixes that make a file do what it plainly says.")
@click.option("--unsafe-fixes", is_flag=True, help="Include the fixes that rest on judgement.")
@click.option("--diff", is_flag=True, help="Show the fixes, and write nothing. Exits 1 if there are any.")
@list_option("--select", "RULES", "Run only these rules: names, codes or families.")
@list_option("--extend-select", "RULES", "Run these too.")
@list_option("--ignore", "RULES", "Do not run these.")
@list_option("--exclude", "PATTERNS", "Report nothing in these files. They still count.")
@click.option("--budget", type=click.IntRange(min=0), metavar="N", help="Fail if the fixed cost is over N tokens.")
@click.option(
    "--fail-on", type=click.Choice(("error", "warning", "note", "never")), help="Exit 1 from this severity up."
)
@click.option("--exit-zero", is_flag=True, help="The same as --fail-on never.")
@click.option("--write-baseline", is_flag=True, help="Accept today's findings, so that only new ones are reported.")
@click.option("--prune-baseline", is_flag=True, help="Drop the baseline's entries that no longer occur.")
@click.option("--no-baseline", is_flag=True, help="Report the findings that the baseline accepts, too.")
@click.option("-n", "--no-cache", is_flag=True, help="Neither read nor write the cache.")
@click.option("--staged", is_flag=True, help="Check what is being committed. Fixes go to the working copies.")
@click.option("-w", "--watch", is_flag=True, help="Run again whenever a file changes.")
@click.option(
    "--stdin-filename", type=click.Path(dir_okay=False, readable=False), help="Lint standard input as this file."
)
@user_option
@project_options
@plugin_option
@click.pass_obj
@pass_options
def check(cache: Cache | None, /, paths: Sequence[str], options: Options, **others: Any) -> int:
    """Lint the project in each folder, or each file within its project. `-` is standard input."""
    flags = Flags(**others)
    if flags.stdin_filename == "":
        raise click.UsageError("--stdin-filename needs a path")
    given = {name for name, value in click.get_current_context().params.items() if value}
    given |= {"stdin_filename"} if "-" in paths else set()
    _refuse_conflicts(given, flags)
    if "stdin_filename" in given:
        return _check_stdin(paths, flags.stdin_filename or "CLAUDE.md", _task(options, flags))
    paths = paths or ["."]
    is_one_view = given.isdisjoint(_WITH_OWN_TREES) and len(grouped(paths, by_repository=True)) == 1
    tree = cache.record(locate(paths[0]).root) if cache and is_one_view else None  # git works while the rest loads
    from claude_lint.cli.runs import run
    from claude_lint.engine.registry import has_rule_plugins

    task = _task(options, flags)
    if flags.watch:
        from claude_lint.cli.watch import watch

        return watch(partial(run, task, paths), paths, options, flags.output_file)
    output = run(task, paths, (lambda *_: tree) if tree else None)
    # What a plugin's code does is not seen by the tree, so it cannot be replayed.
    if cache and tree and given <= _REPLAYABLE and output.status != EXIT_COULD_NOT_RUN and not has_rule_plugins():
        cache.store(tree, output)
    return deliver(output, flags.output_file)


def _task(options: Options, flags: Flags) -> "Task":
    from claude_lint.cli.runs import Task

    options = options._replace(use_baseline=not flags.no_baseline)
    if flags.exit_zero:
        options = options._replace(fail_on="never")
    if options.staged and (flags.fix or flags.diff or flags.write_baseline or flags.prune_baseline):
        options = options._replace(staged=False, tracked_only=True)
    fix, file = flags.fix or flags.diff, flags.output_file
    return Task(options, flags.form, fix, flags.unsafe_fixes, flags.exit_zero, file, goes_to_terminal(file))


def _check_stdin(paths: Sequence[str], file: str, task: "Task") -> int:
    from claude_lint.cli.runs import fix_unsaved, run

    for path in paths:
        if path != "-":
            notify(f"warning: ignoring {path} in favour of standard input")
    if not (sys.stdin and sys.stdout):
        raise LintError("standard input or output is closed")
    data = sys.stdin.buffer.read()
    task = task._replace(options=task.options._replace(unsaved={shown_path(file): data}))
    output, fixed = fix_unsaved(task, file) if task.fix else (run(task, [file]), None)
    if task.fix and task.form != "diff":
        # An editor replaces its text with standard output, so the file goes there whole, changed or not.
        sys.stdout.buffer.write(data if fixed is None else fixed.encode())
        if not task.output_file:
            output = Output("", [*output.text.splitlines(), *output.notices], output.status)
    return deliver(output, task.output_file)


def _refuse_conflicts(given: set[str], flags: Flags) -> None:
    words = {name: f"--{name.replace('_', '-')}" for name in given}
    if flags.output_format not in ("full", "text", "concise", "json" if flags.statistics else ""):
        words["format"] = f"--format {flags.output_format}"
    for name, others in _CONFLICTS.items():
        if name in words and (other := next(filter(words.get, others), None)):
            rival = "standard input" if other == "stdin_filename" else words[other]
            raise click.UsageError(f"{words[name]} cannot be used with {rival}")
