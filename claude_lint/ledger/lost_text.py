"""What became of the text that Claude could read before a change: it moved, it was reworded, or it is lost."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import suppress
from difflib import SequenceMatcher
from functools import cache, cached_property
from itertools import groupby, islice, pairwise
from typing import Literal, NamedTuple

from claude_lint.errors import UnreadableError
from claude_lint.ledger.entry import Entry, Kind, When
from claude_lint.ledger.survey import Survey
from claude_lint.project.document import Document
from claude_lint.regexes import deferred
from claude_lint.source import BOM, Span, line_starts
from claude_lint.syntax.comments import blank_comments, comment_blocks
from claude_lint.syntax.markdown import bare_line, without_references
from claude_lint.tree import Tree

Fate = Literal["moved", "reworded", "reversed", "lost", "stale", "accepted"]

_WORD = deferred("[\u3040-\u9fff]|[^\\W\u3040-\u9fff]++")
_TOKEN = deferred("[\u3040-\u9fff]|(?:[^\\W\u3040-\u9fff]|['’-])++")
_NEGATION = deferred(
    r"(?i)(?<![\w-])(?:no|not|never|cannot|avoid|forbidden|instead of|rather than"
    r"|nicht|nie|pas|jamais|nunca|não|не)(?![\w-])|n['’]t\b|不|禁|勿|な ?い|않|금지"
)
_OPPOSITES = (["after", "before"], ["disable", "enable"], ["allow", "deny"], ["false", "true"], ["with", "without"])
_MAX_SMALL_EDIT = 4
_TEXT_FILES = (".md", ".mdx", ".mdc", ".txt", ".rst", ".adoc")
_MAX_FILES = 3_000
_MAX_CHARS = 6_000_000
_MAX_CANDIDATES = 200
_MIN_LIKENESS = 0.5


class TracedText(NamedTuple):
    span: Span
    """Some lines of a file as it was."""
    fate: Fate
    now_in: str
    """For lost text, a file that holds it but that git ignores, if there is one."""


def trace(
    before: Survey, after: Survey, with_personal: Tree, stale_lines: Callable[[Document, Entry], Container[int]]
) -> Iterator[TracedText]:
    search = cache(lambda: _Search(before, after, with_personal))
    for document, entry in _loaded(before).items():
        if (now := _text_of(after.tree, document.path)) == document.source.text.removeprefix(BOM):
            continue
        lines, present = _lines(document), set(_keys(now))
        if missing := {number: key for number, key in lines.items() if key not in present}:
            fates = search().fates_of(missing)
            if lost := [number for number, (fate, _) in fates.items() if fate in ("lost", "reversed")]:
                stale = stale_lines(document, entry)
                fates |= {number: ("stale", "") for number in lost if number in stale}
            for fate, run in groupby(lines, fates.get):
                numbers = list(run)
                if fate and (fate[0] != "lost" or not _is_only_headings(document, numbers)):
                    yield TracedText(document.source.lines(numbers[0], numbers[-1]), *fate)


def is_within_reach(survey: Survey, path: str) -> bool:
    """It loads, or something that loads names it."""
    name = path.rpartition("/")[2]
    return any(document.path == path or name in document.body for document in _loaded(survey))


def _loaded(survey: Survey) -> dict[Document, Entry]:
    entries = (e for e in survey.entries if e.when is not When.NEVER or e.kind in (Kind.SKILL, Kind.COMMAND))
    return {entry.document: entry for entry in entries if entry.document}


def _lines(document: Document) -> dict[int, str]:
    """The body's lines that say something, by number."""
    return {number: key for number, key in enumerate(_keys(document.body), document.body_span(0, 0).line) if key}


def _keys(text: str) -> list[str]:
    """Each line without what a formatter may change. Empty for one that says nothing, or is commented out."""
    parts: list[str] = []
    starts, done = [*line_starts(text), len(text)], 0
    for start, end in comment_blocks(text):
        parts += text[done:start], blank_comments(text[start:end], " ")
        done = end
    shown = "".join([*parts, text[done:]])
    lines = (bare_line(shown[start:end][:5_000]) for start, end in pairwise(starts))
    return [line if _WORD.search(without_references(line)) else "" for line in lines]


class _Search:
    def __init__(self, before: Survey, after: Survey, with_personal: Tree) -> None:
        self._after, self._with_personal = after.tree, with_personal
        old, loaded = set(before.tree.inventory.files), [document.path for document in _loaded(before)]
        self._files = [path for path in after.tree.inventory.files if path.lower().endswith(_TEXT_FILES)]
        likely = [*(path for path in self._files if path not in old), *loaded, *(each.path for each in _loaded(after))]
        likely = [*dict.fromkeys(likely)][:_MAX_FILES]
        edited = [path for path in likely if _text_of(before.tree, path) != _text_of(after.tree, path)]
        had = _homes(before.tree, edited)
        self._homes = _homes(after.tree, likely)
        self._new_lines = {key: paths[0] for key, paths in _homes(after.tree, edited).items() if key not in had}
        # A move changes the paths in links and imports. Only among new lines may those be overlooked.
        self._relinked = {without_references(key): [path] for key, path in self._new_lines.items()}
        self._new_lines_by_word: dict[str, list[str]] = defaultdict(list)
        for key in self._new_lines:
            for word in _words(key):
                self._new_lines_by_word[word].append(key)
        self._old_text = " ".join(had)
        self._new_text = {path: " ".join(filter(None, _keys(_text_of(after.tree, path)))) for path in edited}

    def fates_of(self, lines: dict[int, str]) -> dict[int, tuple[Fate, str]]:
        """A line that many files hold will have gone with the one before it, or else with the longest."""
        fates: dict[int, tuple[Fate, str]] = {}
        home = self._homes.get(max(lines.values(), key=len), [""])[0]
        for number, key in lines.items():
            if homes := self._homes.get(key) or self._relinked.get(without_references(key)):
                home = home if home in homes else homes[0]
            fates[number] = ("moved", home) if homes else self._fate_of_changed(key)
        return fates

    def _fate_of_changed(self, key: str) -> tuple[Fate, str]:
        words = _words(key)
        rarest = sorted(filter(None, map(self._new_lines_by_word.get, sorted(words))), key=len)[:3]
        others = (other for lines in rarest for other in lines[:_MAX_CANDIDATES])
        alike = [other for other in others if len(words & _words(other)) >= _MIN_LIKENESS * len(words | _words(other))]
        if same := next((other for other in alike if not _is_reversed(key, other)), None):
            return "reworded", self._new_lines[same]
        # A paragraph may only have been wrapped anew.
        for path, text in self._new_text.items():
            if key in text and _is_negated_in(text, key) <= _is_negated_in(self._old_text, key):
                return "reworded", path
        if alike:
            return "reversed", self._new_lines[alike[0]]
        if homes := self._elsewhere.get(key):
            return "moved", homes[0]
        return "lost", self._ignored.get(key, [""])[0]

    @cached_property
    def _elsewhere(self) -> dict[str, list[str]]:
        return _homes(self._after, self._files)

    @cached_property
    def _ignored(self) -> dict[str, list[str]]:
        tree = self._with_personal
        tops = (top for top in sorted(tree.inventory.ignored) if "node_modules" not in top and top != ".venv")
        files = (file for top in tops for file in (islice(tree.walk(top), 200) if tree.is_folder(top) else [top]))
        return _homes(tree, (file for file in islice(files, 10 * _MAX_FILES) if file.endswith(".md")))


def _is_reversed(old: str, new: str) -> bool:
    """A small edit added or took away a negation, put a word's opposite in its place, or swapped two around a "not".

    A clause that comes or goes with its own negation leaves the rest as it was.
    """
    a, b = _TOKEN.findall(old.lower()), _TOKEN.findall(new.lower())
    changes = ((a[i:j], b[k:m]) for tag, i, j, k, m in SequenceMatcher(None, a, b).get_opcodes() if tag != "equal")
    small = [(gone, come) for gone, come in changes if max(len(gone), len(come)) <= _MAX_SMALL_EDIT]
    if any(sorted((*gone, *come)) in _OPPOSITES for gone, come in small):
        return True
    if _negations(a) != _negations(b):
        return any(_negations(gone) != _negations(come) for gone, come in small)
    (old_yes, *old_no), (new_yes, *_) = ([*map(_words, _NEGATION.split(line, 1))] for line in (old, new))
    return bool(old_no) and sorted(a) == sorted(b) and bool(old_yes - new_yes and new_yes - old_yes)


def _negations(tokens: list[str]) -> int:
    return len(_NEGATION.findall(" ".join(tokens)))


def _is_negated_in(text: str, key: str) -> bool:
    return bool(_NEGATION.search(text.partition(key)[0][-20:].rstrip().rpartition(" ")[2]))


def _homes(tree: Tree, paths: Iterable[str]) -> dict[str, list[str]]:
    """The files that hold each line."""
    homes: dict[str, list[str]] = {}
    room = _MAX_CHARS
    for path in islice(paths, _MAX_FILES):
        text = _text_of(tree, path) if room > 0 else ""
        room -= len(text)
        for key in filter(None, dict.fromkeys(_keys(text))):
            homes.setdefault(key, []).append(path)
    return homes


def _text_of(tree: Tree, path: str) -> str:
    with suppress(UnreadableError):
        return tree.source(path).text.removeprefix(BOM)
    return ""


def _words(key: str) -> set[str]:
    return set(_WORD.findall(key.lower()))


def _is_only_headings(document: Document, numbers: list[int]) -> bool:
    return all(document.source.lines(number, number).text.lstrip(BOM).startswith("#") for number in numbers)
