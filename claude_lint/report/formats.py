"""Choosing a format for findings. Only the chosen one is imported."""

from collections.abc import Sequence
from importlib import import_module

from claude_lint.engine.check import Result
from claude_lint.rule import Rule


def render(results: Sequence[Result], rules: Sequence[Rule], form: str, *, colour: bool = False) -> str:
    if form == "sarif":
        from claude_lint.report import sarif

        return sarif.render(results, rules)
    if form in ("json", "github", "gitlab", "markdown"):
        return str(import_module(f"claude_lint.report.{form}").render(results))
    from claude_lint.report import terminal, text

    lines = {"concise": text.concise, "statistics": text.statistics}.get(form, text.full)
    return terminal.paint(lines(results), colour=colour)
