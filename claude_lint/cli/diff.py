"""`claude-lint diff`."""

from typing import Any

import click

from claude_lint.cli import EXIT_FAILED
from claude_lint.cli.output import emit, wants_colour
from claude_lint.cli.shared import output_options, project_options
from claude_lint.engine.options import Options


@click.command()
@click.argument("ref", required=False)
@click.option("--path", default=".", type=click.Path(readable=False), help="The project's folder.")
@click.option("--max-increase", type=click.IntRange(min=0), metavar="N", help="Fail if the fixed cost grew by more.")
@output_options("text", "json", "markdown")
@project_options
def diff(
    ref: str | None, path: str, max_increase: int | None, output_format: str, output_file: str | None, **flags: Any
) -> int:
    """Show how the cost changed since the working tree's branch left REF, by default the main branch."""
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.report import diff as report
    from claude_lint.report.terminal import paint

    [workspace] = open_workspaces([path], Options(**flags))
    change = workspace.diff(ref)
    if output_format == "json":
        emit(report.as_json(change, max_increase, workspace.tree), output_file)
    elif output_format == "markdown":
        emit(report.as_markdown(change, max_increase), output_file)
    else:
        emit(paint(report.as_lines(change, max_increase), colour=wants_colour(output_file)), output_file)
    return EXIT_FAILED if max_increase is not None and change.delta > max_increase else 0
