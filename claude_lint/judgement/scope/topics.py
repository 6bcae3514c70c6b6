"""Reading a title against the vocabulary in topics.toml."""

import re
from functools import cache
from pkgutil import get_data
from typing import NamedTuple

from claude_lint.regexes import deferred

_WORD = deferred(r"[A-Z]+(?![a-z])|[A-Za-z][a-z0-9]*")


class Topic(NamedTuple):
    name: str
    spills_over: bool
    words: list[str]
    patterns: list[str]
    also: list[str]
    folders: list[str]
    fences: list[str]


class Topics(NamedTuple):
    filler: set[str]
    topics: list[Topic]


@cache
def vocabulary() -> Topics:
    import tomllib

    data = tomllib.loads((get_data(__name__, "topics.toml") or b"").decode())
    topics = [
        Topic(name, name in data["spills-over"], *(fields.get(key, "").split() for key in Topic._fields[2:]))
        for name, fields in data["topics"].items()
    ]
    return Topics(set(data["filler"].split()), topics)


def singular(word: str) -> str:
    return word[:-3] + "y" if word.endswith("ies") else word.removesuffix("s")


def words_of(name: str) -> set[str]:
    """Of a file's name in any style, each in the singular."""
    return {singular(word.lower()) for word in _WORD.findall(name)}


class Title:
    def __init__(self, text: str) -> None:
        # What follows a dash or a bracket is a gloss, not the topic.
        self._text = re.split(r" [-—–] |[(（]", text[:200].lower().replace("c#", "csharp").replace("c++", "cpp"))[0]
        written = _WORD.findall(self._text)
        self._words = {*written, *map(singular, written)}
        self.keywords = {singular(word) for word in written if not {word, singular(word)} & vocabulary().filler}

    @property
    def topics(self) -> list[Topic]:
        return [topic for topic in vocabulary().topics if any(map(self._has, topic.words))]

    def _has(self, word: str) -> bool:
        return word in (self._words if word.isascii() else self._text)
