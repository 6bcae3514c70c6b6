"""`claude-lint rule`."""

from collections.abc import Sequence

import click

from claude_lint.cli.output import emit
from claude_lint.cli.shared import plugin_option
from claude_lint.errors import LintError


def _complete(_context: click.Context, _parameter: click.Parameter, start: str) -> list[str]:
    from claude_lint.engine.registry import load_rules

    return [rule.name for rule in load_rules() if rule.name.startswith(start)]


@click.command()
@click.argument("name", required=False, shell_complete=_complete)
@click.option("--all", "show_all", is_flag=True, help="Explain every rule.")
@plugin_option
def rule(name: str | None, show_all: bool, plugins: Sequence[str]) -> int:
    """List the rules, or explain one by its name or code."""
    from claude_lint.engine.registry import load_rules
    from claude_lint.engine.selection import unknown_rule
    from claude_lint.report.rule_page import index_of, page_of

    rules = load_rules(plugins)
    by_word = {word: rule for rule in rules for word in (rule.name, rule.code)}
    if name is None:
        emit("\n".join(page_of(rule, "##") for rule in rules) if show_all else index_of(rules))
    elif found := by_word.get(name) or by_word.get(name.upper()):
        emit(page_of(found))
    else:
        raise LintError(unknown_rule(name, rules))
    return 0
