"""Everything that one folder holds: a project, plugins that it offers to others, or both."""

from collections.abc import Sequence
from functools import cached_property

from claude_lint.config import BUDGET_GROUPS
from claude_lint.ledger.entry import Entry, Kind, total
from claude_lint.ledger.ledger import Ledger
from claude_lint.project import Project
from claude_lint.tree import Tree
from claude_lint.tree.memory import SharedTree

_OWN_NAMES = frozenset((".claude", "CLAUDE.md", "AGENTS.md"))
_KIND_GROUPS = {
    Kind.IMPORT: "memory",
    Kind.WRAPPER: "memory",
    Kind.MEMORY: "memory",
    Kind.COMMAND: "skills",
    Kind.MCP: "mcp",
}


def group_of(kind: Kind) -> str:
    """The heading under which summaries and budgets count a kind of entry."""
    return _KIND_GROUPS.get(kind, f"{kind}s")


class Survey:
    def __init__(
        self,
        tree: Tree,
        folder: str = ".",
        model: str | None = None,
        tokenizer: str | None = None,
        touched: Sequence[str] = (),
    ) -> None:
        self.tree = tree
        self.folder = folder
        self.ledger = Ledger(Project(tree, folder, touched), model, tokenizer)
        installers = (Project(tree, each.folder, plugins=[each], is_bare=True) for each in self.ledger.project.offers)
        self.plugins = [Ledger(project, model, tokenizer) for project in installers]
        self.is_plugin_folder = bool(self.plugins) and not tree.home and _OWN_NAMES.isdisjoint(tree.names(folder))
        """It has no configuration of its own, nor the user's, so the cost that matters is the installer's."""

    def over(self, tree: Tree) -> "Survey":
        """The same survey of other files."""
        return Survey(tree, self.folder, *self.ledger.choices)

    @property
    def counted(self) -> list[Ledger]:
        """The ledgers that make up the fixed cost."""
        return self.plugins if self.is_plugin_folder else [self.ledger]

    @property
    def linted(self) -> list[Ledger]:
        return [self.ledger, *self.only_offered]

    @property
    def only_offered(self) -> list[Ledger]:
        """The plugins that the folder offers, less those that its own project loads, and so counts and lints."""
        project = self.ledger.project
        loaded = {each.origin for each in project.components if not project.is_foreign(each.origin.folder)}
        return [p for p in self.plugins if self.is_plugin_folder or p.project.components[0].origin not in loaded]

    @cached_property
    def entries(self) -> list[Entry]:
        return [entry for ledger in self.counted for entry in ledger.entries]

    @cached_property
    def fixed(self) -> list[Entry]:
        return [entry for ledger in self.counted for entry in ledger.fixed]

    @cached_property
    def fixed_tokens(self) -> int:
        return sum(ledger.fixed_tokens for ledger in self.counted)

    @property
    def fixed_by_group(self) -> dict[str, int]:
        totals = {group: total(e for e in self.fixed if group_of(e.kind) == group) for group in BUDGET_GROUPS}
        return {group: tokens for group, tokens in totals.items() if tokens}

    @property
    def is_empty(self) -> bool:
        project = self.ledger.project
        return not (self.entries or self.plugins or project.settings.files or project.mcp_files)

    @cached_property
    def repositories_below(self) -> list[str]:
        """Where the folder is no project, but only holds some: the names of their folders."""
        tree, folder = self.tree, self.folder
        is_configured = self.plugins or {*_OWN_NAMES, ".mcp.json"} & {*tree.names(folder)}
        if is_configured or (".git" in tree.names(".") and not self.is_empty):
            return []
        return [name for name in tree.names(folder) if ".git" in tree.names(tree.join(folder, name))]

    @cached_property
    def shared(self) -> "Survey":
        """Built again without personal files, because one can also switch a shared file off."""
        if self.tree.home is None and not self.tree.inventory.ignored:
            return self
        return self.over(SharedTree(self.tree))
