"""What the surroundings of a passage make of it: an instruction, an aside, or something not for Claude to do."""

from enum import Enum

from claude_lint.judgement.side_effects import cjk
from claude_lint.judgement.side_effects.outline import Passage
from claude_lint.judgement.side_effects.reading import sentences
from claude_lint.judgement.side_effects.vocabulary import phrases, simplified, word_set
from claude_lint.judgement.side_effects.words import words_in

_LEAD_IN_LENGTH = 300


class Standing(Enum):
    INSTRUCTION = "instruction"
    ASIDE = "aside"
    DISOWNED = "disowned"


def standing(passage: Passage, text: str) -> Standing:
    headings = [_without_brackets(heading) for heading in passage.headings[1:]]
    if any(_has("forbidding_headings", heading) for heading in headings):
        return Standing.DISOWNED
    introduced = passage
    for _ in range(3):
        if not (lead_in := introduced.lead_in):
            break
        if _disowns(text[max(lead_in.start, lead_in.end - _LEAD_IN_LENGTH) : lead_in.end]):
            return Standing.DISOWNED
        introduced = lead_in
    if passage.kind == "row" or any(_has("aside_headings", heading) for heading in headings):
        return Standing.ASIDE
    return Standing.INSTRUCTION


def _has(cues: str, text: str) -> bool:
    return phrases("stance", cues).found_in(text) or phrases("stance", cues).found_in(simplified(text))


def _without_brackets(text: str) -> str:
    """In "Push (never with --force):", the brackets forbid something else."""
    first, *rest = text.replace("（", "(").replace("）", ")").split("(")
    return " ".join([first, *(part.partition(")")[2] for part in rest)])


def _disowns(lead_in: str) -> bool:
    lead_in = lead_in.strip()
    is_label = lead_in.startswith("**") and lead_in.endswith("**")
    if not (is_label or lead_in.rstrip("* ").endswith((":", "："))):
        return False
    last = _without_brackets([sentence[0] for sentence in sentences(lead_in)][-1])
    if cjk.has_cjk(last):
        return cjk.is_disowned(last.rpartition("，")[2].rpartition("、")[2])
    last = " ".join(last.split("`")[::2]).replace("—", ";").rpartition(";")[2]
    clauses = [words for clause in last.split(",") if (words := words_in(clause))]
    main = [words for words in clauses if words[0] not in word_set("english", "conditions") or "example" in words]
    return any(
        phrases("stance", "prohibitions").among(words[:4]) or phrases("stance", "others").among(words) for words in main
    ) or any(mark in last for mark in "❌🚫⛔")


def informs(description: str) -> bool:
    """Whether a description is that of reference material."""
    return _has("reference", description)
