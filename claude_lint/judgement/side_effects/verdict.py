"""Weighing a skill's clues."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from types import MappingProxyType

from claude_lint.judgement.side_effects.context import Standing, informs, standing
from claude_lint.judgement.side_effects.outline import Passage, passages
from claude_lint.judgement.side_effects.reading import Reader, sentences
from claude_lint.judgement.side_effects.subject import Clue, SideEffect, Strength, Subject
from claude_lint.judgement.side_effects.vocabulary import COMMIT, extended, phrases, word_set
from claude_lint.judgement.side_effects.words import words_in

# Far beyond any real skill. They bound the time that a hostile file can take.
_LONGEST_PASSAGE = 20_000
_MOST_PASSAGES = 2_000


def find_side_effect(subject: Subject, extra: Mapping[str, Sequence[str]] = MappingProxyType({})) -> SideEffect | None:
    """`extra` adds to the vocabulary: plain word sequences under "commands", "phrases" and "harmless"."""
    reader = Reader(subject, extended(*(tuple(extra.get(key, ())) for key in ("commands", "phrases", "harmless"))))
    purpose = _purpose(subject, reader)
    declared = [clue for clue in reader.prose(*purpose, describes_itself=True) if clue.strength > Strength.HINT]
    if tools := subject.allowed_tools:
        granted = reader.grants(tools.start, min(tools.end, tools.start + _LONGEST_PASSAGE))
        declared += [clue._replace(strength=Strength.PROSE) for clue in granted]
    is_reference = not declared and (not subject.user_invocable or informs(reader.text[slice(*purpose)]))
    clues = []
    for clue in _body_clues(reader, subject.body_start, is_reference):
        clues.append(clue)
        if _rank(clue) == (Strength.COMMAND, True):
            break
    best = max([*clues, *declared], key=_rank, default=None)
    if not best or best.strength == Strength.HINT:
        return None
    line_end = reader.text.index("\n", best.start)
    length = len(reader.text[best.start : min(best.end, line_end)].rstrip(" \\、。*"))
    return SideEffect(subject.source.span(best.start, best.start + length), best.effect, best.script)


def _rank(clue: Clue) -> tuple[Strength, bool]:
    """What leaves the machine convinces more than a commit."""
    return clue.strength, clue.effect != COMMIT


def _purpose(subject: Subject, reader: Reader) -> tuple[int, int]:
    """The part of the description that says what the skill does, as against when to use it."""
    if not subject.description:
        return 0, 0
    start = subject.description.start
    text = reader.text[start : min(subject.description.end, start + _LONGEST_PASSAGE)]
    content = text.lstrip("\"'>|+- \n")
    start += len(text) - len(content)
    content = content.rstrip("\"' \n")
    for sentence in sentences(content):
        if phrases("stance", "occasions").length_at(words_in(sentence[0]), 0):
            return start, start + sentence.start()
    return start, start + len(content)


def _body_clues(reader: Reader, start: int, is_reference: bool) -> Iterator[Clue]:
    candidates = (passage for passage in passages(reader.text, start) if reader.may_match(passage.start, passage.end))
    for passage in islice(candidates, _MOST_PASSAGES):
        passage = passage._replace(end=min(passage.end, passage.start + _LONGEST_PASSAGE))
        if passage.kind != "code":
            yield from reader.injected(passage.start, passage.end)
        clues = list(_clues_in(passage, reader))
        if clues and standing(passage, reader.text) is Standing.INSTRUCTION:
            yield from (
                clue for clue in clues if not is_reference or (clue.strength == Strength.COMMAND and _is_step(passage))
            )


def _is_step(passage: Passage) -> bool:
    heading = words_in(passage.headings[-1])[:1] if passage.headings else []
    is_numbered = any(word in ("step", "phase") or word[0].isdigit() for word in heading)
    return is_numbered or "step" in (passage.kind, passage.lead_in and passage.lead_in.kind)


def _clues_in(passage: Passage, reader: Reader) -> Iterator[Clue]:
    start, end = passage.start, passage.end
    if passage.kind == "code":
        if not passage.language or passage.language in word_set("shell", "languages"):
            yield from reader.shell(start, end)
        if passage.language not in ("yaml", "yml", "json", "markdown", "md"):
            yield from reader.tools(start, end)
        return
    yield from reader.prose(start, end)
    # Indented code, and steps that are a command without backticks.
    if passage.kind != "heading" and "`" not in reader.text[start:end]:
        yield from (clue for clue in reader.shell(start, end) if clue.start == start and reader.is_lower(start))
