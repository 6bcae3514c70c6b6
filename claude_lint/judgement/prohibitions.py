"""The words with which instructions forbid something."""

from claude_lint.regexes import deferred

_ENGLISH = ("never", "must not", "mustn't", "do not", "don't", "forbidden", "prohibited", "under no circumstances")
_UNSPACED = ("禁止", "严禁", "嚴禁", "不要", "不得", "不允许", "しないで", "してはいけ", "しないこと", "금지", "않는다")

PROHIBITION = deferred(rf"(?i:\b(?:{'|'.join(_ENGLISH)})\b|{'|'.join(_UNSPACED)})")
