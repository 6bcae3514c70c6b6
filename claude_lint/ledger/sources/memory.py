"""CLAUDE.md in all its places, rules, the AGENTS.md fallback, and their imports."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, NamedTuple

from claude_lint.client import memory as client
from claude_lint.client import variables
from claude_lint.errors import UnreadableError
from claude_lint.hooks import Bound
from claude_lint.ledger.entry import Cause, Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.ledger.sources.imports import Import, Resolution, Visit, Walker, has_importable_extension
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.reader import Reader, Skipped
from claude_lint.project.user import main_worktree
from claude_lint.syntax.patterns import PathScope
from claude_lint.tree import Tree
from claude_lint.tree.base import MAX_FILE_BYTES
from claude_lint.wording import listed

_LABELS = {Scope.USER: client.USER_LABEL, Scope.PROJECT: client.PROJECT_LABEL, Scope.LOCAL: client.LOCAL_LABEL}


class Root(NamedTuple):
    """A file that the client looks for by itself."""

    path: str
    kind: Kind
    origin: Origin
    is_nested: bool = False


def on_touch(tree: Tree, base: str, scope: PathScope | None, via: str = "") -> dict[str, Any]:
    """The fields of an entry that waits for work on a file below `base`."""

    def trigger(path: str) -> bool:
        rest = tree.relative(path, base)
        return rest is not None and (scope is None or scope.matches(rest))

    where = "" if base == "." else f" under {tree.label(base)}/"
    which = f" that matches {listed(scope.patterns, last='or')}" if scope else ""
    condition = f"when Claude works on a file{where}{which}"
    reason = f"{via}, and loads {condition}" if via else f"loads {condition}"
    return {"when": When.TOUCH, "base": base, "trigger": trigger, "condition": condition, "reason": reason}


class Memory:
    def __init__(self, inputs: Inputs) -> None:
        self._project = project = inputs.project
        self._tree = project.tree
        self._count = inputs.count
        self._seen: set[str] = set()
        self._walker = Walker(project)
        self.imports = self._walker.imports
        self.entries: list[Entry] = []
        self.skipped: list[Skipped] = []
        self.roots: dict[str, Root] = {}
        """By real path."""
        if not project.is_bare and not project.settings.is_on(variables.NO_MEMORY_FILES):
            self._load_nested(fallback_rival=self._load_startup())
            loaded = {entry.real_path for entry in self.entries if entry.when is not When.NEVER}
            self.entries = [e for e in self.entries if e.when is not When.NEVER or e.real_path not in loaded]

    @property
    def families(self) -> list[list[Entry]]:
        """Each file that loads by itself, followed by all that it imports."""
        families: list[list[Entry]] = []
        for entry in self.entries:
            if entry.when is not When.NEVER and entry.document:
                if not (entry.chain and families):
                    families.append([])
                families[-1].append(entry)
        return families

    @cached_property
    def shared_startup_imports(self) -> dict[str, list[Import]]:
        """For each file, by its real path, the imports by which the team's files load it at startup."""
        found: dict[str, list[Import]] = {}
        for item in self.imports.values():
            root = self.roots.get(item.chain[0].path if item.chain else item.importer.path)
            is_shared = root and not root.is_nested and not self._tree.is_personal(item.importer.path)
            if is_shared and item.resolution is Resolution.FOUND:
                found.setdefault(self._tree.resolve(item.target) or item.target, []).append(item)
        return found

    def entry_for(self, root: Root, visit: Visit) -> Entry:
        document, label, chain = visit.document, self._tree.label(visit.path), visit.chain
        entry = partial(Entry, Kind.IMPORT if chain else root.kind, path=visit.path, name=label, document=document)
        # Several nested folders can each import, or link to, the same file.
        variant = f"{root.origin.folder}:{root.path}" if root.is_nested and (chain or root.kind is Kind.RULE) else ""
        entry = partial(entry, origin=root.origin, variant=variant)
        if visit.is_excluded:
            return entry(When.NEVER, reason="`claudeMdExcludes` matches it", cause=Cause.CHOICE)
        if not (text := document.memory_text):
            return entry(When.NEVER, reason="no text is left in it to send", cause=Cause.EMPTY)
        base = self._project.folder if root.origin.scope is Scope.USER else root.origin.folder
        via = f"imported by {self._tree.label(chain[-1].path)}:{chain[-1].line}" if chain else ""
        scope = document.scope if root.kind is Kind.RULE else None
        entry = partial(entry, count=self._count, chain=chain)
        if not (scope or root.is_nested):
            framed = client.STARTUP_FRAME.format(path=label, label=_LABELS[root.origin.scope], text=text)
            return entry(When.STARTUP, reason=via or _startup_reason(root), text=text, framed=framed, base=base)
        if len(text) > client.ON_DEMAND_CAP:
            text = text[: client.ON_DEMAND_CAP].rpartition("\n")[0] or text[: client.ON_DEMAND_CAP]
        framed = client.ON_DEMAND_FRAME.format(path=label, text=text)
        return entry(text=text, framed=framed, **on_touch(self._tree, base, scope, via))

    def _load_startup(self) -> str:
        """Returns the file that switches AGENTS.md off, if any does."""
        if home := self._tree.home:
            origin = Origin(Scope.USER, home.path)
            own = Root(self._tree.join(home.config, "CLAUDE.md"), Kind.MEMORY, origin)
            for root in (own, *self._rules(home.config, origin)):
                self._load(root)
        claude_files = [path for folder in self._project.ancestors for path in self._load_folder(folder, False)]
        rival = claude_files[0] if claude_files else ""
        for folder in self._project.ancestors:
            self._load_agents_files(folder, rival, is_nested=False)
        return rival

    def _load_nested(self, fallback_rival: str) -> None:
        self._seen = {entry.real_path for entry in self.entries if entry.when is When.STARTUP}
        for folder in self._project.nested_folders:
            claude_files = self._load_folder(folder, is_nested=True)
            self._load_agents_files(folder, fallback_rival or "".join(claude_files[:1]), is_nested=True)

    def _load_folder(self, folder: str, is_nested: bool) -> list[str]:
        """Returns the CLAUDE files that loaded."""
        origin = Origin(Scope.PROJECT, folder)
        roots = [
            *(Root(self._tree.join(folder, name), Kind.MEMORY, origin) for name in client.CLAUDE_FILES),
            *self._rules(self._tree.join(folder, ".claude"), origin),
            Root(self._tree.join(folder, client.LOCAL_FILE), Kind.MEMORY, Origin(Scope.LOCAL, folder)),
        ]
        if self._is_in_main_checkout(folder):
            roots = [root for root in roots if root.origin.scope is Scope.LOCAL]
        roots = [root._replace(is_nested=is_nested) for root in roots if not self._belongs_above(root.path, folder)]
        return [root.path for root in roots if self._load(root) and root.kind is Kind.MEMORY]

    def _load_agents_files(self, folder: str, rival: str, *, is_nested: bool) -> None:
        reader = Reader(self._tree, Origin(Scope.PROJECT, folder))
        for path in (self._tree.join(folder, name) for name in client.AGENTS_FILES):
            if self._belongs_above(path, folder) or self._is_in_main_checkout(folder):
                continue
            if not rival:
                self._load(Root(path, Kind.MEMORY, reader.origin, is_nested))
            elif document := reader.document(path):
                reason = f"AGENTS.md is only a fallback, and {self._tree.label(rival)} switches it off"
                off = partial(Entry, cause=Cause.FALLBACK_OFF, document=document, rival=rival, origin=reader.origin)
                self.entries.append(off(Kind.MEMORY, When.NEVER, path, self._tree.label(path), reason))
        self.skipped += reader.skipped

    def _is_in_main_checkout(self, folder: str) -> bool:
        """A worktree inside its main checkout has its own copy of what is committed, and gets only that."""
        tree = self._tree
        return tree.is_outside(folder) and f"{tree.absolute(folder)}/".startswith(f"{main_worktree(tree)}/")

    def _belongs_above(self, path: str, folder: str) -> bool:
        """`pkg/.claude/CLAUDE.md` is the memory of `pkg`, and not also that of `pkg/.claude`."""
        above, names = self._tree.parent(folder), (*client.CLAUDE_FILES, *client.AGENTS_FILES)
        return folder not in (above, ".") and self._tree.relative(path, above) in names

    def _rules(self, dot_claude: str, origin: Origin) -> Iterator[Root]:
        reader = Reader(self._tree, origin)
        for path in reader.markdown_files(self._tree.join(dot_claude, "rules"), Kind.RULE):
            real = self._tree.resolve(path) or path
            if real != path and not has_importable_extension(real):
                reason, remedy = "it links to a kind of file that is not read", "make the `.md` file the real one"
                reader.note(Skipped(path, Kind.RULE, reason, remedy))
            elif real != path and origin.scope is not Scope.USER and self._walker.is_external(path):
                reason = "it links outside the folder where Claude Code starts, which each user must approve"
                reader.note(Skipped(path, Kind.RULE, reason, "copy it in", is_often_deliberate=True))
            else:
                yield Root(path if self._walker.is_excluded(path) else real, Kind.RULE, origin)
        self.skipped += reader.skipped

    def _load(self, root: Root) -> bool:
        """Whether the root itself sends anything."""
        reader = Reader(self._tree, root.origin)
        if real := self._tree.resolve(root.path):
            # Which nested file is touched first cannot be known, so each is walked as if it were.
            seen = set(self._seen) if root.is_nested else self._seen
            if entries := [self.entry_for(root, visit) for visit in self._walker.walk(reader, root.path, seen)]:
                self.roots.setdefault(real, root)
        else:
            entries = list(self._from_outside(reader, root))
        self.entries += entries
        for each in reader.skipped:
            if self._is_sent_uncounted(root, each):
                self.entries.append(self._uncounted(root, each.path, f"it loads at startup, but it {each.reason}"))
        self.skipped += reader.skipped
        return bool(entries) and entries[0].when is not When.NEVER

    def _is_sent_uncounted(self, root: Root, skipped: Skipped) -> bool:
        """It is past a limit of ours, but not past the client's."""
        real = self._tree.resolve(skipped.path)
        if root.is_nested or not (skipped.is_unreadable and real and self._tree.is_file(real)):
            return False
        with suppress(UnreadableError):
            return len(self._tree.read_bytes(real)) <= MAX_FILE_BYTES
        return False

    def _uncounted(self, root: Root, path: str, reason: str) -> Entry:
        kind = root.kind if path == root.path else Kind.IMPORT
        return Entry(kind, When.STARTUP, path, self._tree.label(path), reason, bound=Bound.UNKNOWN, origin=root.origin)

    def _from_outside(self, reader: Reader, root: Root) -> Iterator[Entry]:
        if root.path.rpartition("/")[2] not in self._tree.names(self._tree.parent(root.path)):
            return
        if root.is_nested or not self._tree.leads_outside(root.path):
            reader.is_reachable(root.path, root.kind)
        else:
            yield self._uncounted(root, root.path, "it links outside the repository, which is read only with --user")


def _startup_reason(root: Root) -> str:
    if root.kind is Kind.RULE:
        return "a rule without `paths:` loads at startup"
    if root.origin.scope is Scope.USER:
        return "your own memory loads in every project"
    if root.path.endswith("AGENTS.md"):
        return "AGENTS.md loads at startup because there is no CLAUDE.md"
    return "memory in the starting folder, or above it, loads at startup"
