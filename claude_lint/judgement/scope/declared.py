"""The files that a rule's author has named as its scope, in a way that Claude Code does not read."""

import re

from claude_lint.judgement.frontmatter import misspelt_keys
from claude_lint.ledger import Kind
from claude_lint.project.document import Document
from claude_lint.regexes import deferred
from claude_lint.source import Span
from claude_lint.syntax.patterns import patterns_in

_OPENING_CHARS = 500
_STATEMENT = deferred(
    r"(?:\b(?:appl(?:ies|y|icable) (?:only )?(?:to|when)|when (?:editing|modifying|working (?:in|on|with))|scoped to)\b"
    r"|^\W*(?:scope|paths|globs)\W*:|适用于|适用范围|適用範囲|対象(?:ファイル)?\W*[:：]|적용 (?:대상|범위))"
    r"[^\n]*(?:\n[^\r\n#][^\n]*|\s*\n[ \t]*[-*] [^\n]*)*|[^\n]*(?:を編集する|에 적용)",
    re.IGNORECASE | re.MULTILINE,
)
_PLACE = deferred(r"""[`"']([\w.*{},/\[\]@-]*(?:\*[\w.*{},/-]*|/|\.[a-z]{1,4}))[`"']""")


def keyed_patterns(document: Document) -> list[str]:
    """Under `paths`, even a misspelt one, or under another tool's key."""
    misspelt = (key for key, meant in misspelt_keys(document, Kind.RULE).items() if meant == "paths")
    written = (patterns_in(document.frontmatter.get(key)) for key in ("paths", *misspelt, document.foreign_scope_key))
    return [pattern.text.removeprefix("./") for pattern in next(filter(None, written), ())]


def stated_patterns(text: Span) -> tuple[list[str], Span] | None:
    """From an opening such as "This applies to `db/` and `*.sql`", with that sentence."""
    for statement in _STATEMENT.finditer(text.source.text, text.start, min(text.end, text.start + 4 * _OPENING_CHARS)):
        places = [place.removeprefix("./") for place in _PLACE.findall(statement[0])]
        if (
            any("*" in place or place.endswith("/") for place in places)
            and statement.start() < text.start + _OPENING_CHARS
        ):
            patterns = (f"{place}**/*" if place.endswith("/") else place for place in places)
            return [*dict.fromkeys(patterns)], text.source.line_at(statement.start())
    return None
