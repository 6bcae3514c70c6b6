"""`claude-lint usage`."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from claude_lint.cli.output import emit, notify
from claude_lint.cli.shared import output_options, pass_options, project_options
from claude_lint.cli.since import moment
from claude_lint.engine.options import Options
from claude_lint.errors import LintError
from claude_lint.report.terminal import Line

if TYPE_CHECKING:
    from claude_lint.engine.workspace import Workspace
    from claude_lint.usage.account import Account
    from claude_lint.usage.advice import Advice
    from claude_lint.usage.sessions import Transcripts
    from claude_lint.usage.timeline import Session


@click.command()
@click.argument("path", required=False, type=click.Path(readable=False))
@click.option(
    "--since", default="30d", show_default=True, callback=moment, metavar="WHEN", help="A date, or a number of days."
)
@click.option("--all", "everywhere", is_flag=True, help="Cover every project, and advise for your own settings.")
@click.option("--apply", is_flag=True, help="Ask about each advised setting, and write those that you accept.")
@click.option("--yes", is_flag=True, help="With --apply: do not ask, and take what gives up nothing that was used.")
@click.option("--user", is_flag=True, hidden=True, help="It is always on: transcripts are of the whole configuration.")
@output_options("text", "json", "html")
@project_options
@pass_options
def usage(
    path: str | None,
    since: datetime,
    everywhere: bool,
    apply: bool,
    yes: bool,
    output_format: str,
    output_file: str | None,
    options: Options,
) -> int:
    """Show where the input of your sessions went, and what a change would have saved.

    It reads the transcripts in your home directory, prints no prompt or file content, and sends nothing anywhere.
    """
    from tempfile import TemporaryDirectory

    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.usage.advice import advise

    if yes and not apply:
        raise click.UsageError("--yes goes with --apply")
    if everywhere and path:
        raise click.UsageError("--all covers every project, so it takes no path")
    if click.get_current_context().get_parameter_source("output_format") is ParameterSource.DEFAULT:
        output_format = {".json": "json", ".html": "html"}.get(Path(output_file or "").suffix.lower(), output_format)
    # The home directory is no project: its `.claude` is the user's.
    everywhere |= os.path.realpath(path or ".") == os.path.realpath(Path.home())
    day = since.astimezone().date().isoformat()
    with ExitStack() as stack:
        # In an empty folder, only the user's own configuration loads.
        folder = stack.enter_context(TemporaryDirectory()) if everywhere else path or "."
        [workspace] = open_workspaces([folder], options._replace(user=True))
        account = _account(workspace, since.timestamp(), day, everywhere=everywhere)
        advice = advise(account) if account.tally.sessions else []
        emit(_render(account, advice, day, output_format), output_file)
        if apply:
            _apply(account, [each for each in advice if each.settings], ask=not yes)
    return 0


def _account(workspace: "Workspace", since: float, day: str, *, everywhere: bool) -> "Account":
    from claude_lint.report.usage.words import skipped_notice
    from claude_lint.usage.account import Account
    from claude_lint.usage.sessions import Checkouts, read_sessions, recent_transcripts, with_subagents
    from claude_lint.usage.tally import Tally

    tree, ledger, checkouts = workspace.tree, workspace.survey().ledger, Checkouts(workspace.tree)
    assert tree.home
    projects = Path(tree.home.config, "projects")
    paths = (p for p in recent_transcripts(projects, since) if everywhere or checkouts.started_in(workspace.folder, p))
    # Of two copies of a session, the fuller is read first.
    found = sorted(map(with_subagents, paths), reverse=True)
    tally = Tally(ledger, workspace.config.prices, since, checkouts.path_of)
    for session in _with_progress(read_sessions(found), found):
        tally.add(session)
    if tally.skipped:
        notify(skipped_notice(tally.skipped))
        if not tally.understood:
            raise LintError(f"nothing in the transcripts in {projects} was understood; their format may be new")
    if not tally.sessions:
        whose, more = ("", "") if everywhere else (" of this project", ", and --all at every project")
        notify(f"No session{whose} since {day} was found in {projects}. --since looks further back{more}.")
    return Account(ledger, tally, is_for_user=everywhere)


def _with_progress(sessions: Iterable["Session"], found: list["Transcripts"]) -> Iterator["Session"]:
    if not sys.stderr.isatty():
        yield from sessions
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task("Reading transcripts", total=sum(each.size for each in found))
        for session, transcripts in zip(sessions, found, strict=True):
            yield session
            bar.advance(task, transcripts.size)


def _render(account: "Account", advice: list["Advice"], day: str, output_format: str) -> str | Iterable[Line]:
    if output_format == "json":
        from claude_lint.report.usage import json

        return json.render(account, advice, day)
    if output_format == "html":
        from claude_lint.report.usage import page

        return page.render(account, advice, day)
    from claude_lint.report.usage import text

    return text.render(account, advice, day) if account.tally.sessions else ()


def _apply(account: "Account", advice: list["Advice"], *, ask: bool) -> None:
    """Nothing is written until the last answer."""
    from claude_lint.report.usage import text, words
    from claude_lint.usage.settings import combined, stored_settings, write_settings
    from claude_lint.wording import plural

    stored_settings(account.tree, account.settings_file)  # to fail before the questions
    accepted = []
    for each in advice:
        for line in text.question(account, each):
            notify(line)
        try:
            if click.confirm("Apply it?", each.is_free, err=True) if ask else each.is_free:
                accepted.append(each.settings)
            elif not ask:
                notify("  Not applied: run --apply without --yes to decide on it.")
        except click.Abort:
            raise LintError("the questions were not all answered, so nothing was changed") from None
    notify("")
    if accepted:
        write_settings(account.tree, account.settings_file, combined(accepted))
        notify(f"Made {plural(len(accepted), 'change')} in {words.settings_file(account)}, for new sessions.")
        if not account.is_for_user and not account.tree.matches_ignore_rules(account.settings_file):
            notify("That file is for you alone, and git does not ignore it: add it to .gitignore.")
    else:
        notify("Nothing was changed.")
