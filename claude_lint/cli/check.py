"""`claude-lint check`."""

import os
import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

from claude_lint.cli import EXIT_COULD_NOT_RUN, EXIT_FAILED
from claude_lint.cli.output import emit, notify, wants_colour
from claude_lint.cli.shared import (
    list_option,
    notices_about,
    output_options,
    plugin_option,
    project_options,
    user_option,
)
from claude_lint.engine.options import Options
from claude_lint.wording import plural

if TYPE_CHECKING:
    from claude_lint.engine.cache import Output
    from claude_lint.engine.check import Checker, Result
    from claude_lint.engine.workspace import TreeMaker
    from claude_lint.rule import Rule


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(readable=False))
@output_options("full", "text", "concise", "json", "sarif", "github", "gitlab", "markdown")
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
@user_option
@project_options
@plugin_option
def check(paths: Sequence[str], output_file: str | None, **flags: Any) -> int:
    """Lint the project in each folder, or each file within its project."""
    paths = paths or ["."]
    options = Options(**{name: flags[name] for name in Options._fields if name in flags})
    options = options._replace(
        use_baseline=not flags["no_baseline"], fail_on="never" if flags["exit_zero"] else options.fail_on
    )
    form = _form_of(flags)
    if flags["write_baseline"] or flags["prune_baseline"]:
        return _write_baselines(paths, options, prune_only=not flags["write_baseline"])
    if flags["fix"] or flags["diff"]:
        output = _fix(paths, options, form, output_file, unsafe=flags["unsafe_fixes"])
    else:
        output = _check(paths, options, form, wants_colour(output_file), use_cache=not flags["no_cache"])
    emit(output.text, output_file)
    for notice in output.notices:
        notify(notice)
    return 0 if flags["exit_zero"] and output.status == EXIT_FAILED else output.status


def _form_of(flags: dict[str, Any]) -> str:
    modes = [
        f"--{name.replace('_', '-')}"
        for name in ("statistics", "diff", "write_baseline", "prune_baseline")
        if flags[name]
    ]
    if modes == ["--statistics"] and flags["output_format"] == "json":
        return "json"
    if len(modes) > 1 or (modes and flags["output_format"] not in ("full", "text", "concise")):
        raise click.UsageError(f"{modes[0]} cannot be used with {(*modes, '--format ' + flags['output_format'])[1]}")
    if flags["write_baseline"] or flags["prune_baseline"]:
        for name in ("fix", "select", "ignore", "exclude"):
            if flags[name]:
                raise click.UsageError(f"{modes[0]} covers the whole project, so it cannot be used with --{name}")
    return "statistics" if flags["statistics"] else "diff" if flags["diff"] else str(flags["output_format"])


def _checkers(
    paths: Sequence[str], options: Options, make_tree: "TreeMaker | None" = None
) -> "tuple[list[Checker], list[Rule]]":
    from claude_lint.engine.check import Checker
    from claude_lint.engine.registry import load_rules
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.tree.disk import DiskTree

    rules = load_rules(options.plugins)
    return [Checker(workspace, rules) for workspace in open_workspaces(paths, options, make_tree or DiskTree)], rules


def _check(paths: Sequence[str], options: Options, form: str, colour: bool, *, use_cache: bool) -> "Output":
    from claude_lint.engine.cache import Cache
    from claude_lint.engine.installed import has_rule_plugins
    from claude_lint.tree.location import locate

    locations = [locate(path) for path in paths]
    # What a plugin's code or a named configuration says does not pass through the tree, so it cannot be replayed.
    is_replayable = not (options.plugins or options.config_file or options.user or has_rule_plugins())
    request = (locations, options, form, colour, os.getcwd())
    cache = Cache([location.root for location in locations], request) if use_cache and is_replayable else None
    if cache and (output := cache.load()):
        return output
    checkers, rules = _checkers(paths, options, cache.make_tree if cache else None)
    output = _output([checker.check() for checker in checkers], rules, form, colour)
    if cache and output.status != EXIT_COULD_NOT_RUN:
        cache.store(output)
    return output


def _fix(paths: Sequence[str], options: Options, form: str, output_file: str | None, *, unsafe: bool) -> "Output":
    from claude_lint.engine.cache import Output
    from claude_lint.report import patch
    from claude_lint.report.summary import change_sentence

    checkers, rules = _checkers(paths, options)
    results = [checker.fix(unsafe=unsafe, write=form != "diff") for checker in checkers]
    output = _output(results, rules, "concise" if form == "diff" else form, wants_colour(output_file))
    repairs = [result.repair for result in results if result.repair]
    declined = [f"not fixed: {f.rule} in {f.path}, because {reason}" for r in repairs for f, reason in r.declined]
    if form != "diff":
        return output._replace(notices=[*output.notices, *declined])
    count = sum(len(repair.applied) for repair in repairs)
    change = change_sentence(sum(r.before.fixed_tokens for r in repairs), sum(r.after.fixed_tokens for r in repairs))
    held = sum(bool(finding.fix) for result in results for finding in result.findings)
    verdict = f"Would fix {plural(count, 'problem')}. {change}" + f" --unsafe-fixes would fix {held} more." * bool(held)
    text = patch.render(results, is_for_terminal=not output_file and sys.stdout.isatty())
    status = EXIT_COULD_NOT_RUN if output.status == EXIT_COULD_NOT_RUN else EXIT_FAILED * bool(count)
    return Output(text, [*output.notices, *declined, verdict], status)


def _output(results: "list[Result]", rules: "list[Rule]", form: str, colour: bool) -> "Output":
    from claude_lint.engine.cache import Output
    from claude_lint.engine.check import without_repeats
    from claude_lint.report.formats import render

    results = without_repeats(results)
    crashes = [
        f"error: the rule `{rule}` stopped: {error}" for result in results for rule, error in result.crashes.items()
    ]
    notices = [notice for result in results for notice in notices_about(result.survey)]
    status = EXIT_COULD_NOT_RUN if crashes else EXIT_FAILED * any(result.fails for result in results)
    return Output(render(results, rules, form, colour=colour), [*notices, *crashes], status)


def _write_baselines(paths: Sequence[str], options: Options, *, prune_only: bool) -> int:
    for checker in _checkers(paths, options)[0]:
        count = checker.write_baseline(prune_only=prune_only)
        notify(f"{checker.baseline_path} now accepts {plural(count, 'finding')}. Commit it to see only new ones.")
    return 0
