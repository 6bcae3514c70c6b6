"""The group of commands, and the one place where errors become exit statuses."""

import os
from importlib import import_module
from typing import TYPE_CHECKING

import click

from claude_lint import __version__
from claude_lint.cli import EXIT_COULD_NOT_RUN
from claude_lint.cli.output import notify
from claude_lint.engine.cache import Cache
from claude_lint.errors import LintError, reason_for
from claude_lint.wording import did_you_mean

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_COMMANDS = ("check", "cost", "diff", "rule", "init", "slim", "move", "measure", "usage", "lsp", "after-edit")
_OWN_FLAGS = ("--help", "-h", "--version", "-V")


class _CheckByDefault(click.Group):
    """Each command is the function of its name in the module of its name, and is imported only when it is wanted."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        name = cmd_name.replace("-", "_")
        return getattr(import_module(f"claude_lint.cli.{name}"), name) if cmd_name in self.list_commands(ctx) else None

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_named = args[0] in (*self.list_commands(ctx), *_OWN_FLAGS) if args else ctx.resilient_parsing
        is_a_word = bool(args) and args[0][:1].isalpha() and not is_named and not os.path.lexists(args[0])
        if is_a_word and (guess := did_you_mean(args[0], self.list_commands(ctx))):
            raise click.UsageError(f"there is no command, file or folder `{args[0]}`{guess}")
        return super().parse_args(ctx, args if is_named else ["check", *args])

    def shell_complete(self, ctx: click.Context, incomplete: str) -> "list[CompletionItem]":
        from claude_lint.cli.check import check

        flags = check.shell_complete(click.Context(check, resilient_parsing=True), incomplete)
        return [*super().shell_complete(ctx, incomplete), *(flag for flag in flags if flag.value not in _OWN_FLAGS)]


@click.group(
    cls=_CheckByDefault,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
@click.version_option(__version__, "-V", "--version", message="claude-lint %(version)s")
def app() -> None:
    """Find out what your Claude Code configuration costs on every request, and where it silently fails.

    `claude-lint [PATH...]` is short for `claude-lint check [PATH...]`.
    """


def dispatch(arguments: list[str], cache: Cache | None) -> int:
    try:
        return int(app.main(arguments, "claude-lint", standalone_mode=False, obj=cache) or 0)
    except click.Abort:
        raise KeyboardInterrupt from None
    except click.ClickException as error:
        notify(f"error: {' '.join(error.format_message().split())}")
    except Exception as error:
        if os.environ.get("CLAUDE_LINT_DEBUG") and not isinstance(error, LintError):
            raise
        notify(f"error: {reason_for(error)}")
    return EXIT_COULD_NOT_RUN
