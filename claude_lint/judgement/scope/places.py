"""The repository's folders and code, and the places in it that a text or a title names."""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from claude_lint.judgement.scope.topics import singular, vocabulary, words_of
from claude_lint.regexes import deferred
from claude_lint.syntax.patterns import FileIndex, PathScope

_WORD = deferred(r"[\w.*@\[\]/-]++", re.ASCII)
_FILE_NAME = deferred(r"[\w.-]+\.[a-z]{1,6}")
_TEST_PATH = deferred("[Tt]est|spec")
_MAX_LOOKUPS = 150
_FILES_SAMPLED = 200
_FEWEST_TO_TELL = 10
_MOST = 0.75


class Place(NamedTuple):
    path: str
    is_folder: bool

    @property
    def pattern(self) -> str:
        """`src/**/*` is anchored, where `src/**` would match a `src` at any depth."""
        return re.sub(r"([\[\]*?])", r"\\\1", self.path) + "/**/*" * self.is_folder


class Layout:
    """The repository below one folder, with paths relative to that folder."""

    def __init__(self, files: FileIndex, base: str) -> None:
        self.files = files if base == "." else FileIndex([p.removeprefix(f"{base}/") for p in files.below(base).paths])
        self._matches: dict[str, bool] = {}

    def has_match(self, pattern: str) -> bool:
        if pattern not in self._matches:
            self._matches[pattern] = any("/.claude/" not in f"/{path}" for path in self.files.matching(pattern))
        return self._matches[pattern]

    def is_most_code(self, patterns: list[str]) -> bool:
        """Then nearly every task would load a rule with those patterns."""
        sample = self._sample_of_code
        return len(sample) >= _FEWEST_TO_TELL and sum(map(PathScope(patterns).matches, sample)) > _MOST * len(sample)

    def area_of(self, place: Place) -> Place:
        """The widest folder around it that holds under half of the code. Advice is often for the code's callers too."""
        folders = _folders_above(place.path + "/" * place.is_folder)
        is_minor = (2 * self._code_below[folder] < max(len(self._sample_of_code), 2) for folder in folders)
        return next((Place(folder, True) for folder, minor in zip(folders, is_minor, strict=True) if minor), place)

    def folders_named(self, word: str) -> list[Place]:
        """In the singular or plural, and outside hidden folders."""
        return [Place(path, True) for path in self._folders_by_name.get(singular(word), ()) if "/." not in f"/{path}"]

    def code_named(self, word: str) -> list[Place]:
        """The source files whose name starts with the word."""
        found = islice(self.files.containing(f"/{word}"), 10 * _MAX_LOOKUPS)
        code = (path for path in found if path.endswith(self._code_endings) and "/." not in f"/{path}")
        return [Place(path, False) for path in code if word in words_of(posixpath.basename(path).partition(".")[0])]

    def places_in(self, text: str) -> Iterator[Place]:
        words = (
            match for match in _WORD.finditer(text) if "/" in match[0] or _FILE_NAME.fullmatch(match[0].rstrip("."))
        )
        for match in islice(words, _MAX_LOOKUPS):
            written = match[0].rstrip(".")
            is_in_url = text[max(0, match.start() - 1)] == ":" and written.startswith("//")
            path = re.sub(r"^(?:\.\.?/|@/?|/)+", "", written)
            path = posixpath.dirname(path.partition("*")[0]) if "*" in path else path.rstrip("/")
            if path and not is_in_url and (found := self._resolve(path)):
                yield Place(found, found in self._folders)

    def _resolve(self, path: str) -> str | None:
        """A path from the top, the end of exactly one path, or a new name in a folder that exists."""
        if path in self._folders:
            return path
        namesakes = self._folders_by_name.get(singular(posixpath.basename(path).lower()), ())
        folders = [folder for folder in namesakes if folder.endswith(f"/{path}")]
        files = [] if folders or "." not in path else list(islice(self.files.containing(f"{path}\0"), 50))
        if path in files:
            return path
        found = folders or [file for file in files if file.endswith(f"/{path}")]
        if len(found) == 1:
            return found[0]
        parent = posixpath.dirname(path)
        return parent if "/" in parent and parent in self._folders else None

    @cached_property
    def _folders(self) -> set[str]:
        folders = parents = {path.rpartition("/")[0] for path in self.files.paths}
        while parents := {folder.rpartition("/")[0] for folder in parents} - folders:
            folders = folders | parents
        return folders - {""}

    @cached_property
    def _folders_by_name(self) -> dict[str, list[str]]:
        by_name = defaultdict(list)
        for folder in sorted(self._folders):
            by_name[singular(folder.rpartition("/")[2].lower())].append(folder)
        return by_name

    @cached_property
    def _code_endings(self) -> tuple[str, ...]:
        return tuple(
            p.rpartition("*")[2] for topic in vocabulary().topics if topic.fences for p in topic.patterns if "*." in p
        )

    @cached_property
    def _sample_of_code(self) -> list[str]:
        code = [path for path in self.files.paths if path.endswith(self._code_endings) and not _TEST_PATH.search(path)]
        return code[:: len(code) // _FILES_SAMPLED + 1]

    @cached_property
    def _code_below(self) -> Counter[str]:
        return Counter(folder for path in self._sample_of_code for folder in _folders_above(path))


def _folders_above(path: str) -> list[str]:
    """The outermost first."""
    return list(accumulate(path.split("/")[:-1], lambda above, name: f"{above}/{name}"))
