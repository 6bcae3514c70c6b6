"""Choosing a format for findings. Only the chosen one is imported.

Each works in two steps, so that many projects need not be in memory at once: `rows` turns a repository's results
into plain data, and `render` joins the rows of all.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

from claude_lint.engine.check import Result, without_repeats
from claude_lint.engine.registry import load_rules
from claude_lint.report import terminal, text
from claude_lint.report.summary import Tally

SHARED = ("sarif", "github", "gitlab", "markdown")
"""These are made for others to read, so they report on the project without its personal files."""


def prepare(results: Sequence[Result], form: str, *, names_projects: bool = False) -> tuple[list[Any], list[Tally]]:
    # Programs and code hosts look findings up by file, so each file keeps its own.
    results = without_repeats(results, across_files=form in ("full", "with-notes", "markdown"))
    if names_projects and form != "json":
        results = [*map(_named, results)]
    rows = _module(form).rows(results) if form in ("json", *SHARED) else text.rows(results, form)
    return list(rows), [*map(Tally.of, results)]


def render(rows: list[Any], tallies: list[Tally], form: str, plugins: Sequence[str] = (), colour: bool = False) -> str:
    if form == "sarif":
        return str(_module(form).render(rows, tallies, load_rules(plugins)))
    if form in ("json", *SHARED):
        return str(_module(form).render(rows, tallies))
    return terminal.paint(text.render(rows, tallies, form), colour=colour)


def _module(form: str) -> Any:
    return import_module(f"claude_lint.report.{form}")


def _named(result: Result) -> Result:
    findings, accepted = (
        [f._replace(message=f"[{f.project}] {f.message}") for f in each] for each in (result.findings, result.accepted)
    )
    return result._replace(findings=findings, accepted=accepted)
