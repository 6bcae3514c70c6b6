"""What the model sees of some passages: their shape, their place and their words."""

import math
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from claude_lint.caches import project_cache
from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.ledger import Entry, Kind
from claude_lint.ledger.passages import Passage
from claude_lint.regexes import deferred
from claude_lint.syntax.markdown import Block

Features = dict[str, float]

_SHELLS = ("bash", "sh", "shell", "console", "zsh", "powershell")
_MEMORY_NAMES = ("CLAUDE.md", "AGENTS.md")
_MAX_CHARS = 20_000
_STEM_LETTERS = 6
_WORD = deferred("[a-z]{2,}")
_OPENER = deferred(r"^(?:[^\w\n]|\d)*+([A-Za-z]++)", re.MULTILINE)
_UNSPACED_PAIR = deferred("(?=([\u3040-\u9fff\uac00-\ud7af]{2}))")
_MARKS = {
    "identifiers": deferred(r"[a-z][A-Z]|\w\(|::|[a-z]_[a-z]"),
    "code spans": deferred(r"`[^`\n]++`"),
    "numbers": deferred(r"\d\d++"),
    "addresses": deferred("https?://"),
    "documents": deferred(r"\.md\b"),
    "drawing": deferred("[├└│┌─]++"),
    "paths": deferred(r"\w/\w"),
    "prohibitions": PROHIBITION,
    "duties": deferred(r"(?i)\b(?:must|always|should|required|ensure|prefer)\b|必ず|必須|必须|반드시|필수"),
    "shouting": deferred(r"\b(?:CRITICAL|IMPORTANT|MANDATORY|NEVER|ALWAYS|MUST|REQUIRED|NOT)\b"),
    "conduct": deferred(r"(?i)\b(?:you|your|the user|ask)\b|ユーザー|用户|사용자"),
}


def is_main(entry: Entry) -> bool:
    """Whether the file is about the whole project, unlike a rule or most imports."""
    return entry.kind is Kind.MEMORY or posixpath.basename(entry.path) in _MEMORY_NAMES


def shape_of(passage: Passage) -> Counter[str]:
    """The characters in each kind of block."""
    shape: Counter[str] = Counter()
    for block in passage.blocks:
        shape[_kind_of(block)] += len(block.content)
    return shape if shape else Counter(data=len(passage.span.text))


@project_cache(4096)
def _features_of(passage: Passage) -> Features:
    entry, text = passage.entry, passage.span.text[:_MAX_CHARS]
    name, size = posixpath.basename(entry.path), len(text.encode())
    in_memory = is_main(entry)
    # A memory file's first heading names the project, where a rule's names its topic.
    context = passage.above[1:] if in_memory else (*passage.above, posixpath.splitext(name)[0])
    body, own_title = _words(text), _words(passage.heading)
    openers = {word.lower() for word in _OPENER.findall(text)}
    return {
        "size": math.log(size + 1) / 2,
        "in memory": in_memory,
        "in a rule": entry.kind is Kind.RULE,
        "opening": in_memory and passage.level <= 1,
        "subsection": passage.level >= 3,
        **{kind: chars / len(passage.span.text) for kind, chars in shape_of(passage).items()},
        **{kind: math.log1p(len(mark.findall(text)) * 500 / (size + 200)) for kind, mark in _MARKS.items()},
        **dict.fromkeys((f"title:{word}" for word in own_title | _words(" ".join(context))), 0.7),
        **dict.fromkeys((f"heading:{word}" for word in own_title), 0.5),
        **dict.fromkeys((f"opener:{word}" for word in openers), 2 / math.sqrt(len(openers) + 5)),
        **dict.fromkeys((f"word:{word}" for word in body), 4 / math.sqrt(len(body) + 10)),
    }


def features_of(passages: Sequence[Passage]) -> Features:
    """Their mean by size, with more weight on the first heading, which stands over the rest."""
    total = sum(len(passage.span.text) for passage in passages)
    mean: Features = defaultdict(float, dict.fromkeys((f"heading:{word}" for word in _words(passages[0].heading)), 0.5))
    for passage in passages:
        share = len(passage.span.text) / total
        for name, value in _features_of(passage).items():
            mean[name] += share * value
    return {**mean, "length": math.log(total) / 2, "sections": math.log(len(passages))}


def _kind_of(block: Block) -> str:
    if block.kind == "code":
        return "commands" if block.language in _SHELLS else "plain block" if block.language in ("", "text") else "code"
    if block.kind != "paragraph":
        return block.kind
    if block.content.startswith("|"):
        return "table"
    return "steps" if block.marker in (".", ")") else "list" if block.in_list else "prose"


def _words(text: str) -> set[str]:
    stems = {word.removesuffix("s")[:_STEM_LETTERS] for word in set(_WORD.findall(text.lower()))}
    return stems if text.isascii() else stems | set(_UNSPACED_PAIR.findall(text))
