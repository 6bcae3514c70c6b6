"""The line that is left behind, to say when to read the text that has moved. The wording is in occasions.toml."""

import re
import tomllib
from collections.abc import Sequence
from pkgutil import get_data
from typing import NamedTuple

from claude_lint.regexes import deferred

_DECORATION = deferred(r"\]\([^)]*+\)|[*@<>\[\]\\]|^(?:[\W_]|\d++[a-z]?\b)*[^\w`./]|[^\w`)）/.+#?]+$")
_GLOSS = deferred(r" [-—–] |—|(?<=[\w`]) ?[(（]|[:：] ")
_OCCASION = deferred(r"(?:when(?! to )|whenever|before|after|if|while) ", re.IGNORECASE)
_ACTIVITY = deferred(
    r"(?i)[a-z]*[aeiou][a-z]*ing (?:an?|the|new|to|from|with|for|on|up|in) "
    r"|(?:add|creat|writ|runn|updat|us|build)ing \w"
)
_WORD = deferred(r"[A-Za-z]++|[^\W\d_a-zA-Z]++")
_CAPITALISED = deferred(r"(?<![\w`./-])[A-Z][a-z]++(?![\w`]|\.\w)|(?<=[a-z]-)[A-Z][a-z]++\b")
_MAX_TOPICS = 5
_MAX_TOPIC_CHARS = 40
_SAMPLE_CHARS = 6_000


class _Language(NamedTuple):
    sign: str
    when: str
    pointer: str


_WORDING = tomllib.loads((get_data(__name__, "occasions.toml") or b"").decode())
_VAGUE = frozenset(_WORDING["vague"].split())
_VAGUE_UNSPACED = deferred("|".join(sorted((word for word in _VAGUE if not word.isascii()), key=len, reverse=True)))
_LANGUAGES = [_Language(**fields) for fields in _WORDING["languages"]]
_ENGLISH = _Language("", "When working on {}", "{}, read `{}`.")


def pointer(when: str, path: str) -> str:
    occasion = " ".join(when.split()).rstrip(".,:;。，、")
    own = (each for each in _LANGUAGES if re.fullmatch(re.escape(each.when).replace(r"\{\}", ".*") + ".*", occasion))
    language = next(own, None) or _language_of(occasion[-30:])
    return language.pointer.format(occasion[:1].upper() + occasion[1:], path)


def plain(title: str) -> str:
    """A heading without its number, emoji, emphasis, markup and gloss."""
    bare = _DECORATION.sub("", title[:160]).strip()
    return _GLOSS.split(bare)[0].strip() or bare or "this"


def names_an_occasion(title: str) -> bool:
    """A pointer that is made from any other heading would not be followed."""
    return bool(_telling_words(plain(title)))


def occasion_for(title: str, subtitles: Sequence[str], text: str) -> str:
    """When to read some text, in its own language."""
    prose = "\n".join(line for line in text[:_SAMPLE_CHARS].splitlines() if not line.startswith("#"))
    language, name = _language_of(prose), plain(title)
    topics = [topic for topic in dict.fromkeys(map(plain, subtitles)) if names_an_occasion(topic)]
    topics = [topic for topic in topics if len(topic) <= _MAX_TOPIC_CHARS][:_MAX_TOPICS] if topics[1:] else []
    covers = f" ({', '.join(topics)})" if topics else ""
    if language is not _ENGLISH:
        return language.when.format(name + covers)
    return _in_english(_in_lower_case(name, prose)) + _in_lower_case(covers, prose)


def _in_english(name: str) -> str:
    if _OCCASION.match(name):
        return name[0].upper() + name[1:]
    if name.lower().startswith("how to "):
        return f"When you need {name[4:]}"
    if _ACTIVITY.match(name):
        return f"Before {name[0].lower()}{name[1:]}"
    gist = " ".join(_telling_words(name))
    when = next((each["when"] for each in _WORDING["english"] if re.fullmatch(each["heading"], gist)), _ENGLISH.when)
    # "Caching rules" are for work on caching.
    topic = re.sub(r"(?i)(?: (?:rules?|conventions?|guidelines?|guide|standards?|policy|overview|notes))+$", "", name)
    is_bare = re.search(r"(?i)^(?:the|an?) |ing$|`$", topic) or not topic[-1].islower()
    return str(when.format(topic if is_bare or topic.endswith("s") else f"the {topic}"))


def _telling_words(name: str) -> list[str]:
    words = _WORD.findall(_VAGUE_UNSPACED.sub(" ", name.lower()))
    singulars = (word if word.endswith(("ss", "us")) else word.removesuffix("s") for word in words)
    return [word for word, written in zip(singulars, words, strict=True) if _VAGUE.isdisjoint((word, written))]


def _in_lower_case(title: str, prose: str) -> str:
    """A word keeps its capital only if the text writes it so in mid-sentence, and never without."""

    def as_written(word: re.Match[str]) -> str:
        is_name = re.search(rf"\b[a-z]+,? {word[0]}\b", prose) and not re.search(rf" {word[0].lower()}[ ,]", prose)
        return word[0] if is_name else word[0].lower()

    return _CAPITALISED.sub(as_written, title)


def _language_of(text: str) -> _Language:
    signs = ((each, sum(map(len, re.findall(each.sign, text)))) for each in _LANGUAGES)
    return next((each for each, chars in signs if chars > len(text) / (25 if each.sign[0] == "[" else 50)), _ENGLISH)


def slug(title: str) -> str:
    words = re.sub(r"[\W_]+", "-", plain(title).lower()).strip("-")
    stem = words if len(words) <= 40 else words[:41].rpartition("-")[0] or words[:40]
    # Where letter case does not matter, these two would load as memory.
    return f"{stem}-notes" if stem in ("claude", "agents") else stem or "notes"
