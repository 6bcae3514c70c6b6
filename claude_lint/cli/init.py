"""`claude-lint init`."""

from typing import TYPE_CHECKING

import click

from claude_lint.cli.output import emit, notify
from claude_lint.engine.options import Options
from claude_lint.errors import LintError

if TYPE_CHECKING:
    from claude_lint.engine.workspace import Workspace

_CONFIG = """\
# Tokens that the project's configuration may add to every request.
budget = {budget}

# Rules to leave out, by name or code. `claude-lint rule` lists them.
ignore = []
"""


@click.command()
@click.argument("path", default=".", type=click.Path(file_okay=False))
@click.option("--update-budget", is_flag=True, help="Only lower the existing budgets to a little above today's cost.")
@click.option("--snippets", is_flag=True, help="Only print the snippets for pre-commit and CI.")
def init(path: str, update_budget: bool, snippets: bool) -> int:
    """Write a starting configuration, with a budget a little above today's cost."""
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.report import recipes
    from claude_lint.report.provenance import find_provenance

    [workspace] = open_workspaces([path], Options())
    if update_budget:
        _lower_budgets(workspace)
    elif not snippets:
        _write_config(workspace)
    if snippets or not update_budget:
        emit(recipes.render(find_provenance(), workspace.folder))
    return 0


def _write_config(workspace: "Workspace") -> None:
    from claude_lint.config import CONFIG_FILE
    from claude_lint.engine.writer import write_files
    from claude_lint.judgement.budgets import budget_for

    tree, existing = workspace.tree, workspace.config.source
    tokens = workspace.survey().shared.fixed_tokens
    budget = budget_for(tokens)
    if existing and tree.parent(existing.path) == workspace.folder:
        raise LintError(
            f"{existing.path} already configures claude-lint; for today's cost, set `budget = {budget}` there"
        )
    target = tree.join(workspace.folder, CONFIG_FILE)
    write_files(tree.root, {target: _CONFIG.format(budget=budget)}, {})
    notify(f"Wrote {target} with a budget of {budget:,} tokens. The fixed cost is {tokens:,} today.")


def _lower_budgets(workspace: "Workspace") -> None:
    """Only the digits change, so the file keeps its comments and its layout."""
    from claude_lint.config import Config, parse_config
    from claude_lint.engine.writer import write_files
    from claude_lint.finding import Edit, apply_edits
    from claude_lint.judgement.budgets import budget_for, budgets_of

    source = workspace.config.source
    own = (source and parse_config(source)) or Config()  # what it extends is not this project's to change
    limits = {limit for table in (own.budget, *own.folder_budgets.values()) for limit in table.values()}
    budgets = [b for b in budgets_of(workspace.survey(), workspace.config) if b.limit in limits and not b.is_inherited]
    if not (source and budgets):
        raise LintError(
            "this folder has no budget of its own; set one with `claude-lint init`, `budget` or `folder-budgets`"
        )
    edits, notices = [], []
    for budget in budgets:
        lower, today = budget_for(budget.tokens), f"{budget.name} is {budget.tokens:,}"
        if lower >= budget.limit:
            notices.append(f"Kept the budget of {budget.limit:,} tokens: {today}.")
        elif number := budget.span():
            edits.append(Edit(number, f"{lower:_}" if "_" in number.text else str(lower)))
            notices.append(f"Lowered the budget in {source.path} from {budget.limit:,} to {lower:,} tokens: {today}.")
        else:
            raise LintError(f"{source.path} does not write {budget.limit} in plain digits; set it to {lower} there")
    write_files(workspace.tree.root, apply_edits(edits), {source.path: source.text})
    for notice in notices:
        notify(notice)
    if edits and (absent := workspace.tree.inventory.absent):
        notify(f"note: this checkout lacks {min(absent)}, so a whole one may cost more.")
