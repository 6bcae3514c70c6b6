"""`claude-lint lsp`."""

import click

from claude_lint.cli.extras import require_extra
from claude_lint.cli.shared import pass_options, project_options, user_option
from claude_lint.engine.options import Options


@click.command()
@click.option("--stdio", is_flag=True, expose_value=False, help="The only transport. Many editors pass it.")
@user_option
@project_options
@pass_options
def lsp(options: Options) -> int:
    """Run a language server for your editor, on standard input and output."""
    require_extra("lsp", "`claude-lint lsp`")
    from claude_lint.editor.handlers import serve

    serve(options)
    return 0
