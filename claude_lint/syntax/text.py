"""String operations in which JavaScript, or a terminal, differs from Python."""

import unicodedata

from claude_lint.regexes import deferred

_JS_WHITESPACE = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000\ufeff" + "".join(map(chr, range(0x2000, 0x200B)))
_PUNCTUATION_ORDER = {ord(mark): rank for rank, mark in enumerate(" _-,;:!?.'\"()[]{}@*/\\&#%`^+<=>|~$")}
_NOT_ASCII = deferred(r"[^\0-\x7f]")


def trim(text: str) -> str:
    return text.strip(_JS_WHITESPACE)


def utf16_length(text: str) -> int:
    return len(text.encode("utf-16-le", "surrogatepass")) // 2


def utf16_prefix(text: str, length: int) -> str:
    return text[:length].encode("utf-16-le", "surrogatepass")[: 2 * length].decode("utf-16-le", "ignore")


def collation_key(name: str) -> tuple[str, str]:
    """Close to `localeCompare`: punctuation, then digits, then letters regardless of case."""
    return name.lower().translate(_PUNCTUATION_ORDER), name.swapcase()


def display_width(text: str) -> int:
    return len(text) + sum(_width(character) - 1 for character in _NOT_ASCII.findall(text))


def _width(character: str) -> int:
    if unicodedata.category(character) in ("Mn", "Me", "Cf"):
        return 0
    return 2 if unicodedata.east_asian_width(character) in "WF" else 1
