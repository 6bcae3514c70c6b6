"""The clues in one piece of a skill: code, prose, its description or its allowed tools."""

import re
from collections.abc import Iterator

from claude_lint.judgement.side_effects import cjk, english
from claude_lint.judgement.side_effects.commands import command_clue, tool_clues
from claude_lint.judgement.side_effects.scripts import Scripts
from claude_lint.judgement.side_effects.shell import commands_in
from claude_lint.judgement.side_effects.subject import Clue, Strength, Subject
from claude_lint.judgement.side_effects.vocabulary import CONFIGURED, Vocabulary, find_phrase, phrases
from claude_lint.judgement.side_effects.words import fold, letters_only, words_in

_SENTENCE = re.compile(r"(?:`[^`]{1,500}+`|e\.g\.|[^.!?。！？]|[.!?](?![\s*]|$)){1,1000}+[.!?。！？]?")
_GRANT = re.compile(r"bash\(([^():*]{1,200})")
_INJECTED = re.compile(r"!`([^`\n]+)`")


def sentences(text: str) -> Iterator[re.Match[str]]:
    return _SENTENCE.finditer(text)


class Reader:
    """Offsets, given and returned, are those of the skill's file."""

    def __init__(self, subject: Subject, vocabulary: Vocabulary) -> None:
        self._written = subject.source.text
        self._vocabulary = vocabulary
        self._scripts = Scripts(subject.read_script, vocabulary)
        self.text = fold(self._written).replace("\r\n", " \n").replace("\r", "\n").replace("\ufeff", " ") + "\n"
        self._letters = letters_only(self.text)
        self._has_cjk = cjk.has_cjk(self.text)

    def may_match(self, start: int, end: int) -> bool:
        if self._vocabulary.may_match(self._letters[start:end].split()):
            return True
        if not self._has_cjk:
            return False
        text = self.text[start:end]
        return not text.isascii() and (
            cjk.may_match(text) or any(each in text for each in self._vocabulary.own_phrases)
        )

    def is_lower(self, offset: int) -> bool:
        return not self._written[offset].isupper()

    def tools(self, start: int, end: int) -> Iterator[Clue]:
        text = self.text[start:end]
        for clue in tool_clues(text) if "mcp__" in text else ():
            if not self._vocabulary.is_harmless(text[clue.start : clue.end]):
                yield clue.moved(start)

    def shell(self, start: int, end: int) -> Iterator[Clue]:
        written = self._written[start:end]
        for command in commands_in(self.text[start:end]):
            clue = command_clue(command, self._vocabulary) or self._scripts.clue(command, written)
            if clue and not _warns_off(command.comment):
                yield clue.moved(start)

    def code(self, start: int, end: int) -> Iterator[Clue]:
        yield from self.shell(start, end)
        yield from self.tools(start, end)

    def grants(self, start: int, end: int) -> Iterator[Clue]:
        for grant in _GRANT.finditer(self.text, start, end):
            yield from self.shell(*grant.span(1))
        yield from self.tools(start, end)

    def injected(self, start: int, end: int) -> Iterator[Clue]:
        """The client runs these itself, whatever the words around them say."""
        for command in _INJECTED.finditer(self.text, start, end):
            yield from self.shell(*command.span(1))

    def prose(self, start: int, end: int, *, describes_itself: bool = False) -> Iterator[Clue]:
        for sentence in _SENTENCE.finditer(self.text, start, end):
            if not self.may_match(*sentence.span()):
                continue
            if self._has_cjk and cjk.has_cjk(sentence[0]):
                yield from self._cjk(sentence[0], sentence.start())
            else:
                yield from self._english(sentence[0], sentence.start(), describes_itself)

    def _cjk(self, sentence: str, offset: int) -> Iterator[Clue]:
        for start, end in cjk.code_to_run(sentence):
            yield from self.code(offset + start, offset + end)
        if self._vocabulary.is_harmless(sentence):
            return
        yield from (clue.moved(offset) for clue in cjk.actions(sentence))
        for phrase in self._vocabulary.own_phrases:
            if (at := find_phrase(sentence, phrase)) >= 0 and not cjk.is_disowned(sentence.replace(phrase, " ")):
                yield Clue(at, at + len(phrase), CONFIGURED, Strength.PROSE).moved(offset)

    def _english(self, sentence: str, offset: int, describes_itself: bool) -> Iterator[Clue]:
        is_rehearsed = phrases("stance", "rehearsals").found_in(sentence.replace("`", " "))
        for clause in english.instructions(sentence):
            if describes_itself:
                clause.words[0] = english.base_form(clause.words[0])
            for start, end in english.code_to_run(clause):
                yield from self.code(offset + start, offset + end)
            start, end = clause.spans[0][0], clause.spans[-1][1]
            if self._vocabulary.is_harmless(sentence[start:end]):
                continue
            if not is_rehearsed and (clue := english.action(clause)):
                yield clue.moved(offset)
            for phrase in self._vocabulary.own_phrases:
                if words_in(" ".join(clause.words))[: len(words_in(phrase))] == words_in(phrase) and phrase.isascii():
                    yield Clue(start, end, CONFIGURED, Strength.PROSE).moved(offset)


def _warns_off(comment: str) -> bool:
    opening = " ".join(comment.lstrip("# ").split()[:2])
    return phrases("stance", "prohibitions").found_in(opening) and not opening.startswith("if")
