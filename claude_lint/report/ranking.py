"""Several projects in one table."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.report.cost.layout import BAR_CELLS, bar
from claude_lint.report.cost.view import CostView
from claude_lint.report.summary import left_out
from claude_lint.report.terminal import Line
from claude_lint.syntax.text import display_width


class Standing(NamedTuple):
    path: str
    fixed_tokens: int
    request_tokens: int
    remark: str

    @classmethod
    def of(cls, view: CostView) -> "Standing":
        return cls(view.path, view.fixed_tokens, view.request_tokens, remark_on(view))


def render(standings: Sequence[Standing]) -> Iterator[Line]:
    widest = max((each.fixed_tokens for each in standings), default=0)
    width = max((display_width(each.path) for each in standings), default=0)
    yield [(f"{'Fixed cost':>10} {'':{BAR_CELLS}} {'First request':>13}  Project", "bold")]
    for path, fixed_tokens, request_tokens, remark in standings:
        yield [
            (f"{fixed_tokens:>10,} ", ""),
            (bar(fixed_tokens, widest), "blue"),
            (f" {request_tokens:>13,}  {path}{'':{width - display_width(path)}}", ""),
            (f"  {remark}", "dim"),
        ]


def remark_on(view: CostView) -> str:
    if view.survey.is_empty:
        return "no configuration"
    groups = sorted(view.survey.fixed_by_group.items(), key=lambda group: -group[1])
    parts = [f"{group} {tokens:,}" for group, tokens in groups[:2]]
    parts += ["for whoever installs it"] if view.survey.is_plugin_folder else []
    return ", ".join(filter(None, (*parts, left_out(view.fixed))))
