"""What a move takes out of which file, once it has been checked against the project."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import groupby, pairwise
from operator import attrgetter
from typing import NamedTuple

from claude_lint.client.memory import OTHER_TOOLS_FILES
from claude_lint.errors import UnreadableError
from claude_lint.judgement.imports import ALONE_ON_LINE
from claude_lint.judgement.relevance.features import is_main
from claude_lint.ledger import Entry, Kind, Ledger, When
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.project.document import Document
from claude_lint.slim.plan import MAX_WHEN_CHARS, Destination, Move, MoveError, digest_of
from claude_lint.slim.units import stem_of
from claude_lint.source import Span
from claude_lint.syntax.markdown import Block, blocks


class Cut(NamedTuple):
    move: Move
    entry: Entry
    document: Document
    span: Span
    """Whole lines of the body."""
    is_whole: bool
    """The file goes as it is, and no stub of it stays behind."""

    @property
    def blocks(self) -> list[tuple[Span, Block]]:
        found, offset = blocks(self.document.body), self.document.frontmatter.body_start
        first = bisect_right(found, self.span.start - offset, key=attrgetter("end"))
        end = bisect_left(found, self.span.end - offset, key=attrgetter("start"))
        return [(self.document.body_span(block.start, block.end), block) for block in found[first:end]]

    @property
    def headings(self) -> list[tuple[Span, str]]:
        is_markdown = self.document.path.lower().endswith(".md")
        found = ((span, block) for span, block in self.blocks if block.kind == "heading" and is_markdown)
        return [(span, " ".join(block.content.split())) for span, block in found]

    @property
    def title(self) -> str:
        """Its own first heading, or else the one above it, or else the file's name."""
        own = self.headings or self._replace(span=self.span._replace(start=0, end=self.span.start)).headings[-1:]
        return (own[0][1] if own else "") or stem_of(self.document.path)

    @property
    def name(self) -> str:
        """What to call the new file."""
        return stem_of(self.document.path) if self.is_whole else self.title

    @property
    def kept(self) -> list[Span]:
        return self._runs(set(self.move.keep), is_inside=True)

    @property
    def moved(self) -> list[Span]:
        """A heading that stays is copied too, so that the text keeps its shape."""
        headings = {line for span, _ in self.headings for line in range(span.line, span.last_line + 1)}
        return self._runs(set(self.move.keep) - headings, is_inside=False)

    def brings_in(self, entry: Entry) -> bool:
        """Whether the entry loads through an import that moves."""
        own = (link for link in entry.chain if link.path == self.span.path and link.line not in self.move.keep)
        return any(self.span.start <= link.start < self.span.end for link in own)

    def _runs(self, lines: set[int], *, is_inside: bool) -> list[Span]:
        numbers = range(self.span.line, self.span.last_line + 1)
        runs = (list(run) for is_in, run in groupby(numbers, lines.__contains__) if is_in is is_inside)
        return [self.span.source.lines(run[0], run[-1]) for run in runs]


class Cutter:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._tree, self._folder = ledger.project.tree, ledger.project.folder
        self.entries: dict[str, Entry] = {}
        """Each file that text can be moved out of, by its real path."""
        for entry in sorted(ledger.entries, key=lambda entry: not entry.is_fixed):
            is_read = entry.when is not When.NEVER or entry.kind in (Kind.SKILL, Kind.COMMAND)
            if entry.document and is_read and entry.kind is not Kind.DOCUMENT:
                self.entries.setdefault(entry.real_path, entry)
        self.importers = ledger.memory.shared_startup_imports
        self.digest_of = cache(digest_of)
        self.why_untouchable = cache(self._why_untouchable)
        self._shared_with_tools = {
            self._tree.resolve(self._tree.join(self._folder, name)) for name in OTHER_TOOLS_FILES
        }

    def cuts(self, moves: Sequence[Move]) -> list[Cut]:
        found = [cut for move in moves for cut in self._cuts_of(move)]
        for earlier, later in pairwise(sorted(found, key=lambda cut: (cut.span.path, cut.span.start))):
            if earlier.span.path == later.span.path and later.span.start < earlier.span.end:
                raise MoveError(later.move, f"it overlaps {earlier.move.place}")
        return found

    @cached_property
    def main_file(self) -> Entry | None:
        """Where the pointer to a whole file goes: the larger of CLAUDE.md and the AGENTS.md that it imports."""
        entries = (each for each in self._ledger.memory.entries if each.is_fixed and each.document and is_main(each))
        return max((e for e in entries if not self.why_it_stays(e.real_path)), key=lambda e: len(e.text), default=None)

    def shown(self, path: str) -> str:
        """As Claude would name it from the project's folder."""
        return self._tree.way(self._folder, path)

    def imports_of(self, path: str) -> list[Span]:
        """Where the shared startup text imports a file."""
        return [item.mention.span for item in self.importers.get(path, ())]

    def is_read_by_other_tools(self, path: str) -> bool:
        return any(f"/{path}".endswith(f"/{name}") for name in OTHER_TOOLS_FILES) or path in self._shared_with_tools

    def why_it_stays(self, path: str) -> str:
        """Why no text may leave a file."""
        if reason := self.why_untouchable(path):
            return reason
        if self._tree.relative(path, self._folder) is None:
            return "sessions in other folders load it too; run this in the folder that it belongs to"
        return ""

    def _why_untouchable(self, path: str) -> str:
        if self._tree.is_personal(path):
            return "it is a personal file, and the destination would be the team's"
        try:
            if self._tree.source(path).is_garbled:
                return "the file is not UTF-8"
        except UnreadableError as error:
            return str(error)
        folders = (path[:index] for index, character in enumerate(path) if character == "/")
        return "it belongs to another repository" if any(".git" in self._tree.names(f) for f in folders) else ""

    def _cuts_of(self, move: Move) -> Iterator[Cut]:
        real = self._tree.resolve(self._tree.join(self._folder, move.path.replace("\\", "/")))
        entry = self.entries.get(real or "")
        if not (entry and entry.document):
            raise MoveError(move, "Claude Code does not load that file" if real else "there is no such file")
        cut = self._checked(move, entry, entry.document)
        if imported := self._only_imports(cut):
            yield from (
                self._checked(move, each, each.document, is_imported=True) for each in imported if each.document
            )
        else:
            yield cut

    def _only_imports(self, cut: Cut) -> list[Entry]:
        """To move an import is to move the file that it loads."""
        lines = [line for line in cut.span.text.splitlines() if line.strip()]
        if not all(map(ALONE_ON_LINE.fullmatch, lines)):
            return []
        items = (self._ledger.imports.get(mention.span) for mention in cut.document.mentions)
        inside = [item for item in items if item and cut.span.start <= item.mention.span.start < cut.span.end]
        targets = [
            real
            for item in inside
            if (real := self._tree.resolve(item.target)) and item in self.importers.get(real, ())
        ]
        is_plain = len(targets) == len(lines)
        return [self.entries[real] for real in dict.fromkeys(targets) if real in self.entries] if is_plain else []

    def _checked(self, move: Move, entry: Entry, document: Document, *, is_imported: bool = False) -> Cut:
        source, body = document.source, document.body_span(0, len(document.body))
        if reason := self.why_it_stays(document.path):
            raise MoveError(move, reason)
        if is_imported:
            return Cut(move._replace(keep=()), entry, document, body, is_whole=True)
        if move.digest and move.digest != self.digest_of(source):
            raise MoveError(move, "the file has changed since the plan was made")
        if len(move.when) > MAX_WHEN_CHARS:
            raise MoveError(move, f"`when` is longer than the limit of {MAX_WHEN_CHARS:,} characters")
        if move.when.strip() and not any(map(str.isalnum, move.when)):
            raise MoveError(move, "`when` has no words")
        span = _range_of(move, body)
        is_all = not move.keep and span.text.strip() == body.text.strip()
        is_whole = is_all and entry.kind in MEMORY_KINDS and (not move.lines or move.to is not Destination.DOC)
        cut = Cut(
            move, entry, document, span, is_whole and (entry.kind is not Kind.MEMORY or document.path in self.importers)
        )
        _check_blocks(cut)
        return cut


def _range_of(move: Move, body: Span) -> Span:
    source = body.source
    count = source.position(len(source.text))[0]
    first, last = move.lines or (1, count)
    if not 1 <= first <= last <= count:
        most = source.span(0, len(source.text)).last_line
        raise MoveError(move, f"the lines must be in order, and from 1 to {most}")
    if stray := [line for line in move.keep if not first <= line <= last]:
        raise MoveError(move, f"line {stray[0]} is to be kept, but is not among its lines")
    span = source.lines(first, last)
    span = span._replace(start=max(span.start, source.line_at(body.start).start if body.start else 0))
    if span.start >= span.end or not any(
        source.lines(line, line).text.strip() for line in range(span.line, last + 1) if line not in move.keep
    ):
        raise MoveError(move, "no text is left in those lines to move")
    return span


def _check_blocks(cut: Cut) -> None:
    """Half a fence or half a comment would swallow the text after it."""
    edges = [edge for span in (cut.span, *cut.kept) for edge in (span.start, span.end)]
    for span, block in cut.blocks if cut.document.path.lower().endswith(".md") else ():
        is_fenced = block.kind == "code" and span.text.lstrip(" \t>-*+.0123456789").startswith(("```", "~~~"))
        is_comment = block.kind == "html" and block.content.lstrip().startswith("<!--")
        if (is_fenced or is_comment) and any(span.start < edge < span.end for edge in edges):
            what = "code block" if is_fenced else "comment"
            raise MoveError(cut.move, f"it cuts the {what} at lines {span.line}-{span.last_line} in two")
