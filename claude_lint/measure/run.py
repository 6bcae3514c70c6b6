"""One run of `measure`: what would be started, and what came of it."""

from typing import NamedTuple

from claude_lint.engine.workspace import Workspace
from claude_lint.ledger import Survey
from claude_lint.ledger.entry import total
from claude_lint.measure.hooks import name_of, run_hook
from claude_lint.measure.launch import Launch
from claude_lint.measure.store import Store
from claude_lint.project.mcp import Server
from claude_lint.tree.disk import DiskTree


class Measured(NamedTuple):
    name: str
    path: str
    is_personal: bool
    tokens: int | None
    failure: str
    keeps_old_record: bool
    tools: int | None = None
    withheld: int = 0
    """How many of a server's texts were recorded by their size alone."""


class Measurement(NamedTuple):
    subject: str
    """`server` or `hook`."""
    results: list[Measured]
    before: Survey
    after: Survey
    shared_file: str | None
    """If it changed."""


class ServerMeasuring:
    def __init__(self, workspace: Workspace) -> None:
        self._survey = survey = workspace.survey()
        found = [(ledger.project, server) for ledger in survey.linted for server in ledger.servers.started]
        launches = {(s.path, s.key): Launch.of(project, s) for project, s in reversed(found)}
        self.pending = sorted(launches.values(), key=lambda launch: launch.server.name)
        self._store = Store(workspace, servers=[launch.server for launch in self.pending])

    def measure(self, seconds: float) -> Measurement:
        """This is what starts the servers."""
        from claude_lint.measure.probe import ask_all

        before, store = self._survey, self._store
        answers = list(zip((launch.server for launch in self.pending), ask_all(self.pending, seconds), strict=True))
        for server, answer in answers:
            store.put(server, answer.record)
        store.drop_undeclared([file for each in before.linted for file in each.project.mcp_files if not file.faults])
        written, after = store.write(), _afresh(before)
        results = [
            Measured(
                server.name,
                server.path,
                before.tree.is_personal(server.path),
                _tokens_of(after, server),
                failure,
                bool(failure) and store.has(server),
                len(record.tools) if record and not failure else None,
                record.withheld_texts if record else 0,
            )
            for server, (record, failure) in answers
        ]
        return Measurement("server", results, before, after, written)


class HookMeasuring:
    def __init__(self, workspace: Workspace) -> None:
        self._survey = survey = workspace.survey()
        self.pending = [hook for ledger in survey.linted for hook in ledger.measured_hooks.measurable]
        self._store = Store(workspace, hooks=self.pending)

    def measure(self, seconds: float) -> Measurement:
        """This is what runs the hooks."""
        before, store, results = self._survey, self._store, []
        old = {hook.run.entry: record for each in before.linted for hook, record in each.measured_hooks.recorded}
        for ledger in before.linted:
            store.drop_hooks(ledger)
        for hook in self.pending:
            new, failure = run_hook(hook, seconds)
            if record := new or old.get(hook.run.entry):
                store.put_hook(hook, record._replace(position=hook.position))
            tokens = record.tokens.on(before.ledger.model) if record else None
            name = name_of(hook)
            results.append(Measured(name, hook.path, hook.is_personal, tokens, failure, record is not new))
        written = store.write()
        return Measurement("hook", results, before, _afresh(before), written)


def _afresh(survey: Survey) -> Survey:
    return survey.over(DiskTree(survey.tree.root, survey.tree.home))


def _tokens_of(survey: Survey, server: Server) -> int | None:
    measured = (ledger.servers for ledger in survey.linted if server.name in ledger.servers.measured)
    return next((total(servers.parts[server.name]) for servers in measured), None)
