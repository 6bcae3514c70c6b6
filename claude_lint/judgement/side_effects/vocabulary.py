"""The lists in vocabulary.toml and the users' additions, indexed for lookup."""

import os
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import Any, NamedTuple

from claude_lint.judgement.side_effects.words import Phrases, fold, letters_only, words_in

COMMIT = "makes a commit"
CONFIGURED = "is a side effect according to your configuration"


class Pattern(NamedTuple):
    """What must go with a program or a verb: one word from each set."""

    rest: tuple[frozenset[str], ...]
    effect: str


Patterns = dict[str, list[Pattern]]


@cache
def _data() -> dict[str, Any]:
    import tomllib

    with open(os.path.join(os.path.dirname(__file__), "vocabulary.toml"), "rb") as file:
        return tomllib.load(file)


def _entries(text: str) -> list[str]:
    return [entry.strip() for entry in text.split(",") if entry.strip()]


@cache
def word_list(section: str, name: str) -> tuple[str, ...]:
    return tuple(_entries(_data()[section][name]))


@cache
def word_set(section: str, name: str) -> frozenset[str]:
    return frozenset(word_list(section, name))


@cache
def phrases(section: str, name: str) -> Phrases:
    return Phrases(word_list(section, name))


@cache
def patterns(kind: str) -> Patterns:
    """One kind of list from every effect, by first word."""
    index: Patterns = {}
    for effect, lists in _data()["effects"].items():
        for entry in _entries(lists.get(kind, "")):
            first, *rest = (word.split("|") for word in entry.split())
            pattern = Pattern(tuple(map(frozenset, rest)), effect)
            for word in first:
                index.setdefault(word, []).append(pattern)
    return index


@cache
def task_effects() -> dict[str, str]:
    return {word: effect for effect, words in _data()["shell"]["tasks"].items() for word in _entries(words)}


@cache
def _simplifications() -> dict[int, int]:
    return str.maketrans(_data()["chinese"]["traditional"], _data()["chinese"]["simplified"])


def simplified(text: str) -> str:
    return text if text.isascii() else text.translate(_simplifications())


class Vocabulary:
    """The part of the vocabulary that users can extend."""

    def __init__(self, commands: tuple[str, ...], prose: tuple[str, ...], harmless: tuple[str, ...]) -> None:
        self.own_commands = [words for command in commands if (words := fold(command).split())]
        self.own_phrases = [fold(phrase).strip() for phrase in prose if phrase.strip()]
        self.harmless = [" ".join(fold(phrase).split()) for phrase in harmless if phrase.strip()]

    def _word_pairs(self) -> Iterator[tuple[str, frozenset[str] | None]]:
        for kind in ("commands", "english"):
            for first, found in patterns(kind).items():
                for pattern in found:
                    last = pattern.rest[-1] if pattern.rest else None
                    yield first, None if last is None or "*" in last else last
        tasks = frozenset(task_effects())
        yield from ((runner, tasks) for runner in word_list("shell", "task_runners"))
        launchers = word_set("shell", "interpreters") | {"scripts", "bin", "run", "skill", "skills"} | tasks
        yield from ((extension, launchers) for extension in word_list("shell", "script_extensions"))
        for name in (
            *word_list("shell", "database_clients"),
            "curl",
            "wget",
            "xh",
            "rsync",
            "scp",
            "ssh",
            "mcp",
            "push",
        ):
            yield name, None
        yield from ((name, frozenset({"api"})) for name in ("gh", "glab"))
        yield from ((words[0], None) for words in self.own_commands)
        yield from ((words[0], None) for words in map(words_in, self.own_phrases) if words)

    @cached_property
    def _partners(self) -> dict[str, set[str]]:
        """For each word that can start a match, the words of which one must be near it."""
        partners: dict[str, set[str]] = {}
        for first, others in self._word_pairs():
            for word in letters_only(first).split()[-1:]:
                near = [each for other in others or [word] for each in letters_only(other).split()[:1]]
                partners.setdefault(word, set()).update(near)
        return partners

    def may_match(self, words: list[str]) -> bool:
        """A quick test on `letters_only` words, which spares most of a skill any closer reading."""
        partners = self._partners
        return any(not partners[word].isdisjoint(words) for word in partners.keys() & words)

    def is_harmless(self, text: str) -> bool:
        spaced = " ".join(text.split()) if self.harmless else ""
        return any(find_phrase(spaced, phrase) >= 0 for phrase in self.harmless)


def find_phrase(text: str, phrase: str) -> int:
    """Like `str.find`, but never inside a longer ASCII word."""
    start = text.find(phrase)
    while start >= 0:
        before, after = text[max(0, start - 1) : start], text[start + len(phrase) : start + len(phrase) + 1]
        if not (_joins(before, phrase[0]) or _joins(phrase[-1], after)):
            break
        start = text.find(phrase, start + 1)
    return start


def _joins(left: str, right: str) -> bool:
    return len(pair := left + right) == 2 and pair.isascii() and pair.isalnum()


extended = lru_cache(maxsize=8)(Vocabulary)
