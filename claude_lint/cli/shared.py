"""Flags and notices that several commands have."""

from collections.abc import Callable, Iterator
from functools import reduce, wraps
from typing import TYPE_CHECKING, Any, TypeVar

import click

from claude_lint.client.models import TOKENIZERS
from claude_lint.engine.options import Options
from claude_lint.wording import listed

if TYPE_CHECKING:
    from claude_lint.ledger import Survey

Command = TypeVar("Command", bound=Callable[..., Any])

_FILE = click.Path(exists=True, dir_okay=False)

user_option = click.option(
    "--user", is_flag=True, help="Also read your home directory, and what lies outside the repository."
)
plugin_option = click.option(
    "--plugin", "plugins", multiple=True, type=_FILE, help="Run this Python file, and use the rules in it."
)


def _together(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    return lambda command: reduce(lambda decorated, option: option(decorated), reversed(options), command)


def project_options(command: Command) -> Command:
    return _together(
        click.option("--model", help="A model alias or id. By default, the project's `model` setting."),
        click.option("--tokenizer", type=click.Choice(TOKENIZERS), help="Count with this vocabulary, not the model's."),
        click.option("--config", "config_file", type=_FILE, help="Use this configuration, not the project's own."),
        click.option("--policy", "policy_file", type=_FILE, help="Put this configuration under the project's own."),
        click.option("--isolated", is_flag=True, help="Ignore the project's claude-lint configuration."),
    )(command)


def output_options(*formats: str) -> Callable[[Command], Command]:
    names = ("--format", "--output-format", "output_format")
    return _together(
        click.option(*names, type=click.Choice(formats), default=formats[0], help="How to print the result."),
        click.option("-o", "--output-file", type=click.Path(dir_okay=False), help="Write here, not to stdout."),
    )


def list_option(name: str, metavar: str, help_text: str) -> Callable[[Command], Command]:
    """It can be repeated, and takes comma-separated values."""

    def split(_context: click.Context, _option: click.Parameter, values: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(part.strip() for value in values for part in value.split(",") if part.strip())

    return click.option(name, multiple=True, callback=split, metavar=metavar, help=help_text)


def pass_options(command: Callable[..., int]) -> Callable[..., int]:
    """The flags that are fields of `Options` reach the command as one argument, `options`."""

    @wraps(command)
    def gather(*arguments: Any, **flags: Any) -> int:
        options = Options(**{name: flags.pop(name) for name in Options._fields if name in flags})
        return command(*arguments, options=options, **flags)

    return gather


def notices_about(survey: "Survey") -> Iterator[str]:
    if names := survey.repositories_below:
        yield f"This folder is no project, but it holds {listed(names)}. Name those that you want to check."
    elif survey.is_empty:
        yield f"Nothing was found: there is no Claude Code configuration in {survey.tree.absolute(survey.folder)}."
    if not survey.ledger.model.is_known:
        yield f"note: the model `{survey.ledger.model.id}` is not known, so it is counted like the default one."
