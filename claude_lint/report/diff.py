"""A change in the ledger, as text, Markdown or JSON."""

from collections import Counter
from collections.abc import Iterator
from typing import Any, get_args

from claude_lint.engine.gate import TRAILER, Gate
from claude_lint.ledger import Entry, Kind, When
from claude_lint.ledger.diff import Change
from claude_lint.ledger.lost_text import Fate, TracedText, is_within_reach
from claude_lint.report import markdown
from claude_lint.report.json import VERSION, dump
from claude_lint.report.places import local_path
from claude_lint.report.summary import OCCASIONS, change_phrase
from claude_lint.report.terminal import Line
from claude_lint.tree import Tree
from claude_lint.wording import listed, plural, quoted

_MAX_ACCOUNTS = 20
_HEADS = {"moved": "Moved", "reworded": "Reworded", "stale": "Removed as stale", "accepted": "Removed on purpose"}


def as_lines(gate: Gate) -> Iterator[Line]:
    for change in gate.changes:
        style = "red" if change.delta > 0 else "green" if change.delta < 0 else "dim"
        yield [(_subject(change.entry), "bold"), (f" {_what_happened(change, gate)}: ", ""), (_effect(change), style)]
    yield from [[]] if gate.changes else []
    if accounts := list(_accounts(gate)):
        yield from ([(sentence, "red" if is_lost else "")] for sentence, is_lost in accounts)
        yield []
    yield from ([(sentence, "bold")] for sentence in _verdict(gate))


def as_markdown(gate: Gate) -> str:
    """Made to be shared, so it quotes no deleted text or command, which may hold a secret, and no personal path."""
    rows = [
        (markdown.code(_subject(c.entry, is_shared=True)), markdown.prose(_what_happened(c, gate)), _effect(c))
        for c in gate.changes
    ]
    verdict = " ".join(map(markdown.prose, _verdict(gate, is_shared=True)))
    accounts = "".join(f"- {markdown.prose(sentence)}\n" for sentence, _ in _accounts(gate, is_shared=True))
    table = markdown.table(("What", "Change", ">Tokens"), rows)
    return f"### Claude Code context cost\n\n{verdict}\n{table}" + (f"\n{accounts}" if accounts else "")


def as_json(gate: Gate) -> str:
    tree = gate.tree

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
            "message": f"{_subject(change.entry)} {_what_happened(change, gate)}: {_effect(change)}",
        }
        for change in gate.changes
    ]
    fields = {
        "version": VERSION,
        "base": gate.base,
        "fixed_tokens_before": gate.then.fixed_tokens,
        "fixed_tokens": gate.now.fixed_tokens,
        "delta": gate.delta,
        "client_tokens_before": gate.then.ledger.client_tokens(),
        "client_tokens": gate.now.ledger.client_tokens(),
        "max_increase": gate.limits.max_increase,
        "nearly_fixed_delta": gate.nearly_fixed_delta,
        "new_of_unknown_size": [entry.name for entry in gate.unknowns],
        "changes": changes,
    }
    return dump(fields | {fate: [_passage(tree, t) for t in gate.texts if t.fate == fate] for fate in get_args(Fate)})


def _passage(tree: Tree, text: TracedText) -> dict[str, Any]:
    place = {"path": local_path(tree, text.span.path), "lines": (text.span.line, text.span.last_line)}
    now_in = local_path(tree, text.now_in) if text.now_in else None
    if text.fate == "lost":
        return place | {"text": text.span.text, "ignored_copy": now_in}
    return place | {"to": now_in}


def _accounts(gate: Gate, *, is_shared: bool = False) -> Iterator[tuple[str, bool]]:
    """A sentence for each way that a file's text went, and whether it is lost."""
    lines: Counter[tuple[str, str, str]] = Counter()
    for text in gate.texts:
        if text.fate in _HEADS and (text.fate != "moved" or text.now_in != text.span.path):
            lines[text.fate, text.span.path, text.now_in] += _line_count(text)
    for (fate, path, now_in), count in lines.most_common(_MAX_ACCOUNTS):
        where = "" if now_in in ("", path) else f", now in `{now_in}`"
        where += ", which nothing loads or points to" if where and not is_within_reach(gate.now, now_in) else ""
        yield f"{_HEADS[fate]}: {plural(count, 'line')} of `{path}`{where}", False
    for text in gate.lost[:_MAX_ACCOUNTS]:
        sentence = f"{text.fate.title()}: {plural(_line_count(text), 'line')} from `{text.span.path}:{text.span.line}`"
        copy = f"; it is in `{text.now_in}`, but git ignores that" if text.now_in and text.fate == "lost" else ""
        yield sentence if is_shared else f"{sentence}, {quoted(text.span.text)}{copy}", True
    if gate.lost[_MAX_ACCOUNTS:]:
        yield f"Lost: {plural(len(gate.lost) - _MAX_ACCOUNTS, 'more passage')}, which --format json lists", True


def _line_count(text: TracedText) -> int:
    return sum(bool(line.strip()) for line in text.span.text.splitlines())


def _verdict(gate: Gate, *, is_shared: bool = False) -> Iterator[str]:
    limit, change = gate.limits.max_increase, change_phrase(gate.then.fixed_tokens, gate.now.fixed_tokens)
    sentence = f"Since `{gate.base}`, the fixed cost {change}."
    if gate.nearly_fixed_delta:
        sentence += f" Rules that nearly every file brings in change by {gate.nearly_fixed_delta:+,}."
    yield sentence + (f" That is over the limit of +{limit:,}." if gate.is_over else "")
    then, now = gate.then.ledger.model.id, gate.now.ledger.model.id
    if then != now:
        yield f"The model changed from `{then}` to `{now}`, and both sides are counted for the new one."
    before, after = gate.then.ledger.client_tokens(), gate.now.ledger.client_tokens()
    if before != after:
        yield f"Claude Code's own share, which no limit counts, {change_phrase(before, after)}."
    if gate.unknowns:
        yield f"New, and of unknown size: {listed([_subject(entry, is_shared=is_shared) for entry in gate.unknowns])}."
    if gate.is_unbounded:
        yield "So the limit cannot be checked. `claude-lint measure` sizes servers; --allow-unknown accepts them."
    if gate.lost:
        yield f"Instructions were lost: {plural(sum(map(_line_count, gate.lost)), 'line')}."
    if gate.lost and gate.limits.fail_on_loss:
        yield f"To accept that, add `{TRAILER}: {gate.lost[0].span.path}` to a commit message, a line for each file."


def _subject(entry: Entry, *, is_shared: bool = False) -> str:
    if entry.kind is Kind.WRAPPER:
        return "Claude Code's wrapper around memory"
    if entry.kind is Kind.HOOK and is_shared:
        return f"{entry.name.partition(':')[0]} hook in {entry.path}"
    return entry.path if entry.document else f"{entry.kind} {entry.name}"


def _departure(entry: Entry, gate: Gate) -> str:
    if entry.document and gate.now.tree.is_file(entry.path):
        return "is still there, but no longer loads"
    homes: Counter[str] = Counter()
    for text in gate.texts if entry.document else ():
        if text.span.path == entry.real_path:
            homes[text.now_in if text.fate in ("moved", "reworded") else ""] += _line_count(text)
    home = next((path for path, count in homes.items() if 2 * count >= homes.total() and path), "")
    return f"was moved to {home}" if home else "is gone"


def _what_happened(change: Change, gate: Gate) -> str:
    before, after = change.before, change.after
    if after is None:
        return _departure(change.entry, gate)
    if before is None:
        return f"is new ({after.reason})" if after.chain else "is new"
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
    return f"now loads {OCCASIONS[after.when]} ({after.reason})"


def _effect(change: Change) -> str:
    entry = change.entry if change.entry.when in OCCASIONS or not change.before else change.before
    if change.before and not change.before.is_open and change.entry.tokens is None:
        return f"{change.before.known_tokens:,} {OCCASIONS[entry.when]} before, and now an unknown amount"
    if change.delta:
        timing = OCCASIONS[entry.when if entry.is_fixed else When.STARTUP]
        return f"{change.delta:+,} {timing}" + (", plus an unknown amount" if entry.is_open else "")
    if entry.is_open and not change.size_delta:
        return f"{'less' if entry is not change.after else 'more'} {OCCASIONS[entry.when]}, by an unknown amount"
    return f"{change.size_delta:+,} {OCCASIONS[entry.when]}" if change.size_delta else "the same size"
