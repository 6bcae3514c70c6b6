"""Which units of the startup text to move, and where to. The model says whether; the author's own words say where."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from claude_lint.judgement.imports import ALONE_ON_LINE
from claude_lint.judgement.relevance import Relevance
from claude_lint.judgement.relevance.features import is_main
from claude_lint.judgement.scope import Proposal, Scoper
from claude_lint.ledger import Ledger
from claude_lint.slim.cut import Cutter
from claude_lint.slim.doubts import LIKELY, MIN_TOKENS, SURE, Doubts
from claude_lint.slim.evidence import evidence_for
from claude_lint.slim.pins import Limits, pinned
from claude_lint.slim.placement import Placer
from claude_lint.slim.plan import Destination, Move
from claude_lint.slim.pointer import language_of, occasion_for
from claude_lint.slim.references import citations_in
from claude_lint.slim.reloading import MOST_COMMITS, share_matching
from claude_lint.slim.units import Unit, main_sections_of, whole_file
from claude_lint.wording import listed

_NOT_PLACES_OF_WORK = {"docs", "doc", "documentation", "specs", "rules", "prompts", "instructions", "memory", "ai"}


class Candidate(NamedTuple):
    unit: Unit
    options: list[Move]
    """The best first. A later one is tried where an earlier one cannot be proved."""
    reason: str
    doubt: str = ""
    """Why it needs a person's judgement."""


class Chooser:
    def __init__(self, ledger: Ledger, model: Relevance, limits: Limits) -> None:
        self._ledger, self._model, self._cutter = ledger, model, Cutter(ledger)
        self._placer = Placer(ledger, self._cutter)
        self._scoper = Scoper(ledger.project.files, ledger.project.folder)
        files = (whole_file(entry) for entry in ledger.memory.entries if entry.is_fixed and entry.document)
        self.files = [file for file in files if file.passages]
        self.pinned = pinned(ledger, self._cutter, self.files, limits)
        self._doubts = Doubts(ledger, model, self._cutter, self._scoper, self.files)

    def candidates(self) -> Iterator[Candidate]:
        for file in self.files:
            whole = None if is_main(file.entry) else self._candidate(file)
            if whole and not (whole.doubt and file.may_be_cut):
                yield whole
            elif file.is_rule:
                yield from self._parts_of(file)
            elif file.may_be_cut:
                for section in main_sections_of(file):
                    candidate = self._candidate(section)
                    yield from [candidate] if candidate else self._parts_of(section)

    def _candidate(self, unit: Unit) -> Candidate | None:
        if unit.tokens < MIN_TOKENS or not self._is_free(unit):
            return None
        scope = self._scope_of(unit)
        if (not scope or scope.is_inferred) and self._model.can_leave(unit.passages) < LIKELY:
            return None
        options, reason = self._ways_for(unit, scope)
        return Candidate(unit, options, reason, self._doubts.about(unit, options[0]))

    def _parts_of(self, unit: Unit) -> Iterator[Candidate]:
        """Where a unit must stay, its longer subsections may still be worth a look, each with a pointer of its own."""
        for part in unit.cut_at(min((passage.level for passage in unit.passages[1:]), default=0))[1:]:
            if part.tokens >= MIN_TOKENS and self._is_free(part) and self._model.can_leave(part.passages) >= SURE:
                yield Candidate(part, [self._to_document(part)], self._reason(part), "it is only a part of its section")

    def _is_free(self, unit: Unit) -> bool:
        return not any(passage in self.pinned for passage in unit.passages)

    def _ways_for(self, unit: Unit, scope: Proposal | None) -> tuple[list[Move], str]:
        move, get = self._move(unit), unit.document.frontmatter.get
        if scope:
            # A scope that was only inferred leaves a pointer too, so that it fails gently.
            move = move._replace(to=Destination.RULE, paths=(*scope.patterns,), when=move.when * scope.is_inferred)
            if unit.is_file:
                return [move], scope.reason
            to_rule = move._replace(into=self._cutter.shown(self._placer.reserve_rule(unit.title)))
            return [to_rule, self._to_document(unit)], scope.reason
        if unit.is_file and not unit.is_rule and self._describes_its_folder(unit.span.path):
            return [move._replace(to=Destination.FOLDER, when="")], "lives in the folder that it describes"
        if unit.is_file and get("alwaysApply").value is False and get("description").string:
            return [move._replace(to=Destination.SKILL, when="")], "asks to be loaded on request"
        return [self._to_document(unit)], self._reason(unit)

    def _scope_of(self, unit: Unit) -> Proposal | None:
        # Other tools cannot follow a scope, and an import is not renamed.
        if self._cutter.is_read_by_other_tools(unit.span.path) or (unit.is_file and not unit.is_rule):
            return None
        scope = self._scoper.scope_of(unit.passages, self._model, is_file=unit.is_file)
        if not (scope and scope.is_inferred):
            return scope
        # A document saves more than a scope that is too wide, and is safer than one that may be too narrow.
        is_too_wide = share_matching(self._ledger.project, scope.patterns) > MOST_COMMITS
        return None if is_too_wide or (scope.spills_over and not unit.is_file) else scope

    def _to_document(self, unit: Unit) -> Move:
        move = self._move(unit)
        if not unit.is_file:
            return move._replace(into=self._cutter.shown(self._placer.reserve_doc(unit.title)))
        return move._replace(when="") if self._is_announced(unit.span.path) else move

    def _is_announced(self, path: str) -> bool:
        """A sentence that imports or cites the file already says what it is for."""
        if imports := self._cutter.imports_of(path):
            return not any(ALONE_ON_LINE.fullmatch(span.source.line_at(span.start).text) for span in imports)
        main = self._cutter.main_file
        sentences = (line for line in (main.text if main else "").splitlines() if line.lstrip()[:1] not in "-*|")
        return bool(citations_in("\n".join(sentences), self._cutter.shown(path)))

    def _move(self, unit: Unit) -> Move:
        span, main = unit.span, self._cutter.main_file
        # A whole file's pointer stands in the main file, among others.
        language = (unit.is_file and main and language_of(main.span.source.text)) or unit.language
        when = occasion_for(unit.topic, unit.subtitles, span.text, language)
        move = Move(self._cutter.shown(span.path), None, when=when, digest=self._cutter.digest_of(span.source))
        if unit.is_file:
            return move
        heading = range(unit.heading.line, unit.heading.last_line + 1)
        return move._replace(lines=(span.line, span.last_line), keep=tuple(heading))

    def _describes_its_folder(self, path: str) -> bool:
        project, folder = self._ledger.project, self._ledger.project.tree.parent(path)
        shown = self._cutter.shown(folder)
        if shown.startswith(".") or _NOT_PLACES_OF_WORK.intersection(shown.lower().split("/")):
            return False
        inside = list(islice(project.files.containing(f"\0{folder}/"), 200))
        return 2 * sum(file.endswith(".md") for file in inside) < len(inside)

    def _reason(self, unit: Unit) -> str:
        return listed(list(evidence_for(self._ledger, unit.passages))) or "reads like detail that few tasks need"
