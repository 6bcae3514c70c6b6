"""The things that `check` can do. Importing this loads the whole engine, which a cached run avoids."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from claude_lint.cli import EXIT_COULD_NOT_RUN, EXIT_FAILED
from claude_lint.cli.many import Failure, Paths, attempt, grouped, run_each
from claude_lint.cli.output import wants_colour
from claude_lint.cli.shared import notices_about
from claude_lint.engine.cache import Output
from claude_lint.engine.check import Checker, Result
from claude_lint.engine.one_file import OneFileChecker
from claude_lint.engine.options import Options
from claude_lint.engine.registry import load_rules
from claude_lint.engine.unsaved import place_in
from claude_lint.engine.workspace import TreeMaker, Workspace, open_workspaces
from claude_lint.report import formats
from claude_lint.report.summary import Tally, change_sentence
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.memory import MemoryTree
from claude_lint.wording import plural


class Task(NamedTuple):
    options: Options
    form: str
    """One of `formats`, or "diff", "write-baseline" or "prune-baseline"."""
    fix: bool
    unsafe: bool
    exit_zero: bool
    output_file: str | None
    is_for_terminal: bool
    """A worker process cannot tell that for itself."""
    names_projects: bool = False


class Part(NamedTuple):
    """One repository's share of the output. It holds nothing of the ledger, so many can be kept."""

    rows: list[object]
    tallies: list[Tally]
    notices: list[str]


def run(task: Task, paths: Paths, make_tree: TreeMaker | None = None) -> Output:
    """With `make_tree`, which may record what is read, all the work is done in this process."""
    repositories = grouped(paths, by_repository=True)
    job = partial(_part, task._replace(names_projects=len(grouped(paths)) > 1), make_tree or DiskTree)
    if len(repositories) == 1:
        return _output(task, [job(paths)])
    # A mistake in the flags or the policy is told once, and not by every repository.
    Checker(Workspace(MemoryTree({}), ".", task.options), load_rules(task.options.plugins)).check()
    return _output(task, map(partial(attempt, job), repositories) if make_tree else run_each(job, repositories))


def fix_unsaved(task: Task, file: str) -> tuple[Output, str | None]:
    """With the file's new text, if it changes. Nothing is written."""
    [workspace] = open_workspaces([file], task.options)
    path = place_in(workspace.tree, file) or file
    checker = OneFileChecker(workspace, load_rules(task.options.plugins), path)
    result = _result(task, checker, write=False)
    return _output(task, [_reported(task, [result])]), result.repair.texts.get(path) if result.repair else None


def _part(task: Task, make_tree: TreeMaker, paths: Paths) -> Part:
    rules = load_rules(task.options.plugins)
    checkers = [Checker(workspace, rules) for workspace in open_workspaces(paths, task.options, make_tree)]
    if task.form.endswith("-baseline"):
        return Part([], [], [_write_baseline(checker, task) for checker in checkers])
    return _reported(task, [_result(task, checker, write=task.form != "diff") for checker in checkers])


def _write_baseline(checker: Checker, task: Task) -> str:
    count = plural(checker.write_baseline(prune_only=task.form == "prune-baseline"), "finding")
    path = checker.baseline_path + (f" of {checker.workspace.name}" if task.names_projects else "")
    if task.form == "prune-baseline":
        return f"{path} is pruned, and still accepts {count}."
    return f"{path} now accepts {count}. Commit it to see only new ones."


def _result(task: Task, checker: Checker, *, write: bool) -> Result:
    is_shared = task.form in formats.SHARED
    if not task.fix:
        survey = checker.workspace.survey()
        return checker.forecast(checker.check(survey.shared if is_shared else survey))
    result = checker.fix(unsafe=task.unsafe, write=write)
    return checker.check(result.survey.shared).after(result.repair) if is_shared and result.repair else result


def _reported(task: Task, results: Sequence[Result]) -> Part:
    notices = [notice for result in results for notice in _notices(result, task)]
    if task.form == "diff":
        from claude_lint.report import patch

        text = patch.render(results, is_for_terminal=task.is_for_terminal)
        return Part([text], [*map(Tally.of, results)], notices)
    return Part(*formats.prepare(results, task.form, names_projects=task.names_projects), notices)


def _notices(result: Result, task: Task) -> Iterator[str]:
    project = f"{result.project}: " if task.names_projects else ""
    yield from notices_about(result.survey)
    if task.form in formats.SHARED and (task.options.user or result.survey.is_empty):
        yield f"note: --format {task.form} is made for sharing, so it leaves out personal and gitignored files."
    for rule, why in result.crashes.items():
        yield f"error: {project}the rule `{rule}` stopped: {why}"
    for finding, why in result.repair.declined if result.repair else ():
        yield f"not fixed: {project}{finding.rule} in {finding.path}, because {why}"


def _output(task: Task, outcomes: Iterable[Part | Failure]) -> Output:
    rows, tallies, notices = Part([], [], [])
    for part in outcomes:
        if isinstance(part, Failure):
            part = Part([], [Tally(part.project, failure=part.reason)], [f"error: {part.project}: {part.reason}"])
        rows += part.rows
        tallies += part.tallies
        notices += part.notices
    text, fails = "", any(tally.fails for tally in tallies)
    if task.form == "diff":
        text, fails = "".join(map(str, rows)), any(tally.fixed for tally in tallies)
        notices.append(_forecast(tallies))
    elif not task.form.endswith("-baseline"):
        colour = wants_colour(task.output_file) and not (task.fix and task.options.unsaved)
        text = formats.render(rows, tallies, task.form, task.options.plugins, colour=colour)
    if any(tally.crashes or tally.failure for tally in tallies):
        return Output(text, notices, EXIT_COULD_NOT_RUN)
    return Output(text, notices, EXIT_FAILED if fails and not task.exit_zero else 0)


def _forecast(tallies: Sequence[Tally]) -> str:
    change = change_sentence(sum(t.tokens_before for t in tallies), sum(t.fixed_tokens for t in tallies))
    held = sum(count for tally in tallies for kind, count in tally.kinds.items() if kind.fix)
    rest = f" --unsafe-fixes would fix {held} more." if held else ""
    return f"Would fix {plural(sum(tally.fixed or 0 for tally in tallies), 'problem')}. {change}{rest}"
