"""What the page has a row for, and which findings belong to each."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from claude_lint.finding import Finding
from claude_lint.ledger import Entry, Kind, When
from claude_lint.ledger.entry import total
from claude_lint.ledger.sources.client import DEFERRED
from claude_lint.project.origin import CLIENT
from claude_lint.report.cost.rows import label_of
from claude_lint.report.cost.view import CostView
from claude_lint.report.page.markup import Html, part
from claude_lint.source import Span

BUILT_IN = "Claude Code"
"""The kind of a row that holds part of Claude Code's own share."""
_KIND_NAMES = {Kind.MCP: "MCP server", Kind.OUTPUT_STYLE: "output style"}
_BUILT_IN_NAMES = {
    "prompt": "System prompt",
    "tool": "Built-in tools",
    DEFERRED: "Names of deferred tools",
    "skill": "Built-in skills",
    "agent": "Built-in agents",
    "message": "Messages and reminders",
}


@dataclass(eq=False)
class Subject:
    """A whole file, one thing that a file declares, or one part of Claude Code."""

    anchor: str
    name: str
    kind: str
    path: str = ""
    entries: list[Entry] = field(default_factory=list)
    offered: list[Entry] = field(default_factory=list)
    """Those that only a plugin's installer pays for."""
    findings: list[Finding] = field(default_factory=list)
    saving: int = 0
    """The most that any one of its findings would take off its fixed cost."""

    @property
    def fixed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_fixed]

    @property
    def on_demand(self) -> list[Entry]:
        """A file that several others import arrives once."""
        waiting = (entry for entry in self.entries if not entry.is_fixed and entry.when is not When.NEVER)
        return list({entry.text: entry for entry in waiting}.values())

    @property
    def never_loads(self) -> bool:
        return bool(self.entries) and all(entry.when is When.NEVER for entry in self.entries)


class Catalogue:
    def __init__(self, view: CostView, findings: Sequence[Finding]) -> None:
        self._tree = view.survey.tree
        self._subjects: dict[object, Subject] = {}
        self._declared: dict[str, list[tuple[Span, Subject]]] = defaultdict(list)
        self._hooks = {run.entry.span: run.hook for ledger in view.survey.linted for run in ledger.hooks}
        self.of_entry: dict[Entry, Subject] = {}
        for entry in _entries_of(view):
            self._subject_of(entry).entries.append(entry)
        for entry in view.client_entries if view.shows_request else ():
            name = _BUILT_IN_NAMES[entry.condition or entry.kind]
            self.of_entry[entry] = self._subject((BUILT_IN, name), name, BUILT_IN)
            self.of_entry[entry].entries.append(entry)
        for ledger in view.survey.only_offered if view.shows_request else ():
            for entry in ledger.entries:
                self._subject_of(entry).offered.append(entry)
        # Rows link to their importers, so each needs a row before the table is ranked.
        imported = {entry.chain[-1]: subject for entry, subject in self.of_entry.items() if entry.chain}
        for importer in imported:
            self.at(importer)
        self.findings = [each for each in findings if view.is_whole_ledger or any(map(self._find, _spans_of(each)))]
        """For an agent or a compaction, only those about what it holds."""
        for finding in self.findings:
            # A finding is also about the file that its line imports, and about each file whose cost it would cut.
            saved = {self._real(path): tokens for path, tokens in (finding.savings or {}).items() if tokens > 0}
            about = *map(self.at, _spans_of(finding)), imported.get(finding.span), *map(self._subjects.get, saved)
            for subject in filter(None, dict.fromkeys(about)):
                subject.findings.append(finding)
                own = min(saved.get(self._real(subject.path), 0), finding.tokens_saved or 0)
                subject.saving = max(subject.saving, own)

    @property
    def ranked(self) -> list[Subject]:
        def cost(subject: Subject) -> tuple[int, ...]:
            offered = total(entry for entry in subject.offered if entry.is_fixed)
            return total(subject.fixed), bool(subject.fixed), total(subject.on_demand), offered

        return sorted(self._subjects.values(), key=cost, reverse=True)

    def declared_in(self, file: Subject) -> list[Subject]:
        """Its hooks, servers and settings, which have rows of their own."""
        inside = [*dict.fromkeys(subject for _, subject in self._declared[self._real(file.path)])] if file.path else []
        return [] if file in inside else inside

    def file(self, path: str) -> Subject:
        """A file that is not sent, such as a hook's script, gets its row when something first leads to it."""
        return self._subject(self._real(path), self._tree.label(path), "file", path)

    def at(self, span: Span) -> Subject:
        return self._find(span) or self.file(span.path)

    def link_to(self, span: Span) -> Html:
        return part("link", anchor=self.at(span).anchor, text=f"{self._tree.label(span.path)}:{span.line}")

    def _find(self, span: Span) -> Subject | None:
        inside = (subject for extent, subject in self._declared[span.path] if extent.start <= span.start < extent.end)
        return next(inside, None) or self._subjects.get(self._real(span.path))

    def _subject_of(self, entry: Entry) -> Subject:
        name, kind = label_of(self._tree, entry), _KIND_NAMES.get(entry.kind, entry.kind)
        if entry.origin == CLIENT:
            subject = self._subject(entry.id, name, kind)
        elif span := entry.declared_at:
            subject = self._subject((kind, span.path, span.start), name, kind, entry.path)
            hook = self._hooks.get(span)
            extents = [hook.handler.span, *([hook.matcher.span] if hook.matcher.string else [])] if hook else [span]
            self._declared[span.path] += [(extent, subject) for extent in extents]
        else:
            subject = self._subject(self._real(entry.path), name, kind, entry.path)
        self.of_entry[entry] = subject
        return subject

    def _subject(self, key: object, name: str, kind: str, path: str = "") -> Subject:
        return self._subjects.setdefault(key, Subject(f"row-{len(self._subjects)}", name, kind, path))

    def _real(self, path: str) -> str:
        return self._tree.resolve(path) or path


def _entries_of(view: CostView) -> list[Entry]:
    """The fixed ones first, because a row is named after its first entry."""
    waiting = view.triggered
    if compaction := view.compaction:
        lost = (replace(entry, when=When.EVENT) if entry.is_fixed else entry for entry in compaction.lost)
        waiting = [*waiting, *lost, *compaction.cut_skills]
    return sorted(dict.fromkeys([*view.entries, *waiting]), key=lambda entry: not entry.is_fixed)


def _spans_of(finding: Finding) -> Iterator[Span]:
    yield finding.span
    yield from (related.span for related in finding.related)
