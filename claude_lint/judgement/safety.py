"""Which fixes are safe: those after which the same files load, and nothing new is granted, started or hidden.

The one change in loading that a safe fix may make is to give a rule the scope that its author wrote.
"""

from claude_lint.finding import Edit, Fix, apply_edits
from claude_lint.judgement.frontmatter import KEYS_BY_KIND, keys_written_in
from claude_lint.ledger import Entry, Kind, Survey, When
from claude_lint.project.document import Document
from claude_lint.source import Source

# Any other key that Claude Code knows, one from a later release included, makes a fix unsafe by coming into effect.
_HARMLESS_KEYS = {
    *("description", "when_to_use", "argument-hint", "arguments", "license", "metadata", "compatibility"),
    *("name", "color", "maxTurns", "tools", "disallowedTools", "disallowed-tools"),
}


def what_loads(survey: Survey) -> set[tuple[str, str, When | None]]:
    """What no safe fix may change: each file that loads and, unless it is a rule, when."""
    entries = (entry for ledger in survey.linted for entry in ledger.entries if entry.when is not When.NEVER)
    return {(e.kind, e.path, None if e.kind is Kind.RULE else e.when) for e in entries if e.kind is not Kind.WRAPPER}


def frontmatter_fix(title: str, edits: tuple[Edit, ...], document: Document, entry: Entry) -> Fix | None:
    """None if the frontmatter would still be lost, or would swallow one of its own keys."""
    if not edits:
        return None
    after = Document(Source(document.path, apply_edits(edits)[document.path]))
    if not (block := document.frontmatter.block or after.frontmatter.block):
        return None
    keys = keys_written_in(block.text).intersection(KEYS_BY_KIND.get(entry.kind, ()))
    if after.frontmatter.is_lost or not keys <= after.frontmatter.root.members.keys():
        return None
    if entry.kind is Kind.RULE:
        is_harmless = not after.always_applies
    else:
        # Settings choose a style by its name.
        is_harmless = entry.kind is not Kind.OUTPUT_STYLE and _weighty(document, entry) == _weighty(after, entry)
    return Fix(title, edits, is_safe=is_harmless and entry.when is not When.NEVER and not _swallows(document, after))


def _weighty(document: Document, entry: Entry) -> dict[str, tuple[str, str]]:
    """Each value as written and as read, since Claude Code's repair can read the same text another way."""
    members = document.frontmatter.root.members
    keys = set(KEYS_BY_KIND.get(entry.kind, ())) - _HARMLESS_KEYS
    return {key: (members[key].span.text, members[key].as_text) for key in keys & members.keys()}


def _swallows(before: Document, after: Document) -> bool:
    """Whether text that was sent becomes frontmatter, other than keys that Claude Code knows."""
    if before.frontmatter.block or not (block := after.frontmatter.block):
        return False
    known = {key for keys in KEYS_BY_KIND.values() for key in keys}
    return "#" in block.text or not known.issuperset(after.frontmatter.root.members)
