"""What each message from the editor does."""

import os
from contextlib import suppress
from typing import Any, cast

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path

from claude_lint.editor import costs
from claude_lint.editor.actions import KINDS, Action, actions_at
from claude_lint.editor.project import OpenProject
from claude_lint.editor.protocol import Buffer
from claude_lint.editor.server import EditorServer
from claude_lint.engine.options import Options
from claude_lint.errors import LintError, UnreadableError
from claude_lint.report.cost.files import FileCost

APPLY = "claude-lint.apply"
_LITERALS = "text_document.code_action.code_action_literal_support"


def serve(options: Options) -> None:
    server = EditorServer(options)
    server.feature(types.TEXT_DOCUMENT_DID_OPEN)(_edited)
    server.feature(types.TEXT_DOCUMENT_DID_CHANGE)(_edited)
    server.feature(types.TEXT_DOCUMENT_DID_CLOSE)(_closed)
    server.feature(types.TEXT_DOCUMENT_DID_SAVE)(_changed_on_disk)
    server.feature(types.WORKSPACE_DID_CHANGE_WATCHED_FILES)(_changed_on_disk)
    server.feature(types.TEXT_DOCUMENT_INLAY_HINT)(_hints)
    server.feature(types.TEXT_DOCUMENT_HOVER)(_hover)
    server.feature(types.INITIALIZE)(_offer_actions)
    server.command(APPLY)(_apply)
    server.start_io()


def _offer_actions(ls: EditorServer, _params: types.InitializeParams) -> None:
    """An editor that does not declare code-action literals knows only commands."""
    offers = types.CodeActionOptions(KINDS, resolve_provider=True) if ls.client_can(_LITERALS) else None
    ls.feature(types.TEXT_DOCUMENT_CODE_ACTION, offers)(_actions)
    if offers:
        ls.feature(types.CODE_ACTION_RESOLVE)(_resolve)


def _edited(ls: EditorServer, params: types.DidOpenTextDocumentParams | types.DidChangeTextDocumentParams) -> None:
    uri, version = params.text_document.uri, params.text_document.version
    if uri.startswith("file:") and (file := to_fs_path(uri)):
        text = ls.workspace.get_text_document(uri).source
        ls.buffers.pop(uri, None)
        ls.buffers[uri] = Buffer(uri, file, os.path.realpath(file), version, text)
        ls.note_change()


def _closed(ls: EditorServer, params: types.DidCloseTextDocumentParams) -> None:
    if ls.buffers.pop(params.text_document.uri, None):
        ls.note_change()


def _changed_on_disk(ls: EditorServer, _params: object) -> None:
    ls.note_change()


async def _hints(ls: EditorServer, params: types.InlayHintParams) -> list[types.InlayHint]:
    for project, file in await _costs_of(ls, params.text_document.uri):
        with suppress(UnreadableError):
            translator, source = ls.translator(project), project.tree.source(file.path)
            return [
                types.InlayHint(translator.position(source, after.end), label, padding_left=True)
                for after, label in costs.hints(file, source)
                if params.range.start.line <= after.last_line - 1 <= params.range.end.line
            ]
    return []


async def _hover(ls: EditorServer, params: types.HoverParams) -> types.Hover | None:
    for _, file in await _costs_of(ls, params.text_document.uri):
        text = costs.explanation(file, params.position.line + 1)
        return types.Hover(types.MarkupContent(types.MarkupKind.PlainText, text))
    return None


async def _costs_of(ls: EditorServer, uri: str) -> list[tuple[OpenProject, FileCost]]:
    places = await ls.places_of(uri)
    files = ((project, FileCost.of(project.survey, path)) for project, path in places if project.survey)
    return [(project, file) for project, file in files if file.entries]


async def _actions(ls: EditorServer, params: types.CodeActionParams) -> list[types.CodeAction | types.Command]:
    uri, start, end = params.text_document.uri, params.range.start, params.range.end
    if uri not in ls.buffers:
        return []
    # A selection of whole lines ends at the start of the next.
    last = end.line if end.character == 0 and end.line > start.line else end.line + 1
    place = {"uri": uri, "version": ls.buffers[uri].version, "lines": [start.line + 1, last]}
    resolves = "edit" in (ls.client_can("text_document.code_action.resolve_support.properties") or ())
    creates = {"create", "delete"} <= {*(ls.client_can("workspace.workspace_edit.resource_operations") or ())}
    offered: list[types.CodeAction | types.Command] = []
    for index, (project, action) in enumerate(await _actions_for(ls, place)):
        is_wanted = any(f"{action.kind}.".startswith(f"{kind}.") for kind in params.context.only or [action.kind])
        if not is_wanted or (action.reaches_other_files and not creates):
            continue
        choice = {**place, "index": index, "title": action.title}
        if not ls.client_can(_LITERALS) or (action.is_slow and not resolves):
            offered.append(types.Command(action.title, APPLY, arguments=[choice]))
            continue
        answered = [ls.translator(project).diagnostic(action.finding)] if action.finding else None
        edit, data = (None, choice) if action.is_slow else (_edit_for(ls, project, action), None)
        offered.append(types.CodeAction(action.title, action.kind, answered, action.is_preferred, edit=edit, data=data))
    return offered


async def _resolve(ls: EditorServer, offer: types.CodeAction) -> types.CodeAction:
    if offer.data:
        offer.edit = await _work_out(ls, offer.data)
    return offer


async def _apply(ls: EditorServer, choice: dict[str, Any]) -> None:
    await ls.workspace_apply_edit_async(types.ApplyWorkspaceEditParams(await _work_out(ls, choice), choice["title"]))


async def _work_out(ls: EditorServer, choice: dict[str, Any]) -> types.WorkspaceEdit:
    ls.catch_up()
    try:
        for index, (project, action) in enumerate(await _actions_for(ls, choice)):
            if (index, action.title) == (choice["index"], choice["title"]):
                return _edit_for(ls, project, action)
        raise LintError("the files have changed since that was offered; ask again")
    except LintError as error:
        raise JsonRpcException(str(error), types.LSPErrorCodes.RequestFailed) from None


async def _actions_for(ls: EditorServer, place: dict[str, Any]) -> list[tuple[OpenProject, Action]]:
    """There are none once the file has been edited again."""
    for project, path in await ls.places_of(place["uri"]):
        if ls.buffers[place["uri"]].version == place["version"]:
            return [(project, action) for action in actions_at(project, path, *place["lines"])]
    return []


def _edit_for(ls: EditorServer, project: OpenProject, action: Action) -> types.WorkspaceEdit:
    edit = ls.translator(project).edit(action.texts())
    if ls.client_can("workspace.workspace_edit.document_changes") or action.reaches_other_files:
        return edit
    changes = (change for change in edit.document_changes or () if isinstance(change, types.TextDocumentEdit))
    return types.WorkspaceEdit(
        {change.text_document.uri: cast(list[types.TextEdit], change.edits) for change in changes}
    )
