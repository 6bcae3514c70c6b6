"""A scope needs the author's word: patterns that they wrote, or a name or title that says which files it is about.

Paths that the text merely cites can widen such a scope, and never make one. One that is too narrow withholds
instructions in silence, while one that is too wide only saves less.
"""

import posixpath
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from typing import NamedTuple

from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.judgement.relevance import Relevance
from claude_lint.judgement.relevance.features import shape_of
from claude_lint.judgement.scope.declared import keyed_patterns, stated_patterns
from claude_lint.judgement.scope.places import Layout, Place
from claude_lint.judgement.scope.topics import Title, Topic, vocabulary, words_of
from claude_lint.ledger.passages import Passage
from claude_lint.regexes import deferred
from claude_lint.source import Span
from claude_lint.syntax.patterns import FileIndex, PathScope

_PLAUSIBLE = 0.3
_LIKELY = 0.55
"""That the text is for few files, by the model. The looser a title's match, the more it needs."""
_SURE = 0.9
"""That it can leave. Tables about a folder read more like reference than like conventions."""
_MAX_KEYWORDS = 2
_MAX_AREAS = 5
_MAX_PATTERNS = 12
_HELPER_FOLDERS = ("scripts", "script", "bin", "tools", "docs")
_FENCE = deferred(r"^[ \t]*```+ ?([\w+#-]+)", re.MULTILINE)
# When to run something, what every change owes, where a new file goes, and what must not be touched.
_NEEDED_BEFOREHAND = deferred(
    r"\b(?:run|before (?:\w+ )?(?:commit|push|merg)\w*|(?:every|all|each|any) (?:new|changes?|features?|bug)"
    r"|tests? first|tdd|(?:place|put|create|add) (?:\w+ ){0,3}(?:in|under|next to|beside)|go(?:es)? (?:in|under))\b"
    rf"|実行|运行|执行|실행|{PROHIBITION.pattern} (?:create|delete|remove|rename|move|edit|modify|touch)\b",
    re.IGNORECASE,
)
_PROSE_EXTENSIONS = (".md", ".mdx", ".rst", ".txt")


class Proposal(NamedTuple):
    patterns: list[str]
    reason: str
    """Completes "it ...": "is about tests"."""
    is_inferred: bool = True
    """From a name, and not from patterns that the author wrote."""
    statement: Span | None = None
    spills_over: bool = False


class Scoper:
    def __init__(self, files: FileIndex, base: str) -> None:
        self.layout = Layout(files, base)

    def scope_of(
        self, passages: Sequence[Passage], model: Relevance, *, is_file: bool, may_guess: bool = False
    ) -> Proposal | None:
        """For a whole file, or for a section with its subsections. `may_guess` lets a name match any folder or file."""
        first, entry = passages[0], passages[0].entry
        text = first.span._replace(end=passages[-1].span.end)
        if is_file and entry.document and (keyed := keyed_patterns(entry.document)):
            is_alive = any(next(self.layout.files.matching(pattern), None) for pattern in keyed)
            return Proposal(keyed, "names its files in its frontmatter", is_inferred=False) if is_alive else None
        if is_file and (stated := stated_patterns(first.span)) and all(map(self.layout.has_match, stated[0])):
            return Proposal(stated[0], "says which files it applies to", is_inferred=False, statement=stated[1])
        chance = model.concerns_few_files(passages)
        is_lookup = is_file and chance >= _PLAUSIBLE / 2 and model.can_leave(passages) >= _SURE
        if not (chance >= _PLAUSIBLE or is_lookup) or _is_needed_beforehand(passages):
            return None
        names = reversed(entry.path.rpartition("rules/")[2].removesuffix(".md").split("/")) if is_file else ()
        # The first of several equal headings is no title.
        title = [first.heading] * all(each.level > first.level for each in passages[1:])
        proposal = self.named_by([*names, *title], text.text, is_loose=may_guess and chance >= _LIKELY)
        return None if proposal and self.layout.is_most_code(proposal.patterns) else proposal

    def named_by(self, titles: Sequence[str], text: str, *, is_loose: bool = False) -> Proposal | None:
        """`titles` are what the text is called: a heading, or a file's name and the folders that it lies in."""
        parsed, cited = [Title(title) for title in titles], list(self.layout.places_in(text))
        by_topic = (self._by_topic(topic, text, cited) for title in parsed for topic in title.topics)
        by_place = (self._by_place(title, cited, is_loose=is_loose) for title in parsed)
        fitting = (each for each in chain(by_topic, by_place) if each and len(each.patterns) <= _MAX_PATTERNS)
        return next(fitting, None)

    def is_about_most_code(self, title: str) -> bool:
        """As the conventions of the main language are."""
        return any(self.layout.is_most_code(self._patterns_of(topic)) for topic in Title(title).topics if topic.fences)

    def _by_topic(self, topic: Topic, text: str, cited: list[Place]) -> Proposal | None:
        if not (patterns := self._patterns_of(topic)):
            return None
        if topic.spills_over:
            # Ordinary source files use a database or a translation too, and only the text can tell which.
            in_code = [] if topic.fences or topic.also else self._fenced_patterns(text)
            patterns += in_code or self._areas_of(_outside(patterns, _sources(cited)))
        return Proposal([*dict.fromkeys(patterns)], f"is about {topic.name}", spills_over=topic.spills_over)

    def _by_place(self, title: Title, cited: list[Place], *, is_loose: bool) -> Proposal | None:
        """The title names a folder or a file. Unless it names a top folder and nothing else, the text must agree."""
        words = sorted(title.keywords)
        folders = [folder for word in words for folder in self.layout.folders_named(word)]
        folders = [folder for folder in folders if not folder.path.startswith(("docs/", "doc/"))]
        named = [f for f in folders if any(f"{place.path}/".startswith(f"{f.path}/") for place in cited)]
        # Where the text cites a tool's folder of that name, no namesake is meant.
        if not named and all(words_of(place.path).isdisjoint(words) for place in cited if place.path[0] == "."):
            named = [folder for folder in folders if folder.path.count("/") < 2 and len(words) == 1]
            if is_loose and len(words) <= _MAX_KEYWORDS:
                named = named or folders or [file for word in words for file in self.layout.code_named(word)]
        areas = self._areas_of([*named, *_sources(cited)])
        if not named or len(areas) > _MAX_AREAS:
            return None
        return Proposal(areas, f"is about `{named[0].path}`")

    def _areas_of(self, places: Iterable[Place]) -> list[str]:
        return _patterns_for(map(self.layout.area_of, places))

    def _fenced_patterns(self, text: str) -> list[str]:
        fences = {fence.lower() for fence in _FENCE.findall(text)}
        return self._patterns_of(*(topic for topic in vocabulary().topics if not fences.isdisjoint(topic.fences)))

    def _patterns_of(self, *topics: Topic) -> list[str]:
        patterns = [p for topic in topics for p in topic.patterns if self.layout.has_match(p)]
        for name in (name for topic in topics for name in topic.folders):
            folders = _patterns_for(f for f in self.layout.folders_named(name) if posixpath.basename(f.path) == name)
            patterns += [f"**/{name}/**/*"] if folders[1:] else folders
        also = [p for topic in topics for p in topic.also if patterns and self.layout.has_match(p)]
        anchored = [pattern.removesuffix("**/*") for pattern in patterns if pattern.endswith("/**/*")]
        outermost = (p for p in patterns if not any(p.startswith(top) and p != f"{top}**/*" for top in anchored))
        return list(dict.fromkeys([*outermost, *also]))


def _is_needed_beforehand(passages: Sequence[Passage]) -> bool:
    """A scoped rule loads only once a file is read, which is too late for it."""
    prose = [block.content for passage in passages for block in passage.blocks if block.kind == "paragraph"]
    if 3 * sum(bool(_NEEDED_BEFOREHAND.search(text)) for text in prose) > len(prose):
        return True
    return 4 * sum(shape_of(each)["commands"] for each in passages) > sum(len(each.span.text) for each in passages)


def _sources(cited: Iterable[Place]) -> list[Place]:
    """Documents, scripts and the tools' own folders are cited only as further reading, or to be run."""
    in_folders = (
        each
        for each in cited
        if (each.is_folder or "/" in each.path) and each.path.split("/")[0] not in _HELPER_FOLDERS
    )
    return [each for each in in_folders if not each.path.endswith(_PROSE_EXTENSIONS) and each.path[0] != "."]


def _outside(patterns: list[str], places: list[Place]) -> list[Place]:
    """A folder is inside if the scope goes by the type of a file."""
    scope, is_by_type = PathScope(patterns), any(pattern.startswith("**/*.") for pattern in patterns)
    return [
        p
        for p in places
        if not ((is_by_type or scope.matches(f"{p.path}/a")) if p.is_folder else scope.matches(p.path))
    ]


def _patterns_for(places: Iterable[Place]) -> list[str]:
    """Less those that lie inside another."""
    kept: list[Place] = []
    for place in sorted(set(places), key=lambda place: place.path.split("/")):
        if not kept or not place.path.startswith(f"{kept[-1].path}/"):
            kept.append(place)
    return [place.pattern for place in kept]
