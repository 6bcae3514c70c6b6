"""Whether the words around a name say that it need not exist."""

import re
from functools import cache
from itertools import takewhile
from pkgutil import get_data
from typing import NamedTuple

from claude_lint.judgement.references.reference import Form, Reference, Scene
from claude_lint.regexes import deferred

_SENTENCE_REACH = 400
_LEAD_REACH = 4_000
_ITEM = deferred(r"^[ \t>]*+(?:[-*+] |\d++[.)] |\||#|```|\r?$)", re.MULTILINE)
_HEADING = deferred(r"#{1,6} ")
_SENTENCE_END = deferred(r"(?<!e\.g)(?<!i\.e)[.!?][*)]*+\s|。")
_CODE_OR_PATH = deferred(r"`[^`\n]*+`|(?<![^\s(\[])[\w.@-]*+/[^\s)]*+", re.ASCII)
_MARKUP = deferred(r"\*\*|^[ \t]*+>", re.MULTILINE)
_WORD_BREAK = deferred(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[_./-]")


class Surroundings(NamedTuple):
    """In lower case, with `_` for code and paths, whose words are not the writer's."""

    before: str
    after: str
    """The rest of its sentence, table row or line of code."""
    lead: str
    """The heading above, and what introduces its list, table or fence."""
    is_code: bool

    @property
    def allow_absence(self) -> bool:
        """They call it optional, foreign, an example, or something to be made."""
        is_made = _says("made", self.before) or _says("made_after", self.after)
        is_example = _says("example", self.before) or _says("disowning_lead", self.lead)
        return is_made or is_example or self.is_conditional or _says("optional", " ".join(self[:3]))

    @property
    def is_record(self) -> bool:
        """It is a dated note, or a step that has been ticked off."""
        return _says("record", " ".join(self[:3]))

    @property
    def is_conditional(self) -> bool:
        return _says("conditional", " ".join(self[:3]))

    @property
    def excuse_pointer(self) -> bool:
        """Its occasion and its heading may hold any word, as in "Before you create an optional field, read ..."."""
        clause = self._replace(before=re.split("[,，、]", self.before)[-1], lead="")
        return self._replace(lead="").is_conditional or clause.allow_absence or clause.deny

    @property
    def deny(self) -> bool:
        return _says("gone", " ".join(self[:3])) or _says("denied", self.before[-80:])

    @property
    def assert_presence(self) -> bool:
        """By its form: a command, an entry of a list or table, a sentence that says where, or present-tense English.

        Any other sentence may be the story of its removal, in a language that we cannot read.
        """
        sentence = f"{self.before}_{self.after}"
        is_entry = _says("opening", self.before) and _says("describing", self.after)
        is_present = _says("english", sentence) and not _says("past", sentence)
        return self.is_code or is_entry or is_present or _says("pointing", self.before)

    @property
    def doubt(self) -> bool:
        """There is some hint that it is an illustration, such as quoted speech, or a story, or is yet to be written."""
        if not self.is_code and (self.before.count('"') % 2 or _says("past", self.before.partition(" ")[0])):
            return True
        texts = (self.before, self.lead) if self.is_code else self[:3]  # in code, a comment follows
        return any(_says(topic, text) for topic in ("denied", "made", "example", "doubtful") for text in texts)


def surroundings(scene: Scene, reference: Reference) -> Surroundings:
    body, start, end, piece = scene.body, reference.start, reference.end, scene.piece_at(reference.start)
    before = body[max(piece.start, start - _SENTENCE_REACH) : start]
    after = body[end : min(piece.end, end + _SENTENCE_REACH)]
    above, _, line = before.rpartition("\n")
    rest_of_line = after.partition("\n")[0]
    if piece.language is not None:
        comments = [row for row in above.replace("\r", "").rpartition("\n\n")[2].split("\n") if row.startswith("#")]
        lead = _words(f"{''.join(comments[-1:])} {_lead(scene, start)}")
        return Surroundings(_words(line), _words(rest_of_line), lead, is_code=True)
    item = max((match.start() for match in _ITEM.finditer(before + "_")), default=0)
    following = _ITEM.search(after, len(rest_of_line) + 1)
    before, after = before[item:], after[: following.start() if following else None]
    if line.count("`") % 2:
        before, after = before.rpartition("`")[0], after.partition("`")[2]
    before, after = _SENTENCE_END.split(_words(before))[-1], _SENTENCE_END.split(_words(after))[0]
    return Surroundings(before, after, _words(_lead(scene, start)), is_code=reference.form is Form.RUN)


def is_placeholder(name: str, *, counts_generic: bool = True) -> bool:
    words = _WORD_BREAK.sub(" ", name).lower()
    return _says("placeholder", words) or (counts_generic and _says("generic", words))


def _lead(scene: Scene, offset: int) -> str:
    start = max(0, offset - _LEAD_REACH)
    prose = (piece for piece in scene.pieces if piece.language is None and piece.end > start)
    text = "".join(scene.body[max(piece.start, start) : min(piece.end, offset)] for piece in prose)
    *above, own = text.split("\n")
    top = max((number for number, line in enumerate(above) if _HEADING.match(line)), default=-1)
    heading, lines = above[top] if top >= 0 else "", above[top + 1 :]
    if own.startswith("|"):
        return " ".join([heading, *[*takewhile(lambda line: line.startswith("|"), reversed(lines))][-1:]])
    # Code and an indented line go with what stands before them, and a list with a colon or a label in bold.
    is_nested = scene.piece_at(offset).language is not None or own.startswith((" ", "\t"))
    outer = [line.rstrip() for line in lines if line[:1].strip()]
    opening = next((line for line in reversed(outer) if not _ITEM.match(line)), "")
    if not (opening.rstrip("*_").endswith((":", "：")) or (opening.startswith("**") and opening.endswith("**"))):
        opening = "".join(outer[-1:]) if is_nested else ""
    return f"{heading} {_SENTENCE_END.split(opening)[-1] if is_nested or _ITEM.match(own + '_') else ''}"


def _words(text: str) -> str:
    return " ".join(_MARKUP.sub("", _CODE_OR_PATH.sub("_", text)).lower().split())


def _says(topic: str, text: str) -> bool:
    return bool(_pattern(topic).search(text))


@cache
def _pattern(topic: str) -> re.Pattern[str]:
    return re.compile("|".join(_vocabulary()[topic]))


@cache
def _vocabulary() -> dict[str, list[str]]:
    import tomllib

    return tomllib.loads((get_data(__name__, "hedges.toml") or b"").decode())
