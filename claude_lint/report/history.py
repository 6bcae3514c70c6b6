"""How the fixed cost changed: for a terminal, as JSON, and in the words that the page also uses."""

from collections.abc import Iterator
from typing import Any

from claude_lint.engine.cost_history import History, Point
from claude_lint.report.cost.layout import Detail, short
from claude_lint.report.places import local_path
from claude_lint.report.summary import change_phrase
from claude_lint.report.terminal import Line
from claude_lint.tree import Tree
from claude_lint.wording import listed, plural

_JUMPS_SHOWN = 10
_COLUMNS, _ROWS = 60, 6


def lines(history: History, detail: Detail) -> Iterator[Line]:
    yield [(summary(history), "bold")]
    yield from [[(caveat(history), "")]] if history.is_cut_short else []
    if not history.changes:
        return
    yield []
    levels = history.levels(_COLUMNS)
    peak = max(*levels, 1)
    for row in reversed(range(_ROWS)):
        eighths = (min(max(round(8 * (_ROWS * level / peak - row)), 0), 8) for level in levels)
        label = f"{peak:,}" if row == _ROWS - 1 else "" if row else "0"
        yield [(f"{label:>9} │", "dim"), ("".join(" ▁▂▃▄▅▆▇█"[count] for count in eighths), "blue")]
    yield [(f"{'':11}{history.begin.date()!s:<{_COLUMNS - 10}}{history.end.date()}", "dim")]
    yield []
    shown = history.changes if detail.all else history.largest(_JUMPS_SHOWN)
    for point in shown:
        yield [(f"{point.delta:>+9,}", "red" if point.delta > 0 else "green"), (f"  {heading(point)}", "")]
        yield [(f"{'':11}{causes(point, len(point.causes) if detail.all else 3)}", "dim")]
    if rest := len(history.changes) - len(shown):
        yield [(f"{'':11}and {plural(rest, 'smaller change')} (--all shows them)", "dim")]


def fields(history: History, tree: Tree) -> dict[str, Any]:
    def of(point: Point) -> dict[str, Any]:
        name, date, subject, _ = point.commit
        return {"commit": name, "date": date.isoformat(), "subject": subject, "fixed_tokens": point.fixed_tokens}

    def change(point: Point) -> dict[str, Any]:
        causes = [cause._asdict() | {"path": local_path(tree, cause.path)} for cause in point.causes]
        return of(point) | {"delta": point.delta, "causes": causes}

    start = of(history.start) | {"shallow": history.is_cut_short}
    return {"history_start": start, "history": [*map(change, history.changes)]}


def summary(history: History) -> str:
    change = change_phrase(history.start.fixed_tokens, history.fixed_tokens)
    commits = f", in {plural(len(history.changes), 'commit')}" if history.changes else ""
    return f"Since {history.begin.date()}, the fixed cost {change}{commits}"


def caveat(history: History) -> str:
    reach = f"This clone is shallow, and sees back only to {history.begin.date()}."
    return f"{reach} `git fetch --unshallow` gets the rest." if history.is_cut_short else ""


def heading(point: Point) -> str:
    name, date, subject, _ = point.commit
    return f"{date.date()} {name[:8]} {short(subject)}"


def causes(point: Point, limit: int) -> str:
    return listed([f"{short(cause.label)} {cause.delta:+,}" for cause in point.causes], limit)
