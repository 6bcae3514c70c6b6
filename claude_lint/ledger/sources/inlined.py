"""The files that arrive with the body of a skill or command, because it names them with `@` or prints them."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from functools import partial

from claude_lint.client import inlining as client
from claude_lint.ledger.entry import Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.project.reader import Reader
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.source import Source, Span

_CAT = deferred(r"\s*cat +(?P<files>[^|&;<>\n]+?)(?: +2>\S+)?\s*(?:$|\|\||&&|;)")


def inlined_by(inputs: Inputs, skill: Skill) -> Iterator[Entry]:
    """Each is declared where the body names it."""
    found: dict[str, tuple[Span, str]] = {}
    for path, span, text in (*_mentioned(inputs, skill), *_printed(inputs, skill)):
        found.setdefault(path, (span, text))
    condition = f"when {skill.name} is invoked"
    entry = partial(Entry, Kind.INLINED, When.INVOKE, count=inputs.count, origin=skill.origin, condition=condition)
    for path, (span, text) in found.items():
        reason = f"{skill.name} inlines it each time that it is invoked"
        yield entry(path, inputs.project.tree.label(path), reason, text, declared_at=span, variant=skill.path)


def _mentioned(inputs: Inputs, skill: Skill) -> Iterator[tuple[str, Span, str]]:
    seen = set()
    for match in client.MENTION.finditer(skill.document.body):
        written, _, fragment = (match["quoted"] or match["bare"]).partition("#")
        if (source := _file(inputs, skill, written)) is None or source.path in seen:
            continue
        seen.add(source.path)
        lines = [f"{number}\t{line}" for number, line in enumerate(re.split(r"\r?\n", source.text), 1)]
        if wanted := client.LINE_RANGE.fullmatch(fragment):
            lines = lines[int(wanted[1]) - 1 : int(wanted[2] or wanted[1])]
        elif len(source.text.encode("utf-8", "replace")) > client.MAX_MENTIONED_BYTES:
            continue
        elif len(source.text) > client.WHOLE_CHARS:
            lines = lines[: client.CUT_LINES]
        text = client.MENTION_FRAME.format(path=inputs.project.tree.label(source.path), text="\n".join(lines))
        yield source.path, skill.document.body_span(*match.span()), text


def _printed(inputs: Inputs, skill: Skill) -> Iterator[tuple[str, Span, str]]:
    for match in client.COMMAND.finditer(skill.document.body):
        sources = [*filter(None, (_file(inputs, skill, word) for word in _printed_by(match[1] or match[2])))]
        span = skill.document.body_span(*match.span())
        if sum(len(source.text) for source in sources) > client.COMMAND_CHARS:
            yield sources[0].path, span, max((source.text for source in sources), key=len)[: client.PREVIEW_CHARS]
        else:
            yield from ((source.path, span, source.text) for source in sources)


def _printed_by(commands: str) -> Iterator[str]:
    for cat in filter(None, map(_CAT.match, commands.splitlines())):
        with suppress(ValueError):
            yield from shlex.split(cat["files"])


def _file(inputs: Inputs, skill: Skill, written: str) -> Source | None:
    """A path is relative to the folder where Claude Code starts, and not to the skill's."""
    tree, folder = inputs.project.tree, inputs.project.folder
    places = {"${CLAUDE_SKILL_DIR}": tree.parent(skill.path), "${CLAUDE_PROJECT_DIR}": folder}
    if skill.plugin:
        places["${CLAUDE_PLUGIN_ROOT}"] = skill.base
    first, _, rest = written.partition("/")
    if first in places:
        path = tree.join(places[first], rest)
    elif inputs.project.is_bare:
        return None
    else:
        path = tree.expand_home(written) if first == "~" else tree.join(folder, written)
    return Reader(tree, skill.origin).source(path)
