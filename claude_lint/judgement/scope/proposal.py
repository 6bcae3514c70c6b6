"""Weighing a text's title, paths and code against the repository.

A scope that is too narrow withholds instructions, while one that is too wide only saves less.
So the weaker the evidence, the wider the proposal.
"""

import posixpath
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from claude_lint.judgement.scope.places import Layout, Place
from claude_lint.judgement.scope.topics import Subject, Title, vocabulary
from claude_lint.syntax.patterns import FileIndex

MAX_AREAS = 3
MAX_PATTERNS = 8
_CONTAINERS = {"packages", "apps", "services", "crates", "libs", "modules", "plugins", "src", "internal", "pkg"}
_FENCE = re.compile(r"^[ \t]*```+ ?([\w+#-]+)", re.MULTILINE)
_IDENTIFIER = re.compile(r"`[^`\n]{0,60}?(?:[a-z][A-Z]|\w\(|::|[a-z]_[a-z])[^`\n]{0,60}`")
_PROSE_EXTENSIONS = (".md", ".mdx", ".rst", ".txt")
_SHELL_FENCES = ("bash", "sh", "shell", "console", "zsh")


class Proposal(NamedTuple):
    patterns: list[str]
    reason: str
    """Completes "it ...": "is about tests"."""
    is_firm: bool
    evidence: tuple[int, int] | None = None
    """A range of the text. None where the title is the evidence."""


class Scoper:
    def __init__(self, files: FileIndex, base: str) -> None:
        self._layout = Layout(files, base)

    def propose(self, text: str, *titles: str) -> Proposal | None:
        """`titles` are what the text is called: a file's name and first heading, or a section's heading."""
        parsed = [Title(title) for title in titles]
        if any(title.is_cross_cutting for title in parsed):
            return None
        keywords = set().union(*(title.keywords for title in parsed))
        subjects = list({subject.name: subject for title in parsed for subject in title.subjects}.values())
        # Documents and the tools' own folders are named as further reading, not as the place of work.
        named = list(self._layout.places_in(text))
        places = [p for p in named if p.folder and not p.path.endswith(_PROSE_EXTENSIONS) and p.path[0] != "."]
        proposal = (
            self._by_subject(subjects)
            or self._by_titled_folder(keywords, named, places)
            or self._by_named_paths(places)
            or (self._by_code(text, places) if keywords else None)
        )
        return proposal if proposal and len(proposal.patterns) <= MAX_PATTERNS else None

    def _by_subject(self, subjects: list[Subject]) -> Proposal | None:
        # In "Python testing" or "React tests", the first subject in the vocabulary is the narrower.
        for subject in subjects:
            if patterns := self._patterns_of(subject):
                return Proposal(patterns, f"is about {subject.name}", is_firm=True)
        return None

    def _by_titled_folder(self, keywords: set[str], named: list[Place], places: list[Place]) -> Proposal | None:
        """The title names a folder, and the text bears that out or says nothing against it."""
        for word in sorted(keywords):
            folders = self._layout.folders_named(word)
            borne_out = [folder for folder in folders if any(_is_within(place.path, folder) for place in named)]
            shallow = [folder for folder in folders if folder.count("/") < 2] if len(keywords) == 1 else []
            if chosen := _outermost(borne_out or shallow):
                others = [place for place in places if not any(_is_within(place.path, f) for f in chosen)]
                areas = _outermost([*chosen, *map(_area_of, others)])
                if len(areas) <= MAX_AREAS:
                    return Proposal(_below(areas), f"is about `{chosen[0]}/`", is_firm=True)
        return None

    def _by_named_paths(self, places: list[Place]) -> Proposal | None:
        areas = _outermost(map(_area_of, places))
        if not 0 < len(areas) <= MAX_AREAS or all(area in ("scripts", "bin", "tools", "docs") for area in areas):
            return None
        distinct = {place.path for place in places}
        is_firm = len(areas) == 1 and (len(distinct) >= 3 or places[0].is_folder) and areas[0] not in _CONTAINERS
        if not is_firm:
            areas = _outermost(_area_of(place, is_wide=True) for place in places)
        return Proposal(_below(areas), f"names only files under `{'/`, `'.join(areas)}/`", is_firm, places[0][2:])

    def _by_code(self, text: str, places: list[Place]) -> Proposal | None:
        fences = list(_FENCE.finditer(text))
        languages = Counter(fence[1].lower() for fence in fences)
        subjects = [subject for subject in vocabulary().subjects if not languages.keys().isdisjoint(subject.fences)]
        in_code = sum(languages[fence] for subject in subjects for fence in subject.fences)
        if subjects and in_code >= sum(languages[shell] for shell in _SHELL_FENCES):
            patterns = list(dict.fromkeys(p for subject in subjects for p in self._patterns_of(subject)))
            first = next(fence for fence in fences if fence[1].lower() in subjects[0].fences)
            return Proposal(patterns, f"shows only {subjects[0].name} code", False, first.span(1)) if patterns else None
        extensions = {posixpath.splitext(place.path)[1] for place in places if not place.is_folder}
        if 0 < len(extensions) <= 2 and "" not in extensions and len(_IDENTIFIER.findall(text)) >= 3:
            patterns = [f"**/*{extension}" for extension in sorted(extensions)]
            return Proposal(patterns, "is about particular source code", False, places[0][2:])
        return None

    def _patterns_of(self, subject: Subject) -> list[str]:
        patterns = [pattern for pattern in subject.patterns if self._layout.has_match(pattern)]
        for name in subject.folders:
            folders = _outermost(f for f in self._layout.folders_named(name) if posixpath.basename(f) == name)
            patterns += _below(folders) if len(folders) == 1 else [f"**/{name}/**/*"] * bool(folders)
        return patterns


def _area_of(place: Place, *, is_wide: bool = False) -> str:
    """The top folder, or the package where the top folder only holds packages."""
    names = place.folder.split("/")
    is_container = names[0] in _CONTAINERS and not (is_wide and names[0] in ("src", "internal", "pkg"))
    return "/".join(names[: 2 if is_container else 1])


def _is_within(path: str, folder: str) -> bool:
    return f"{path}/".startswith(f"{folder}/")


def _outermost(folders: Iterable[str]) -> list[str]:
    kept: list[str] = []
    for folder in sorted(set(folders), key=lambda folder: folder.split("/")):
        if not kept or not _is_within(folder, kept[-1]):
            kept.append(folder)
    return kept


def _below(folders: list[str]) -> list[str]:
    """`src/**/*` is anchored, where `src/**` would match a `src` at any depth."""
    return [re.sub(r"([\[\]*?])", r"\\\1", folder) + "/**/*" for folder in folders]
