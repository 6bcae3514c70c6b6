"""What `slim` and `move` print."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from claude_lint.judgement.relevance import shipped
from claude_lint.ledger import Ledger
from claude_lint.ledger.passages import unit_level
from claude_lint.regexes import deferred
from claude_lint.report.json import dump
from claude_lint.report.terminal import Line
from claude_lint.slim.choose import Candidate
from claude_lint.slim.cut import Cutter
from claude_lint.slim.doubts import CITES, MIN_TOKENS
from claude_lint.slim.evidence import evidence_for
from claude_lint.slim.outcome import MoveGroup, Slimming
from claude_lint.slim.pins import EXCLUDED
from claude_lint.slim.placement import Placer
from claude_lint.slim.plan import VERSION, Destination, Move, digest_of
from claude_lint.slim.pointer import plain
from claude_lint.slim.reloading import tokens_for_an_ordinary_file
from claude_lint.syntax.text import display_width
from claude_lint.wording import listed, plural, shortened

_TITLE_CHARS = 32
_DOUBTFUL_SHOWN = 8
_OTHERS_SHOWN = 6
_LINE_BREAK = deferred(r"(,?)\n *")


def table(rows: Sequence[MoveGroup]) -> Iterator[Line]:
    sources = [_source_of(row) for row in rows]
    widths = [max(map(display_width, column), default=0) for column in (sources, [row.destination for row in rows])]
    if rows:
        because = "because" if any(row.reason for row in rows) else ""
        yield [(f"{'saves':>6}  {'move':<{sum(widths) + 4}}  {because}", "dim")]
    for row, source in zip(rows, sources, strict=True):
        move = f"{_padded(source, widths[0])} -> {_padded(row.destination, widths[1])}"
        again = "" if row.commit_share is None else f"loads again for {row.commit_share:.0%} of recent commits"
        remarks = "; ".join(filter(None, (row.reason, again)))
        yield [(f"{row.tokens:>6,}  ", "bold green"), (move, ""), (f"  {remarks}", "dim")]


def as_lines(slimming: Slimming, *, is_applied: bool, hint: str) -> Iterator[Line]:
    before, after = slimming.before.fixed_tokens, slimming.after.fixed_tokens
    if rows := slimming.rows():
        yield from table(rows)
        yield from others_changed(slimming)
        yield []
        verdict = f"Fixed cost: {before:,} -> {after:,} tokens ({(after - before) / max(before, 1):+.0%})."
        ending = (
            f"Changed {plural(len(slimming.change.texts), 'file')}, and no text was lost."
            if is_applied
            else f"No text is lost. {hint}"
        )
        yield [(verdict, "bold"), (f" {ending}", "")]
    else:
        ending = (
            f"No move was made.{' Your refusals are pinned.' * bool(slimming.change.texts)}"
            if is_applied
            else "No section is safe to move without your review."
        )
        yield [(f"Fixed cost: {before:,} tokens.", "bold"), (f" {ending}", "")]
    yield from ([(sentence, "")] for sentence in _remarks(slimming, rows))
    yield from _doubtful(slimming.doubtful, is_applied=is_applied)


def _remarks(slimming: Slimming, rows: Sequence[MoveGroup]) -> Iterator[str]:
    before, after = slimming.before, slimming.after
    if again := round(sum(row.tokens * (row.commit_share or 0) for row in rows)):
        net = slimming.tokens_saved - again
        yield (
            f"Going by recent commits, {again:,} of the {slimming.tokens_saved:,} tokens saved would load again. "
            f"A net saving of {net:,} remains ({net / before.fixed_tokens:.0%})."
        )
    if (added := tokens_for_an_ordinary_file(after)) > after.fixed_tokens:
        yield (
            f"Scoped rules and folders' memory add {added:,} tokens to work on an ordinary file, which is more than "
            "the fixed cost. `claude-lint cost --touch FILE` lists them."
        )
    for file in slimming.files:
        reasons = {slimming.pinned.get(passage) for passage in file.passages}
        if len(reasons) == 1 and (reason := reasons.pop()) and reason != EXCLUDED and file.tokens >= MIN_TOKENS:
            yield f"{file.entry.name} is left alone: {reason}."


def others_changed(slimming: Slimming) -> Iterator[Line]:
    change, project = slimming.change, slimming.before.project
    named = {path for each in change.placements for path in (each.path, each.cut.span.path)}
    if others := [project.tree.way(project.folder, path) for path in sorted(change.texts.keys() - named)]:
        yield [(f"{'':8}Pointers, imports or links also change in {listed(others, _OTHERS_SHOWN)}.", "dim")]


def _doubtful(candidates: Sequence[Candidate], *, is_applied: bool) -> Iterator[Line]:
    if not candidates:
        return
    count, total = plural(len(candidates), "doubtful move"), sum(each.unit.tokens for each in candidates)
    yield []
    yield [(f"Your judgement is needed for {count}, of {total:,} tokens. `claude-lint slim -i` asks about each.", "")]
    yield [("tokens  unit, and the doubt", "dim")]
    # Whoever might break a script must hear of it, however small the move.
    shown = [each for rank, each in enumerate(candidates) if rank < _DOUBTFUL_SHOWN or each.doubt.endswith(CITES)]
    for unit, (move, *_), _, doubt in shown:
        # Once the files have changed, the line numbers are out of date.
        place = move.path if is_applied else move.place
        title = "" if unit.is_file else f" {shortened(plain(unit.title), _TITLE_CHARS)}"
        yield [(f"{unit.tokens:>6,}  {place}{title}", ""), (f"  {doubt}", "dim")]
    if len(shown) < len(candidates):
        yield [(f"{'':8}and {len(candidates) - len(shown)} more, which --format json lists", "dim")]


def as_json(slimming: Slimming, *, is_applied: bool) -> str:
    ledger, change = slimming.before, slimming.change
    groups = {placement.cut.move: row for row in slimming.rows() for placement in row.placements}
    saved = Counter[Move]()
    for placement, tokens in zip(change.placements, change.savings, strict=True):
        saved[placement.cut.move] += tokens
    return _one_row_a_line(
        {
            "version": VERSION,
            "fixed_tokens": ledger.fixed_tokens,
            "fixed_tokens_after": slimming.after.fixed_tokens,
            "applied": is_applied,
            "moves": [_move(move, tokens, groups[move]) for move, tokens in saved.most_common()],
            "doubtful": [
                {**_fields_of(each.options[0]), "tokens": each.unit.tokens, "doubt": each.doubt}
                for each in slimming.doubtful
            ],
            "changed_files": [_shown(ledger, path) for path in sorted(change.texts)],
            "doc_folder": _shown(ledger, Placer(ledger, Cutter(ledger)).reserve_doc("notes")).rpartition("/")[0],
            "files": list(_files(slimming)),
            "passages": list(_passages(slimming)),
        }
    )


def _move(move: Move, tokens: int, row: MoveGroup) -> dict[str, Any]:
    fields = {**_fields_of(move), "tokens_saved": tokens, "reason": row.reason}
    share = None if row.commit_share is None else round(row.commit_share, 2)
    return fields | ({"commit_share": share} if move.to in (Destination.RULE, Destination.FOLDER) else {})


def _files(slimming: Slimming) -> Iterator[dict[str, Any]]:
    cutter = Cutter(slimming.before)
    for file in slimming.files:
        path, is_free = file.span.path, any(passage not in slimming.pinned for passage in file.passages)
        is_ours_alone = path.lower().endswith(".md") and not cutter.is_read_by_other_tools(path)
        yield {
            "path": _shown(slimming.before, path),
            "kind": file.entry.kind,
            "tokens": file.entry.known_tokens,
            "to": [] if not is_free else list(Destination) if is_ours_alone else [Destination.DOC],
            "digest": digest_of(file.span.source),
        }


def _passages(slimming: Slimming) -> Iterator[dict[str, Any]]:
    candidates = {passage: each for each in (*slimming.doubtful, *slimming.proposed) for passage in each.unit.passages}
    for file in slimming.files:
        parts = [file] if file.is_rule else file.cut_at(unit_level(file.entry))
        for passage, unit in {passage: part for part in parts for passage in part.passages}.items():
            candidate, pinned = candidates.get(passage), slimming.pinned.get(passage)
            yield {
                "path": _shown(slimming.before, passage.span.path),
                "lines": passage.lines,
                "unit": (unit.span.line, unit.span.last_line),
                "heading": passage.heading,
                "level": passage.level,
                "tokens": passage.tokens,
                "can_leave": 0 if pinned else round(shipped().can_leave([passage]), 2),
                "proposed": candidate and ("likely" if candidate.doubt else "sure"),
                "evidence": list(evidence_for(slimming.before, [passage])),
                **({"pinned": pinned} if pinned else {}),
            }


def _shown(ledger: Ledger, path: str) -> str:
    return ledger.project.tree.way(ledger.project.folder, path)


def _one_row_a_line(document: dict[str, Any]) -> str:
    """An agent reads this, and would pay for every line and space of indentation."""

    def member(value: Any) -> str:
        if not (value and isinstance(value, list)):
            return _one_line(value)
        return "[\n" + ",\n".join(f"    {_one_line(row)}" for row in value) + "\n  ]"

    return "{\n" + ",\n".join(f'  "{name}": {member(value)}' for name, value in document.items()) + "\n}\n"


def _one_line(value: Any) -> str:
    return _LINE_BREAK.sub(lambda gap: ", " if gap[1] else "", dump(value))


def _fields_of(move: Move) -> dict[str, Any]:
    return {name: value for name, value in move._asdict().items() if value}


def _source_of(row: MoveGroup) -> str:
    cut, others = row.placement.cut, len(row.placements) - 1
    place = cut.move.place + (f" (+{others})" if others else "")
    return place if cut.is_whole else f"{place} {shortened(row.title, _TITLE_CHARS)}"


def _padded(text: str, width: int) -> str:
    return text + " " * (width - display_width(text))
