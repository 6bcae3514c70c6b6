"""Claude's token counts: normalise, mark word edges and case, take the cheapest tiling.

No piece crosses white space or, contractions aside, a run of one character class. So each distinct
chunk between white space is priced once, and each distinct run is tiled once.
"""

import unicodedata
from functools import lru_cache
from itertools import pairwise

from claude_lint.regexes import deferred
from claude_lint.tokens.characters import BARE, DIGIT, LETTER, ClassTable, normalise
from claude_lint.tokens.vocabulary import REMEMBERED, Vocabulary

OPEN, CLOSE, SHIFT, CAPS = "\x01\x02\x03\x04"

_GAPS = deferred("([ \t\n\u3000]+)")
_RUNS = deferred("L+|P+|D+|S[SV]*|N[NV]*|[BV]+")
_CONTRACTIONS = {"s", "t", "d", "m", "ll", "re", "ve"}
_CURLY_QUOTES = str.maketrans("‘’“”", "''\"\"")
_CLASSES = ClassTable()


class ClaudeCounter:
    def __init__(self, name: str) -> None:
        self._vocabulary = Vocabulary(name)
        self._is_legacy = name == "claude-legacy"
        self._priced = lru_cache(REMEMBERED)(self._price)

    def count(self, text: str) -> int:
        """Line breaks at the end are free, as they are at the end of a message."""
        text = normalise(text.translate(_CURLY_QUOTES) if self._is_legacy else text).rstrip("\n")
        parts = ["", *_GAPS.split(text), ""]
        total, was_closed = 0, False
        for (before, after), chunk in zip(pairwise(parts[::2]), parts[1::2], strict=True):
            tokens, opens, closes = self._priced(chunk, before[-1:] == " ", after[:1] == " " and after[:2] != "  ")
            # A single space between two marked edges is implied by them.
            if before and not (before == " " and was_closed and opens):
                tokens += self._vocabulary.tokens(before)
            total += tokens
            was_closed = closes
        return total

    def _price(self, chunk: str, follows_space: bool, precedes_space: bool) -> tuple[int, bool, bool]:
        """The chunk's tokens, and whether its two edges are marked."""
        marked = self._mark(chunk, follows_space, precedes_space) or [""]
        return sum(map(self._vocabulary.tokens, marked)), OPEN in marked[0][:2], marked[-1].endswith(CLOSE)

    def _mark(self, chunk: str, follows_space: bool, precedes_space: bool) -> list[str]:
        classes = chunk.translate(_CLASSES)
        marked: list[str] = []
        for run in _RUNS.finditer(classes):
            start, end = run.span()
            text = chunk[start:end]
            if classes[start] != LETTER:
                quotes_a_word = text == "'" and classes[end : end + 1] == LETTER
                opens = follows_space and start == 0 and _takes_mark(classes[0]) and not quotes_a_word
                closes = precedes_space and end == len(chunk) and _takes_mark(classes[-1])
                marked.append((OPEN if opens else "") + text + (CLOSE if closes else ""))
            elif text in _CONTRACTIONS and marked[-1:] == ["'"] and not _is_marked_at(classes, start - 2):
                marked[-1] += text + CLOSE
            else:
                marked.append(self._mark_word(text))
        return marked

    def _mark_word(self, word: str) -> str:
        lower = word.lower()
        if lower != word and "ẞ" not in word and word[0] != "İ":
            if self._is_legacy and len(word) >= 4 and all(_is_plain_capital(letter) for letter in word):
                return CAPS + OPEN + lower.replace("ς", "σ") + CLOSE
            tail = word[1:].replace("İ", "")
            if word[0] != lower[0] and tail == tail.lower():
                return SHIFT + OPEN + lower[0] + word[1:] + CLOSE
        return OPEN + word + CLOSE


def _takes_mark(character_class: str) -> bool:
    return character_class not in (DIGIT, BARE, LETTER)


def _is_marked_at(classes: str, index: int) -> bool:
    return index >= 0 and _takes_mark(classes[index])


def _is_plain_capital(letter: str) -> bool:
    return letter != "İ" and letter != letter.lower() and unicodedata.category(letter) != "Lt"
