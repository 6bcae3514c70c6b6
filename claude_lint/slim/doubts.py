"""Why a move needs a person's judgement. Each method holds it to one principle of docs/slim.md."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import chain

from claude_lint.judgement.relevance import Relevance
from claude_lint.judgement.scope import Scoper
from claude_lint.ledger import Kind, Ledger, When
from claude_lint.ledger.passages import Passage
from claude_lint.regexes import deferred
from claude_lint.slim import standing_rules
from claude_lint.slim.citers import Citers
from claude_lint.slim.cut import Cutter
from claude_lint.slim.plan import Destination, Move
from claude_lint.slim.pointer import is_a_task, is_known, names_an_occasion
from claude_lint.slim.reloading import MOST_COMMITS, share_matching
from claude_lint.slim.units import Unit, is_in_rules, main_sections_of, stem_of
from claude_lint.wording import listed, quoted

SURE = 0.65
LIKELY = 0.5
MIN_TOKENS = 200
"""Less is not worth a file and a pointer."""
CITES = " cites it"
_PLAUSIBLE = 0.35
"""Enough where the author has named the files."""
_MAX_SHARE_NEEDED = 0.25
"""Of a sure unit's text, in subsections that the model would keep."""
_WORTH_A_PLAIN_POINTER = 350
_RUNS_TESTS = deferred(r"(?m)(?:^|`)\s*(?:[\w./-]+ ){0,3}(?:[\w./-]+ test|pytest|rspec|vitest|jest|phpunit|ctest)\b")
_STEP = deferred(r"(?i)\W*(?:step|phase|stage|part|ステップ|手順|步骤|단계) ?\d")


class Doubts:
    def __init__(self, ledger: Ledger, model: Relevance, cutter: Cutter, scoper: Scoper, files: Sequence[Unit]) -> None:
        self._ledger, self._model, self._cutter, self._scoper, self._files = ledger, model, cutter, scoper, files
        self._citers = Citers(ledger, files)

    def about(self, unit: Unit, move: Move) -> str:
        """The first that there is."""
        checks = (self._must_hold, self._is_needed, self._pointer, self._scope, self._disturbance)
        return next(chain.from_iterable(check(unit, move) for check in checks), "")

    def _must_hold(self, unit: Unit, move: Move) -> Iterator[str]:
        if unit.document.always_applies:
            yield "its frontmatter says that it always applies"
        if standing_rules.is_mandatory(unit, self._cutter.imports_of(unit.span.path)):
            yield "it says that it is mandatory"
        if standing_rules.is_largely_prohibitions(unit):
            yield "it is largely prohibitions"
        if _STEP.match(unit.title):
            yield "it is one step of several"

    def _is_needed(self, unit: Unit, move: Move) -> Iterator[str]:
        is_declared = bool(move.paths) and not move.when
        if self._model.can_leave(unit.passages) < (_PLAUSIBLE if is_declared else SURE):
            yield "many tasks may need it"
        needed = [] if is_declared else [each for each in unit.passages[1:] if self._model.can_leave([each]) < LIKELY]
        most = 0 if unit.is_file and unit.may_be_cut else _MAX_SHARE_NEEDED
        if sum(len(each.span.text) for each in needed) > most * len(unit.span.text):
            yield f"many tasks may need its {listed([each.heading for each in needed], 1)}"
        if self._scoper.layout.is_most_code([*move.paths]) or self._scoper.is_about_most_code(unit.title):
            yield "it is about most of the code"

    def _pointer(self, unit: Unit, move: Move) -> Iterator[str]:
        is_the_only_way = move.to is Destination.DOC
        name = stem_of(unit.span.path) if unit.is_file else unit.title
        if (move.when or is_the_only_way) and not names_an_occasion(name):
            yield "its heading does not say when to read it"
        if move.when and not unit.language:
            yield "its pointer would not be in the file's language"
        if not is_the_only_way:
            return
        if standing_rules.is_everyday(unit):
            yield "it reads like something that everyday work needs"
        # A prohibition travels with a procedure, and with a file on a topic of its own.
        is_own_topic = is_a_task(unit.topic) or (unit.is_file and not is_known(unit.topic))
        if not is_own_topic and (line := standing_rules.hard_rule_in(unit)):
            yield f"line {line} has a hard rule that nothing would bring to mind"
        if not (is_a_task(unit.topic) or is_known(unit.topic)) and unit.tokens < _WORTH_A_PLAIN_POINTER:
            yield "it saves little, and its pointer could be missed"
        if self._with_test_commands and self._with_test_commands.issubset(unit.passages):
            yield "it has the only commands that run the tests"

    def _scope(self, _: Unit, move: Move) -> Iterator[str]:
        for pattern in move.paths:
            if pattern.startswith("!"):
                yield f"Claude Code may not read {quoted(pattern)} as other tools do"
            elif not self._scoper.layout.has_match(pattern):
                yield f"its pattern {quoted(pattern)} matches no file"
        if move.paths and (share := share_matching(self._ledger.project, move.paths)) > MOST_COMMITS:
            yield f"it would load again for {share:.0%} of recent commits"

    def _disturbance(self, unit: Unit, move: Move) -> Iterator[str]:
        is_renamed = unit.is_rule and move.to is not Destination.RULE
        if unit.is_file and move.when and unit.span.path not in self._cutter.importers and not self._cutter.main_file:
            yield "there is no CLAUDE.md to hold its pointer"
        if unit.is_rule and not is_in_rules(unit.span.path):
            yield "it is only linked into the rules"
        citers = self._citers
        of = citers.of_file if is_renamed else citers.failed_import_of if unit.is_file else citers.of_section
        if citer := of(unit):
            yield f"{self._cutter.shown(citer.path)}:{citer.line}{CITES}"
        if unit.is_file and any(map(self._could_leave, self._sections_importing(unit))):
            yield "the section that imports it may be better moved along with it"
        if is_renamed and not is_a_task(unit.topic) and self._are_most_rules_scoped:
            yield "most rules here have `paths`, so this one may be meant to load always"

    def _sections_importing(self, unit: Unit) -> Iterator[Unit]:
        for at in self._cutter.imports_of(unit.span.path):
            sections = (
                each for file in self._files if file.span.source is at.source for each in main_sections_of(file)
            )
            yield from (section for section in sections if section.span.start <= at.start < section.span.end)

    def _could_leave(self, section: Unit) -> bool:
        return section.tokens >= MIN_TOKENS and self._model.can_leave(section.passages) >= SURE

    @cached_property
    def _with_test_commands(self) -> set[Passage]:
        return {each for file in self._files for each in file.passages if _RUNS_TESTS.search(each.span.text)}

    @cached_property
    def _are_most_rules_scoped(self) -> bool:
        rules = [entry for entry in self._ledger.memory.entries if entry.kind is Kind.RULE]
        return 2 * sum(rule.when is When.TOUCH for rule in rules) > len(rules)
