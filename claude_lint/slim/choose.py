"""Which units of the startup text to move, and where to. The model says whether; the author's own words say where."""

from collections.abc import Iterator
from functools import cache, cached_property
from itertools import groupby, islice
from typing import NamedTuple

from claude_lint.judgement.frontmatter import find_damage
from claude_lint.judgement.generated import is_generated
from claude_lint.judgement.imports import ALONE_ON_LINE
from claude_lint.judgement.relevance import Relevance
from claude_lint.judgement.relevance.features import is_main
from claude_lint.judgement.scope import Proposal, Scoper
from claude_lint.ledger import Entry, Kind, Ledger, When
from claude_lint.ledger.passages import Passage
from claude_lint.project.document import document_of
from claude_lint.regexes import deferred
from claude_lint.slim.citers import Citers
from claude_lint.slim.cut import Cutter
from claude_lint.slim.doubts import doubt_about, doubt_about_a_pointer
from claude_lint.slim.evidence import evidence_for
from claude_lint.slim.pins import pinned
from claude_lint.slim.placement import Placer
from claude_lint.slim.plan import Destination, Move
from claude_lint.slim.pointer import is_a_task, language_of, names_an_occasion, occasion_for, parts_of, telling_words
from claude_lint.slim.references import citations_in
from claude_lint.slim.reloading import commit_share
from claude_lint.slim.units import Unit, is_in_rules, is_rule, main_sections_of, stem_of, whole_file
from claude_lint.syntax.patterns import PathScope
from claude_lint.wording import listed, quoted

SURE = 0.65
LIKELY = 0.5
_PLAUSIBLE = 0.35
"""Enough where the author has named the files."""
MIN_TOKENS = 200
"""Less is not worth a file and a pointer."""
MAX_PASSAGES = 3_000
EXCLUDED, CITES = "it is excluded", " cites it"
_MAX_SHARE_NEEDED = 0.25
"""Of a sure unit's text, in subsections that the model would keep."""
_MOST_COMMITS = 0.7
_RUNS_TESTS = deferred(r"(?m)(?:^|`)\s*(?:[\w./-]+ ){0,3}(?:[\w./-]+ test|pytest|rspec|vitest|jest|phpunit|ctest)\b")
_FOR_PEOPLE = deferred(r"(?i)(?:^|/)(?:readme|contributing|development|hacking)\.md$")
_NOT_PLACES_OF_WORK = {"docs", "doc", "documentation", "specs", "rules", "prompts", "instructions", "memory", "ai"}


class Limits(NamedTuple):
    """What the linter's configuration keeps `slim` from."""

    excluded: frozenset[str] = frozenset()
    pinning: frozenset[str] = frozenset()
    """The selectors of rules about length. To suppress one is to pin."""


class Candidate(NamedTuple):
    unit: Unit
    options: list[Move]
    """The best first. A later one is tried where an earlier one cannot be proved."""
    reason: str
    doubt: str = ""
    """Why it needs a person's judgement."""


class Chooser:
    def __init__(self, ledger: Ledger, model: Relevance, limits: Limits) -> None:
        self._ledger, self._tree, self._model = ledger, ledger.project.tree, model
        self._cutter = Cutter(ledger)
        self._placer = Placer(ledger, self._cutter)
        self._scoper = Scoper(ledger.project.files, ledger.project.folder)
        entries = [entry for entry in ledger.memory.entries if entry.is_fixed and entry.document]
        self._citers = Citers(ledger, entries)
        rules = [entry for entry in ledger.memory.entries if entry.kind is Kind.RULE]
        self._are_rules_scoped = 2 * sum(rule.when is When.TOUCH for rule in rules) > len(rules)
        self._language_of = cache(lambda source: language_of(source.text))
        self.files = [file for file in map(whole_file, entries) if file.passages]
        self.pinned: dict[Passage, str] = {}
        room = MAX_PASSAGES
        for file in self.files:
            room -= len(file.passages)
            reason = self._why_left_alone(file, limits) or "it lies past the limit of sections" * (room < 0)
            self.pinned |= dict.fromkeys(file.passages, reason) if reason else pinned(ledger, file, limits.pinning)

    def candidates(self) -> Iterator[Candidate]:
        for file in self.files:
            whole = None if is_main(file.entry) else self._candidate(file)
            if is_rule(file.entry) or _is_also_for_people(file.entry) or (whole and not whole.doubt):
                yield from [whole] if whole else self._runs_in(file) if is_rule(file.entry) else []
                continue
            for section in main_sections_of(file):
                candidate = self._candidate(section)
                yield from [candidate] if candidate else self._runs_in(section)

    def _why_left_alone(self, file: Unit, limits: Limits) -> str:
        source = file.span.source
        if source.path in limits.excluded:
            return EXCLUDED
        if is_main(file.entry) and _FOR_PEOPLE.search(source.path):
            return "it is also a page for people"
        if is_rule(file.entry) and (damage := find_damage(document_of(source), Kind.RULE)):
            return f"{damage.what}; `claude-lint` says how to mend that"
        return "the file is generated" if is_generated(source) else self._cutter.why_it_stays(source.path)

    def _runs_in(self, unit: Unit) -> Iterator[Candidate]:
        """Where a unit must stay, its longer subsections may still be worth a look."""
        depth = min((passage.level for passage in unit.passages[1:]), default=0)
        parts = unit.cut_at(depth)[1:]
        for can_go, run in groupby(parts, lambda part: self._is_free(part) and self._chance(part) >= SURE):
            part = Unit(tuple(passage for each in run for passage in each.passages))
            if can_go and part.tokens >= MIN_TOKENS:
                yield Candidate(part, [self._to_document(part)], self._reason(part), "it is only a part of its section")

    def _candidate(self, unit: Unit) -> Candidate | None:
        if not self._is_free(unit) or unit.tokens < MIN_TOKENS:
            return None
        scope, chance = self._scope_of(unit), self._chance(unit)
        if scope and not scope.is_inferred:
            chance = 1 if chance >= _PLAUSIBLE else LIKELY
        elif chance < LIKELY:
            return None
        options, reason = self._ways_for(unit, scope)
        return Candidate(unit, options, reason, self._doubt(unit, options[0], chance))

    def _is_free(self, unit: Unit) -> bool:
        return not any(passage in self.pinned for passage in unit.passages)

    def _chance(self, unit: Unit) -> float:
        return self._model.can_leave(unit.passages)

    # Where to

    def _ways_for(self, unit: Unit, scope: Proposal | None) -> tuple[list[Move], str]:
        if scope:
            move = self._move(unit)._replace(to=Destination.RULE, paths=tuple(scope.patterns))
            # A scope that was only inferred leaves a pointer too, so that it fails gently.
            move = move._replace(when=move.when if scope.is_inferred else "")
            if unit.is_file:
                return [move], scope.reason
            to_rule = move._replace(into=self._shown(self._placer.reserve_rule(unit.title)))
            return [to_rule, self._to_document(unit)], scope.reason
        if unit.is_file and not is_rule(unit.entry) and self._describes_its_folder(unit.span.path):
            return [self._move(unit)._replace(to=Destination.FOLDER, when="")], "lives in the folder that it describes"
        get = document_of(unit.span.source).frontmatter.get
        if unit.is_file and get("alwaysApply").value is False and get("description").string:
            return [self._move(unit)._replace(to=Destination.SKILL, when="")], "asks to be loaded on request"
        return [self._to_document(unit)], self._reason(unit)

    def _scope_of(self, unit: Unit) -> Proposal | None:
        # Other tools cannot follow a scope, and a page for people is not renamed.
        if self._cutter.is_read_by_other_tools(unit.span.path) or (unit.is_file and not is_rule(unit.entry)):
            return None
        scope = self._scoper.scope_of(unit.passages, self._model, is_file=unit.is_file)
        # Text on a topic that spills over into ordinary code is safer behind a pointer alone.
        if scope and scope.spills_over and not unit.is_file:
            return None
        return None if scope and scope.is_inferred and self._commit_share(scope.patterns) > _MOST_COMMITS else scope

    def _to_document(self, unit: Unit) -> Move:
        move, imports = self._move(unit), self._cutter.importers.get(unit.span.path, ())
        if not unit.is_file:
            return move._replace(into=self._shown(self._placer.reserve_doc(unit.title)))
        # A sentence that imports or cites it already says what it is for.
        lines = [item.mention.span.source.line_at(item.mention.span.start).text for item in imports]
        is_announced = not any(map(ALONE_ON_LINE.fullmatch, lines)) if lines else self._is_cited_in_main(unit)
        return move._replace(when="") if is_announced else move

    def _is_cited_in_main(self, unit: Unit) -> bool:
        main = self._cutter.main_file
        sentences = (line for line in (main.text if main else "").splitlines() if line.lstrip()[:1] not in "-*|")
        return bool(citations_in("\n".join(sentences), self._shown(unit.span.path)))

    def _move(self, unit: Unit) -> Move:
        span = unit.span
        when = occasion_for(_topic_of(unit), unit.subtitles, span.text, self._language_of(span.source))
        move = Move(self._shown(span.path), None, when=when, digest=self._cutter.digest_of(span.source))
        if unit.is_file:
            return move
        heading = range(unit.heading.line, unit.heading.last_line + 1)
        return move._replace(lines=(span.line, span.last_line), keep=tuple(heading))

    def _describes_its_folder(self, path: str) -> bool:
        folder = self._tree.relative(self._tree.parent(path), self._ledger.project.folder) or "."
        if folder.startswith(".") or _NOT_PLACES_OF_WORK.intersection(folder.lower().split("/")):
            return False
        inside = list(islice(self._ledger.project.files.containing(f"\0{self._tree.parent(path)}/"), 200))
        return 2 * sum(file.endswith(".md") for file in inside) < len(inside)

    # How sure

    def _doubt(self, unit: Unit, move: Move, chance: float) -> str:
        if doubt := doubt_about(unit, [*self._introductions(unit)]):
            return doubt
        if chance < SURE:
            return "many tasks may need it"
        if chance < 1 and (needed := self._needed_parts(unit)):
            return f"many tasks may need its {listed(needed, 1)}"
        if (move.when or move.to is Destination.DOC) and not names_an_occasion(
            stem_of(unit.span.path) if unit.is_file else unit.title
        ):
            return "its heading does not say when to read it"
        if move.when and not self._language_of(unit.span.source):
            return "its pointer would not be in the file's language"
        if move.to is Destination.DOC and (doubt := doubt_about_a_pointer(unit, _topic_of(unit))):
            return doubt
        if self._scoper.layout.is_most_code([*move.paths]) or self._scoper.is_about_most_code(unit.title):
            return "it is about most of the code"
        if dead := [
            pattern for pattern in move.paths if pattern[0] != "!" and not self._scoper.layout.has_match(pattern)
        ]:
            return f"its pattern {quoted(dead[0])} matches no file"
        if move.paths and (share := self._commit_share([*move.paths])) > _MOST_COMMITS:
            return f"it would load again for {share:.0%} of recent commits"
        if move.to is Destination.DOC and self._has_the_only_test_commands(unit):
            return "it has the only commands that run the tests"
        return self._disturbance(unit, move)

    def _has_the_only_test_commands(self, unit: Unit) -> bool:
        return not self._with_test_commands.isdisjoint(unit.passages) and self._with_test_commands <= {*unit.passages}

    @cached_property
    def _with_test_commands(self) -> set[Passage]:
        return {each for file in self.files for each in file.passages if _RUNS_TESTS.search(each.span.text)}

    def _needed_parts(self, unit: Unit) -> list[str]:
        needed = [each for each in unit.passages[1:] if self._model.can_leave([each]) < LIKELY]
        # An import can go section by section instead.
        most = 0 if unit.is_file and not (is_rule(unit.entry) or _is_also_for_people(unit.entry)) else _MAX_SHARE_NEEDED
        is_much = sum(len(each.span.text) for each in needed) > most * len(unit.span.text)
        return [each.heading for each in needed] if is_much else []

    def _disturbance(self, unit: Unit, move: Move) -> str:
        is_imported = unit.span.path in self._cutter.importers
        is_renamed = unit.is_file and is_rule(unit.entry) and move.to is not Destination.RULE
        if unit.is_file and move.when and not is_imported and not self._cutter.main_file:
            return "there is no CLAUDE.md to hold its pointer"
        if is_renamed and not is_a_task(_topic_of(unit)) and self._are_rules_scoped:
            return "most rules here have `paths`, so this one may be meant to load always"
        if unit.is_file and is_rule(unit.entry) and not is_in_rules(unit.span.path):
            return "it is only linked into the rules"
        citer = self._citers.of_file(unit) if is_renamed else None if unit.is_file else self._citers.of_section(unit)
        return f"{self._shown(citer.path)}:{citer.line}{CITES}" if citer else ""

    def _introductions(self, unit: Unit) -> Iterator[str]:
        for item in self._cutter.importers.get(unit.span.path, ()):
            at = item.mention.span
            lines = at.source.text[: at.source.line_at(at.start).end].splitlines()
            yield lines[-1]
            yield next((line for line in reversed(lines) if line.strip() and "@" not in line), "")
            yield next((line for line in reversed(lines) if line.startswith("#")), "")

    def _commit_share(self, patterns: list[str]) -> float:
        scope, folder = PathScope(patterns), self._ledger.project.folder
        return commit_share(self._tree, lambda path: scope.matches(self._tree.relative(path, folder) or ".")) or 0

    def _reason(self, unit: Unit) -> str:
        return listed(list(evidence_for(self._ledger, unit.passages))) or "reads like detail that few tasks need"

    def _shown(self, path: str) -> str:
        return self._tree.way(self._ledger.project.folder, path)


def _topic_of(unit: Unit) -> str:
    """Of a file's title, the part that its name agrees with: "Shop: UI rules" in ui.md is about the UI."""
    stem = stem_of(unit.span.path).replace("-", " ").replace("_", " ")
    if not unit.is_file:
        return unit.title
    parts = [part for part in parts_of(unit.title) if names_an_occasion(part) and unit.title != stem_of(unit.span.path)]
    best = max(parts, key=lambda part: len({*telling_words(part)} & {*telling_words(stem)}), default=stem)
    # One other word is likely the name of a product.
    return stem if best.isascii() and best.isalpha() and best.lower() not in stem.lower() else best


def _is_also_for_people(entry: Entry) -> bool:
    """An imported page of the project's documentation, which is never cut up."""
    is_for_agents = is_main(entry) or any(name.startswith(".") for name in entry.real_path.split("/"))
    return entry.kind is Kind.IMPORT and not is_for_agents
