"""Workflows: scripts whose first statement, `export const meta = {...}`, is listed like a command."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.project.reader import Misplaced, Reader
from claude_lint.regexes import deferred

_COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+\*/"
_STRING = r""""(?:[^"\\\n]++|\\.)*+"|'(?:[^'\\\n]++|\\.)*+'|`(?:[^`\\]++|\\.)*+`"""
_META = deferred(rf"(?:[\s\ufeff]++|{_COMMENT})*+export\s+const\s+meta\s*=\s*(?=\{{)")
_TOKEN = deferred(rf"{_COMMENT}|(?P<code>{_STRING}|\w+|\S)", re.DOTALL)
_ESCAPE = deferred(r"\\(?:u([0-9a-fA-F]{4})|(.))", re.DOTALL)
_MAX_META_CHARS = 20_000


class Workflow(NamedTuple):
    name: str
    path: str
    description: str


def find_workflows(reader: Reader, folder: str) -> Iterator[Workflow]:
    for name in reader.tree.names(folder):
        path = reader.tree.join(folder, name)
        if not name.endswith(".js") or not (source := reader.source(path)):
            continue
        meta = _read_meta(source.text)
        if meta.get("name") and meta.get("description"):
            yield Workflow(meta["name"], path, " - ".join(filter(None, (meta["description"], meta.get("whenToUse")))))
        else:
            reason = "its first statement is not `export const meta` with a `name` and a `description`"
            reader.note(Misplaced(path, "command", reason, "put that statement first", is_material=True))


def _read_meta(text: str) -> dict[str, str]:
    opening = _META.match(text)
    if not opening:
        return {}
    fields: dict[str, str] = {}
    depth, key, colon = 0, "", ""
    for match in _TOKEN.finditer(text, opening.end(), opening.end() + _MAX_META_CHARS):
        if token := match["code"]:
            depth += (token in "{[") - (token in "}]")
            if depth == 0:
                break
            if depth == 1 and colon == ":" and token[0] in "\"'`":
                fields[key.strip("\"'")] = _ESCAPE.sub(_unescape, token[1:-1])
            key, colon = colon, token
    return fields


def _unescape(match: re.Match[str]) -> str:
    return chr(int(match[1], 16)) if match[1] else {"n": "\n", "t": "\t", "\n": ""}.get(match[2], match[2])
