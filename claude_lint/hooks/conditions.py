"""Whether a test holds. Only literals, the repository's files and the usual run decide one."""

from collections.abc import Callable
from typing import Any

from claude_lint.hooks.trace import Trace
from claude_lint.hooks.values import ARGUMENT, Odds, Status, Value, has_gap, is_gap, whole_number


def verdict(odds: int) -> Status:
    return Status(odds, int(odds == Odds.NO))


def status_of(option: Any) -> Status:
    if isinstance(option, Status):
        return option
    if (code := whole_number(option or 0)) is not None:
        return Status(Odds.NO if code else Odds.YES, code)
    return Status(Odds.NO, 1) if isinstance(option, str) and not is_gap(option) else Status(Odds.MAYBE, None)


def holds(trace: Trace, *options: Any) -> int:
    odds = [_holds(trace, option) for option in options or [""]]
    return min(odds) if min(odds) > Odds.MAYBE else min(max(odds), Odds.MAYBE)


def _holds(trace: Trace, option: Any) -> int:
    if isinstance(option, Status):
        return option.holds
    if is_gap(option):
        return {None: Odds.MAYBE, "": Odds.UNLIKELY}.get(trace.widest(option).usual, Odds.LIKELY)
    if isinstance(option, list | dict):  # it may have been filled under another name
        return Odds.UNLIKELY if not option else Odds.MAYBE if all(map(is_gap, option)) else Odds.YES
    return Odds.MAYBE if isinstance(option, tuple) else Odds.YES if option else Odds.NO


def narrowed(trace: Trace, test: Value, is_true: bool) -> Value:
    """What `a` can be in the arm of `a or b`, or of `a and b`, that gives it."""
    kept = [option for option in test if _holds(trace, option) != (Odds.NO if is_true else Odds.YES)] or test
    return [Status(each.holds) if is_true and isinstance(each, Status) else each for each in kept]


def equals(trace: Trace, left: Any, *others: Any, fits: Callable[[str, str], bool] = str.__eq__) -> Status:
    def odds(a: Any, b: Any) -> int:
        if b is None or b == "":
            return -_holds(trace, a) if a is None or isinstance(a, str) else Odds.MAYBE
        if not (isinstance(a, str | int) and isinstance(b, str | int)) or has_gap(b):
            return Odds.MAYBE
        if not has_gap(a) or (b == "*" and fits("", "*")):
            return Odds.YES if fits(str(a), str(b)) else Odds.NO
        gap = trace.widest(str(a))
        if gap.cause == ARGUMENT and str(b).startswith("-"):  # an option for running it by hand
            return Odds.NO
        if gap.usual is None or gap.usual == "?" or not is_gap(a):
            return Odds.MAYBE
        return Odds.LIKELY if fits(gap.usual, str(b)) else Odds.UNLIKELY

    return verdict(max((odds(left, other) for other in others), default=Odds.MAYBE))


def exceeds(trace: Trace, larger: Any, smaller: Any) -> Status:
    a, b = whole_number(larger), whole_number(smaller)
    if a is not None and b is not None:
        return verdict(Odds.YES if a > b else Odds.NO)
    if not {a, b} & {0, 1}:  # which would only ask whether there is any
        trace.measured.update(trace.widest(each).cause for each in (larger, smaller) if is_gap(each))
    return Status(Odds.MAYBE)
