"""The sizes that `measure --hooks` recorded, in place of those that the scripts alone suggest."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from claude_lint.client import events
from claude_lint.hooks import Bound, Invocation
from claude_lint.ledger.entry import Basis, Cause, Entry, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.ledger.sources.hooks import HookRun, condition_of, when_of
from claude_lint.project import Project
from claude_lint.project.hooks import Hook
from claude_lint.project.mcp import digest_of
from claude_lint.project.origin import Scope
from claude_lint.project.reader import Reader
from claude_lint.project.records import HookRecord


def command_digest(hook: Hook) -> str:
    return digest_of([hook.command.string, hook.args, hook.matcher.string])


class MeasurableHook(NamedTuple):
    """A command that runs at the start of a session, or with each prompt."""

    project: Project
    run: HookRun
    invocation: Invocation
    position: int
    """Among those of its file and event."""

    @property
    def path(self) -> str:
        return self.run.entry.path

    @property
    def command_digest(self) -> str:
        return command_digest(self.run.hook)

    @property
    def scripts_digest(self) -> str:
        """The same in a checkout with other line endings."""
        sources = map(Reader(self.project.tree, self.run.entry.origin).source, sorted(self.run.injection.scripts))
        return digest_of([source.text.splitlines() for source in sources if source])

    @property
    def is_personal(self) -> bool:
        is_own = self.run.entry.origin.scope in (Scope.USER, Scope.LOCAL)
        return is_own or any(map(self.project.tree.is_personal, (self.path, *self.run.injection.scripts)))

    @property
    def measuring_command(self) -> str:
        return "claude-lint measure --hooks" + (" --user" if self.project.tree.is_outside(self.path) else "")


class MeasuredHooks:
    def __init__(self, inputs: Inputs, runs: list[HookRun]) -> None:
        self._inputs = inputs
        self.measurable = list(_measurable(inputs.project, runs))
        self.stale: list[MeasurableHook] = []
        entries: dict[Entry, Entry] = {}
        self.recorded = list(self._with_records())
        for hook, record in self.recorded:
            is_stale = (record.command, record.scripts) != (hook.command_digest, hook.scripts_digest)
            self.stale += [hook] if is_stale else []
            entries[hook.run.entry] = self._entry(hook, record, is_stale=is_stale)
        self.runs = [run._replace(entry=entries.get(run.entry, run.entry)) for run in runs]

    def _with_records(self) -> Iterator[tuple[MeasurableHook, HookRecord]]:
        """A hook that has moved is known by its command, and one whose command was edited by its position."""
        records = self._inputs.project.records
        commands = {(hook.path, hook.invocation.event, hook.command_digest) for hook in self.measurable}
        for hook in self.measurable:
            event = hook.invocation.event
            own = [record for record in records.of_hooks_in(hook.path) if record.event == event]
            orphans = (record for record in own if (hook.path, event, record.command) not in commands)
            same = [record for record in own if record.command == hook.command_digest]
            if found := same or [record for record in orphans if record.position == hook.position]:
                yield hook, found[0]

    def _entry(self, hook: MeasurableHook, record: HookRecord, *, is_stale: bool) -> Entry:
        entry, injection = hook.run.entry, hook.run.injection
        tokens = record.tokens.on(self._inputs.model)
        # The files are newer than any record, so they win where they settle the matter.
        may_have_changed = is_stale or injection.printed_files
        if may_have_changed and (injection.bound is Bound.EXACT or entry.known_tokens > tokens):
            return entry
        measured = f"as measured before it changed; run `{hook.measuring_command}`" if is_stale else "as measured"
        when = when_of(hook.run.hook) if tokens else When.NEVER
        condition = condition_of(hook.run.hook, when)
        reason = f"its output is added {condition or 'at the start of each session'}" if tokens else "it prints nothing"
        return replace(
            entry,
            when=when,
            cause=None if tokens else Cause.EMPTY,
            reason=f"{reason}, {measured}",
            condition=condition,
            text="",
            framed="",
            certain=None,
            unseen_chars=0,
            bound=Bound.EXACT,
            basis=Basis.MEASURED,
            recorded_tokens=tokens,
        )


def _measurable(project: Project, runs: list[HookRun]) -> Iterator[MeasurableHook]:
    seen: Counter[tuple[str, str]] = Counter()
    for run in runs:
        if run.invocation and not run.owner and run.hook.event in (events.SESSION_START, events.PROMPT_SUBMIT):
            seen[run.entry.path, run.hook.event] += 1
            yield MeasurableHook(project, run, run.invocation, seen[run.entry.path, run.hook.event])
