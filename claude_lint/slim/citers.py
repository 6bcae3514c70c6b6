"""Who else relies on a unit being where it is: a script, hook, workflow, agent, or other startup text."""

import posixpath
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple

from claude_lint.errors import UnreadableError
from claude_lint.ledger import Kind, Ledger
from claude_lint.regexes import deferred
from claude_lint.slim.pointer import plain
from claude_lint.slim.references import citations_in
from claude_lint.slim.units import Unit
from claude_lint.source import Source, Span

_MAX_FILES = 4_000
_MAX_FILE_BYTES = 300_000
_MAX_MENTIONS = 500
_MAX_CORRECTIONS = 3
_NEARBY_CHARS = 600
_NO_CITERS = deferred(
    r"(?i)\.(?:mdx|rst|txt|html?|lock|svg|png|jpe?g|gif|webp|ico|pdf|woff2?|ttf|mp[34]|zip|jsonl|snap|csv)$"
)
_TOOLING = deferred(r"(?:^|/)(?:\.[\w-]+|scripts?|bin|tools?|hack|ci)/|^[^/]+$")
_LITERAL = deferred(r""""([^"\n]{12,200})"|'([^'\n]{12,200})'|/([^/\n]{12,200})/""")
_LINK_TARGET = deferred(r"\]\([^)]*\)")
_FOR_AGENTS = deferred(r"agent|\.claude/")
_COMMENT = deferred(r"\s*(?:#|//|/?\*|--)")
_SENDS_ELSEWHERE = deferred(r"(?i)\b(?:see|above|below|section)\b|§|参照|参见|见|上記|下記|後述|참조|참고")
_SAYS_IT_LOADS = deferred(r"(?i)auto\w*[- ](?:load|appl)|loaded|@import|自動|自动|자동|автомат|rules/(?![\w*{<-])")
_TABLE_OF_CONTENTS = deferred(r"\W*\d*\W*\[[^\]]+\]\(#[^)]*\)\s*$")


class _Role(Enum):
    CONFIGURATION = auto()
    DOCUMENTATION = auto()
    CODE = auto()


class _Mention(NamedTuple):
    """Of a startup file's name."""

    line: Span
    role: _Role


class Citers:
    def __init__(self, ledger: Ledger, files: Sequence[Unit]) -> None:
        self._ledger, self._tree = ledger, ledger.project.tree
        self._names = {posixpath.basename(path) for file in files for path in (file.entry.path, file.span.path)}
        # Text that was moved out counts as it did before, so that a second run decides as the first did.
        self._moved = [entry.span.source for entry in ledger.pointed_to if _FOR_AGENTS.search(entry.real_path)]
        self._instructions = [*(file.span.source for file in files if file.is_rule or file.may_be_cut), *self._moved]

    def of_file(self, unit: Unit) -> Span | None:
        """A line that would be untrue, or would fail, if the file went elsewhere."""
        imports = self._ledger.memory.shared_startup_imports.get(unit.span.path, ())
        importing = {(item.mention.span.path, item.mention.span.line) for item in imports}
        path, name = self._tree.way(self._ledger.project.folder, unit.span.path), posixpath.basename(unit.span.path)
        citing = []
        for line, role in self._mentions_of(unit):
            is_a_namesake = f"/{name}" in line.text and "/".join(path.split("/")[-2:]) not in line.text
            is_plain = role is _Role.CONFIGURATION or f"/{name}" in line.text
            if is_a_namesake or (line.path, line.line) in importing or not is_plain:
                continue
            is_corrected = _LINK_TARGET.sub("", line.text).count(name) == len(citations_in(line.text, path))
            if role is _Role.CODE or not is_corrected or (role is _Role.CONFIGURATION and _would_be_untrue(line, path)):
                return line
            citing.append(line)
        return citing[0] if len(citing) > _MAX_CORRECTIONS else None

    def failed_import_of(self, unit: Unit) -> Span | None:
        """It does no harm only as long as the rule loads anyway."""
        name = f"/{posixpath.basename(unit.span.path)}"
        failed = (item for item in self._ledger.imports.values() if not self._tree.is_file(item.target))
        return next((item.mention.span for item in failed if item.target.endswith(name)), None)

    def of_section(self, unit: Unit) -> Span | None:
        """A line that names its heading, or a script that looks for its text."""
        title = plain(unit.title).lower()
        # A title of one word names a section only in quotes or the like.
        before = r"(?<![\w/-])" if " " in title else r"[\"'*“「§#] ?"
        names_it = re.compile(rf"{before}{re.escape(title)}(?![\w/.-]?\w)")
        for line, role in self._mentions_of(unit):
            is_named = role is not _Role.DOCUMENTATION and names_it.search(line.text.lower())
            if is_named or (role is _Role.CODE and _looks_for(line, unit.span.text)):
                return line
        elsewhere = (each for each in self._cross_references if title in each[1] and not _is_inside(each[0], unit.span))
        return next((line for line, text in elsewhere if names_it.search(text)), None)

    def _mentions_of(self, unit: Unit) -> Iterator[_Mention]:
        for name in dict.fromkeys(map(posixpath.basename, (unit.entry.path, unit.span.path))):
            yield from (each for each in self._mentions.get(name, ()) if each.line.path != unit.span.path)

    @cached_property
    def _cross_references(self) -> list[tuple[Span, str]]:
        lines = dict.fromkeys(
            s.line_at(cue.start()) for s in self._instructions for cue in _SENDS_ELSEWHERE.finditer(s.text)
        )
        cited = (line for line in lines if line.text[0] != "#" and not _TABLE_OF_CONTENTS.match(line.text))
        return [(line, line.text.lower()) for line in cited][:_MAX_MENTIONS]

    @cached_property
    def _mentions(self) -> dict[str, list[_Mention]]:
        name = re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, self._names))})")
        found: dict[str, list[_Mention]] = {}
        for source, role in self._readers():
            for match in name.finditer(source.text) if ".md" in source.text else ():
                if len(mentions := found.setdefault(match[0], [])) < _MAX_MENTIONS:
                    mentions.append(_Mention(source.line_at(match.start()), role))
        return found

    def _readers(self) -> Iterator[tuple[Source, _Role]]:
        """The configuration, and then the project's other files. Tooling comes first."""
        loaded = (each.source for each, entry in self._ledger.documents.items() if entry.kind is not Kind.DOCUMENT)
        own = {source.path: source for source in (*loaded, *self._moved)}
        yield from ((source, _Role.CONFIGURATION) for source in own.values())
        folder = self._ledger.project.folder
        paths = (path for path in self._ledger.project.files.paths if path not in own and not _NO_CITERS.search(path))
        for path in sorted(paths, key=lambda path: (not _TOOLING.search(path), path.count("/")))[:_MAX_FILES]:
            with suppress(UnreadableError):
                if self._tree.resolve(path) == path and self._tree.is_file(path):
                    data = self._tree.read_bytes(path)
                    # A file outside a subfolder's project must name that folder.
                    sign = ".md" if self._tree.relative(path, folder) else f"{folder}/"
                    if len(data) <= _MAX_FILE_BYTES and sign.encode(errors="replace") in data:
                        yield Source.decode(path, data), _Role.DOCUMENTATION if path.endswith(".md") else _Role.CODE


def _would_be_untrue(line: Span, path: str) -> bool:
    """It says that the file loads, or lists it among the files of the rules' folder."""
    heading = line.source.text.rfind("\n#", 0, line.start)
    above = line.source.text[max(heading, line.start - 2 * _NEARBY_CHARS, 0) : line.end]
    is_by_name_alone = line.text.lstrip()[:1] in "-*|├└│" and "/".join(path.split("/")[-2:]) not in line.text
    return is_by_name_alone or bool(_SAYS_IT_LOADS.search(above))


def _looks_for(mention: Span, text: str) -> bool:
    """Whether code near the file's name quotes some of the text."""
    if _COMMENT.match(mention.text) or mention.path.endswith(".json"):
        return False
    nearby = mention.source.text[max(0, mention.start - _NEARBY_CHARS) : mention.end + _NEARBY_CHARS]
    literals = ("".join(groups) for line in nearby.splitlines() for groups in _LITERAL.findall(line))
    return any(literal in text and " " in literal.strip() for literal in literals)


def _is_inside(line: Span, span: Span) -> bool:
    return line.source is span.source and span.start <= line.start < span.end
