"""Signs in a unit's own text that it must always hold."""

import re
from collections.abc import Iterable, Iterator
from textwrap import wrap

from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.judgement.relevance.features import shape_of
from claude_lint.regexes import deferred
from claude_lint.slim.pointer import plain
from claude_lint.slim.units import Unit
from claude_lint.source import Span

_OPENING_CHARS = 350
_STATEMENT_CHARS = 300
"""A longer paragraph counts as several."""
_SEVERAL = 4
_LARGELY = 0.4
_FORBIDS = deferred(rf"{PROHIBITION.pattern}|[❌🚫⛔]|^\W*(?i:no|avoid|don['’]?ts)\b")
_INSISTS = deferred(
    r"(?i)\b(?:mandatory|critical|non-negotiable|invariants?|must[- ](?:read|follow|know)|required|important|always"
    r"|hard rules|golden rules?|guardrails?|security|safety"
    r"|cr[ií]ti[cq]\w+|obligat\w+|obrigat\w+|siempre|sempre|toujours|immer|обязател\w+|критич\w+)\b"
    r"|[🔴🚨⚠]|安全|セキュリティ|보안|必須|必须|必读|必読|强制|厳守|重要|铁律|鉄則|필수|중요"
)
_SAYS_ALWAYS = deferred(
    r"(?i)\b(?:mandatory|non-negotiable|no exceptions?|always[- ](?:appl|load|follow|on\b|read|in )|at all times"
    r"|(?:appl(?:y|ies) to|for|in|on|before(?: \w+ing)?) (?:every|all|any|each) (?:\w+ )?"
    r"(?:session|task|change|request|work|response)"
    r"|must (?:always )?(?:be )?(?:follow|read|obey))"
    r"|常に適用|必ず(?:守|従|読)|始终|必须遵[守循]|항상 적용|반드시 (?:준수|따)"
)
_EVERYDAY = deferred(
    r"(?i)^\W*(?:what (?:is|this|it)|about|where to|start here)\b"
    r"|\b(?:principles?|best practices|branch\w*|git|commits?)\b"
    r"|どこ|ブランチ|コミット|分支|提交|브랜치|커밋"
)
_COMMANDS = deferred(r"(?i)\b(?:build(?:ing)?|run(?:ning)?|commands?)\b")
_DUTY = deferred(r"(?i)\b(?:must|always|never|do not|don't)\b|必ず|必须|禁止|반드시|금지")
_HARD_RULE = deferred(
    r"\b(?:NEVER|DO NOT|DON'T|MUST NOT|ALWAYS|CRITICAL)\b|[🔴🚨⛔]|(?i:\*\*(?:never|do not|don't)\b)|絶対|严禁|절대"
    r"|(?i:\b(?:never|do not|don't) (?:\w+ )?(?:push|commit|merge|run|do|delete|edit|modify|touch)\b)"
)


def is_mandatory(unit: Unit, imports: Iterable[Span]) -> bool:
    """By its title, its opening, or the words with which it is imported."""
    introductions = [line for span in imports for line in _introduction_of(span)]
    is_insisted_on = any(map(_INSISTS.search, (unit.title, *introductions)))
    return is_insisted_on or any(map(_SAYS_ALWAYS.search, (unit.span.text[:_OPENING_CHARS], *introductions)))


def is_largely_prohibitions(unit: Unit) -> bool:
    verdicts = list(_prohibitions(unit))
    return bool(_FORBIDS.search(unit.title)) or sum(verdicts) > _LARGELY * len(verdicts)


def is_everyday(unit: Unit) -> bool:
    """What the project is, how to build it, or how to commit."""
    has_commands = any(shape_of(passage)["commands"] for passage in unit.passages)
    return bool(_EVERYDAY.search(unit.title) or (has_commands and _COMMANDS.search(plain(unit.title))))


def hard_rule_in(unit: Unit) -> int | None:
    """The line of the first that is emphatic, or of the first of several that are not."""
    duties = list(_DUTY.finditer(unit.span.text))
    found = _HARD_RULE.search(unit.span.text) or (duties[0] if len(duties) >= _SEVERAL else None)
    return unit.span.source.line_at(unit.span.start + found.start()).line if found else None


def _introduction_of(mention: Span) -> Iterator[str]:
    """An import's line, the last line of text before it, and its heading."""
    lines = mention.source.text[: mention.source.line_at(mention.start).end].splitlines()
    yield lines[-1]
    yield next((line for line in reversed(lines) if line.strip() and "@" not in line), "")
    yield next((line for line in reversed(lines) if line.startswith("#")), "")


def _prohibitions(unit: Unit) -> Iterator[bool]:
    """For each paragraph, item and row, whether it forbids, or stands under a heading or lead-in that does."""
    is_under_one = False
    for block in (block for passage in unit.passages for block in passage.blocks):
        if block.kind == "heading" or (not block.in_list and re.search(r"(?:[:：]\**|\*\*)$", block.content)):
            is_under_one = bool(_FORBIDS.search(block.content))
        elif block.content.startswith("|"):
            header, _, *rows = [*block.content.splitlines(), ""][: max(2, block.content.count("\n") + 1)]
            yield from (is_under_one or bool(_FORBIDS.search(f"{row}\n{header}")) for row in rows)
        elif block.kind == "code" and block.language not in ("", "text", "markdown", "md"):
            yield False
        else:
            is_prose = block.kind == "paragraph"
            lines = wrap(block.content, _STATEMENT_CHARS) if is_prose else block.content.splitlines()
            yield from (is_under_one or bool(_FORBIDS.search(line)) for line in lines if line.strip())
