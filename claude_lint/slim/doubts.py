"""Signs in a unit's own text that it must always hold, or that it is only a part of something."""

import re
from collections.abc import Iterable, Iterator
from textwrap import wrap

from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.judgement.relevance.features import shape_of
from claude_lint.regexes import deferred
from claude_lint.slim.pointer import is_a_task, is_known, plain
from claude_lint.slim.units import Unit

_OPENING_CHARS = 350
_WORTH_A_PLAIN_POINTER = 350
_STATEMENT_CHARS = 300
"""A longer paragraph counts as several."""
_LARGELY = 0.4
_FORBIDS = deferred(rf"{PROHIBITION.pattern}|[❌🚫⛔]|^\W*(?i:no|avoid|don['’]?ts)\b")
_INSISTS = deferred(
    r"(?i)\b(?:mandatory|critical|non-negotiable|invariants?|must[- ](?:read|follow|know)|required|important|always"
    r"|hard rules|golden rules?|guardrails?|security|safety)\b"
    r"|[🔴🚨⚠]|安全|セキュリティ|보안|必須|必须|必读|必読|强制|厳守|重要|铁律|鉄則|필수|중요"
)
_SAYS_ALWAYS = deferred(
    r"(?i)\b(?:mandatory|non-negotiable|no exceptions?|always[- ](?:appl|load|follow|on\b|read|in )|at all times"
    r"|(?:appl(?:y|ies) to|for|in|on|before) (?:every|all|any|each) (?:\w+ )?"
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
_HARD_RULE = deferred(
    r"\b(?:NEVER|DO NOT|DON'T|MUST NOT|ALWAYS|CRITICAL)\b|[🔴🚨⛔]|(?i:\*\*(?:never|do not|don't)\b)|絶対|严禁|절대"
    r"|(?i:\b(?:never|do not|don't) (?:\w+ )?(?:push|commit|merge|run|do|delete|edit|modify|touch)\b)"
)
_STEP = deferred(r"(?i)\W*(?:step|phase|stage|part|ステップ|手順|步骤|단계) ?\d")


def doubt_about(unit: Unit, introductions: Iterable[str] = ()) -> str:
    """`introductions` are the headings and lines with which other files import it."""
    document, opening = unit.entry.document, unit.span.text[:_OPENING_CHARS]
    if document and document.always_applies:
        return "its frontmatter says that it always applies"
    is_insisted_on = _INSISTS.search(unit.title) or any(map(_INSISTS.search, introductions))
    if is_insisted_on or any(map(_SAYS_ALWAYS.search, (opening, *introductions))):
        return "it says that it is mandatory"
    verdicts = list(_prohibitions(unit))
    if _FORBIDS.search(unit.title) or sum(verdicts) > _LARGELY * len(verdicts):
        return "it is largely prohibitions"
    return "it is one step of several" if _STEP.match(unit.title) else ""


def doubt_about_a_pointer(unit: Unit, topic: str) -> str:
    """For a unit that only a pointer would bring back."""
    commands = sum(shape_of(passage)["commands"] for passage in unit.passages)
    if _EVERYDAY.search(unit.title) or (commands and _COMMANDS.search(plain(unit.title))):
        return "it reads like something that everyday work needs"
    # A prohibition inside a procedure travels with it, as does one in a file on a topic of its own.
    if not is_a_task(topic) and (is_known(topic) or not unit.is_file) and (rule := _HARD_RULE.search(unit.span.text)):
        line = unit.span.source.line_at(unit.span.start + rule.start()).line
        return f"line {line} has a hard rule that nothing would bring to mind"
    if not (is_a_task(topic) or is_known(topic)) and unit.tokens < _WORTH_A_PLAIN_POINTER:
        return "it saves little, and its pointer could be missed"
    return ""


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
