"""`claude-lint cost`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from claude_lint.cli.shared import output_options, pass_options, project_options, user_option
from claude_lint.cli.since import moment
from claude_lint.client.switches import MODES

_FORMAT_OF_SUFFIX = {".json": "json", ".html": "html", ".htm": "html"}


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...", type=click.Path(readable=False))
@output_options("text", "json", "html")
@click.option("--mode", type=click.Choice(MODES), default=MODES[0], help="The kind of session: `print` is `claude -p`.")
@click.option("--touch", multiple=True, metavar="FILE", help="Show what arrives when Claude works on this file.")
@click.option("--agent", metavar="NAME", help="Show what this subagent starts with.")
@click.option("--after-compact", is_flag=True, help="Show what comes back after compaction.")
@click.option("--sections", is_flag=True, help="Show which headings carry each file's cost.")
@click.option("--text", is_flag=True, help="Show the text that the model receives.")
@click.option("--history", is_flag=True, help="Show the commits that changed the fixed cost.")
@click.option("--since", callback=moment, metavar="WHEN", help="The history from a date, or for a number of days.")
@click.option("--all", "show_all", is_flag=True, help="Show every entry, with the reason why it loads or does not.")
@user_option
@project_options
@pass_options
def cost(paths: Sequence[str], **flags: Any) -> int:
    """Show what the project makes Claude Code send: what, when, why, and how many tokens.

    Name several projects to rank them, or a file to see its cost by section.
    """
    from claude_lint.cli.costing import Question, answer

    question = Question(**flags)
    if click.get_current_context().get_parameter_source("output_format") is ParameterSource.DEFAULT:
        suffix = Path(question.output_file or "").suffix.lower()
        question = question._replace(output_format=_FORMAT_OF_SUFFIX.get(suffix, "text"))
    return answer(question._replace(history=question.history or bool(question.since)), paths or ["."])
