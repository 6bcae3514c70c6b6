"""Scripts that the instructions describe as hooks, and that nothing starts."""

import posixpath
from collections.abc import Iterator
from itertools import islice

from claude_lint.client.events import EVENTS
from claude_lint.finding import Problem, Related, Severity
from claude_lint.ledger import When
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.regexes import deferred
from claude_lint.rule import Context
from claude_lint.source import Span

_SCRIPT = deferred(r"(\.claude/hooks/[\w/-]{1,100}\.(?:sh|py|[mc]?js|ts|ps1))\b")
_EVENT = deferred(rf"\b(?:{'|'.join(EVENTS)})\b")
_REGISTERED_ELSEWHERE = deferred(
    r"(?i)settings\.local|~/\.claude|opt-in|optional|dormant|not (?:yet )?(?:wired|regist)"
)
_NEARBY_CHARS = 300
_MOST_MENTIONS = 200


def unregistered_scripts(context: Context) -> Iterator[Problem]:
    claims = _claims(context)
    if not claims:
        return
    tree, runs = context.project.tree, [run for ledger in context.survey.linted for run in ledger.hooks]
    texts = [file.source.text for file in context.project.settings.files] + [run.entry.name for run in runs]
    texts += [tree.source(path).text for path in {path for run in runs for path in run.injection.scripts}]
    idle = [path for path in claims if not any(_stem(path) in text for text in texts)]
    if idle:
        yield Problem(
            claims[idle[0]],
            f"Claude is told that {idle[0]} runs as a hook, but no settings register it",
            "add it under `hooks` in .claude/settings.json, or remove the claim",
            severity=Severity.WARNING,
            related=tuple(Related(claims[path], "nor this one") for path in idle[1:]),
        )


def _stem(path: str) -> str:
    return posixpath.splitext(posixpath.basename(path))[0]


def _claims(context: Context) -> dict[str, Span]:
    """A script and an event on one line, with no word anywhere near it of registering it oneself."""
    tree, claims, excused = context.project.tree, dict[str, Span](), set()
    for document, entry in context.ledger.documents.items():
        source, is_read = document.source, entry.kind in MEMORY_KINDS and entry.when is not When.NEVER
        for match in islice(_SCRIPT.finditer(source.text), _MOST_MENTIONS) if is_read else ():
            path, line = tree.join(context.project.folder, match[1]), source.line_at(match.start()).text
            if _REGISTERED_ELSEWHERE.search(source.text, match.start() - _NEARBY_CHARS, match.end() + _NEARBY_CHARS):
                excused.add(path)
            elif _EVENT.search(line) and '"command"' not in line and tree.is_file(path):
                claims.setdefault(path, source.span(*match.span(1)))
    return {path: span for path, span in claims.items() if path not in excused}
