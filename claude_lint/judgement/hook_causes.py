"""One mistake often shows in several hooks, such as a script that three events start."""

from collections.abc import Iterable, Iterator

from claude_lint.finding import Problem, Related
from claude_lint.ledger import Ledger
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.source import Span


def runs_in(ledger: Ledger) -> list[HookRun]:
    """A hook that one fault keeps from firing is still searched for others."""
    return [] if ledger.project.settings.hooks_are_disabled else ledger.hooks


def evidence(span: Span | None, label: str) -> tuple[Related, ...]:
    return (Related(span, label),) if span else ()


def one_for_each_cause(problems: Iterable[Problem]) -> Iterator[Problem]:
    """Problems have one cause when they say the same of the same script. One with a fix has its own edit to make."""
    causes: dict[object, list[Problem]] = {}
    for problem in problems:
        script = problem.related[0].span.path if problem.related else None
        causes.setdefault((problem.message, problem.severity, script, problem.fix and problem.span), []).append(problem)
    for first, *others in causes.values():
        spans = dict.fromkeys(other.span for other in others if other.span != first.span)
        yield first._replace(related=(*first.related, *(Related(span, "this hook too") for span in spans)))
