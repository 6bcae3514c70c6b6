"""`claude-lint slim`."""

import os
from typing import TYPE_CHECKING

import click

from claude_lint.cli import EXIT_FAILED
from claude_lint.cli.output import emit, goes_to_terminal, notify, wants_colour
from claude_lint.cli.shared import notices_about, output_options, pass_options, project_options
from claude_lint.engine.options import Options
from claude_lint.errors import LintError
from claude_lint.source import Source

if TYPE_CHECKING:
    from claude_lint.engine.workspace import Workspace
    from claude_lint.slim.outcome import Slimming

_MAX_PLAN_BYTES = 16 * 1024 * 1024


@click.command()
@click.argument("path", default=".", type=click.Path(readable=False))
@click.option("--apply", is_flag=True, help="Make the moves.")
@click.option("-i", "--interactive", is_flag=True, help="Ask about each move, the doubtful ones too.")
@click.option("--diff", is_flag=True, help="Print the patch, and write nothing. Exits 1 if there is one.")
@click.option("--plan", metavar="FILE", help="Use the moves in this JSON file instead. `-` is standard input.")
@output_options("text", "json")
@project_options
@pass_options
def slim(
    path: str,
    plan: str | None,
    apply: bool,
    interactive: bool,
    diff: bool,
    output_format: str,
    output_file: str | None,
    options: Options,
) -> int:
    """Propose moves that shrink what loads on every request, and lose no text. PATH is a project, or one file of it."""
    from claude_lint.engine.slimming import proposal_for, require_a_project
    from claude_lint.slim.outcome import carry_out
    from claude_lint.slim.plan import parse_plan

    if apply + interactive + diff > 1:
        raise click.UsageError("choose one of --apply, --interactive and --diff")
    if interactive and plan == "-":
        raise click.UsageError("--interactive reads your answers from standard input, so the plan must be a file")
    workspace = _workspace_for(path, options)
    survey = workspace.survey()
    require_a_project(survey.ledger)
    for notice in notices_about(survey):
        notify(notice)
    if plan:
        slimming = carry_out(survey.ledger, parse_plan(_read_plan(plan)))
    else:
        slimming = proposal_for(survey.ledger, workspace.config, workspace.is_reported)
        if os.path.isfile(path) and not any(workspace.is_reported(file.span.path) for file in slimming.files):
            notify(f"{path} does not load on every request. `claude-lint move` takes lines out of any file that loads.")
    if interactive:
        from claude_lint.cli.dialogue import ask_about

        slimming = ask_about(slimming)
    hint = "--apply makes these moves; --diff shows them." if plan else "--apply makes these moves; -i asks about each."
    return finish(slimming, output_format, output_file, writes=apply or interactive, is_patch=diff, hint=hint)


def _workspace_for(path: str, options: Options) -> "Workspace":
    """A folder's own memory is startup text for a session in that folder."""
    from claude_lint.client.memory import CLAUDE_FILES
    from claude_lint.engine.workspace import open_workspaces

    [workspace] = open_workspaces([path], options)
    folder, name = os.path.split(os.path.abspath(path))
    if name in (*CLAUDE_FILES, "AGENTS.md") and os.path.basename(folder) != ".claude":
        [workspace] = open_workspaces([folder], options)
        workspace.only = [workspace.tree.join(workspace.folder, name)]
    return workspace


def finish(
    slimming: "Slimming", output_format: str, output_file: str | None, *, writes: bool, is_patch: bool, hint: str = ""
) -> int:
    from claude_lint.engine.writer import write_changes
    from claude_lint.report import patch
    from claude_lint.report import slim as report
    from claude_lint.report.terminal import paint

    tree, texts = slimming.before.project.tree, slimming.change.texts
    if is_patch:
        if output_format != "text":
            raise click.UsageError("--diff cannot be used with --format json")
        table = paint(report.table(slimming.rows()), colour=False).splitlines()
        parts = [*patch.comments(table), *patch.differences(tree, texts)]
        emit(patch.joined(parts, is_for_terminal=goes_to_terminal(output_file)), output_file)
        return EXIT_FAILED if texts else 0
    # The report comes first, because it still reads the files as they were.
    if output_format == "json":
        text = report.as_json(slimming, is_applied=writes)
    else:
        text = paint(report.as_lines(slimming, is_applied=writes, hint=hint), colour=wants_colour(output_file))
    if writes:
        write_changes(tree, texts)
    try:
        emit(text, output_file)
    except LintError as error:
        raise LintError(f"the moves were made, but {error}") if writes and texts else error from None
    return 0


def _read_plan(name: str) -> Source:
    try:
        with click.open_file(name, "rb") as file:
            data = file.read(_MAX_PLAN_BYTES + 1)
    except OSError as error:
        raise LintError(f"cannot read {name}: {error.strerror}") from error
    if len(data) > _MAX_PLAN_BYTES:
        raise LintError(f"{name} is larger than the limit of 16 MiB")
    return Source.decode("the plan" if name == "-" else name, data)
