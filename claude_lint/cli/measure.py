"""`claude-lint measure`."""

import sys

import click

from claude_lint.cli import EXIT_FAILED
from claude_lint.cli.output import emit, notify
from claude_lint.cli.shared import output_options, pass_options, project_options, user_option
from claude_lint.engine.options import Options
from claude_lint.errors import LintError


@click.command()
@click.argument("path", default=".", type=click.Path(readable=False))
@click.option("--hooks", is_flag=True, help="Run the start and prompt hooks once, instead of the servers.")
@click.option("-y", "--yes", is_flag=True, help="Start them without asking.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    default=30,
    show_default=True,
    metavar="SECONDS",
    help="How long each server or hook may take.",
)
@output_options("text", "json")
@user_option
@project_options
@pass_options
def measure(
    path: str, *, hooks: bool, yes: bool, timeout: float, output_format: str, output_file: str | None, options: Options
) -> int:
    """Start the MCP servers, or run the hooks, and record what they add to every request.

    This runs the commands in the project's configuration, so use it only on a project that you trust.
    """
    from claude_lint.cli.extras import require_extra
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.measure.run import HookMeasuring, ServerMeasuring
    from claude_lint.report import measure as report

    if not hooks:
        require_extra("mcp", "`measure`")
    [workspace] = open_workspaces([path], options)
    run = HookMeasuring(workspace) if hooks else ServerMeasuring(workspace)
    if run.pending:
        for line in report.intentions(run):
            notify(line)
        if not (yes or _is_agreed()):
            notify("Nothing was started.")
            return EXIT_FAILED
    else:
        absent = "No SessionStart or UserPromptSubmit command runs here." if hooks else "No MCP server starts here."
        notify(absent + ("" if options.user else " --user adds your own and your plugins'."))
    measurement = run.measure(timeout)
    emit(report.render_json(measurement) if output_format == "json" else report.render_text(measurement), output_file)
    return EXIT_FAILED if any(each.failure for each in measurement.results) else 0


def _is_agreed() -> bool:
    # The question and the commands go to stderr, so that must be seen too.
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise LintError("there is no terminal to ask on, so nothing was started; --yes starts them without asking")
    return click.confirm("Go ahead?", err=True)
