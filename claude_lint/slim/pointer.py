"""The line that is left behind, to say when to read the text that has moved. The wording is in occasions.toml."""

import re
import tomllib
from collections.abc import Sequence
from pkgutil import get_data
from typing import NamedTuple

from claude_lint.caches import project_cache
from claude_lint.regexes import deferred

_DECORATION = deferred(r"\]\([^)]*+\)|[*@<>\[\]\\]|^(?:[\W_]|\d++[a-z]?\b)*[^\w`./]|[^\w`)）/.+#?]+$")
_GLOSS = deferred(r" [-—–] |—|(?<=[\w`]) ?[(（]|: |：")
_OCCASION = deferred(r"(?:when(?! to )|whenever|before|after|if|while) ", re.IGNORECASE)
_OWN_OCCASION = deferred(
    r"(?:#[^\n]*\s+)((?:When|Before|Whenever) [\w /-]{10,80})(?:, (?!or |and |\w+(?:,| or | and ))|:)"
)
_ACTIVITY = deferred(
    r"(?i)[a-z]*[aeiou][a-z]*ing (?:an?|the|new|to|from|with|for|on|up|in) "
    r"|(?:add|creat|writ|runn|updat|us|build|debugg)ing \w"
)
_KIND_OF_TEXT = deferred(
    r"(?i)(?:(?: &| and)? (?:rules?|conventions?|guidelines?|guide|standards?|overview|reference))+$"
)
_WORD = deferred(r"[A-Za-z]++|[^\W\d_a-zA-Z]++")
_CAPITALISED = deferred(r"(?<![\w`./-])(?:[A-Z][a-z]++|[A-Z]{6,})(?![\w`]|\.\w)|(?<=[a-z]-)[A-Z][a-z]++\b")
_PLAIN_TOPIC = deferred(r"[A-Za-z][A-Za-z&/ -]{2,32}")
_CODE = deferred(r"(?s)```.*?(?:```|\Z)|`[^`\n]*+`")
_ENGLISH_SIGN = deferred(r"(?i)\b(?:the|and|with|is|are|use|of|to)\b")
_WORDS_PER_ENGLISH_SIGN = 40
_MAX_TOPICS = 6
_SAMPLE_CHARS = 6_000


class Language(NamedTuple):
    code: str
    sign: str
    share: float
    when: str
    pointer: str
    heading: str


_WORDING = tomllib.loads((get_data(__name__, "occasions.toml") or b"").decode())
_VAGUE = frozenset(_WORDING["vague"].split())
_VAGUE_UNSPACED = deferred("|".join(sorted((word for word in _VAGUE if not word.isascii()), key=len, reverse=True)))
_LANGUAGES = [Language(**fields) for fields in _WORDING["languages"]]
_ENGLISH = Language("en", "", 0, "When working on {}", "{}, read `{}`.", "Read when needed")


def pointer(when: str, path: str) -> str:
    occasion = " ".join(when.split()).rstrip(".,:;。，、")
    return _language_of_occasion(occasion).pointer.format(occasion[:1].upper() + occasion[1:], path)


def index_heading(text: str) -> str:
    """For the pointers to whole files, at the end of that text."""
    return (language_of(text) or _ENGLISH).heading


def plain(title: str) -> str:
    """A heading without its number, emoji, emphasis, markup and gloss."""
    return next(iter(parts_of(title)), "this")


def parts_of(title: str) -> list[str]:
    """What stands before and after its dashes, colons and brackets."""
    parts = (part.strip(" )）") for part in _GLOSS.split(_DECORATION.sub("", title[:160])))
    return [part for part in parts if part]


def names_an_occasion(title: str) -> bool:
    """A pointer that is made from any other heading would not be followed."""
    return bool(telling_words(plain(title)))


def telling_words(name: str) -> list[str]:
    words = _WORD.findall(_VAGUE_UNSPACED.sub(" ", name.lower()))
    singulars = (word if word.endswith(("ss", "us")) else word.removesuffix("s") for word in words)
    return [word for word, written in zip(singulars, words, strict=True) if _VAGUE.isdisjoint((word, written))]


def occasion_for(title: str, subtitles: Sequence[str], text: str, language: Language | None = None) -> str:
    """When to read some text. The author's own opening words are best, and next the heading."""
    sample, name = _CODE.sub("", text[:_SAMPLE_CHARS]), plain(title)
    language = language or language_of(sample) or _ENGLISH
    if language is _ENGLISH and (own := _OWN_OCCASION.match(text)) and not _known_occasion(name).get("task"):
        return own[1]
    when = str(_known_occasion(name).get(language.code, language.when))
    topics = [topic for topic in dict.fromkeys(map(plain, subtitles)) if names_an_occasion(topic)]
    topics = [topic for topic in topics if _PLAIN_TOPIC.fullmatch(topic)][:_MAX_TOPICS]
    if language is not _ENGLISH:
        return when.format(name)
    prose = "\n".join(line for line in sample.splitlines() if not line.startswith("#"))
    covers = _in_lower_case(f" ({', '.join(topics)})", prose) if topics[1:] else ""
    return _in_english(_in_lower_case(name, prose), when) + covers


def is_a_task(title: str) -> bool:
    name = plain(title)
    return bool(_known_occasion(name).get("task") or _OCCASION.match(name) or _ACTIVITY.match(name))


def is_known(title: str) -> bool:
    """Whether it is a kind of heading that has an occasion of its own."""
    return bool(_known_occasion(plain(title)))


@project_cache(16)
def language_of(text: str) -> Language | None:
    """None for one that no pointer can be written in."""
    sample = _CODE.sub("", text[: 5 * _SAMPLE_CHARS])
    signs = (each for each in _LANGUAGES if sum(map(len, re.findall(each.sign, sample))) > each.share * len(sample))
    # Tables and short items lack the small words, even in English.
    sentences = " ".join(line for line in sample.splitlines() if len(line.split()) >= 10 and "|" not in line)
    is_english = len(sentences.split()) < _WORDS_PER_ENGLISH_SIGN * (len(_ENGLISH_SIGN.findall(sentences)) + 2)
    return next(signs, _ENGLISH if is_english else None)


def _known_occasion(name: str) -> dict[str, str]:
    gist = " ".join(telling_words(name))
    return next((each for each in _WORDING["occasions"] if re.fullmatch(each["heading"], gist)), {})


def _in_english(name: str, when: str) -> str:
    if _OCCASION.match(name):
        return name[0].upper() + name[1:]
    if name.lower().startswith("how to "):
        return f"When you need {name[4:]}"
    if _ACTIVITY.match(name):
        return f"{'When' if name.lower().startswith(('work', 'us', 'debug')) else 'Before'} {name[0].lower()}{name[1:]}"
    if name.lower().startswith(("how ", "where ", "what ", "why ", "when ")):
        return f"When you need to know {name.rstrip('?')}"
    topic = _KIND_OF_TEXT.sub("", name)
    first, last = topic.split()[0], topic.split()[-1]
    takes_article = last in _WORDING["countable"].split() and first.lower() not in ("the", "a", "an", "our")
    return when.format(f"the {topic}" if takes_article else topic)


def _in_lower_case(title: str, prose: str) -> str:
    """A word keeps its capital only if the text writes it so in mid-sentence, and never without."""

    def as_written(word: re.Match[str]) -> str:
        is_name = re.search(rf"\b[a-z]+,? {word[0]}\b", prose) and not re.search(rf" {word[0].lower()}[ ,]", prose)
        return word[0] if is_name else word[0].lower()

    return _CAPITALISED.sub(as_written, title)


def _language_of_occasion(when: str) -> Language:
    """That of our own wording, or else of the words that someone gave."""
    ours = (each for each in _LANGUAGES for wording in _wordings(each) if re.fullmatch(wording, when))
    return next(ours, None) or (not _OCCASION.match(when) and language_of(when[-40:])) or _ENGLISH


def _wordings(language: Language) -> list[str]:
    known = (each[language.code] for each in _WORDING["occasions"] if language.code in each)
    return [re.escape(wording).replace(r"\{\}", ".*") for wording in (language.when, *known)]


def slug(title: str) -> str:
    words = re.sub(r"[\W_]+", "-", plain(title).lower()).strip("-")
    stem = words if len(words) <= 40 else words[:41].rpartition("-")[0] or words[:40]
    # Where letter case does not matter, these two would load as memory.
    return f"{stem}-notes" if stem in ("claude", "agents") else stem or "notes"
