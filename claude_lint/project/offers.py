"""The plugins that a folder holds for others to install."""

import posixpath
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client.extensions import AGENT_KEYS, SKILL_KEYS
from claude_lint.client.memory import AGENTS_FILES, CLAUDE_FILES
from claude_lint.client.plugins import CACHED_PLUGIN, HOOKS_FILE, MANIFEST_FILE, MARKETPLACE_FILE
from claude_lint.project.reader import Reader, Skipped
from claude_lint.project.skills import SKILL_FILE
from claude_lint.source import Source
from claude_lint.syntax.node import Node
from claude_lint.tree import Tree
from claude_lint.wording import quoted

_FILES_SAMPLED = 3


class Offer(NamedTuple):
    """Where a plugin is."""

    folder: str
    entry: Node | None = None
    """What a marketplace says of it, which adds to its manifest."""

    def default_name(self, tree: Tree) -> str:
        """For a plugin whose manifest gives none."""
        path = tree.absolute(self.folder)
        cached = CACHED_PLUGIN.search(path)
        return (self.entry and self.entry.get("name").string) or (cached[1] if cached else posixpath.basename(path))


class Marketplace:
    def __init__(self, reader: Reader, folder: str, path: str = MARKETPLACE_FILE) -> None:
        self._tree, self._folder = reader.tree, folder
        path = reader.tree.join(folder, path)
        parsed = reader.json(path)
        if parsed and parsed.faults:
            fault = parsed.faults[0]
            reader.note_unreadable(path, f"is not valid JSON (line {fault.span.line}: {fault.reason})")
        self._root = parsed.root if parsed else Node.empty(Source(path))
        self.name = self._root.get("name").string
        self.entries = self._root.get("plugins").items

    def entry_named(self, name: str) -> Node | None:
        return next((entry for entry in self.entries if entry.get("name").string == name), None)

    def offer_of(self, entry: Node) -> Offer | None:
        """None for a plugin that is fetched from elsewhere, or whose folder is missing."""
        source = entry.get("source").string
        bases = (self._folder, self._tree.join(self._folder, self._root.get("metadata", "pluginRoot").string or "."))
        place = source and next(filter(self._tree.is_folder, (self._tree.join(base, source) for base in bases)), None)
        return Offer(self._tree.resolve(place) or place, entry) if place else None


def find_offers(reader: Reader) -> list[Offer]:
    """The plugin that the reader's folder is, and those that it offers as a marketplace from its own files."""
    tree, folder = reader.tree, reader.origin.folder
    marketplace, offers = Marketplace(reader, folder), []
    firsts: dict[str, Node] = {}
    for entry in marketplace.entries:
        if (name := entry.get("name")).string and firsts.setdefault(name.string, entry) is not entry:
            reason = f"an earlier entry is also named {quoted(name.string)}, and wins"
            place = f"{name.span.path}#{name.string}"  # it may have no folder here, or the same one
            reader.note(Skipped(place, "plugin", reason, "rename or remove one", named_at=name.span))
        elif offer := marketplace.offer_of(entry):
            offers.append(offer)
        elif (source := entry.get("source")).string:
            note_if_missing(reader, source, tree.join(folder, source.string), "plugin")
    if any(offer.folder == folder for offer in offers):
        return offers
    aside = Reader(tree, reader.origin)  # what is wrong with other folders is not this one's to report
    if listed_above := [offer for offer in _offers_above(aside) if offer.folder == folder]:
        return [*listed_above, *offers]
    is_plugin = tree.is_file(tree.join(folder, MANIFEST_FILE)) or (not offers and _looks_like_a_plugin(aside))
    return [Offer(folder), *offers] if is_plugin else offers


def note_if_missing(reader: Reader, declaration: Node, path: str, kind: str) -> None:
    if not reader.tree.kind(path) and not reader.tree.leads_outside(path):
        reason = f"the manifest names {path}, which does not exist"
        reader.note(Skipped(path, kind, reason, "correct the path", named_at=declaration.span))


def folders_above(tree: Tree, folder: str) -> Iterator[str]:
    while folder != "." and not tree.is_outside(folder):
        yield (folder := tree.parent(folder))


def _offers_above(reader: Reader) -> Iterator[Offer]:
    for folder in folders_above(reader.tree, reader.origin.folder):
        marketplace = Marketplace(reader, folder)
        yield from filter(None, map(marketplace.offer_of, marketplace.entries))


def _looks_like_a_plugin(reader: Reader) -> bool:
    """A manifest is optional. But `skills/` can be anything, so it counts only where nothing else is configured."""
    tree, folder = reader.tree, reader.origin.folder
    if CACHED_PLUGIN.search(tree.absolute(folder)):
        return True
    marks = (".claude", *CLAUDE_FILES, *AGENTS_FILES)
    if any(tree.kind(tree.join(place, mark)) for place in (folder, *folders_above(tree, folder)) for mark in marks):
        return False
    skills = (f"skills/{name}/{SKILL_FILE}" for name in tree.names(tree.join(folder, "skills")))
    if any(tree.is_file(tree.join(folder, path)) for path in (HOOKS_FILE, *skills)):
        return True
    return any(_holds_extensions(reader, tree.join(folder, name)) for name in ("commands", "agents"))


def _holds_extensions(reader: Reader, folder: str) -> bool:
    """As opposed to pages of a manual, whose frontmatter has other keys."""
    names = [name for name in reader.tree.names(folder) if name.endswith(".md")][:_FILES_SAMPLED]
    documents = filter(None, (reader.document(f"{folder}/{name}") for name in names))
    keys = (document.frontmatter.root.members.keys() for document in documents)
    return any("description" in own and own <= {*SKILL_KEYS, *AGENT_KEYS} for own in keys)
