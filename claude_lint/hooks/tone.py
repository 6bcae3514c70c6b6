"""What a script's message is for, going by its words."""

import re

from claude_lint.regexes import deferred

REFUSAL = deferred(
    r"(?i)(?<!not )(?<!non-)(?<!be )\b(?:blocked|blocking|(?<!permission )denied|forbidden|prohibited)\b"
    r"|\brefus(?:ed|ing)\b|\bblock:|not (?:allowed|permitted)"
    r"|🚫|⛔|禁止|拒绝|拒否|已阻止|ブロック(?:し|さ)|차단|금지|bloquead|bloqué|blockiert"
)
BLOCKED = deferred(r"^\W*BLOCK(?:ED)?\b", re.M)
OWN_TROUBLE = deferred(
    r"(?i)install|not (?:found|available|set|running)|no such|unavailable|\brequire[ds]\b|\bpars(?:e|ing)|json|usage:"
    r"|did not|could ?n.t|could not|unable to|failed to|no input|missing|unexpected|exception|timed out|skipp"
    r"|hook error|見つかりません|スキップ|未找到|未安装|跳过|설치"
)
ADVICE = deferred(
    r"(?i)\b(?:warn|remind|remember|forget|consider|suggest|tip\b|hint\b|note:)|⚠|💡|警告|注意|提醒|建议|경고"
)
DEMAND = deferred(
    r"(?i:\b(?:must|should|please|make sure|ensure|do not|don't|before (?:you|\w+ing))\b)|\b(?:IMPORTANT|ACTION)\b"
    r"|(?:^|[.:—] )\W*(?:Run|Use|Update|Fix|Read|Verify|Review|Add|Remove|Avoid|Never|Always) [\w`'\"/]"
    r"|, (?:run|update|fix|verify|review) \w|ください|请|請|必须|하세요|십시오",
    re.M,
)
MIN_MESSAGE_LETTERS = 12
MIN_PROSE_LETTERS = 240
MIN_SENTENCE_LETTERS = 50


def is_message(text: str) -> bool:
    return _letters(text) >= MIN_MESSAGE_LETTERS


def refuses(text: str) -> bool:
    return bool(REFUSAL.search(text))


def says_blocked(text: str) -> bool:
    return bool(BLOCKED.search(text))


def demands(text: str) -> bool:
    return bool(DEMAND.search(text))


def objects(text: str) -> bool:
    """It is a complaint that is neither mere advice, nor about the script's own needs."""
    return is_message(text) and not (OWN_TROUBLE.search(text) or ADVICE.search(text))


def reminds(text: str) -> bool:
    """It tells its reader to do or to mind something, where a log only says what happened."""
    return not OWN_TROUBLE.search(text) and any(
        is_message(line) and (DEMAND.search(line) or (ADVICE.search(line) and "failed" not in line))
        for line in text.split("\n")
    )


def is_prose(text: str) -> bool:
    letters = [_letters(line) for line in text.split("\n")]
    return sum(letters) >= MIN_PROSE_LETTERS and max(letters) >= MIN_SENTENCE_LETTERS


def _letters(text: str) -> int:
    return len(re.sub(r"[\W\d]", "", text).encode())
