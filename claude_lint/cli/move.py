"""`claude-lint move`."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

import click

from claude_lint.cli.shared import output_options, pass_options, project_options
from claude_lint.cli.slim import finish
from claude_lint.engine.options import Options


@click.command()
@click.argument("place", metavar="FILE[:FIRST-LAST]")
@click.option(
    "--to",
    type=click.Choice(("doc", "rule", "folder", "skill")),
    default="doc",
    show_default=True,
    help="A document with a pointer, a scoped rule, a folder's CLAUDE.md, or a skill.",
)
@click.option(
    "--when", default="", metavar="TEXT", help='When to read it, as in "Before a release", or the skill\'s description.'
)
@click.option("--paths", multiple=True, metavar="GLOB", help="The files that the rule is for.")
@click.option("--into", default="", metavar="PATH", help="The file or folder to move it to.")
@click.option("--keep", multiple=True, type=int, metavar="LINE", help="A line that stays where it is.")
@click.option("--diff", is_flag=True, help="Print the patch, write nothing, and exit 1.")
@output_options("text", "json")
@project_options
@pass_options
def move(
    place: str,
    to: str,
    when: str,
    paths: Sequence[str],
    into: str,
    keep: Sequence[int],
    diff: bool,
    output_format: str,
    output_file: str | None,
    options: Options,
) -> int:
    """Move some lines, or a whole file, to where they load only when they are needed."""
    from claude_lint.engine.slimming import require_a_project
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.slim.outcome import carry_out
    from claude_lint.slim.plan import parse_move
    from claude_lint.syntax.patterns import split_patterns

    ranged = re.fullmatch(r"(.+):(\d{1,9})(?:-(\d{1,9}))?", place)
    file, lines = (ranged[1], [int(ranged[2]), int(ranged[3] or ranged[2])]) if ranged else (place, None)
    if not os.path.isfile(file):
        raise click.UsageError(f"there is no file {file}; write FILE, or FILE:FIRST-LAST as in CLAUDE.md:40-75")
    [workspace] = open_workspaces([file], options)

    def in_project(path: str) -> str:
        whole = Path(os.path.abspath(path))
        return workspace.tree.way(workspace.folder, (whole.parent.resolve() / whole.name).as_posix())

    is_a_name = to == "skill" and "/" not in into
    target = into if is_a_name or not into else in_project(into)
    patterns = [pattern for text in paths for pattern in split_patterns(text)]
    fields = {"lines": lines, "to": to, "when": when, "paths": patterns, "into": target, "keep": [*keep]}
    wanted = parse_move("the move", {"path": in_project(file), **fields})
    require_a_project(ledger := workspace.survey().ledger)
    return finish(carry_out(ledger, [wanted]), output_format, output_file, writes=not diff, is_patch=diff)
