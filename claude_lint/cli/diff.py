"""`claude-lint diff`."""

from typing import Any

import click

from claude_lint.cli import EXIT_FAILED
from claude_lint.cli.output import emit
from claude_lint.cli.shared import output_options, pass_options, project_options
from claude_lint.engine.options import Options


@click.command()
@click.argument("ref", required=False)
@click.option("--path", default=".", type=click.Path(readable=False), help="The project's folder.")
@click.option(
    "--max-increase",
    type=click.IntRange(min=0),
    metavar="N",
    help="Fail if the cost grew by more, or by an unknown amount. Rules for nearly every file count.",
)
@click.option(
    "--allow-unknown", is_flag=True, help="With --max-increase, let a new server, plugin or hook of unknown size pass."
)
@click.option("--fail-on-loss", is_flag=True, help="Fail if instructions were deleted, commented out or reversed.")
@output_options("text", "json", "markdown")
@project_options
@pass_options
def diff(
    ref: str | None, path: str, output_format: str, output_file: str | None, options: Options, **limits: Any
) -> int:
    """Show how the cost changed, and where text went, since the branch left REF, by default the main branch."""
    from claude_lint.engine.gate import Gate, Limits
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.report import diff as report

    [workspace] = open_workspaces([path], options)
    gate = Gate(workspace, ref, Limits(**limits))
    if output_format == "json":
        emit(report.as_json(gate), output_file)
    else:
        emit(report.as_markdown(gate) if output_format == "markdown" else report.as_lines(gate), output_file)
    return EXIT_FAILED if gate.fails else 0
