"""A change in the ledger, as text, Markdown or JSON."""

from collections.abc import Iterator
from typing import Any

from claude_lint.ledger import Entry, When
from claude_lint.ledger.diff import Change, LedgerDiff
from claude_lint.report import markdown
from claude_lint.report.json import VERSION, dump
from claude_lint.report.places import local_path
from claude_lint.report.summary import change_sentence
from claude_lint.report.terminal import Line
from claude_lint.tree import Tree

_TIMINGS = {
    When.STARTUP: "on every request",
    When.PROMPT: "with every prompt",
    When.TOUCH: "on demand",
    When.EVENT: "when the hook fires",
}


def as_lines(diff: LedgerDiff, limit: int | None) -> Iterator[Line]:
    for change in diff.changes:
        style = "red" if change.delta > 0 else "green" if change.delta < 0 else "dim"
        yield [(_subject(change.entry), "bold"), (f" {_what_happened(change)}: ", ""), (_effect(change), style)]
    yield from [[]] if diff.changes else []
    yield [(_verdict(diff, limit), "bold")]


def as_markdown(diff: LedgerDiff, limit: int | None) -> str:
    rows = [(markdown.code(_subject(c.entry)), markdown.prose(_what_happened(c)), _effect(c)) for c in diff.changes]
    table = markdown.table(("What", "Change", ">Tokens"), rows)
    return f"### Claude Code context cost\n\n{markdown.prose(_verdict(diff, limit))}\n{table}"


def as_json(diff: LedgerDiff, limit: int | None, tree: Tree) -> str:
    def side(entry: Entry | None) -> dict[str, Any] | None:
        return {"path": local_path(tree, entry.path), "when": entry.when, "tokens": entry.tokens} if entry else None

    changes = [
        {
            "change": change.kind,
            "kind": change.entry.kind,
            "path": local_path(tree, change.entry.path),
            "name": change.entry.name,
            "delta": change.delta,
            "before": side(change.before),
            "after": side(change.after),
            "message": f"{_subject(change.entry)} {_what_happened(change)}: {_effect(change)}",
        }
        for change in diff.changes
    ]
    totals = {"fixed_tokens_before": diff.before, "fixed_tokens": diff.after, "delta": diff.delta}
    return dump({"version": VERSION, "base": diff.base, **totals, "max_increase": limit, "changes": changes})


def _verdict(diff: LedgerDiff, limit: int | None) -> str:
    sentence = f"Since `{diff.base}`, " + change_sentence(diff.before, diff.after).replace("The", "the", 1)
    if len(set(diff.models)) > 1:
        sentence += " The model changed from `{}` to `{}`, and both sides are counted for the new one.".format(
            *diff.models
        )
    return sentence + (f" That is over the limit of +{limit:,}." if limit is not None and diff.delta > limit else "")


def _subject(entry: Entry) -> str:
    if entry.kind == "wrapper":
        return "the client's wrapper around memory"
    return entry.path if entry.document else f"{entry.kind} {entry.name}"


def _what_happened(change: Change) -> str:
    before, after = change.before, change.after
    if before is None or after is None:
        return f"is new ({after.reason})" if after and after.chain else "is new" if after else "is gone"
    renamed = f"was renamed from {before.path}" if before.path != after.path else ""
    if change.kind == "moved":
        return " and ".join(filter(None, (renamed, _move(before, after))))
    if renamed or before.reason == after.reason or after.chain:
        return renamed or ("grew" if change.size_delta > 0 else "shrank" if change.size_delta else "changed")
    return f"changed ({after.reason})"


def _move(before: Entry, after: Entry) -> str:
    had_paths, has_paths = (bool(entry.document and entry.document.scope) for entry in (before, after))
    if after.when is When.NEVER:
        return f"no longer loads ({after.reason})"
    if had_paths != has_paths and before.when is not When.NEVER:
        return "gained `paths:`" if has_paths else "lost its `paths:`"
    return f"now loads {_TIMINGS[after.when]} ({after.reason})"


def _effect(change: Change) -> str:
    entry = change.entry if change.entry.when in _TIMINGS or not change.before else change.before
    if change.delta:
        timing = _TIMINGS[entry.when if entry.is_fixed else When.STARTUP]
        return f"{change.delta:+,} {timing}" + (", plus an unknown amount" if entry.tokens is None else "")
    if entry.tokens is None:
        return f"{'less' if entry is not change.after else 'more'} {_TIMINGS[entry.when]}, by an unknown amount"
    return f"{change.size_delta:+,} {_TIMINGS[entry.when]}" if change.size_delta else "the same size"
