"""The ledger of one project."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from claude_lint.client import variables
from claude_lint.client.memory import WRAPPER
from claude_lint.client.models import ALIASES
from claude_lint.client.settings import AUTO_COMPACT_MIN
from claude_lint.client.switches import Mode
from claude_lint.ledger.entry import MEMORY_KINDS, Cause, Entry, Kind, When, never, total
from claude_lint.ledger.inputs import Inputs, model_of
from claude_lint.ledger.sources.agents import agent_lines, prompt_of
from claude_lint.ledger.sources.auto_memory import auto_memory_entries
from claude_lint.ledger.sources.documents import document_entries
from claude_lint.ledger.sources.hooks import HookRun, hook_runs
from claude_lint.ledger.sources.imports import Import
from claude_lint.ledger.sources.measured_hooks import MeasuredHooks
from claude_lint.ledger.sources.memory import Memory
from claude_lint.ledger.sources.servers import Servers
from claude_lint.ledger.sources.settings import plugin_entries, setting_entries, style_entries
from claude_lint.ledger.sources.skills import Listing
from claude_lint.ledger.sources.tools import Toolbox
from claude_lint.project import Project
from claude_lint.project.agents import Agent
from claude_lint.project.document import Document
from claude_lint.project.origin import CLIENT, Origin, Scope
from claude_lint.project.reader import Skipped
from claude_lint.project.settings import Settings, read_compact_variable
from claude_lint.project.suppressions import Suppression, suppressions_in_document, suppressions_in_json
from claude_lint.source import Span
from claude_lint.tokens import counter
from claude_lint.tree.memory import EditedTree, Texts

_WITHOUT_COMMENTS = (*MEMORY_KINDS, Kind.DOCUMENT)


class Ledger:
    def __init__(self, project: Project, model: str | None = None, tokenizer: str | None = None) -> None:
        self.project = project
        self.choices = model, tokenizer
        """What the user asked for, as opposed to what the settings say."""
        self.model = model_of(project, model)
        self.tokenizer = tokenizer or self.model.tokenizer
        self.inputs = Inputs(project, self.model, self.count, Toolbox(project))

    def count(self, text: str) -> int:
        return counter(self.tokenizer)(text)

    def edited(self, texts: Texts) -> "Ledger":
        """What it would be if these files, by their real paths, held these texts."""
        return Ledger(self.project.over(EditedTree(self.project.tree, texts)), *self.choices)

    def under(self, settings: Settings) -> "Ledger":
        """What it would be with these settings."""
        return Ledger(self.project.under(settings), *self.choices)

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.inputs)

    @property
    def imports(self) -> dict[Span, Import]:
        """Every `@` mention in memory and rules, by where it is written, with what came of it."""
        return self.memory.imports

    @cached_property
    def auto_memory(self) -> list[Entry]:
        return list(auto_memory_entries(self.inputs))

    @cached_property
    def listing(self) -> Listing:
        return Listing(self.inputs)

    @cached_property
    def agents(self) -> dict[Agent, Entry]:
        """Each agent's entry for its line in the listing, or for why it has none."""
        return dict(agent_lines(self.inputs, self.project.agents))

    @property
    def hooks(self) -> list[HookRun]:
        return self.measured_hooks.runs

    @cached_property
    def measured_hooks(self) -> MeasuredHooks:
        return MeasuredHooks(self.inputs, list(hook_runs(self.inputs)))

    @cached_property
    def servers(self) -> Servers:
        return Servers(self.inputs)

    @cached_property
    def memory_block(self) -> list[Entry]:
        """The memory files and rules, after the wrapper that the client puts around those that load at startup."""
        if not any(entry.when is When.STARTUP for entry in self.memory.entries):
            return self.memory.entries
        reason, folder = "the client's own words around the memory files", self.project.folder
        wrapper = Entry(Kind.WRAPPER, When.STARTUP, folder, "wrapper", reason, WRAPPER, count=self.count, origin=CLIENT)
        return [wrapper, *self.memory.entries]

    @cached_property
    def entries(self) -> list[Entry]:
        inlined = (entry for entries in self.listing.inlined.values() for entry in entries)
        return [*self._read_entries, *inlined, *self.pointed_to, *self._unread_entries()]

    @cached_property
    def pointed_to(self) -> list[Entry]:
        """The documents that memory sends Claude to. Claude Code parses none of them, so `documents` has none."""
        return list(document_entries(self.inputs, self._read_entries))

    @cached_property
    def documents(self) -> dict[Document, Entry]:
        """Every Markdown file that the client reads, with its first entry. Memory that is switched off is left out."""
        found: dict[Document, Entry] = {}
        for entry in self._read_entries:
            is_off = entry.kind in MEMORY_KINDS and entry.cause in (Cause.CHOICE, Cause.FALLBACK_OFF)
            # A skill or agent that is also imported is still a skill or an agent.
            if entry.document and not is_off and found.setdefault(entry.document, entry).kind is Kind.IMPORT:
                found[entry.document] = entry
        return found

    @cached_property
    def misplaced(self) -> list[Skipped]:
        """Less those that load all the same, through an import or a link."""
        loaded = {entry.real_path for entry in self._read_entries if entry.document}
        found = {skipped.path: skipped for skipped in self._skipped if not skipped.is_unreadable}
        return [skipped for path, skipped in found.items() if self.project.tree.resolve(path) not in loaded]

    @property
    def unreadable(self) -> dict[str, str]:
        """Each file that could not be used, and why."""
        return {skipped.path: skipped.reason for skipped in self._skipped if skipped.is_unreadable}

    @cached_property
    def suppressions(self) -> list[Suppression]:
        with_documents = {e.document: e.kind for e in (*self.pointed_to, *self._read_entries) if e.document}
        found = [
            suppression
            for document, kind in with_documents.items()
            for suppression in suppressions_in_document(document, strips_comments=kind in _WITHOUT_COMMENTS)
        ]
        roots = [*(file.root for file in self.project.settings.files), *(file.root for file in self.project.mcp_files)]
        return [*found, *(suppression for root in roots for suppression in suppressions_in_json(root))]

    @cached_property
    def fixed(self) -> list[Entry]:
        """What every request carries. It reads none of the files that text merely names."""
        return [entry for entry in self._read_entries if entry.is_fixed]

    def only_fixed(self) -> list[Entry]:
        """`fixed`, for a ledger of which nothing else is asked. It follows no hook that cannot add to that."""
        hooks = MeasuredHooks(self.inputs, list(hook_runs(self.inputs, only_fixed=True)))
        return [entry for entry in self._entries_with(hooks.runs) if entry.is_fixed]

    @cached_property
    def fixed_tokens(self) -> int:
        return total(self.fixed)

    @property
    def tokens_by_plugin(self) -> dict[Origin, int]:
        """The part of the fixed cost that each plugin adds, the most expensive first."""
        origins = (each.origin for each in self.project.components if each.origin.scope is Scope.PLUGIN)
        totals = dict.fromkeys(origins, 0)
        for entry in self.fixed:
            if entry.origin in totals:
                totals[entry.origin] += entry.known_tokens
        return dict(sorted(totals.items(), key=lambda item: -item[1]))

    def client_entries(self, mode: Mode = "interactive") -> list[Entry]:
        """The client's own share of the first request. It is no part of `entries` or `fixed_tokens`."""
        from claude_lint.ledger.sources.client import ClientShare

        agents = (line.name for line in self.agents.values() if line.is_fixed)
        return list(ClientShare(self.inputs, self.listing, agents, self.servers).entries(mode))

    def client_tokens(self, mode: Mode = "interactive") -> int:
        return total(self.client_entries(mode))

    def triggered_by(self, paths: Sequence[str]) -> list[Entry]:
        """What arrives when Claude reads these files. No memory file arrives twice, or beside a Read of itself."""
        tree = self.project.tree
        paths = [path for path in paths if tree.relative(path, self.project.folder) is not None]
        arrived = set(paths)
        triggered = []
        for entry in self._read_entries:
            is_memory = entry.kind in MEMORY_KINDS
            if entry.trigger and not (is_memory and entry.real_path in arrived) and any(map(entry.trigger, paths)):
                arrived.update([entry.real_path] if is_memory else [])
                triggered.append(entry)
        return triggered

    @property
    def auto_compact_window(self) -> int:
        """The model's default, unless the settings ask for another. It is never more than the model's window."""
        settings, model = self.project.settings, self.model
        if reading := read_compact_variable(settings.variable(variables.AUTO_COMPACT_WINDOW)):
            return min(reading[1], model.window)
        names = (model.id, *(alias for alias, full in ALIASES.items() if full == model.id))
        places = (*(("modelSettings", name) for name in names), ())
        asked = (settings.get(*keys, "autoCompactWindow").number for keys in places)
        window = next((tokens for tokens in asked if tokens and tokens >= AUTO_COMPACT_MIN), model.compact_window)
        return int(min(window, model.window))

    @cached_property
    def _read_entries(self) -> list[Entry]:
        return self._entries_with(self.hooks)

    def _entries_with(self, hooks: list[HookRun]) -> list[Entry]:
        return [
            *self.memory_block,
            *self.auto_memory,
            *self.listing.entries,
            *self.agents.values(),
            *(prompt_of(self.inputs, agent) for agent, line in self.agents.items() if line.is_fixed),
            *style_entries(self.inputs),
            *(run.entry for run in hooks),
            *setting_entries(self.inputs),
            *plugin_entries(self.project),
            *self.servers.entries,
        ]

    @property
    def _skipped(self) -> list[Skipped]:
        return [*self.memory.skipped, *(skipped for each in self.project.components for skipped in each.skipped)]

    def _unread_entries(self) -> Iterator[Entry]:
        label = self.project.tree.label
        for each in self.misplaced:
            yield never(Kind(each.kind), each.path, label(each.path), each.reason, Cause.MISPLACED, origin=each.origin)
        sent = {entry.path for entry in self.memory.entries if entry.is_fixed}
        for path, each in {s.path: s for s in self._skipped if s.is_unreadable and s.path not in sent}.items():
            yield never(Kind(each.kind), path, label(path), f"it {each.reason}", Cause.UNREADABLE, origin=each.origin)
