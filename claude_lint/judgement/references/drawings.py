"""The paths in a folder tree that someone has drawn, with branches or with indentation alone."""

import re
from collections.abc import Iterator

from claude_lint.judgement.references.reference import Form, Reference
from claude_lint.regexes import deferred

_ROW = deferred(r"^(?P<margin>[ \t\xa0│|]*+(?P<branch>[├└+`\\]?[─-]{1,4}+ ?)?)(?P<name>[^\s│|]++)", re.MULTILINE)
# It opens with one set of characters, which is much quicker to search for than three alternatives.
_LOOKS_DRAWN = deferred(
    r"[├└|`+/](?:(?<=[├└])─++ ?[\w.]|-- [\w.]|(?<=/)(?:[ \t][^\n]{0,200}+)?\r?\n[ \t]++[\w.-]++[/ \r\n])"
)
_SOURCE_FILE = deferred(r"\w\.[a-z]{1,4}$")
_PLAIN = deferred(r"(?!.*\.\.)[\w.@+-]++(?:/[\w.@+-]++)*+/?", re.ASCII)


def drawn_paths(body: str) -> Iterator[Reference]:
    """Each row's whole path, from the top of its drawing."""
    end = 0
    while sign := _LOOKS_DRAWN.search(body, end):
        start = max(end, body.rfind("```", end, sign.start()))
        end = closing if (closing := body.find("```", sign.end())) > 0 else len(body)
        yield from _rows(body, start, end)


def _rows(body: str, start: int, end: int) -> Iterator[Reference]:
    above: list[tuple[int, str | None]] = []
    """The column and the path of each row that is still open. None where that row is not a plain name."""
    for row in _ROW.finditer(body, start, end):
        name, column = row["name"], len(row["margin"])
        if name.startswith(("#", "```")):
            continue
        while above and above[-1][0] >= column:
            above.pop()
        folder = above[-1][1] if above else ""
        path = None
        if not above and (name in (".", "./") or name.startswith("/")) and name.count("/") < 2:
            path = ""
        elif folder is not None and _PLAIN.fullmatch(name):
            # Nothing lies inside a file, so the rows under one are drawn too loosely to place.
            path = None if _SOURCE_FILE.search(name) else f"{folder}{name.rstrip('/')}/"
            if "/" in name or "." in name.strip("."):
                yield Reference(folder + name, *row.span("name"), Form.DRAWN)
        above.append((column, path))
