"""Files that a tool writes, and would write again over our change."""

import re

from claude_lint.regexes import deferred
from claude_lint.source import Source

_HEAD_CHARS = 600
# An instruction such as "Do not edit dist/" is about other files. A notice is a comment, shouts, or names itself.
_NOTICE = deferred(
    r"(?i:(?:<!--|^\[//\]:|^>)[^>]{0,120}?(?:do not edit|auto-?generated|generated (?:by|from)|自動生成|自动生成))"
    r"|@generated\b|AUTO-?GENERATED FILE"
    r"|DO NOT (?:EDIT|MODIFY)(?: THIS FILE| BY HAND| MANUALLY| DIRECTLY)?(?![ \w`]{3})"
    r"|(?i:this (?:file|document) (?:is|was) (?:auto-?|automatically )?generated|^\W*auto-?generated (?:by|from))",
    re.MULTILINE,
)


def is_generated(source: Source) -> bool:
    return bool(_NOTICE.search(source.text, 0, _HEAD_CHARS))
