"""When the open projects are linted, and what the editor is told unasked."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from operator import attrgetter
from typing import Any

from lsprotocol import types
from pygls.exceptions import PyglsError
from pygls.lsp.server import LanguageServer

from claude_lint import __version__
from claude_lint.caches import forget_projects
from claude_lint.editor.project import OpenProject, project_of
from claude_lint.editor.protocol import NAME, Buffer, Translator, failure_diagnostic
from claude_lint.engine.after_edit_state import stamp
from claude_lint.engine.options import Options
from claude_lint.engine.unsaved import place_in

PAUSE_SECONDS = 0.3
POLL_SECONDS = 2.0


class EditorServer(LanguageServer):
    def __init__(self, options: Options) -> None:
        # Whole texts, because pygls applies changes by Python's idea of a line, which is not the protocol's.
        super().__init__(NAME, __version__, text_document_sync_kind=types.TextDocumentSyncKind.Full)
        self.buffers: dict[str, Buffer] = {}
        """By URI, in the order in which they were last edited."""
        self._options = options
        self._projects: dict[tuple[str, str], OpenProject] = {}
        self._linted: object = None
        """The texts and time stamps from which the projects were made."""
        self._timer: asyncio.TimerHandle | None = None
        self._settled = asyncio.Event()
        self._shown: dict[str, tuple[int | None, list[types.Diagnostic]]] = {}

    def client_can(self, capability: str) -> Any:
        with suppress(AttributeError):
            return attrgetter(capability)(self.client_capabilities)
        return None

    def translator(self, project: OpenProject) -> Translator:
        return Translator(project.tree, self.workspace.position_codec, {b.real_file: b for b in self.buffers.values()})

    def note_change(self) -> None:
        self._settled.clear()
        self._catch_up_in(PAUSE_SECONDS)

    async def places_of(self, uri: str) -> list[tuple[OpenProject, str]]:
        """Once typing has paused: each project that holds an open file, its own first, with the file's path there."""
        # Another keystroke can come between the event and the waking of those who wait for it.
        while uri in self.buffers and not self._settled.is_set():
            await self._settled.wait()
        if not (buffer := self.buffers.get(uri)):
            return []
        own = self._projects.get(project_of(buffer.file) or ("", ""))
        projects = sorted(self._projects.values(), key=lambda each: each is not own)
        return [(project, path) for project in projects if (path := place_in(project.tree, buffer.file))]

    def catch_up(self) -> None:
        try:
            self._lint_if_changed()
        except Exception as error:
            self.report_server_error(error, PyglsError)
        self._settled.set()
        self._catch_up_in(POLL_SECONDS)

    def _catch_up_in(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, self.catch_up)

    def _lint_if_changed(self) -> None:
        named = filter(None, (self._options.config_file, self._options.policy_file))
        watched = set(named).union(*(project.watched for project in self._projects.values()))
        # The stamps are older than the lint, so a change while it runs is not missed.
        state = list(self.buffers.values()), {path: stamp("read", path) for path in watched}
        if state == self._linted:
            return
        self._linted, self._projects = state, {}
        forget_projects()
        texts = {buffer.file: buffer.text for buffer in self.buffers.values()}
        places = dict.fromkeys(filter(None, map(project_of, texts)))
        self._projects = {place: OpenProject(*place, self._options, texts) for place in places}
        self._publish()
        if self.client_can("workspace.inlay_hint.refresh_support"):
            self.workspace_inlay_hint_refresh(None)

    def _publish(self) -> None:
        found: dict[str, list[types.Diagnostic]] = defaultdict(list)
        for uri, diagnostic in self._diagnostics():
            if diagnostic not in found[uri]:  # where one project lies inside another, both find the same things
                found[uri].append(diagnostic)
        for uri in {*found, *self.buffers, *self._shown}:
            version, diagnostics = news = self.buffers[uri].version if uri in self.buffers else None, found[uri]
            if self._shown.pop(uri, None) != news:
                self.text_document_publish_diagnostics(types.PublishDiagnosticsParams(uri, diagnostics, version))
            if diagnostics or uri in self.buffers:
                self._shown[uri] = news

    def _diagnostics(self) -> Iterator[tuple[str, types.Diagnostic]]:
        for place, project in self._projects.items():
            translator = self.translator(project)
            yield from ((translator.document(f.path).uri, translator.diagnostic(f)) for f in project.findings)
            if project.failure:
                own = (uri for uri, buffer in self.buffers.items() if project_of(buffer.file) == place)
                yield from ((uri, failure_diagnostic(project.failure)) for uri in own)
