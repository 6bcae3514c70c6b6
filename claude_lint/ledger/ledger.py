"""The ledger of one project."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from claude_lint.client.memory import WRAPPER
from claude_lint.client.models import DEFAULT_MODEL, STANDARD_WINDOW, Model, find_model
from claude_lint.ledger.agents import agent_lines, prompt_of
from claude_lint.ledger.auto_memory import auto_memory_entries
from claude_lint.ledger.entry import MEMORY_KINDS, Cause, Entry, When, never, total
from claude_lint.ledger.hooks import HookRun, hook_runs
from claude_lint.ledger.listing import Listing
from claude_lint.ledger.memory import Memory
from claude_lint.ledger.settings import mcp_entries, setting_entries, style_entries
from claude_lint.project import Project
from claude_lint.project.agents import Agent
from claude_lint.project.document import Document
from claude_lint.project.reader import Misplaced
from claude_lint.project.suppressions import Suppression, suppressions_in_document, suppressions_in_json
from claude_lint.tokens import counter


class Ledger:
    def __init__(self, project: Project, model: str | None = None, tokenizer: str | None = None) -> None:
        self.project = project
        self.choices = model, tokenizer
        """What the user asked for, as opposed to what the settings say."""
        self.model = _model_of(project, model)
        self.tokenizer = tokenizer or self.model.tokenizer

    def count(self, text: str) -> int:
        return counter(self.tokenizer)(text)

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.project, self.count)

    @cached_property
    def listing(self) -> Listing:
        return Listing(self.project, self.model, self.count)

    @cached_property
    def agents(self) -> dict[Agent, Entry]:
        """Each agent's entry for its line in the listing, or for why it has none."""
        return dict(agent_lines(self.project, self.project.agents, self.count))

    @cached_property
    def hooks(self) -> list[HookRun]:
        return list(hook_runs(self.project, self.count))

    @cached_property
    def memory_block(self) -> list[Entry]:
        """The memory files and rules, after the wrapper that the client puts around those that load at startup."""
        if not any(entry.when is When.STARTUP for entry in self.memory.entries):
            return self.memory.entries
        reason = "the client's own words around the memory files"
        wrapper = Entry("wrapper", When.STARTUP, self.project.folder, "wrapper", reason, WRAPPER, count=self.count)
        return [wrapper, *self.memory.entries]

    @cached_property
    def entries(self) -> list[Entry]:
        return [*self._read_entries, *self._unread_entries()]

    @cached_property
    def documents(self) -> dict[Document, Entry]:
        """Every Markdown file that the client reads, with its first entry. Memory that is switched off is left out."""
        found: dict[Document, Entry] = {}
        for entry in self._read_entries:
            is_off = entry.kind in MEMORY_KINDS and entry.cause in (Cause.CHOICE, Cause.FALLBACK_OFF)
            # A skill or agent that is also imported is still a skill or an agent.
            if entry.document and not is_off and found.setdefault(entry.document, entry).kind == "import":
                found[entry.document] = entry
        return found

    @cached_property
    def misplaced(self) -> list[Misplaced]:
        """Less those that load all the same, through an import or a link."""
        loaded = {entry.real_path for entry in self._read_entries if entry.document}
        self.project.note_misplaced()
        found = self.project.reader.misplaced.values()
        return [misplaced for misplaced in found if self.project.tree.resolve(misplaced.path) not in loaded]

    @property
    def unreadable(self) -> dict[str, str]:
        """Each file that could not be used, and why."""
        return {
            entry.path: self.project.reader.unreadable[entry.path]
            for entry in self.entries
            if entry.cause is Cause.UNREADABLE
        }

    @cached_property
    def suppressions(self) -> list[Suppression]:
        with_documents = {entry.document: entry.kind for entry in self._read_entries if entry.document}
        found = [
            suppression
            for document, kind in with_documents.items()
            for suppression in suppressions_in_document(document, strips_comments=kind in MEMORY_KINDS)
        ]
        roots = [*(file.root for file in self.project.settings.files), *(file.root for file in self.project.mcp_files)]
        return [*found, *(suppression for root in roots for suppression in suppressions_in_json(root))]

    @cached_property
    def fixed_tokens(self) -> int:
        return total(entry for entry in self.entries if entry.is_fixed)

    def triggered_by(self, paths: Sequence[str]) -> list[Entry]:
        """What arrives when Claude reads these files. No memory file arrives twice, or beside a Read of itself."""
        tree = self.project.tree
        paths = [path for path in paths if tree.relative(path, self.project.folder) is not None]
        arrived = set(paths)
        triggered = []
        for entry in self.entries:
            is_memory = entry.kind in MEMORY_KINDS
            if entry.trigger and not (is_memory and entry.real_path in arrived) and any(map(entry.trigger, paths)):
                arrived.update([entry.real_path] if is_memory else [])
                triggered.append(entry)
        return triggered

    @cached_property
    def _read_entries(self) -> list[Entry]:
        project, count = self.project, self.count
        return [
            *self.memory_block,
            *auto_memory_entries(project, count),
            *self.listing.entries,
            *self.agents.values(),
            *(prompt_of(agent, count) for agent, line in self.agents.items() if line.is_fixed),
            *style_entries(project, count),
            *(run.entry for run in self.hooks),
            *setting_entries(project, count),
            *mcp_entries(project),
        ]

    def _unread_entries(self) -> Iterator[Entry]:
        label = self.project.tree.label
        for misplaced in self.misplaced:
            yield never(misplaced.kind, misplaced.path, label(misplaced.path), misplaced.reason, Cause.MISPLACED)
        for path, reason in self.project.reader.unreadable.items():
            kind = "setting" if path.endswith(".json") else "memory"
            yield never(kind, path, label(path), f"it {reason}", Cause.UNREADABLE)


def _model_of(project: Project, name: str | None) -> Model:
    settings = project.settings
    model = find_model(name or settings.variable("ANTHROPIC_MODEL") or settings.get("model").string or DEFAULT_MODEL)
    return model._replace(window=STANDARD_WINDOW) if settings.is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT") else model
