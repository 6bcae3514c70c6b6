"""Where a text names a side effect, whoever is to carry it out. Nothing here parses, so it is quick."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import groupby
from typing import Literal, NamedTuple

from claude_lint.regexes import deferred
from claude_lint.rules.skills.side_effect_skill.effects import CONFIGURED, EFFECTS, REMOTE_WRITE, REQUESTS, Effect

Form = Literal["command", "english", "unspaced"]

_OPTIONS = r"""(?:@[\w.]+|["'])?(?: +-[\w-]+(?:[ =][^\s`]+)?){0,6}? +["']?"""
_ARGUMENTS = r"(?:[^\n`|]|\\ ?\n){0,300}?"
_ENDS_AN_OBJECT = r"(?:that|which|if|when|for|of|about|with|is|are|by|as|and|or|sure|before|after|into|from)\b"
_FILLER = rf"\**(?: +(?!{_ENDS_AN_OBJECT})[^\s,;:.()]+){{0,5}}? +[*`]*"
_NO_OBJECT = r"(?<!s)(?=\**(?: *(?:[\n→+&]|する|して|[.:]\s|\*\*)|,? (?:and|then|push|with|using|after|again|if)\b))"
_WORD_END = r"(?![a-z0-9_-]|[:.]\w)"
# "Create a PR description" creates no PR.
_PAPERWORK = deferred(
    r"(?:'s)?[ のを的]{0,2}(?:(?:message|description|template|body|title|summary|plan|note|script|workflow|checklist"
    r"|list|report|text|file|link|url|history|format|branch|config\w*|content|draft|build|task|verification)s?\b"
    "|描述|说明|模板|标题|草稿|信息|记录|説明|本文|文面|タイトル|テンプレート|メッセージ|下書き)"
)
_REHEARSAL = deferred(rf"{_ARGUMENTS}(?:dry[-_]?run|--help|--local\b|-x get|localhost|127\.0\.0\.1)")
_CLAUSE_END = deferred(r"[\n。，、,；;：:（）()]")


class Mention(NamedTuple):
    start: int
    end: int
    effect: Effect
    form: Form


def fold(text: str) -> str:
    """Lower case and LF, with every offset kept: İ is the one letter that would grow."""
    return text.replace("İ", "i").lower().replace("’", "'").replace("\r\n", " \n").replace("\ufeff", " ") + "\n"


class _Sequel(NamedTuple):
    """What follows a first word."""

    pattern: re.Pattern[str]
    effect: Effect
    form: Form
    clues: list[str]
    """One of them is nearby wherever it matches. Looking for them spares most patterns their compiling."""


class Vocabulary:
    """One search finds the first words, and each of those is then tried with its own sequels."""

    def __init__(self, commands: tuple[str, ...], phrases: tuple[str, ...], harmless: tuple[str, ...]) -> None:
        self._harmless = [" ".join(fold(each).split()) for each in harmless if each.strip()]
        self._sequels: dict[str, list[_Sequel]] = defaultdict(list)
        self._add_configured(commands, "command")
        self._add_configured(phrases, "english")
        for word, sequel in REQUESTS.items():
            self._add([word], sequel.replace("...", _ARGUMENTS), REMOTE_WRITE, "command")
        for effect in EFFECTS:
            for programs, words in _entries(effect.commands):
                sequel = "".join(_ARGUMENTS if word == "..." else _OPTIONS + _pattern(word) for word in words)
                self._add(programs, sequel + _WORD_END, effect, "command", *words[-1:])
            for verbs, [things] in _entries(effect.english):
                sequel = _FILLER + _pattern(things.removeprefix(".|")) + (f"|{_NO_OBJECT}" if ".|" in things else "")
                self._add(verbs, f"(?:e?s)?(?:{sequel}){_WORD_END}", effect, "english", things)
            for verbs, words in _entries(effect.unspaced):
                sequel = f"(?<![a-z]){_pattern(words[0])}(?![a-z])" if words else ""
                self._add(verbs, sequel, effect, "unspaced")
        spaced = any_of(word for word in self._sequels if word.isascii())
        self._words = deferred(rf"(?<![a-z0-9_-])(?:{spaced})(?=e?s?(?![a-z0-9-]))")
        self._unspaced_words = deferred(any_of(word for word in self._sequels if not word.isascii()))

    def _add_configured(self, entries: tuple[str, ...], form: Form) -> None:
        for first, *rest in filter(None, (fold(entry).split() for entry in entries)):
            sequel = "".join(f"{_ARGUMENTS} {re.escape(word)}" for word in rest) + _WORD_END
            self._add([first], sequel, CONFIGURED, form if first.isascii() else "unspaced")

    def _add(self, first_words: list[str], pattern: str, effect: Effect, form: Form, last_word: str = "") -> None:
        clues = [choice.replace("*", "_").strip(".").partition("_")[0] for choice in last_word.split("|")]
        sequel = _Sequel(deferred(pattern), effect, form, clues)
        for word in first_words:
            self._sequels[word].append(sequel)

    def mentions(self, text: str) -> Iterator[Mention]:
        """The text is folded."""
        unspaced = () if text.isascii() else self._unspaced_words.finditer(text)
        for word in (*self._words.finditer(text), *unspaced):
            if (mention := self._mention_at(word, text)) and not self.is_harmless(text, mention.start):
                yield mention

    def is_harmless(self, text: str, start: int) -> bool:
        line = " ".join(text[start : start + 300].partition("\n")[0].split())
        return bool(_REHEARSAL.match(text, start)) or any(each in line for each in self._harmless)

    def _mention_at(self, word: re.Match[str], text: str) -> Mention | None:
        start, end = word.span()
        # Only a command can go on in the next line.
        line, _, below = text[end : end + 400].partition("\n")
        nearby = line + below if "\\" in line[-2:] else line
        for sequel, effect, form, clues in self._sequels[word[0]]:
            if not any(clue in nearby for clue in clues):
                continue
            found = sequel.search(_rest_of_clause(text, start, end)) if form == "unspaced" else sequel.match(text, end)
            if found and (form == "command" or not _PAPERWORK.match(found.string, found.end())):
                return Mention(start, end if form == "unspaced" else found.end(), effect, form)
        return None


vocabulary = lru_cache(maxsize=8)(Vocabulary)


def _rest_of_clause(text: str, start: int, end: int) -> str:
    before, after = map(_CLAUSE_END.split, (text[max(0, start - 40) : start], text[end : end + 40]))
    return f"{before[-1]} {after[0]}"


def _entries(entries: str) -> Iterator[tuple[list[str], list[str]]]:
    """Each entry's choice of first words, and its later words."""
    return ((first.split("|"), rest) for first, *rest in filter(None, map(str.split, entries.split(","))))


def _pattern(word: str) -> str:
    choices = re.escape(word).replace(r"\|", "|").replace(r"\*", r"[^\s`]{0,200}").replace("_", "[ _-]")
    return f"(?:{choices})"


def any_of(words: Iterable[str]) -> str:
    """Grouped by first letter, which makes the search several times quicker. The longest word wins."""
    groups = groupby(sorted(words, reverse=True), key=lambda word: re.escape(word[0]))
    return "|".join(f"{first}(?:{'|'.join(re.escape(word[1:]) for word in group)})" for first, group in groups)
