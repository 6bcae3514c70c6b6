"""What to do first. A step is its command's own work, done in memory, so the page has no plan of its own."""

import json
import os
import shlex
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.engine.check import Checker
from claude_lint.engine.merging import merge_habits
from claude_lint.engine.slimming import proposal_for
from claude_lint.engine.workspace import Workspace
from claude_lint.finding import Finding, Severity, total_saving
from claude_lint.report.cost.view import CostView
from claude_lint.report.page.catalogue import Catalogue, Subject
from claude_lint.report.page.markup import Content, Html, folded, part, prose, shell
from claude_lint.rule import Rule
from claude_lint.slim.choose import Candidate
from claude_lint.slim.outcome import MoveGroup, carry_out
from claude_lint.source import Span
from claude_lint.wording import plural

_SHOWN = 3


class Step(NamedTuple):
    title: str
    note: str
    items: list[Html]
    tokens: int
    """Saved on every request. Without a command, it is an estimate."""
    command: Content = ""


class Adviser:
    def __init__(self, workspace: Workspace, view: CostView, catalogue: Catalogue, rules: Sequence[Rule]) -> None:
        self._workspace, self._view, self._catalogue, self._rules = workspace, view, catalogue, rules
        ledger = view.ledger
        self._slimming = proposal_for(ledger, workspace.config) if view.is_whole_ledger else carry_out(ledger, [])
        self._moves = self._slimming.rows()
        self.moved = Counter[Subject]()
        """What `slim --apply` takes off each file's fixed cost."""
        for placement, tokens in zip(self._slimming.change.placements, self._slimming.change.savings, strict=True):
            self.moved[catalogue.at(placement.cut.span)] += tokens
        self._doubtful = defaultdict(list)
        for candidate in self._slimming.doubtful:
            self._doubtful[catalogue.at(candidate.unit.span)].append(candidate)

    def steps(self) -> Iterator[Html]:
        for title, note, items, tokens, command in sorted(self._steps(), key=lambda step: -step.tokens):
            effect = "saves about" if not command else "saves" if tokens > 0 else "adds"
            saving = f"{effect} {abs(tokens):,}" if tokens else ""
            yield part(
                "step", title=title, note=prose(note), saving=saving, items=folded(items, _SHOWN), command=command
            )

    def choices(self) -> Iterator[Html]:
        if doubtful := self._slimming.doubtful:
            count, tokens = plural(len(doubtful), "passage"), sum(candidate.unit.tokens for candidate in doubtful)
            yield part("doubtful", count=count, tokens=tokens, items=self._to_review(doubtful))
        if features := self._view.features:
            items = (
                part(
                    "feature", name=f.name, tokens=f.tokens, loss=prose(f.gives_up), json=shell(json.dumps(f.settings))
                )
                for f in features
            )
            yield part("features", tokens=sum(feature.tokens for feature in features), items=items)

    def moves_out_of(self, subject: Subject) -> list[Html]:
        if subject not in self.moved:
            return []
        rows = (row for row in self._moves if any(self._catalogue.at(p.cut.span) is subject for p in row.placements))
        return [*map(self._move, rows), part("command", command=self._command("slim", "--apply"))]

    def doubts_about(self, subject: Subject) -> list[Html]:
        return self._to_review(self._doubtful[subject]) if subject in self._doubtful else []

    def _steps(self) -> Iterator[Step]:
        if self._moves:
            title, note = f"Make {plural(len(self._moves), 'move')}", "What is seldom needed moves out, word for word."
            items = [*map(self._move, self._moves)]
            yield Step(title, note, items, self._slimming.tokens_saved, self._command("slim", "--apply"))
        findings, catalogue = self._catalogue.findings, self._catalogue
        fixable = {(each.rule, each.fix.is_safe) for each in findings if each.fix}
        about_length = {rule.name for rule in self._rules if rule.offers_moves}
        answered = {f.identity for f in findings if f.rule in about_length and catalogue.at(f.span) in self.moved}
        if any(is_safe for _, is_safe in fixable):
            yield from self._fix(None, answered)
        for rule in self._rules:
            if (rule.name, False) in fixable:
                yield from self._fix(rule, answered)
        yield from self._by_hand([each for each in findings if each.identity not in answered])

    def _fix(self, rule: Rule | None, answered: set[tuple[str, str, str]]) -> Iterator[Step]:
        """Every fix of one rule, or else the safe ones of all. What it fixes joins `answered`."""
        tree, folder, options = self._workspace.tree, self._workspace.folder, self._workspace.options
        checker = Checker(Workspace(tree, folder, options._replace(select=[rule.name] if rule else [])), self._rules)
        repair = checker.fix(unsafe=bool(rule), write=False).repair
        if repair and repair.applied:
            answered.update(finding.identity for finding, _ in repair.applied)
            jobs = sorted(repair.applied, key=lambda job: -(job[0].tokens_saved or 0))
            yield Step(
                f"Make {len(jobs):,} {rule.name if rule else 'safe'} fix{'es' if jobs[1:] else ''}",
                f"{rule.summary} Review the diff." if rule else "Each only makes a file do what it plainly says.",
                [self._finding(finding, fix.title) for finding, fix in jobs],
                repair.before.fixed_tokens - repair.after.fixed_tokens,
                self._command("check", "--fix", *(("--unsafe-fixes", "--select", rule.name) if rule else ())),
            )

    def _by_hand(self, findings: list[Finding]) -> Iterator[Step]:
        for severity, title, note in (
            (Severity.ERROR, "Fix {} by hand", "Something is broken, or a budget is passed."),
            (Severity.WARNING, "Look at {} by hand", "Waste or a likely mistake that no command here mends."),
        ):
            if own := merge_habits([each for each in findings if each.severity is severity], across_files=True):
                own.sort(key=lambda finding: -(finding.tokens_saved or 0))
                items = [self._finding(each, each.message, each.help.partition("\n")[0]) for each in own]
                yield Step(title.format(plural(len(own), severity)), note, items, total_saving(own))

    def _to_review(self, doubtful: Sequence[Candidate]) -> list[Html]:
        items = [self._item(each.unit.tokens, each.unit.title, each.unit.span, "", each.doubt) for each in doubtful]
        return [*folded(items, 2 * _SHOWN), part("command", command=self._command("slim", "-i"))]

    def _move(self, row: MoveGroup) -> Html:
        return self._item(row.tokens, row.title, row.placement.cut.span, f" → {row.destination}", row.reason)

    def _finding(self, finding: Finding, text: str, remark: str = "") -> Html:
        return self._item(finding.tokens_saved or 0, prose(text), finding.span, f" · {finding.rule}", remark)

    def _item(self, tokens: int, title: Content, span: Span, beside: str, remark: str) -> Html:
        place = [self._catalogue.link_to(span), beside]
        return part("item", amount=tokens if tokens > 0 else "", title=title, place=place, remark=prose(remark))

    def _command(self, *words: str) -> list[Html]:
        """For the project's folder, under the configuration that the page was made with."""
        folder, options = self._workspace.tree.absolute(self._workspace.folder), self._workspace.options
        flags = ["--isolated"] if options.isolated else []
        for flag, file in (("--config", options.config_file), ("--policy", options.policy_file)):
            flags += [flag, os.path.relpath(os.path.realpath(file), folder)] if file else []
        for flag, value in (("--model", options.model), ("--tokenizer", options.tokenizer)):
            flags += [flag, value] if value else []
        return shell(shlex.join(["claude-lint", *words, *flags]))
