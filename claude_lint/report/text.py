"""Diagnostics in the manner of ruff: full, concise, and as statistics."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise

from claude_lint.engine.check import Result
from claude_lint.finding import Finding, Severity
from claude_lint.report.places import local_path, region_of
from claude_lint.report.summary import Tally, advice_of, closing_sentences, count_by
from claude_lint.report.terminal import Line, printable
from claude_lint.rule import Summary
from claude_lint.source import Span
from claude_lint.syntax.text import display_width
from claude_lint.tree import Tree
from claude_lint.wording import listed, plural

_STYLES = {Severity.ERROR: "bold red", Severity.WARNING: "bold yellow", Severity.NOTE: "bold cyan"}
_FRAME = "bold blue"
_SNIPPET_CHARS = 100
_MAX_RELATED = 3
_MAX_LISTED = 30


def rows(results: Sequence[Result], form: str) -> Iterator[list[Line]]:
    """The lines of each finding. A note that is only counted has none."""
    for result in results if form != "statistics" else ():
        tree, shows_notes = result.survey.tree, form == "with-notes" or result.fail_on == "note"
        for finding in result.findings:
            if form == "concise":
                yield [[(f"{_place(tree, finding.span)}: ", ""), *_headline(finding)]]
            else:
                yield [*diagnostic(tree, finding), []] if shows_notes or finding.severity is not Severity.NOTE else []


def render(rows: list[list[Line]], tallies: Sequence[Tally], form: str) -> Iterator[Line]:
    yield from _statistics(tallies) if form == "statistics" else chain.from_iterable(rows)
    if hidden := rows.count([]):
        yield [(f"{plural(hidden, 'note')} not shown; --show-notes shows {'it' if hidden == 1 else 'them'}.", "dim")]
    for sentence in closing_sentences(tallies, with_costs=form != "statistics" or len(tallies) == 1):
        yield [(sentence, "bold")]


def diagnostic(tree: Tree, finding: Finding) -> Iterator[Line]:
    gutter = " " * len(str(finding.span.line))
    yield _headline(finding)
    yield [(f"{gutter}--> ", _FRAME), (_place(tree, finding.span), "")]
    yield from _snippet(finding, gutter)
    is_list = isinstance(finding.habit, Summary)
    most = _MAX_LISTED if is_list else _MAX_RELATED
    for related in finding.related[:most]:
        yield [(f"{gutter} = ", _FRAME), (f"{_place(tree, related.span)}: {related.label}", "")]
    if rest := finding.related[most:]:
        yield [(f"{gutter} = ", _FRAME), (f"and {len(rest)} more{'; --format concise lists them all' * is_list}", "")]
    for index, advice in enumerate(advice_of(finding).split("\n") if finding.help else ()):
        yield [("      " if index else "help: ", "bold green"), (advice, "")]


def _statistics(tallies: Sequence[Tally]) -> Iterator[Line]:
    counts = count_by("rule", tallies)
    for rule, count in counts.most_common():
        found = [(tally.project, kind) for tally in tallies for kind in tally.kinds.elements() if kind.rule == rule]
        projects = [project for project, _ in Counter(project for project, _ in found).most_common()]
        name = f"{rule:<{max(map(len, counts))}}  in {listed(projects)}" if len(tallies) > 1 else rule
        mark = "*" if any(kind.fix for _, kind in found) else " "
        yield [(f"{count:>5}  ", "bold"), (found[0][1].code, "bold red"), (f"  [{mark}] {name}", "")]


def _headline(finding: Finding) -> Line:
    severity = "" if finding.severity is Severity.WARNING else f" ({finding.severity})"
    return [(f"{finding.code} {finding.rule}{severity}", _STYLES[finding.severity]), (f": {finding.message}", "bold")]


def _place(tree: Tree, span: Span) -> str:
    region = region_of(span)
    return f"{local_path(tree, span.path)}:{region.line}:{region.column}"


def _snippet(finding: Finding, gutter: str) -> Iterator[Line]:
    span = finding.span
    line = span.source.line_at(span.start)
    if line.start == line.end:
        return
    # A long line is shown from a little before the evidence.
    start = max(line.start, min(span.start - _SNIPPET_CHARS // 3, line.end - _SNIPPET_CHARS))
    end = min(line.end, start + _SNIPPET_CHARS)
    cuts = (start, max(start, span.start), min(max(start, span.end), end), end)
    before, marked, after = (_shown(span.source.text[low:high]) for low, high in pairwise(cuts))
    before = ("…" if start > line.start else "") + before
    carets = " " * display_width(before) + "^" * max(1, display_width(marked))
    yield [(f"{gutter} |", _FRAME)]
    yield [(f"{span.line} | ", _FRAME), (before + marked + after + ("…" if end < line.end else ""), "")]
    yield [(f"{gutter} | ", _FRAME), (f"{carets} {finding.label}", _STYLES[finding.severity])]
    yield [(f"{gutter} |", _FRAME)]


def _shown(text: str) -> str:
    return printable(text.replace("\t", "    "))
