from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.rule import Context, Rule


class NotUtf8(Rule):
    """A file is not UTF-8, and reaches the model garbled.

    Claude Code reads every file as UTF-8. In Latin-1, GBK or Shift JIS, each letter outside ASCII becomes
    U+FFFD. UTF-16, which Windows PowerShell's `>` writes, arrives as noise, and its frontmatter is lost.
    """

    name = "not-utf8"
    code = "GEN006"
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = (
        {"CLAUDE.md": "Répondez en français.\n".encode("latin-1")},
        {"CLAUDE.md": "Be brief.\n".encode("utf-16-le")},
    )
    valid = ({"CLAUDE.md": "Répondez en français.\n"},)

    def check(self, context: Context) -> Iterator[Problem]:
        settings = (file.source for file in context.project.settings.in_effect)
        for source in (*(document.source for document in context.ledger.documents), *settings):
            if source.is_garbled and "\0" in source.text[:100]:
                message = "this file seems to be UTF-16, so all of it reaches the model as noise"
                yield Problem(source.span(0, 1), message, "save it as UTF-8", subject="encoding")
            elif source.is_garbled:
                first = source.text.index("\ufffd")
                message = "this file is not UTF-8, so its letters outside ASCII are lost"
                yield Problem(source.span(first, first + 1), message, "save it as UTF-8", subject="encoding")
