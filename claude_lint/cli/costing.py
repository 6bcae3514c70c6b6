"""What `cost` does, for one project or many. Importing this loads the ledger."""

import os
import shlex
from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import click

from claude_lint.cli import EXIT_COULD_NOT_RUN
from claude_lint.cli.many import Failure, Paths, grouped, run_each
from claude_lint.cli.output import deliver, wants_colour
from claude_lint.cli.shared import notices_about
from claude_lint.client.switches import Mode
from claude_lint.engine.cache import Output
from claude_lint.engine.cost_history import history_of
from claude_lint.engine.options import Options
from claude_lint.engine.workspace import Workspace, open_workspaces
from claude_lint.report import history, ranking
from claude_lint.report.cost import files, json, text
from claude_lint.report.cost.layout import Detail
from claude_lint.report.cost.view import CostView
from claude_lint.report.json import VERSION, dump
from claude_lint.report.terminal import Line, paint
from claude_lint.tree.memory import MemoryTree, SharedTree
from claude_lint.wording import listed

_FOR_ONE_PROJECT = ("touch", "agent", "after_compact", "sections", "text", "history")


class Question(NamedTuple):
    options: Options
    output_format: str
    output_file: str | None
    mode: Mode
    touch: tuple[str, ...]
    agent: str | None
    after_compact: bool
    sections: bool
    text: bool
    history: bool
    since: datetime | None
    show_all: bool


def answer(question: Question, paths: Paths) -> int:
    groups, form = grouped(paths), question.output_format
    asked = [f"--{name.replace('_', '-')}" for name in _FOR_ONE_PROJECT if getattr(question, name)]
    if len(rivals := [flag for flag in asked if flag in ("--agent", "--after-compact", "--history")]) > 1:
        raise click.UsageError(f"{rivals[0]} cannot be used with {rivals[1]}")
    if question.history and question.options.user and form == "text":
        raise click.UsageError("--history cannot be used with --user: no commit holds your own files")
    if groups[1:] and asked and form != "json":
        raise click.UsageError(f"{asked[0]} takes one project, unless the format is JSON")
    if groups[1:]:
        # A mistake in the flags or the policy is told once, and not by every project.
        Workspace(MemoryTree({}), ".", question.options).survey()
    reports, notices, failures = [], [], []
    for outcome in run_each(partial(_report, question, bool(groups[1:])), groups):
        if isinstance(outcome, Failure):
            failures.append(outcome)
            notices.append(f"error: {outcome.project}: {outcome.reason}")
        else:
            reports.append(outcome[0])
            notices += outcome[1]
    whole = _ranked(reports, dict(failures), form) if groups[1:] else reports[0]
    if form == "text":
        whole = paint(whole, colour=wants_colour(question.output_file))
    elif form == "json":
        whole = dump({"version": VERSION, **whole})
    return deliver(Output(whole, notices, EXIT_COULD_NOT_RUN if failures else 0), question.output_file)


def _report(question: Question, is_one_of_many: bool, paths: Paths) -> tuple[Any, list[str]]:
    """Lines, fields, a page, or a row of a ranking; and the notices."""
    [workspace] = open_workspaces(paths, question.options)
    form, only, personal = question.output_format, workspace.only, 0
    if form == "html":
        # A page is passed on, so its tree has nothing personal to quote. It covers all files, whichever were named.
        own = workspace.survey()
        personal = own.fixed_tokens - own.shared.fixed_tokens
        workspace = Workspace(SharedTree(workspace.tree), workspace.folder, workspace.options)
    survey = workspace.survey([_touched(workspace, file) for file in question.touch])
    scenario = question.agent, question.after_compact, question.mode, only
    view = CostView(survey, workspace.config.prices, *scenario)
    detail = Detail(question.show_all, question.sections, question.text)
    past = history_of(survey, question.since) if question.history else None
    notices = [_hint(view)] if survey.repositories_below else [*notices_about(survey)]
    if only and (not view.files or form == "json" or is_one_of_many or past):
        notices.append(f"note: this is the cost of the whole project that {listed(only)} belongs to.")
    if form == "json":
        return json.report(view, detail) | (history.fields(past, survey.tree) if past else {}), notices
    if form == "text" and is_one_of_many:
        return ranking.Standing.of(view), notices
    if form == "text":
        return [*(history.lines(past, detail) if past else _lines(view, detail))], notices
    from claude_lint.report.page import document, projects

    if is_one_of_many:
        return projects.row(workspace, view), notices
    if survey.repositories_below:
        return document.render_notice(view, _hint(view)), notices
    return document.render(workspace, view, past, personal, with_text=detail.text), notices


def _ranked(reports: list[Any], failures: dict[str, str], form: str) -> Any:
    if form == "json":
        failed = [{"project": project, "error": reason} for project, reason in failures.items()]
        return {"projects": sorted(reports, key=lambda report: -report["fixed_tokens"]), "failures": failed}
    reports.sort(key=lambda report: -report.fixed_tokens)
    if form == "text":
        return ranking.render(reports)
    from claude_lint.report.page import projects

    return projects.render(reports, [*failures])


def _lines(view: CostView, detail: Detail) -> Iterator[Line]:
    survey = view.survey
    for index, path in enumerate(view.files):
        yield from [[]] if index else []
        yield from files.render(files.FileCost.of(survey, path), survey, detail)
    if not (view.files or survey.repositories_below or survey.is_empty):
        yield from text.render(view, detail)


def _hint(view: CostView) -> str:
    names, prefix = view.survey.repositories_below, "" if view.path == "." else f"{view.path}/"
    if len(names) == 1:
        return f"This folder is no project, but it holds one. Run: claude-lint cost {shlex.quote(prefix + names[0])}"
    pattern = f"{shlex.quote(prefix) if prefix else ''}*/"
    return f"This folder is no project, but it holds {listed(names)}. To rank them, run: claude-lint cost {pattern}"


def _touched(workspace: Workspace, file: str) -> str:
    """From the working directory if that leads into the project, and otherwise from the project. It need not exist."""
    tree = workspace.tree
    from_here = tree.join(".", Path(os.path.abspath(file)).as_posix())
    is_in_project = tree.relative(from_here, workspace.folder) is not None
    path = from_here if is_in_project else tree.join(workspace.folder, Path(file).as_posix())
    if tree.is_folder(path):
        raise click.UsageError(f"--touch takes a file, and {file} is a folder")
    return path
