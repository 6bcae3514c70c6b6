"""Merging settings into a file, and keeping the rest of it byte for byte."""

import json
from collections.abc import Iterable, Iterator
from functools import reduce
from pathlib import Path
from typing import Any

from claude_lint.errors import LintError, UnreadableError
from claude_lint.finding import Edit, apply_edits
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.settings import SettingsFile
from claude_lint.source import BOM, Source
from claude_lint.syntax.json import parse_json
from claude_lint.syntax.node import Node
from claude_lint.tree import Tree

Fragment = dict[str, Any]


def combined(fragments: Iterable[Fragment | None]) -> Fragment:
    return reduce(_both, filter(None, fragments), Fragment())


def _both(base: Any, addition: Any) -> Any:
    if isinstance(base, dict) and isinstance(addition, dict):
        return base | {key: _both(base.get(key), value) for key, value in addition.items()}
    return [*base, *addition] if isinstance(base, list) and isinstance(addition, list) else addition


def stored_settings(tree: Tree, path: str) -> Source:
    """Empty where there is no such file. One that Claude Code drops is an error: nothing in it would take effect."""
    try:
        source = tree.source(path) if tree.is_file(path) else Source(path)
    except UnreadableError as error:
        raise LintError(f"{tree.label(path)} {error}, so nothing was changed") from error
    if source.is_garbled:
        raise LintError(f"{tree.label(path)} is not UTF-8, so nothing was changed")
    if faults := SettingsFile.read(Origin(Scope.LOCAL), parse_json(source)).faults:
        place = f"{tree.label(path)}:{faults[0].span.line}"
        raise LintError(f"Claude Code ignores the whole file, so nothing was changed; {place}: {faults[0].reason}")
    return source


def write_settings(tree: Tree, path: str, fragment: Fragment) -> None:
    from claude_lint.engine.writer import write_files

    source = stored_settings(tree, path)
    root, name = tree.root, tree.resolve(path) or path
    if tree.is_outside(path):  # the user's own file, which is often a link into their dotfiles
        real = Path(path).resolve()
        root, name = str(real.parent), real.name
    write_files(root, {name: merged(source, fragment)}, {name: source.text} if tree.is_file(path) else {})


def merged(source: Source, fragment: Fragment) -> str:
    if not source.text.removeprefix(BOM).strip():
        return source.text + _written(fragment, "  ", source.newline) + source.newline
    root = parse_json(source).root
    step = next((_indent_of(member) for member in root.members.values()), "") or "  "
    return apply_edits(_edits(root, fragment, step)).get(source.path, source.text)


def _edits(node: Node, wanted: Any, step: str) -> Iterator[Edit]:
    if node.members and isinstance(wanted, dict):
        for key in wanted.keys() & node.members.keys():
            yield from _edits(node.members[key], wanted[key], step)
        new = [(f"{_written(key)}: ", value) for key, value in wanted.items() if key not in node.members]
        yield _appending(node, new, step)
    elif node.items and isinstance(wanted, list):
        held = json.loads(node.span.text)
        yield _appending(node, [("", value) for value in wanted if value not in held], step)
    else:
        span, text = node.span, _written(wanted, step, node.span.source.newline + _indent_of(node))
        if span.text[0] == text[0] != '"' and span.text[1:-1].isspace():  # The space in an empty container stays.
            span, text = span.source.span(span.start + 1, span.start + 1), text[1:-1].rstrip()
        yield Edit(span, text)


def _appending(container: Node, new: list[tuple[str, Any]], step: str) -> Edit:
    """On lines of their own, unless the container's last member shares its first line."""
    source = container.span.source
    last = max((*container.members.values(), *container.items), key=lambda member: member.span.end)
    if last.anchor.line == container.span.line:
        text = "".join(f", {key}{_written(value)}" for key, value in new)
    else:
        margin = source.newline + _indent_of(last)
        text = "".join(f",{margin}{key}{_written(value, step, margin)}" for key, value in new)
    return Edit(source.span(last.span.end, last.span.end), text)


def _indent_of(node: Node) -> str:
    line = node.span.source.line_at(node.anchor.start).text
    return line.removesuffix(line.lstrip(" \t"))


def _written(value: Any, step: str | None = None, margin: str = "") -> str:
    return json.dumps(value, indent=step, ensure_ascii=False).replace("\n", margin)
