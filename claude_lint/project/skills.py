"""Skills and commands: where they are found, and how they describe themselves."""

import posixpath
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from claude_lint.client.extensions import (
    EMPTY_DESCRIPTIONS,
    FALLBACK_DESCRIPTION_CAP,
    MAX_ALIAS_LENGTH,
    RESERVED_SKILL_FOLDERS,
)
from claude_lint.project.document import Document
from claude_lint.project.origin import Origin
from claude_lint.project.reader import Reader, Skipped
from claude_lint.regexes import deferred
from claude_lint.source import Span
from claude_lint.syntax.text import collation_key, trim, utf16_length, utf16_prefix

SKILL_FILE = "SKILL.md"
_MATERIAL_FOLDERS = {"assets", "evals", "examples", "fixtures", "node_modules", "references", "templates", "tests"}
_CALLED_A_SKILL = deferred(r"(?i)#.*\bskill\b")
_ALIAS = deferred(rf"[^\s/()+@,<>]{{1,{MAX_ALIAS_LENGTH}}}")
_HEADING_MARKS = deferred(r"^#+\s+(?=\S)")
_INVISIBLE = deferred("[\0-\x1f\x7f-\x9f\xad\u200b-\u200f\u2028-\u202e\u2060-\u206f\ufeff]+")


@dataclass(frozen=True)
class Skill:
    kind: Literal["skill", "command"]
    name: str
    path: str
    """As the client finds it, before links are followed."""
    document: Document
    origin: Origin

    @property
    def base(self) -> str:
        return self.origin.folder

    @property
    def plugin(self) -> str:
        return self.origin.name

    @property
    def is_manual_only(self) -> bool:
        return self.document.frontmatter.is_true("disable-model-invocation")

    @property
    def has_own_description(self) -> bool:
        return any(trim(self.document.frontmatter.get(key).as_text) for key in ("description", "when_to_use"))

    @property
    def anchor(self) -> Span:
        """The description, or the line that stands in for it."""
        described = self.document.frontmatter.root.members.get("description")
        return described.span if described else self.document.first_line

    @property
    def alias(self) -> str:
        """The frontmatter's `name`, where the client accepts it as a second name."""
        name = self.document.frontmatter.get("name").as_text
        if not _ALIAS.fullmatch(name) or not (self.kind == "skill" or self.plugin):
            return ""
        return f"{self.plugin}:{name.removeprefix(self.plugin + ':')}" if self.plugin else name

    @cached_property
    def description(self) -> str:
        """With `when_to_use`, escaped as in the listing, before the cap."""
        frontmatter = self.document.frontmatter
        text = trim(frontmatter.get("description").as_text) or self._first_body_line()
        when = frontmatter.get("when_to_use")
        parts = ("[object Object]" if item.members else item.as_text[:10_000] for item in when.items[:100] or [when])
        if when_text := ",".join(parts):
            text += f" - {when_text}"
        return _INVISIBLE.sub(" ", text).replace("<", "&lt;").replace(">", "&gt;")

    def _first_body_line(self) -> str:
        line = _HEADING_MARKS.sub("", trim(trim(self.document.body).partition("\n")[0]))
        if utf16_length(line) > FALLBACK_DESCRIPTION_CAP:
            return utf16_prefix(line, FALLBACK_DESCRIPTION_CAP - 3) + "..."
        return line or EMPTY_DESCRIPTIONS[self.kind]


def find_skills(reader: Reader, folder: str) -> Iterator[Skill]:
    tree = reader.tree
    for name in sorted(tree.names(folder), key=collation_key):
        own = tree.join(folder, name)
        path = tree.join(own, SKILL_FILE)
        if SKILL_FILE not in tree.names(own):
            _note_near_misses(reader, own)
        elif name.lower() in RESERVED_SKILL_FOLDERS:
            reader.note(Skipped(path, "skill", f"the folder name `{name}` is reserved", "rename it"))
        elif reader.is_reachable(path, "skill") and (document := reader.document(path)):
            _note_inner_skills(reader, own, document)
            yield Skill("skill", name, path, document, reader.origin)


def _note_inner_skills(reader: Reader, own: str, outer: Document) -> None:
    """Less those that the outer skill sends Claude to, and those of a plugin that lives in its folder."""
    tree = reader.tree
    names = [name for name in tree.names(own) if tree.is_folder(f"{own}/{name}")]
    for name in [] if ".claude-plugin" in names else names:
        if name.startswith((".", "_")) or name.lower() in _MATERIAL_FOLDERS or f"{name}/" in outer.body:
            continue
        folders = [f"{own}/{name}", *(f"{own}/{name}/{inner}" for inner in tree.names(f"{own}/{name}"))]
        for folder in folders:
            if SKILL_FILE in tree.names(folder):
                reason = "it is inside another skill's folder"
                remedy = "move its folder up, or link to it from that skill"
                reader.note(Skipped(f"{folder}/{SKILL_FILE}", "skill", reason, remedy))


def _note_near_misses(reader: Reader, own: str) -> None:
    stem, extension = posixpath.splitext(posixpath.basename(own))
    if not reader.is_reachable(own, "skill"):
        return
    # Names in capitals, such as README, are notes about the folder.
    if extension == ".md" and reader.tree.is_file(own) and (stem == "SKILL" or not stem.isupper()):
        document = reader.document(own)
        is_meant_as_skill = document and (
            document.frontmatter.get("description").value or _CALLED_A_SKILL.match(document.first_line.text)
        )
        remedy = f"move it to `{'NAME' if stem == 'SKILL' else stem}/{SKILL_FILE}`"
        reason = "a skill needs a folder of its own"
        reader.note(Skipped(own, "skill", reason, remedy, not is_meant_as_skill))
    for path in reader.tree.walk(own):
        name = posixpath.basename(path)
        if reader.tree.parent(path) == own and name.lower() in ("skill.md", "skills.md"):
            reason = f"the file must be named exactly `{SKILL_FILE}`"
            reader.note(Skipped(path, "skill", reason, f"rename it to `{SKILL_FILE}`"))
        elif name == SKILL_FILE:
            reason = "only folders directly under `skills` are searched"
            is_parked = stem.startswith(("_", ".")) or stem.lower() in ("archive", "archived", "disabled", "templates")
            reader.note(Skipped(path, "skill", reason, "move or link its folder up", is_parked))


def find_commands(reader: Reader, folder: str) -> Iterator[Skill]:
    tree = reader.tree
    paths = reader.markdown_files(folder, "command")
    skill_files = {tree.parent(path): path for path in paths if posixpath.basename(path).lower() == "skill.md"}
    for path in paths:
        own = tree.parent(path)
        if skill_files.get(own, path) != path:
            reason, remedy = f"the {SKILL_FILE} beside it makes the folder one command", "move it to another folder"
            reader.note(Skipped(path, "command", reason, remedy, is_material=True))
        elif document := reader.document(path):
            named_by = own if own in skill_files else path.removesuffix(".md")
            name = posixpath.basename(folder) if named_by == folder else tree.relative(named_by, folder) or ""
            yield Skill("command", name.replace("/", ":"), path, document, reader.origin)
