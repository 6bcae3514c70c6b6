"""Keeping links, imports and cited paths true when the text that holds them, or that they name, moves."""

import posixpath
import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import islice
from urllib.parse import quote, unquote

from claude_lint.errors import UnreadableError
from claude_lint.finding import Edit
from claude_lint.judgement.imports import ALONE_ON_LINE
from claude_lint.ledger import Ledger
from claude_lint.project.document import Document, document_of
from claude_lint.project.skills import SKILL_FILE
from claude_lint.regexes import deferred
from claude_lint.slim.cut import Cutter
from claude_lint.slim.placement import Placement
from claude_lint.slim.pointer import pointer
from claude_lint.source import Span
from claude_lint.syntax.markdown import blocks, links

_NOT_A_FILE = deferred(r"[a-z][a-z0-9+.-]*:|[/$~{]", re.IGNORECASE)
_HTML_LINK = deferred(r"""<(?:a|img|source|video)\s[^<>]{0,300}?\b(?:src|href)=["']([^"'\n]{1,500})["']""")
_FILES_SEARCHED = 500
"""For a renamed file. Links to a heading are looked for only in the configuration and in files near the top."""
_NEAR_THE_TOP = 60


class References:
    def __init__(self, ledger: Ledger, cutter: Cutter, placements: Sequence[Placement]) -> None:
        self._ledger, self._tree, self._folder = ledger, ledger.project.tree, ledger.project.folder
        self.shown = cutter.shown
        self._whole = {each.cut.document.path: each for each in placements if each.cut.is_whole}
        self._renamed = {path: each.home for path, each in self._whole.items() if each.home != path}
        self._released = {item.mention.span for path in self._whole for item in cutter.importers.get(path, ())}
        self._headings = {
            (span.path, _anchor(title)): (each.home, span.line in each.cut.move.keep)
            for each in reversed(placements)
            for span, title in each.cut.headings
        }
        self._links_in = cache(_links_in)
        self._citations_in = cache(self._citations)

    def adjusted(self, document: Document, span: Span, home: str) -> str:
        """That part of the document, as it must read in the file `home`."""
        parts: list[str] = []
        done = span.start
        for edit in self._edits_in(span, document, home):
            if done <= edit.span.start and edit.span.end <= span.end:
                parts += span.source.text[done : edit.span.start], edit.text
                done = edit.span.end
        return "".join([*parts, span.source.text[done : span.end]])

    def documents_that_refer(self) -> Iterator[Document]:
        """The team's Markdown files that may name something that moves."""
        names = {posixpath.basename(path) for path in self._renamed}
        names |= {f"{posixpath.basename(path)}#" for path, _ in self._headings}
        markdown = sorted(self._ledger.project.files.containing(".md\0"), key=lambda path: path.count("/"))
        loaded = (document.path for document in self._ledger.documents)
        for path in dict.fromkeys([*loaded, *markdown[: _FILES_SEARCHED if self._renamed else _NEAR_THE_TOP]]):
            try:
                source = self._tree.source(path)
                if any(name in source.text for name in names) and source.path == path:
                    yield document_of(source)
            except UnreadableError:
                continue
        yield from (document_of(span.source) for span in self._released)

    def import_of(self, path: str, importer: str) -> str:
        # In a skill, `@` starts from the project's folder.
        relative = self._tree.way(
            self._folder if importer.endswith(f"/{SKILL_FILE}") else self._tree.parent(importer), path
        )
        return ("@" if relative[0].isascii() else "@./") + relative.replace(" ", "\\ ")

    def _edits_in(self, span: Span, document: Document, home: str) -> list[Edit]:
        if not document.path.lower().endswith(".md"):
            return []
        own = (link for link in self._links_in(document) if span.start <= link.start < span.end)
        edits = [*self._imports(document, span, home), *self._links(document, own, home), *self._citations_in(document)]
        return sorted(edits, key=lambda edit: edit.span.start)

    def _imports(self, document: Document, span: Span, home: str) -> Iterator[Edit]:
        for mention in (each for each in document.mentions if span.start <= each.span.start < span.end):
            item = self._ledger.imports.get(mention.span)
            target = item and self._tree.resolve(item.target)
            if not (item and target and mention.path):
                continue
            written = mention.span._replace(end=mention.span.start + 1 + len(mention.path.replace(" ", "\\ ")))
            if mention.span in self._released:
                yield from self._instead_of_import(document, written, self._whole[target], is_in_code=mention.in_code)
            elif target in self._renamed or (home != document.path and mention.path[0] not in "/~"):
                yield Edit(written, self.import_of(self._renamed.get(target, item.target), home))

    def _instead_of_import(
        self, importer: Document, written: Span, placement: Placement, *, is_in_code: bool
    ) -> Iterator[Edit]:
        source, path = written.source, self.shown(placement.home)
        if not ALONE_ON_LINE.fullmatch(source.line_at(written.start).text):
            yield Edit(written, path if is_in_code else f"`{path}`")
            if placement.leaves_pointer and placement.cut.move.when.strip():
                ends = (importer.frontmatter.body_start + block.end for block in blocks(importer.body))
                end = source.line_at(next(end for end in ends if end >= written.end) - 1).end
                yield Edit.insert(source, end, "\n\n" + pointer(placement.when, path))
        elif placement.leaves_pointer:
            yield Edit(written._replace(end=source.line_at(written.start).end), pointer(placement.when, path))
        else:
            yield Edit(source.lines(written.line, written.line), "")

    def _links(self, document: Document, targets: Iterable[Span], home: str) -> Iterator[Edit]:
        tree, old_folder = self._tree, self._tree.parent(document.path)
        for link in targets:
            written, mark, anchor = link.text.partition("#")
            path = tree.join(old_folder, unquote(written)) if written else document.path
            # Rules often write their links from the project's folder, which is the same wherever they move.
            is_from_the_top = not tree.kind(path) and tree.kind(tree.join(self._folder, unquote(written)))
            if _NOT_A_FILE.match(written) or is_from_the_top:
                continue
            real = tree.resolve(path) or path
            target, is_also_kept = self._headings.get(
                (real, unquote(anchor).lower()), (self._renamed.get(real, path), False)
            )
            target = path if is_also_kept and target != home else target
            if target == home and mark:
                yield Edit(link, mark + anchor)
            elif (target, tree.parent(home)) != (path, old_folder) or (not written and home != document.path):
                relative = self._tree.way(tree.parent(home), target) + ("/" if written.endswith("/") else "")
                is_escaped = "%" in written or " " in relative
                yield Edit(
                    link,
                    (quote(relative) if is_escaped else relative) + mark + anchor,
                )

    def _citations(self, document: Document) -> list[Edit]:
        edits = []
        for old, new in self._renamed.items():
            name = self.shown(old)
            for match in citations_in(document.source.text, name):
                beside = self._tree.resolve(self._tree.join(self._tree.parent(document.path), match[0]))
                # A shortened path means this file only in the configuration, and only if it means no other.
                is_meant = name in match[0] or (document in self._ledger.documents and self._is_unique(match[0]))
                if beside == old or (is_meant and not beside):
                    edits.append(Edit(document.source.span(*match.span()), self.shown(new)))
        return edits

    def _is_unique(self, ending: str) -> bool:
        return len([*islice(self._ledger.project.files.containing(f"/{ending}\0"), 2)]) == 1


def citations_in(text: str, path: str) -> list[re.Match[str]]:
    """The path as it stands, or its end in a code span. A link's target is not among them."""
    names = path.split("/")
    endings = "|".join(re.escape("/".join(names[start:])) for start in range(len(names)))
    whole = rf"(?<![\w./@-])(?<!\]\()(?:\./)?{re.escape(path)}(?![\w-]|\.\w)"
    return [*re.finditer(rf"{whole}|(?<=`)(?:{endings})(?=`)", text)] if names[-1] in text else []


def _links_in(document: Document) -> list[Span]:
    """The targets of its Markdown and HTML links, outside code."""
    text = document.body
    in_html = (
        match.span(1)
        for block in (blocks(text) if "<" in text else ())
        if block.kind != "code"
        for match in _HTML_LINK.finditer(text, block.start, block.end)
        if text.count("`", block.start, match.start()) % 2 == 0
    )
    return [document.body_span(*place) for place in (*((link.start, link.end) for link in links(text)), *in_html)]


def _anchor(title: str) -> str:
    """What GitHub makes of a heading."""
    return re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-")
