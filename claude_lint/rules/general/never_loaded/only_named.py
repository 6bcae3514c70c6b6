"""A CLAUDE.md that holds no instructions, and only names the file that does."""

import posixpath
import re
from collections.abc import Iterator

from claude_lint.client.memory import OTHER_TOOLS_FILES
from claude_lint.finding import Problem
from claude_lint.ledger import Entry, Kind, Ledger, When
from claude_lint.regexes import deferred
from claude_lint.source import Span

_MAX_CHARS = 300
_MAX_OTHER_WORDS = 2
_FILE_NAME = deferred(r"(?a)[\w./-]*\.(?:md|cursorrules)\b")
_HEADING = deferred(r"(?m)^#.*")
_FOR_OTHER_TOOLS = tuple(path.rpartition("/")[2] for path in OTHER_TOOLS_FILES)
_SENDS_THERE = deferred(
    r"(?i)\b(?:see|read|follow|refer|consult|use|in|source of truth)\b|参照|参考|参见|阅读|참고|참조"
)
# With a trigger it is a pointer, which is meant to be followed only sometimes.
_TRIGGER_OR_BAN = deferred(r"(?i)\b(?:when|whenever|before|after|if|never|not|don['’]t)\b|[时時前]|場合")


def only_named(ledger: Ledger) -> Iterator[Problem]:
    tree = ledger.project.tree
    loaded = {entry.real_path for entry in ledger.memory.entries if entry.when is not When.NEVER}
    for entry in ledger.memory.entries:
        if name := _lone_name(entry):
            target = tree.join(tree.parent(name.path), name.text)
            if tree.is_file(target) and tree.resolve(target) not in loaded:
                message = f"`{name.text}` never loads: this file only names it, and Claude may or may not read it"
                yield Problem(name, message, f"write `@{name.text}`")


def _lone_name(entry: Entry) -> Span | None:
    document = entry.document
    if entry.kind is not Kind.MEMORY or not document or not 0 < len(entry.text) <= _MAX_CHARS or document.mentions:
        return None
    text = _HEADING.sub("", entry.text)
    names = {posixpath.normpath(name): name for name in _FILE_NAME.findall(text)}
    if len(names) != 1 or _TRIGGER_OR_BAN.search(text) or not _is_all_it_says(text, name := names.popitem()[1], entry):
        return None
    start = document.source.text.rindex(name)
    return document.source.span(start, start + len(name))


def _is_all_it_says(text: str, name: str, entry: Entry) -> bool:
    rest = _FILE_NAME.sub("", text)
    words = re.findall(r"\w+", rest)
    if not words:  # as a symbolic link is, in a checkout that cannot make them
        return True
    # To point to a document, by its topic or from its own folder, saves tokens and is meant to.
    is_bare = entry.is_fixed and len(words) <= _MAX_OTHER_WORDS and "`" not in rest
    return (is_bare or name.endswith(_FOR_OTHER_TOOLS)) and bool(_SENDS_THERE.search(rest))
