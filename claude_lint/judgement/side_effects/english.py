"""Which clauses of an English sentence are instructions, and what they ask for."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from claude_lint.judgement.side_effects.subject import Clue, Strength
from claude_lint.judgement.side_effects.vocabulary import patterns, phrases, word_set

_TOKEN = re.compile(
    r"`[^`]++`|(?:pull|merge)[ -]requests?\b|->|(?<= )--?(?= )|[\w$~#@./{}-]*\w(?:'\w++)?|[,;:()+&|→—–\"“”?]", re.ASCII
)
_FRESH_STARTS = frozenset({";", ":", "→", "->", "—", "–", "-", "--", "|", "but", "then"})
_JOINS = frozenset({",", "and", "or", "+", "&", "(", ")"})
_OBJECT_REACH = 7

Mood = Literal["open", "instruction", "statement", "disowned"]


class Clause(NamedTuple):
    words: list[str]
    """From the verb on. A code span is one word, with its backticks."""
    spans: list[tuple[int, int]]
    joined_by: str
    mood_before: Mood
    ended_by: str


def instructions(sentence: str) -> Iterator[Clause]:
    """The clauses that no prohibition, quotation or other subject governs."""
    mood: Mood = "open"
    is_embedded = False
    for joined_by, tokens, ended_by in _clauses(sentence):
        words = [_normal(token[0]) for token in tokens]
        if joined_by in _FRESH_STARTS and (mood != "disowned" or joined_by in (";", "but", "—")):
            mood, is_embedded = ("statement" if joined_by == "then" and mood == "statement" else _fresh(mood)), False
        first = phrases("english", "openers").skip(words)
        while first < len(words) and words[first][0].isdigit():
            first += 1
        words = words[first:]
        if not words:
            continue
        if words[0] in word_set("english", "conditions") and words[:2] != ["for", "example"]:
            continue
        owned = _owned_length(words)
        if owned and mood in ("open", "instruction") and not is_embedded and ended_by != "?":
            yield Clause(words[:owned], [token.span() for token in tokens[first:]], joined_by, mood, ended_by)
        if joined_by != "(":
            mood = _mood_after(mood, words, owned)
            is_embedded = ended_by != "," and (is_embedded or _embeds(words))


def _fresh(mood: Mood) -> Mood:
    return mood if mood == "instruction" else "open"


def _normal(word: str) -> str:
    return "pull-request" if word.startswith(("pull ", "pull-r", "merge ", "merge-r")) else word


def _clauses(sentence: str) -> Iterator[tuple[str, list[re.Match[str]], str]]:
    tokens: list[re.Match[str]] = []
    joined_by = ""
    is_quoted = False
    for token in _TOKEN.finditer(sentence):
        word = token[0]
        if word in '"“”':
            is_quoted = not is_quoted
        elif is_quoted:
            continue
        elif word in _JOINS or word in _FRESH_STARTS or word == "?":
            yield joined_by, tokens, word
            joined_by, tokens = word, []
        else:
            tokens.append(token)
    yield joined_by, tokens, ""


def _owned_length(words: list[str]) -> int:
    """How many words come before a prohibition, or a sign that somebody else acts."""
    prohibitions, others = phrases("stance", "prohibitions"), phrases("stance", "others")
    if not (prohibitions.among(words) or others.among(words)):
        return len(words)
    return next(at for at in range(len(words)) if prohibitions.length_at(words, at) or others.length_at(words, at))


def _embeds(words: list[str]) -> bool:
    embeddings = word_set("english", "embeddings")
    return any(
        word in embeddings and (word != "to" or is_verb(following))
        for word, following in zip(words[1:], [*words[2:], ""], strict=False)
    )


def _mood_after(mood: Mood, words: list[str], owned: int) -> Mood:
    is_order = is_verb(words[0]) or words[0].startswith("`")
    if owned < len(words) and not (is_order and owned > 1 and words[owned] in ("no", "not", "without", "output")):
        return "disowned"
    if mood != "open":
        return mood
    return "instruction" if is_order else "statement"


def is_verb(word: str) -> bool:
    return word in word_set("english", "verbs") or word in patterns("english")


def base_form(verb: str) -> str:
    """A description says "Creates" where a step says "Create"."""
    return next((form for form in (verb.removesuffix("s"), verb.removesuffix("es")) if is_verb(form)), verb)


def action(clause: Clause) -> Clue | None:
    """What the clause's verb and object do."""
    verb, *rest = clause.words
    found = patterns("english").get(verb)
    if not found:
        return None
    rest = [word.strip("`") for word in rest[:_OBJECT_REACH]]
    ends = word_set("english", "object_ends")
    reach = next((index for index, word in enumerate(rest) if word in ends), len(rest))
    paperwork = word_set("english", "paperwork")
    if word_set("english", "figurative").intersection(rest[:3]) or paperwork.intersection(rest[:1]) - {
        "branch",
        "code",
    }:
        return None
    start = clause.spans[0][0]
    for pattern in found:
        for index in range(reach):
            if _is_object(rest, index, pattern.rest[0]) and not paperwork.intersection(rest[index + 1 : index + 2]):
                return Clue(start, clause.spans[index + 1][1], pattern.effect, Strength.PROSE)
    return _action_of_verb_alone(clause, rest[:reach])


def _is_object(words: list[str], index: int, objects: frozenset[str]) -> bool:
    word = words[index]
    if word in objects:
        # In "create a table of issues" and "open the issue", nothing is filed.
        return True
    return any(f"{earlier}-{word}" in objects for earlier in words[:index])


def _action_of_verb_alone(clause: Clause, rest: list[str]) -> Clue | None:
    """Verbs that need no particular object: "commit it", "... and push"."""
    verb = clause.words[0]
    found = patterns("english")[verb]
    pattern = next((each for each in found if "*" in each.rest[0]), found[0] if verb == "push" else None)
    if not pattern:
        return None
    start, end = clause.spans[0][0], clause.spans[min(len(rest), 2)][1]
    if rest and rest[0] in word_set("english", "determiners"):
        is_sure = verb != "push" or rest in (["it"], ["them"], ["everything"])
    elif not rest or rest[0] in ("with", "using", "again"):
        continues_order = clause.mood_before == "instruction" and clause.joined_by in ("and", "then")
        is_sure = verb != "email" and (continues_order or (bool(rest) and rest[0] != "again"))
    else:
        return None
    return Clue(start, end, pattern.effect, Strength.PROSE if is_sure else Strength.HINT)


def code_to_run(clause: Clause) -> Iterator[tuple[int, int]]:
    """The code spans, tool names and script paths that the clause says to run."""
    words = clause.words
    leads = word_set("english", "command_leads")
    for index, word in enumerate(words):
        if not (word.startswith(("`", "mcp__")) or "." in word):
            continue
        if index == 0:
            is_run = len(words) == 1 or words[1] in word_set("english", "conditions") or words[1] == "to"
        else:
            is_led = not leads.isdisjoint(words[max(0, index - 3) : index])
            is_run = is_led and is_verb(words[0]) and not {"that", "which", "whether", "how"} & set(words[:index])
        if is_run:
            start, end = clause.spans[index]
            yield (start + 1, end - 1) if word.startswith("`") else (start, end)
