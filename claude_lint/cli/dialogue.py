"""`slim --interactive`: one question for each move."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import click

from claude_lint.cli.output import notify
from claude_lint.errors import LintError
from claude_lint.report.slim import others_changed, table
from claude_lint.report.terminal import paint
from claude_lint.slim.outcome import Slimming, carry_out, provable, with_pins
from claude_lint.slim.plan import Destination, Move, MoveError
from claude_lint.slim.units import Unit
from claude_lint.syntax.patterns import split_patterns
from claude_lint.wording import plural

_PREVIEW_LINES = 12
_ANSWERS = "[y]es, [n]o and pin it, [l]ater, or to a [d]oc, [r]ule, [f]older or [s]kill; [q]uit"
_DESTINATIONS = {destination[0]: destination for destination in Destination}


class _Question(NamedTuple):
    moves: list[Move]
    reason: str
    unit: Unit | None
    """None for a plan's moves, which are nobody's proposal to remember."""
    default: str


def ask_about(proposal: Slimming) -> Slimming:
    """The moves that were accepted, and a pin for each that was refused. Nothing is written until the last answer."""
    accepted: list[Move] = []
    refused: list[Unit] = []
    for question in _questions(proposal):
        answer, moves = _ask(proposal, accepted, question)
        if answer == "q":
            break
        accepted += moves if answer == "y" else []
        refused += [question.unit] if answer == "n" and question.unit else []
    return with_pins(carry_out(proposal.before, accepted), refused)


def _questions(proposal: Slimming) -> Iterator[_Question]:
    units = {each.options[0]: each.unit for each in proposal.proposed}
    for row in proposal.rows():
        moves = list(dict.fromkeys(placement.cut.move for placement in row.placements))
        yield _Question(moves, row.reason, units.get(moves[0]), "y")
    for doubtful in proposal.doubtful:
        for unit, options, _, doubt in provable(proposal.before, [doubtful]).proposed:
            yield _Question(options[:1], f"doubtful: {doubt}", unit, "l")


def _ask(proposal: Slimming, accepted: list[Move], question: _Question) -> tuple[str, list[Move]]:
    """The last answer, and the moves that it was about."""
    moves = question.moves
    while True:
        try:
            carry_out(proposal.before, [*accepted, *moves])
            _show(carry_out(proposal.before, moves), question.reason)
            allowed = ["y"]
        except MoveError as error:
            notify(f"That cannot be done: {error.reason}.")
            allowed = []
        answers = click.Choice([*allowed, "n", "l", *_DESTINATIONS, "q"], case_sensitive=False)
        answer = _prompt(f"Move it? {_ANSWERS}", question.default if allowed else "l", answers)
        if answer not in _DESTINATIONS:
            return answer, moves
        moves = _redirected(moves, _DESTINATIONS[answer])


def _show(trial: Slimming, reason: str) -> None:
    row = trial.rows()[0]
    lines = [line for placement in row.placements for line in placement.cut.span.text.splitlines() if line.strip()]
    notify("")
    for line in paint([*table([row._replace(reason=reason)]), *others_changed(trial)], colour=False).splitlines()[1:]:
        notify(line)
    for line in lines[:_PREVIEW_LINES]:
        notify(f"      | {line[:110].expandtabs(4)}")
    if lines[_PREVIEW_LINES:]:
        notify(f"      | and {plural(len(lines) - _PREVIEW_LINES, 'more line')}")


def _redirected(moves: list[Move], to: Destination) -> list[Move]:
    first = moves[0]
    plain = first._replace(to=to, paths=(), into=first.into if to is first.to else "")
    match to:
        case Destination.RULE:
            plain = plain._replace(
                paths=tuple(split_patterns(_prompt("For which files", ", ".join(first.paths) or None)))
            )
        case Destination.FOLDER:
            plain = plain._replace(into=_prompt("Which folder", None))
        case _:
            plain = plain._replace(when=_prompt("When is it needed", first.when or None))
    return [plain._replace(path=move.path, lines=move.lines, keep=move.keep, digest=move.digest) for move in moves]


def _prompt(question: str, default: str | None, kind: Any = str) -> str:
    try:
        return str(click.prompt(question, default, type=kind, show_choices=False, err=True))
    except click.Abort:
        raise LintError("the questions were not all answered, so nothing was changed") from None
