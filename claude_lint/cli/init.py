"""`claude-lint init`."""

import math

import click

from claude_lint import __version__
from claude_lint.cli.output import emit, notify
from claude_lint.engine.options import Options
from claude_lint.errors import LintError

_HEADROOM = 1.1
_SMALLEST_BUDGET = 500

_CONFIG = """\
# Tokens that the project's configuration may add to every request.
budget = {budget}

# Rules to leave out, by name or code. `claude-lint rule` lists them.
ignore = []
"""

_SNIPPETS = f"""\
To check every commit, add this to .pre-commit-config.yaml. OWNER is where your copy of claude-lint lives.

repos:
  - repo: https://github.com/OWNER/claude-lint
    rev: v{__version__}
    hooks:
      - id: claude-lint

To check every pull request, save this as .github/workflows/claude-lint.yml.

name: claude-lint
on: pull_request
permissions:
  contents: read
jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: OWNER/claude-lint@v{__version__}

To accept today's findings and see only new ones, run `claude-lint --write-baseline`.
"""


@click.command()
@click.argument("path", default=".", type=click.Path(file_okay=False))
def init(path: str) -> int:
    """Write a starting configuration, with a budget a little above today's cost."""
    from claude_lint.config import CONFIG_FILE
    from claude_lint.engine.workspace import open_workspaces
    from claude_lint.engine.writer import write_files

    [workspace] = open_workspaces([path], Options())
    tree, existing = workspace.tree, workspace.config.source
    tokens = workspace.survey().shared.fixed_tokens
    budget = max(_SMALLEST_BUDGET, math.ceil(tokens * _HEADROOM / 100) * 100)
    if existing and tree.parent(existing.path) == workspace.folder:
        raise LintError(
            f"{existing.path} already configures claude-lint; for today's cost, set `budget = {budget}` there"
        )
    target = tree.join(workspace.folder, CONFIG_FILE)
    write_files(tree.root, {target: _CONFIG.format(budget=budget)}, {})
    notify(f"Wrote {target} with a budget of {budget:,} tokens. The fixed cost is {tokens:,} today.")
    emit(_SNIPPETS)
    return 0
