"""The replacements in a skill's body that its author did not mean."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from claude_lint.client.expansion import ALL_ARGUMENTS, POSITIONAL_ARGUMENT, SPARED_AWK
from claude_lint.client.inlining import COMMAND
from claude_lint.regexes import deferred
from claude_lint.syntax.markdown import Piece, pieces_of

_MAX_TRIED = 200
_REACH = 2_000
_FUNCTION = deferred(r"^([ \t]*+)(?:function [\w-]++(?: ?\(\))?|[\w-]++ ?\(\))\s*+\{(?![^\n]*\}[ \t\r]*\n)", re.M)
_SHORT_FUNCTION = deferred(r"[\w-] ?\(\) *+\{[^}\n]*+\Z")
_AWK = deferred(r"\b[gm]?awk\b(?:[^'|\n]|'[^'\n]{1,9}' )*+'[^']*+\Z")
_SQL = deferred(r"\b(?:SELECT|INSERT INTO|UPDATE|DELETE FROM|WHERE|VALUES)\b[^;`]{0,300}[\s(=,]\Z")
_MARKDOWN = ("markdown", "md", "mdx")
_TEACHES = deferred(r"\b(?:examples?|e\.g|for instance|syntax)\b|例|예시")
_IS_FILLED_IN = deferred(r"\b(?:template|format|output|report|context)\b")

Owner = Literal["shell function", "shell script", "awk program", "SQL statement"]


class Parameter(NamedTuple):
    """A `$1` that belongs to a snippet."""

    start: int
    end: int
    owner: Owner


def snippet_parameters(body: str) -> list[Parameter]:
    if not POSITIONAL_ARGUMENT.search(body):
        return []
    spared = {index for match in SPARED_AWK.finditer(body) for index in range(*match.span())}
    found: list[Parameter] = []
    meant: set[str] = set()
    matches = ((p, m) for p in pieces_of(body) for m in POSITIONAL_ARGUMENT.finditer(body, p.start, p.end))
    for piece, match in islice(matches, _MAX_TRIED):
        if match.start() in spared:
            continue
        if owner := _owner(body, piece, match.start()):
            found.append(Parameter(*match.span(), owner))
        else:
            meant.add(match[0])
    # A script or a query may well be written to receive the argument that the text around it speaks of.
    return [
        each
        for each in found
        if each.owner in ("shell function", "awk program")
        or (body[each.start : each.end] not in meant and (ALL_ARGUMENTS in body or each.owner == "SQL statement"))
    ]


def _owner(body: str, piece: Piece, offset: int) -> Owner | None:
    before = body[max(piece.start, offset - _REACH) : offset]
    if piece.language is None:
        line = before.rpartition("\n")[2]
        before = line.rpartition("`")[2] if line.count("`") % 2 else ""
    if _AWK.search(before):
        return "awk program"
    if _SQL.search(before) or (piece.language == "sql" and not before.endswith("'")):
        return "SQL statement"
    is_open = (f"\n{match[1]}}}" not in before[match.end() :] for match in _FUNCTION.finditer(before))
    if any(is_open) or _SHORT_FUNCTION.search(before):
        return "shell function" if piece.language in (None, "", "bash", "sh", "shell", "zsh") else None
    return "shell script" if body.startswith(("#!/bin/", "#!/usr/bin/env bash"), piece.start) else None


def commands_in_examples(body: str) -> Iterator[tuple[int, int]]:
    """Where a command stands that is only meant to be shown. A plain fence around one often just frames its output."""
    if "!`" not in body and "```!" not in body:
        return
    for piece in pieces_of(body):
        spans = [match.span() for match in islice(COMMAND.finditer(body, piece.start, piece.end), _MAX_TRIED)]
        if piece.language is None:
            yield from (span for span in spans if body.endswith("`` ", 0, span[0]))
        elif spans and _is_example(body, piece):
            yield from spans


def _is_example(body: str, piece: Piece) -> bool:
    *above, _fence = body[max(0, piece.start - _REACH) : piece.start].lower().rstrip().split("\n")
    lines = [line for line in reversed(above) if line.strip()]
    lead = " ".join([*lines[:1], next((line for line in lines if line.startswith("#")), "")])
    shows_a_file = body[piece.start : piece.start + 20].lstrip().startswith("---")
    return bool(
        shows_a_file or _TEACHES.search(lead) or (piece.language in _MARKDOWN and not _IS_FILLED_IN.search(lead))
    )
