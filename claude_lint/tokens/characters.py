"""How Claude's tokenizer normalises text and classes characters, as ctok measured it."""

import unicodedata

from claude_lint.regexes import deferred

# One letter for each class, so that a regular expression can find the runs in a translated string.
LETTER, PUNCTUATION, SYMBOL, NUMERAL, DIGIT, BARE, SELECTOR = "LPSNDBV"

_DROPPED = deferred("[\x01-\x08\x0b-\x1f\x7f-\x9f\ue000-\uf8ff]")
_ASCII_CONTROLS = {0: " ", **dict.fromkeys((*range(1, 9), *range(11, 32), 127))}
_SPACES = deferred("[\0\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f]")
_SURROGATES = deferred("[\ud800-\udfff]")
_JOINING_PUNCTUATION = "—»«•°„–−£§€…√→（№†└│།·─═█"
_BARE_SYMBOLS = "〄〒〓〠〶〷〾〿"
_LETTER_SYMBOLS = ((0x16EE, 0x16F0), (0x2160, 0x2188), (0x24B6, 0x24E9), (0xA6E6, 0xA6EF))
# Han, Hangul and their iteration marks: letters that form no words.
_IDEOGRAPHS = (
    (0x3005, 0x3006),
    (0x3031, 0x3035),
    (0x303B, 0x303C),
    (0x3400, 0x4DBF),
    (0x4E00, 0x9FFF),
    (0xAC00, 0xD7A3),
    (0xF900, 0xFAFF),
)


def normalise(text: str) -> str:
    if text.isascii():
        return text.translate(_ASCII_CONTROLS)
    text = _DROPPED.sub("", unicodedata.normalize("NFC", _SURROGATES.sub("\ufffd", text)))
    return _SPACES.sub(" ", text).replace("\u0e4d\u0e32", "\u0e33")


class ClassTable(dict[int, str]):
    """For `str.translate`. It fills itself as characters are met."""

    def __missing__(self, code: int) -> str:
        self[code] = _class_of(chr(code))
        return self[code]


def _class_of(character: str) -> str:
    code, category = ord(character), unicodedata.category(character)
    if code < 0x80:
        return LETTER if character.isalpha() else DIGIT if character.isdigit() else PUNCTUATION
    if code > 0xFFFF or _within(code, _IDEOGRAPHS) or character in _BARE_SYMBOLS:
        return BARE
    if category[0] == "L" or _within(code, _LETTER_SYMBOLS):
        return LETTER
    if character in _JOINING_PUNCTUATION:
        return PUNCTUATION
    if category[0] == "M":
        return _class_of_mark(character)
    if category in ("Nd", "No"):
        return NUMERAL
    is_ideographic_stop = 0x3001 <= code <= 0x303F and category[0] == "P"
    return SYMBOL if (category[0] in "PS" or category in ("Cf", "Cn")) and not is_ideographic_stop else BARE


def _class_of_mark(mark: str) -> str:
    if "\ufe00" <= mark <= "\ufe0f":
        return SELECTOR
    import regex  # the standard library does not know the Alphabetic property

    return LETTER if regex.match(r"\p{Alphabetic}", mark) else SYMBOL


def _within(code: int, ranges: tuple[tuple[int, int], ...]) -> bool:
    return any(low <= code <= high for low, high in ranges)
