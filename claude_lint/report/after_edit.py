"""The few lines that Claude is told after an edit. They stay in its conversation, so each word is paid for."""

from collections.abc import Iterator

from claude_lint.engine.after_edit import News
from claude_lint.finding import Finding
from claude_lint.regexes import deferred
from claude_lint.report.terminal import printable
from claude_lint.slim.choose import Candidate
from claude_lint.slim.plan import Destination
from claude_lint.wording import listed, plural, quoted

MAX_FINDINGS = 3
_MAX_MOVES = 2
_MAX_SENTENCE_CHARS = 200
_MAX_QUOTED_CHARS = 80
_CODE_SPAN = deferred(r"`[^`]*`")


def as_text(news: News) -> str:
    """Empty where there is nothing to tell."""
    lines = [f"- {line}" for line in _lines(news)]
    heading = f"claude-lint, on this edit to {_quoted(news.path)}:"
    return "\n".join(map(_inert, [heading, *lines])) if lines else ""


def failure(reason: str) -> str:
    return _inert(f"claude-lint cannot check edits to this project's configuration: {_short(reason)}")


def _lines(news: News) -> Iterator[str]:
    if news.growth:
        yield f"+{news.growth:,} tokens on every request (now {news.fixed_tokens:,})."
    if news.growth_on_most_files:
        yield f"+{news.growth_on_most_files:,} tokens whenever Claude works on nearly any file."
    if news.unknowns:
        names = listed([f"{entry.kind} {quoted(entry.name)}" for entry in news.unknowns])
        yield f"Text of unknown size now loads on every request, from {names}."
    yield from map(_move, news.movable[:_MAX_MOVES])
    findings = sorted(news.findings, key=lambda finding: finding.severity.rank)
    yield from map(_finding, findings[:MAX_FINDINGS])
    if rest := findings[MAX_FINDINGS:]:
        yield f"And {plural(len(rest), 'more new problem')}, which `claude-lint` lists."


def _move(candidate: Candidate) -> str:
    move, title = candidate.options[0], quoted(candidate.unit.title)
    if move.to is Destination.RULE and move.paths:
        patterns = listed([quoted(pattern) for pattern in move.paths])
        return f"{title} {_short(candidate.reason)}: as a rule with `paths` {patterns}, it would load only there."
    return f"{title} may be needed too seldom to load always ({_short(candidate.reason)}): see `claude-lint slim`."


def _finding(finding: Finding) -> str:
    place = f"{_quoted(finding.path)} line {finding.span.line}"
    advice = f" To fix: {_short(finding.help.splitlines()[0])}" if finding.help else ""
    return f"{finding.severity} {finding.rule}, {place}: {_short(finding.message)}.{advice}"


def _quoted(text: str) -> str:
    return quoted(text, _MAX_QUOTED_CHARS)


def _short(sentence: str) -> str:
    text = _CODE_SPAN.sub(lambda span: _quoted(span[0]), " ".join(sentence.split()))
    if len(text) <= _MAX_SENTENCE_CHARS:
        return text
    cut = text[:_MAX_SENTENCE_CHARS]
    return cut + "…" + "`" * (cut.count("`") % 2)


def _inert(line: str) -> str:
    """The client puts it inside a tag, which users' text must not close."""
    return printable(line).replace("</", "<\\/")
