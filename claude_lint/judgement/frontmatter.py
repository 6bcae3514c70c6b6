"""What Claude Code loses of a file's frontmatter, and the edits that would save it."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from claude_lint.client.extensions import AGENT_KEYS, FOREIGN_SCOPE_KEYS, SKILL_KEYS, STYLE_KEYS, TRUE_WORDS
from claude_lint.finding import Edit
from claude_lint.ledger import Kind
from claude_lint.project.document import Document
from claude_lint.project.edits import string_literal
from claude_lint.regexes import deferred
from claude_lint.source import BOM, LINE_BREAK, Span, line_starts
from claude_lint.syntax.frontmatter import is_valid_yaml
from claude_lint.wording import near_miss

KEYS_BY_KIND: dict[str, Sequence[str]] = {
    Kind.RULE: ("paths",),
    Kind.SKILL: SKILL_KEYS,
    Kind.COMMAND: SKILL_KEYS,
    Kind.AGENT: AGENT_KEYS,
    Kind.OUTPUT_STYLE: STYLE_KEYS,
}

_KEY = deferred(r"^([A-Za-z_][\w-]*+):", re.MULTILINE)
_TIGHT_KEY = deferred(r"^[A-Za-z_-]++:(?=\S)", re.MULTILINE)
_KEY_OR_EXAMPLE = deferred(r"^[A-Za-z_][\w-]*+:|</?example>", re.MULTILINE)
_LATE_OPENING = deferred(r"((?:\s|<!--(?:(?!-->).)*+-->)*+)(---)[ \t]*\r?\n(?=[\w#])", re.DOTALL)
_OPENING_AFTER_TITLE = deferred(r"(\s*+# [^\r\n]++\s++)(---)[ \t]*\r?\n(?=(?:name|description|paths):)")
# To a formatter that knows no frontmatter, the first `---` is a ruled line and the second makes the keys a heading.
_REFORMATTED = deferred(r"\s*+(?:[-_*] ?){3,}+\s*+(?:## )?+([a-z][\w-]*+:(?:[^\r\n]++\r?\n?)++)")
_ONE_LINE = deferred(r"^([\w-]++): ++([^\r\n]{1,2000})", re.MULTILINE)
_FREE_TEXT_KEYS = ("description", "when_to_use", "argument-hint", "initialPrompt", "compatibility")
_CLOSING = deferred(r"^---[ \t]*(?:\r?\n|\Z)", re.MULTILINE)
_LIST_ITEM = deferred(r"^[ \t]*- +(\S(?:[^\r\n]*\S)?)", re.MULTILINE)
_HASH_IN_TEXT = deferred(r"[ \t]+#[^\s#][^\r\n]*")
_HEAD_CHARS = 20_000


class Damage(NamedTuple):
    span: Span
    what: str
    remedy: str
    edits: tuple[Edit, ...] = ()
    lost_key: str = ""
    """The one key that suffers, where the others survive."""
    label: str = ""
    is_wrong_type: bool = False
    """The YAML is read as it was written, and Claude Code has no use for that kind of value."""


def find_damage(document: Document, kind: str) -> Damage | None:
    """Only damage that changes what Claude Code does."""
    block = document.frontmatter.block
    if block is None:
        return _not_recognised(document, kind) or _reformatted(document, kind)
    is_heading = block.text.startswith("## ") and not document.frontmatter.root.members
    if is_heading and (damage := _reformatted(document, kind)):
        return damage
    if block.text and not block.text.endswith("\n"):
        return _cut_short(document, block, kind)
    if not _KEY.search(block.text) and any(map(_is_prose, block.text.splitlines())):
        what = "the `---` on the first line makes the text down to the next `---` frontmatter, which is never sent"
        return Damage(document.source.line_at(0), what, "remove the first `---`", lost_key="body")
    tight = [key for key in _TIGHT_KEY.finditer(block.text) if _holds_key_for(key[0], kind)]
    if tight and (document.frontmatter.is_lost or not document.frontmatter.root.members):
        spaces = tuple(Edit.insert(block.source, block.start + key.end(), " ") for key in tight)
        span = block.source.span(block.start + tight[0].start(), block.start + tight[0].end())
        return Damage(span, "a key needs a space after its colon", "add the space", spaces)
    if document.frontmatter.is_lost and document.frontmatter.fault:
        span, reason = document.frontmatter.fault
        what = "the frontmatter is not valid YAML"
        damage = Damage(span, what, "quote the value", _quoting_edits(block), label=reason)
        return damage if _holds_key_for(block.text, kind) else None
    return _glued_key(document, block, kind) or next(_damaged_values(document, block, kind), None)


def misspelt_keys(document: Document, kind: str) -> dict[str, str]:
    """Each key that Claude Code does not know, with the absent key that it nearly is."""
    members, known = document.frontmatter.root.members, KEYS_BY_KIND.get(kind, ())
    guesses = {key: near_miss(key, known) for key in members if key not in known}
    # Short keys are a letter away from people's own metadata, such as `agents` and `models`.
    return {
        key: meant
        for key, meant in guesses.items()
        if meant and meant not in members and (len(meant) > 8 or meant in ("paths", "tools", key.lower()))
    }


def keys_written_in(text: str) -> set[str]:
    return set(_KEY.findall(text))


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("#")


def _holds_key_for(text: str, kind: str) -> bool:
    known = {*KEYS_BY_KIND.get(kind, ()), *(FOREIGN_SCOPE_KEYS if kind == Kind.RULE else ())}
    return not known.isdisjoint(keys_written_in(text))


def _not_recognised(document: Document, kind: str) -> Damage | None:
    source, start = document.source, document.frontmatter.body_start
    if source.newline == "\r" and source.text.startswith("---\r", start) and kind in KEYS_BY_KIND:
        return Damage(source.line_at(start), "its lines end in CR alone", "save the file with LF line endings")
    openings = (pattern.match(source.text, start, _HEAD_CHARS) for pattern in (_LATE_OPENING, _OPENING_AFTER_TITLE))
    if not (opening := next(filter(None, openings), None)):
        return None
    closing = _CLOSING.search(source.text, opening.end(), _HEAD_CHARS)
    if not _holds_key_for(source.text[opening.end() : closing.start() if closing else _HEAD_CHARS], kind):
        return None
    dashes = source.span(*opening.span(2))
    if not closing:
        return Damage(dashes, "the frontmatter is never closed", "add a `---` line after its last key")
    edits = [Edit(source.span(*opening.span(1)), "")]
    if preamble := opening[1].strip():
        edits.append(Edit(source.span(closing.end(), closing.end()), source.newline + preamble + source.newline))
    return Damage(dashes, "the frontmatter does not start on the first line", "move it to the very top", tuple(edits))


def _reformatted(document: Document, kind: str) -> Damage | None:
    source = document.source
    keys = _REFORMATTED.match(source.text, int(source.text.startswith(BOM)), _HEAD_CHARS)
    if not keys or not _holds_key_for(keys[1].replace(" ", "\n"), kind):
        return None
    remedy = "put each key on its own line between two `---` lines, and tell the formatter about frontmatter"
    return Damage(source.line_at(keys.start(1)), "this frontmatter has been rewritten as Markdown", remedy)


def _glued_key(document: Document, block: Span, kind: str) -> Damage | None:
    """An absent key that stands in another key's value, where a line break was lost."""
    absent = [key for key in KEYS_BY_KIND.get(kind, ()) if key not in document.frontmatter.root.members]
    for line in _ONE_LINE.finditer(block.text):
        host, value = line[1], line[2]
        starts = {key: start for key in absent if (start := value.find(f"{key}: ")) > 0} if ": " in value else {}
        for key, start in sorted(starts.items(), key=lambda item: item[1]):
            before = value[:start].rstrip()
            # Prose can hold "tools: " anywhere, though not straight after a full stop, without a space.
            is_glued = value[start - 1] == "." if host in _FREE_TEXT_KEYS else not re.search(r"[\s{\[#]", before)
            if is_glued:
                offset = block.start + line.start(2)
                edit = Edit(block.source.span(offset + len(before), offset + start), block.source.newline)
                span = block.source.span(offset + start, offset + start + len(key))
                return Damage(span, f"`{key}` is part of the value of `{host}`", "start a new line here", (edit,), key)
    return None


def _cut_short(document: Document, block: Span, kind: str) -> Damage | None:
    rest = document.source.text[block.end + 3 : block.end + _HEAD_CHARS]
    is_cut = _CLOSING.search(rest) or document.frontmatter.is_lost
    if not is_cut or not _holds_key_for(block.text + "\n" + rest, kind):
        return None
    what = "the frontmatter ends at this `---`, even in mid-line"
    lost_key = "" if document.frontmatter.is_lost else "rest"
    dashes = document.source.span(block.end, block.end + 3)
    return Damage(dashes, what, "write it another way, such as `—`", (), lost_key)


def _damaged_values(document: Document, block: Span, kind: str) -> Iterator[Damage]:
    frontmatter, source = document.frontmatter, document.source
    edits: tuple[Edit, ...]
    for key in KEYS_BY_KIND.get(kind, ()):
        node = frontmatter.root.members.get(key)
        if node is None:
            continue
        cut = _HASH_IN_TEXT.match(source.text, node.span.end, block.end)
        if cut and key in ("description", "when_to_use") and node.string == node.span.text:
            whole = node.span._replace(end=node.span.end + len(cut[0].rstrip()))
            comment = whole._replace(start=whole.end - len(cut[0].strip()))
            edits = (Edit(whole, string_literal(whole.text)),)
            yield Damage(comment, "` #` starts a YAML comment", "quote the value", edits, key)
        elif key == "description" and isinstance(node.value, list | dict):
            edits = (Edit(node.span, string_literal(node.span.text)),) if node.span.text[:1] in "[{" else ()
            remedy = "quote it" if edits else "write `description: |`"
            what = "`description` is read as a list or a mapping, not text"
            yield Damage(node.span, what, remedy, edits, key, is_wrong_type=True)
        elif key == "paths" and not document.patterns and (node.members or node.number is not None):
            yield Damage(node.span, "`paths` is neither a list of patterns nor a string", "write a list", (), key)
        elif key == "paths" and (tagged := [item.span for item in node.items if item.span.text.startswith("!")]):
            edits = tuple(Edit(span, string_literal(span.text)) for span in tagged)
            yield Damage(tagged[0], "an unquoted `!` starts a YAML tag", "quote the pattern", edits, "pattern")
        elif frontmatter.fault and "#" in node.string and node.string.partition("#")[0].strip().lower() in TRUE_WORDS:
            line = frontmatter.fault[0].line
            what = f"line {line} is invalid YAML, and its repair makes this comment text"
            yield Damage(node.span, what, f"quote the value on line {line}", _quoting_edits(block), key)


def _quoting_edits(block: Span) -> tuple[Edit, ...]:
    """Quote each key whose lines are not valid YAML on their own, if that makes the whole valid."""
    text, starts, in_example = block.text, [], False
    for match in _KEY_OR_EXAMPLE.finditer(text):
        if match[0].startswith("<"):
            in_example = match[0] == "<example>"
        elif not in_example:
            starts.append(match.start())
    parts = [text[start:end] for start, end in pairwise([0, *starts, len(text)])]
    requoted = [part if is_valid_yaml(part) else _requoted(part, block.source.newline) for part in parts]
    if not is_valid_yaml("".join(requoted)):
        return ()
    offsets = [block.start + start for start in (0, *starts)]
    return tuple(
        Edit(block.source.span(offset, offset + len(old)), new)
        for offset, old, new in zip(offsets, parts, requoted, strict=True)
        if old != new
    )


def _requoted(part: str, newline: str) -> str:
    key, _, rest = part.partition(":")
    lines = LINE_BREAK.split(rest.rstrip())
    while len(lines) > 1 and (lines[-1].startswith("#") or not lines[-1].strip()):
        lines.pop()
    tail = rest[line_starts(rest)[len(lines) - 1] + len(lines[-1]) :] if rest else ""
    first = lines[0].strip()
    if not first and _LIST_ITEM.search(rest):
        return _LIST_ITEM.sub(lambda item: item[0].removesuffix(item[1]) + _quoted_if_needed(item[1]), part)
    if len(lines) == 1:
        return f"{key}: {string_literal(first)}{tail}"
    if key not in ("description", "when_to_use"):
        return part
    if first.rstrip("+-") not in ("", "|", ">"):
        lines[0], first = first, "|-"
    else:
        del lines[0]
    indented = ["  " + line.removeprefix("  ") if line.strip() else line for line in lines]
    return f"{key}: {first or '|-'}{newline}{newline.join(indented)}{tail}"


def _quoted_if_needed(item: str) -> str:
    value, mark, comment = item.partition(" #")
    return item if is_valid_yaml(f"- {item}") else string_literal(value.rstrip()) + mark + comment
