"""What to do first: the largest savings, each with the command that makes it, and then what needs a decision."""

import json
import shlex
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.engine.workspace import Workspace
from claude_lint.finding import Finding, Severity, total_saving
from claude_lint.ledger.features import Feature
from claude_lint.report.page.catalogue import Catalogue, Subject
from claude_lint.report.page.findings import by_rule
from claude_lint.report.page.markup import Content, Html, folded, part, prose, shell
from claude_lint.rule import Rule
from claude_lint.slim.outcome import MoveGroup, Slimming
from claude_lint.source import Span
from claude_lint.wording import listed, plural

_SHOWN = 3


class Step(NamedTuple):
    title: str
    note: str
    items: list[Html]
    command: str = ""
    tokens: int = 0
    """Saved on every request."""
    is_estimate: bool = False


class Adviser:
    def __init__(self, workspace: Workspace, catalogue: Catalogue, rules: Sequence[Rule], slimming: Slimming) -> None:
        self._workspace, self._catalogue, self._slimming = workspace, catalogue, slimming
        self._rules = {rule.name: rule for rule in rules}
        # An agent may not inherit the files that they come from.
        self._moves = [row for row in slimming.rows() if catalogue.is_always_sent(row.placement.cut.span)]
        self._doubtful = [each for each in slimming.doubtful if catalogue.is_always_sent(each.unit.span)]

    def steps(self) -> Iterator[Html]:
        left = [finding for finding in self._catalogue.findings if not self._is_answered_by_moves(finding)]
        saving = [finding for finding in left if (finding.tokens_saved or 0) > 0]
        fixes = by_rule(finding for finding in saving if finding.fix).values()
        edits = by_rule(finding for finding in saving if not finding.fix).values()
        steps = sorted([*self._slim(), *map(self._fix, fixes), *map(self._edit, edits)], key=lambda step: -step.tokens)
        others = [finding for finding in left if (finding.tokens_saved or 0) <= 0]
        for step in (*steps, *self._the_rest(others)):
            about = "about " if step.is_estimate else ""
            yield part(
                "step",
                title=step.title,
                note=prose(step.note),
                saving=f"saves {about}{step.tokens:,}" if step.tokens else "",
                items=folded(step.items, _SHOWN),
                command=shell(step.command),
            )

    def choices(self, features: Sequence[Feature]) -> Iterator[Html]:
        if doubtful := sorted(self._doubtful, key=lambda candidate: -candidate.unit.tokens):
            yield part(
                "doubtful",
                count=plural(len(doubtful), "passage"),
                tokens=sum(candidate.unit.tokens for candidate in doubtful),
                items=(
                    self._item(each.unit.tokens, each.unit.title, each.unit.span, remark=each.doubt)
                    for each in doubtful
                ),
                command=shell(self._command("slim", "-i")),
            )
        if features:
            items = (
                part(
                    "feature", name=f.name, tokens=f.tokens, loss=prose(f.gives_up), json=shell(json.dumps(f.settings))
                )
                for f in features
            )
            yield part("features", tokens=sum(feature.tokens for feature in features), items=items)

    def moves_out_of(self, subject: Subject) -> list[Html]:
        """With the command that makes these alone."""
        rows = [row for row in self._moves if self._catalogue.at(row.placement.cut.span) is subject]
        if not rows:
            return []
        command = self._command("slim", "--apply", self._argument(rows[0].placement.cut.span.path))
        return [*map(self._move, rows), part("command", command=shell(command))]

    def _is_answered_by_moves(self, finding: Finding) -> bool:
        if not (finding.savings and (finding.tokens_saved or 0) > 0):
            return False
        cuts = (placement.cut for row in self._moves for placement in row.placements)
        is_about_length = self._rules[finding.rule].offers_moves
        return any(cut.span.path in finding.savings and (cut.is_whole or is_about_length) for cut in cuts)

    def _slim(self) -> Iterator[Step]:
        if self._moves:
            yield Step(
                "Move out what is seldom needed",
                f"{plural(len(self._moves), 'move')}, word for word. No text is lost.",
                [*map(self._move, self._moves)],
                self._command("slim", "--apply"),
                self._slimming.tokens_saved,
            )

    def _fix(self, findings: list[Finding]) -> Step:
        """The files are named only where the rule has other fixes too."""
        rule = self._rules[findings[0].rule]
        is_all = len(findings) == sum(bool(each.fix) for each in self._catalogue.findings if each.rule == rule.name)
        paths = (
            [] if is_all and self._catalogue.is_whole else dict.fromkeys(self._argument(each.path) for each in findings)
        )
        unsafe = [] if all(each.fix and each.fix.is_safe for each in findings) else ["--unsafe-fixes"]
        return Step(
            f"Fix {plural(len(findings), f'{rule.name} finding')}",
            rule.summary,
            [self._finding(each, each.fix.title) for each in findings if each.fix],
            self._command("check", "--fix", *unsafe, "--select", rule.name, *paths),
            total_saving(findings),
        )

    def _edit(self, findings: list[Finding]) -> Step:
        rule = self._rules[findings[0].rule]
        title = f"Fix {plural(len(findings), f'{rule.name} finding')} by hand"
        items = [self._finding(each, each.help.partition("\n")[0]) for each in findings]
        return Step(title, rule.summary, items, tokens=total_saving(findings), is_estimate=True)

    def _the_rest(self, findings: list[Finding]) -> Iterator[Step]:
        for severity, title, note in (
            (Severity.ERROR, "Fix {}", "Something is broken, or a budget is passed."),
            (Severity.WARNING, "Look at {}", "Waste or a likely mistake, with no measured saving."),
        ):
            if own := [finding for finding in findings if finding.severity is severity]:
                items = [self._item(0, prose(each.message), each.span, f" · {each.rule}") for each in own]
                fixable = dict.fromkeys(each.rule for each in own if each.fix and each.fix.is_safe)
                command = self._command("check", "--fix", "--select", ",".join(fixable)) if fixable else ""
                note += f" The command fixes {listed([*fixable])}." if fixable else ""
                yield Step(title.format(plural(len(own), severity)), note, items, command)

    def _move(self, row: MoveGroup) -> Html:
        return self._item(row.tokens, row.title, row.placement.cut.span, f" → {row.destination}", row.reason)

    def _finding(self, finding: Finding, text: str) -> Html:
        return self._item(finding.tokens_saved or 0, prose(text), finding.span)

    def _item(self, tokens: int, title: Content, span: Span, beside: str = "", remark: str = "") -> Html:
        place = [self._catalogue.link_to(span), beside]
        return part("item", amount=tokens or "", title=title, place=place, remark=prose(remark))

    def _argument(self, path: str) -> str:
        relative = self._workspace.tree.way(self._workspace.folder, path)
        return f"./{relative}" if relative.startswith("-") else relative

    def _command(self, *words: str) -> str:
        """For the project's folder, under the configuration that the page was made with."""
        options, source = self._workspace.options, self._workspace.config.source
        flags = ["--isolated"] if options.isolated else []
        if options.config_file and source:
            flags += ["--config", self._argument(source.path)]
        for flag, value in (("--model", options.model), ("--tokenizer", options.tokenizer)):
            flags += [flag, value] if value else []
        return shlex.join(["claude-lint", *words, *flags])
