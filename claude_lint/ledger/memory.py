"""CLAUDE.md in all its places, rules, the AGENTS.md fallback, and their imports."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from claude_lint.client import memory as client
from claude_lint.hooks import Bound
from claude_lint.ledger.entry import Cause, Entry, When, never
from claude_lint.ledger.walk import Visit, Walker, has_importable_extension
from claude_lint.project import Project
from claude_lint.project.reader import Misplaced
from claude_lint.syntax.patterns import PathScope
from claude_lint.tokens import Counter
from claude_lint.tree import Tree
from claude_lint.wording import listed


class Root(NamedTuple):
    """A file that the client looks for by itself."""

    path: str
    kind: str
    base: str
    label: str
    is_nested: bool = False


def trigger_for(tree: Tree, base: str, scope: PathScope | None) -> Callable[[str], bool]:
    def is_triggered_by(path: str) -> bool:
        rest = tree.relative(path, base)
        return rest is not None and (scope is None or scope.matches(rest))

    return is_triggered_by


def touch_reason(tree: Tree, base: str, scope: PathScope | None) -> str:
    where = "" if base == "." else f" under {tree.label(base)}/"
    which = f" that matches {listed(scope.patterns, last='or')}" if scope else ""
    return f"loads when Claude works on a file{where}{which}"


class Memory:
    def __init__(self, project: Project, count: Counter) -> None:
        self.walker = Walker(project)
        self.entries: list[Entry] = []
        self.roots: dict[str, Root] = {}
        """By real path."""
        self._project = project
        self._tree = project.tree
        self._count = count
        self._seen: set[str] = set()
        if not project.plugin_name and not project.settings.is_on("CLAUDE_CODE_DISABLE_CLAUDE_MDS"):
            self._load_startup()
            self._load_nested()
            self._drop_what_loads_another_way()

    def entry_for(self, root: Root, visit: Visit) -> Entry:
        document, label = visit.document, self._tree.label(visit.path)
        kind = "import" if visit.chain else root.kind
        if visit.is_excluded:
            return never(kind, visit.path, label, "`claudeMdExcludes` matches it", Cause.CHOICE, document)
        if not (text := document.memory_text):
            return never(kind, visit.path, label, "no text is left in it to send", Cause.EMPTY, document)
        entry = Entry(kind, When.STARTUP, visit.path, label, "", text, count=self._count, document=document)
        entry.chain, entry.base = visit.chain, root.base
        scope = document.scope if root.kind == "rule" else None
        if scope or root.is_nested:
            entry.when, entry.trigger = When.TOUCH, trigger_for(self._tree, root.base, scope)
            entry.reason = touch_reason(self._tree, root.base, scope)
            if len(text) > client.ON_DEMAND_CAP:
                entry.text = text[: client.ON_DEMAND_CAP].rpartition("\n")[0] or text[: client.ON_DEMAND_CAP]
            entry.framed = client.ON_DEMAND_FRAME.format(path=label, text=entry.text)
        else:
            entry.reason = _startup_reason(root)
            entry.framed = client.STARTUP_FRAME.format(path=label, label=root.label, text=text)
        if visit.chain:
            via = f"imported by {self._tree.label(visit.chain[-1].path)}:{visit.chain[-1].line}"
            entry.reason = f"{via}, and {entry.reason}" if entry.when is When.TOUCH else via
        return entry

    def _load_startup(self) -> None:
        project = self._project
        if home := self._tree.home:
            self._load(Root(self._tree.join(home, ".claude/CLAUDE.md"), "memory", project.folder, client.USER_LABEL))
            for root in self._rules_in(home, client.USER_LABEL):
                self._load(root._replace(base=project.folder))
        claude_files = [path for folder in project.ancestors for path in self._load_folder(folder, is_nested=False)]
        self._fallback_rival = claude_files[0] if claude_files else ""
        for folder in project.ancestors:
            self._load_agents_files(folder, self._fallback_rival, is_nested=False)

    def _load_nested(self) -> None:
        self._seen = {entry.real_path for entry in self.entries if entry.when is When.STARTUP}
        for folder in self._project.nested_folders:
            claude_files = self._load_folder(folder, is_nested=True)
            self._load_agents_files(folder, self._fallback_rival or "".join(claude_files[:1]), is_nested=True)

    def _load_folder(self, folder: str, *, is_nested: bool) -> list[str]:
        """Returns the CLAUDE files that loaded."""
        roots = [
            *(Root(self._tree.join(folder, n), "memory", folder, client.PROJECT_LABEL) for n in client.CLAUDE_FILES),
            *self._rules_in(folder, client.PROJECT_LABEL),
            Root(self._tree.join(folder, client.LOCAL_FILE), "memory", folder, client.LOCAL_LABEL),
        ]
        return [root.path for root in roots if self._load(root._replace(is_nested=is_nested)) and root.kind == "memory"]

    def _load_agents_files(self, folder: str, rival: str, *, is_nested: bool) -> None:
        for path in (self._tree.join(folder, name) for name in client.AGENTS_FILES):
            if not rival:
                self._load(Root(path, "memory", folder, client.PROJECT_LABEL, is_nested))
            elif document := self._project.reader.document(path):
                reason = f"AGENTS.md is only a fallback, and {self._tree.label(rival)} switches it off"
                self.entries.append(never("memory", path, self._tree.label(path), reason, Cause.FALLBACK_OFF, document))
                self.entries[-1].rival = rival

    def _rules_in(self, folder: str, label: str) -> Iterator[Root]:
        reader = self._project.reader
        for path in reader.markdown_files(self._tree.join(folder, ".claude/rules"), "rule"):
            real = self._tree.resolve(path) or path
            if real != path and not has_importable_extension(real):
                reason, remedy = "it links to a kind of file that is not read", "make the `.md` file the real one"
                reader.note(Misplaced(path, "rule", reason, remedy))
            elif real != path and label != client.USER_LABEL and self.walker.is_external(path):
                reason = "it links outside the folder where Claude Code starts, which each user must approve"
                reader.note(Misplaced(path, "rule", reason, "copy it in", is_often_deliberate=True))
            else:
                yield Root(path if self.walker.is_excluded(path) else real, "rule", folder, label)

    def _load(self, root: Root) -> bool:
        """Whether the root itself sends anything."""
        real = self._tree.resolve(root.path)
        if real is None:
            return self._load_from_outside(root)
        # Which nested file is touched first cannot be known, so each is walked as if it were.
        seen = set(self._seen) if root.is_nested else self._seen
        visits = self.walker.walk(root.path, seen, is_users=root.label == client.USER_LABEL)
        entries = [self.entry_for(root, visit) for visit in visits]
        self.entries += entries
        if entries:
            self.roots.setdefault(real, root)
        return bool(entries) and entries[0].when is not When.NEVER

    def _load_from_outside(self, root: Root) -> bool:
        folder, _, name = root.path.rpartition("/")
        if name not in self._tree.names(folder or "."):
            return False
        if root.is_nested or not self._tree.leads_outside(root.path):
            return self._project.reader.is_reachable(root.path, root.kind)
        reason = "it links outside the repository, which is read only with --user"
        self.entries.append(Entry(root.kind, When.STARTUP, root.path, root.path, reason, bound=Bound.UNKNOWN))
        return True

    def _drop_what_loads_another_way(self) -> None:
        loaded = {entry.real_path for entry in self.entries if entry.when is not When.NEVER}
        self.entries = [
            entry for entry in self.entries if entry.when is not When.NEVER or entry.real_path not in loaded
        ]


def _startup_reason(root: Root) -> str:
    if root.kind == "rule":
        return "a rule without `paths:` loads at startup"
    if root.label == client.USER_LABEL:
        return "your own memory loads in every project"
    if root.path.endswith("AGENTS.md"):
        return "AGENTS.md loads at startup because there is no CLAUDE.md"
    return "memory in the starting folder, or above it, loads at startup"
