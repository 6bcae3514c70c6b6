"""`claude-lint lsp`, as a real process under a real client."""

import asyncio
import json
from pathlib import Path

import pytest
import pytest_asyncio
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.uris import to_fs_path
from pytest_lsp import client_capabilities, make_test_lsp_client

pytestmark = pytest.mark.asyncio

PATIENCE_SECONDS = 60


def lines(first, last=None):
    return types.Range(types.Position(first - 1, 0), types.Position(last or first - 1, 0))


class Editor:
    def __init__(self, folder):
        self.folder, self.texts, self.version = folder, {}, 0
        self.client = make_test_lsp_client()

        @self.client.feature(types.WORKSPACE_INLAY_HINT_REFRESH)
        def refresh(params):
            pass

        @self.client.feature(types.WORKSPACE_APPLY_EDIT)
        def apply(params):
            self.apply(params.edit)
            return types.ApplyWorkspaceEditResult(applied=True)

    def document(self, name):
        return types.TextDocumentIdentifier((self.folder / name).as_uri())

    def text(self, name):
        return self.texts[name] if name in self.texts else (self.folder / name).read_bytes().decode("utf-8-sig")

    def type(self, name, text=None):
        """Open the file if need be, and give it this text."""
        uri, text = self.document(name).uri, self.text(name) if text is None else text
        self.version += 1
        if name in self.texts:
            change = types.TextDocumentContentChangeWholeDocument(text)
            document = types.VersionedTextDocumentIdentifier(self.version, uri)
            self.client.text_document_did_change(types.DidChangeTextDocumentParams(document, [change]))
        else:
            item = types.TextDocumentItem(uri, "markdown", self.version, text)
            self.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
        self.texts[name] = text

    def close(self, name):
        del self.texts[name]
        self.client.text_document_did_close(types.DidCloseTextDocumentParams(self.document(name)))

    def apply(self, edit):
        changes = [(uri, edits) for uri, edits in (edit.changes or {}).items()]
        for change in edit.document_changes or ():
            is_new = isinstance(change, types.CreateFile)
            changes.append((change.uri, None) if is_new else (change.text_document.uri, change.edits))
        for uri, edits in changes:
            name = Path(to_fs_path(uri)).relative_to(self.folder).as_posix()
            rows = [row.encode("utf-16-le") for row in self.text(name).splitlines(keepends=True)] if edits else []
            data = b"".join(rows)
            for each in reversed(edits or ()):
                start, end = (
                    len(b"".join(rows[: p.line])) + 2 * p.character for p in (each.range.start, each.range.end)
                )
                data = data[:start] + each.new_text.encode("utf-16-le") + data[end:]
            self.type(name, data.decode("utf-16-le"))

    def shown(self, name):
        return list(self.client.diagnostics.get(self.document(name).uri, ()))

    async def sees(self, name, *rules):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while [diagnostic.code for diagnostic in self.shown(name)] != list(rules):
                await asyncio.sleep(0.02)
        return self.shown(name)

    async def actions(self, name, place=None, only=None):
        """They wait for the whole lint, so afterwards the diagnostics are final."""
        params = types.CodeActionParams(self.document(name), place or lines(1), types.CodeActionContext([], only))
        found = await asyncio.wait_for(self.client.text_document_code_action_async(params), PATIENCE_SECONDS)
        return {action.title: action for action in found}

    async def hints(self, name):
        found = await self.client.text_document_inlay_hint_async(
            types.InlayHintParams(self.document(name), lines(1, 9999))
        )
        return {hint.position.line + 1: hint.label for hint in found}

    async def hover(self, name, line=1):
        params = types.HoverParams(self.document(name), types.Position(line - 1, 0))
        found = await self.client.text_document_hover_async(params)
        return found and found.contents.value


@pytest_asyncio.fixture
async def start(repo, program):
    started = Editor(repo.path)

    async def begin(*flags, capabilities=None):
        await started.client.start_io(program, "lsp", "--stdio", *flags)
        result = await started.client.initialize_session(
            types.InitializeParams(capabilities or client_capabilities("visual-studio-code"))
        )
        # Without this, real editors apply a move as it was offered: with no edit.
        offers = result.capabilities.code_action_provider
        assert offers is True if capabilities == types.ClientCapabilities() else offers.resolve_provider
        return started

    yield begin
    await started.client.shutdown_session()
    await started.client.stop()
    assert started.client.messages == []


async def test_unsaved_text_is_linted_in_utf16_columns(repo, start):
    repo.write({"CLAUDE.md": "Be brief.\n"})
    editor = await start()
    editor.type("CLAUDE.md", "# 🎉\r\n\x0c\u2028\r\n🎉日本 @docs/gone.md\r\n")
    [found] = await editor.sees("CLAUDE.md", "broken-import")
    assert (str(found.range), found.severity) == ("2:5-2:18", types.DiagnosticSeverity.Error)
    editor.close("CLAUDE.md")
    await editor.sees("CLAUDE.md")
    assert repo.read("CLAUDE.md") == "Be brief.\n"


async def test_the_findings_are_the_commands(shop, start, lint):
    editor = await start()
    editor.type("CLAUDE.md")
    await editor.actions("CLAUDE.md")
    shown = {(uri, d.code, d.range.start.line + 1) for uri, own in editor.client.diagnostics.items() for d in own}
    assert shown == {(editor.document(f["path"]).uri, f["rule"], f["line"]) for f in lint().json["findings"]} != set()


async def test_it_follows_the_disk_untold_and_other_buffers(repo, start):
    editor = await start()
    editor.type("CLAUDE.md", "@docs/a.md\n")
    await editor.sees("CLAUDE.md", "broken-import")
    await editor.actions("CLAUDE.md")
    repo.write({"docs/a.md": "@../lib/b.md\n"})
    await editor.sees("CLAUDE.md")
    await editor.sees("docs/a.md", "broken-import")
    editor.type("lib/b.md", "Never saved.\n")
    await editor.sees("docs/a.md")


async def test_it_follows_the_configuration_and_survives_a_broken_one(repo, start):
    repo.write({"CLAUDE.md": "@docs/a.md\n", ".claude-lint.toml": "severity = {broken-import = 'note'}"})
    editor = await start()
    editor.type("CLAUDE.md")
    [note] = await editor.sees("CLAUDE.md", "broken-import")
    assert note.severity == types.DiagnosticSeverity.Hint
    repo.write({".claude-lint.toml": "ignore = ["})
    [failure] = await editor.sees("CLAUDE.md", None)
    assert ".claude-lint.toml" in failure.message
    assert "on every request" in await editor.hover("CLAUDE.md")
    editor.type(".claude-lint.toml", "ignore = ['broken-import']")
    await editor.sees("CLAUDE.md")


async def test_the_baseline_hides_what_it_accepts(repo, start, cli):
    repo.commit({"CLAUDE.md": "@docs/a.md\n", ".gitignore": "build\n", "build": ""})
    cli("--write-baseline")
    editor = await start()
    editor.type("CLAUDE.md", "@docs/a.md\n@docs/b.md\n")
    [at_once] = await editor.sees("CLAUDE.md", "broken-import")
    await editor.actions("CLAUDE.md")
    assert editor.shown("CLAUDE.md") == [at_once]
    assert at_once.range.start.line == 1


async def test_a_file_opened_through_a_link_gets_its_diagnostics(repo, start):
    repo.write({"AGENTS.md": "Saved.\n", "CLAUDE.md": {"symlink": "AGENTS.md"}})
    editor = await start()
    editor.type("CLAUDE.md", "@docs/a.md\n")
    await editor.sees("CLAUDE.md", "broken-import")
    assert editor.shown("AGENTS.md") == []


async def test_files_that_are_no_configuration_get_nothing(shop, start, home):
    editor = await start()
    item = types.TextDocumentItem("untitled:Untitled-1", "markdown", 1, "@a.md\n")
    editor.client.text_document_did_open(types.DidOpenTextDocumentParams(item))
    for name in ("README.md", str(home.parent / "notes.md"), str(home / ".claude/CLAUDE.md")):
        editor.type(name, "# Notes \ud83c\n\n@docs/a.md\n")
        assert (await editor.hints(name), await editor.hover(name), await editor.actions(name)) == ({}, None, {})
        assert editor.shown(name) == []


async def test_the_users_own_files_are_seen_with_the_flag(shop, start, home):
    (home / ".claude").mkdir()
    (home / ".claude/CLAUDE.md").write_text("Be kind.\n")
    editor = await start("--user")
    editor.type("CLAUDE.md")
    editor.type(str(home / ".claude/CLAUDE.md"))
    assert "in every project" in await editor.hover(str(home / ".claude/CLAUDE.md"))


async def test_hints_agree_with_cost_and_follow_the_text(shop, start, cost):
    tokens = {entry["path"]: entry["tokens"] for entry in cost()["entries"]}
    [file] = cost("CLAUDE.md")["files"]
    api = next(section["tokens"] for section in file["sections"] if section["title"] == "API")
    editor = await start()
    editor.type("CLAUDE.md")
    hints = await editor.hints("CLAUDE.md")
    assert hints[1] == f"{tokens['CLAUDE.md']:,} tokens on every request"
    assert hints[5] == f"+{tokens['docs/style.md']} tokens"
    assert hints[19] == f"{api:,} tokens"
    editor.type("CLAUDE.md", editor.text("CLAUDE.md").replace("make test", "make test and more"))
    assert {line for line, label in (await editor.hints("CLAUDE.md")).items() if label != hints[line]} == {1, 7}


async def test_hover_says_when_and_why(shop, start):
    editor = await start()
    for name in ("CLAUDE.md", "AGENTS.md", ".claude/settings.json"):
        editor.type(name)
    editor.type(".claude/rules/new.md", "---\npaths: src/api/**\n---\nReturn JSON.\n")
    assert "imported by CLAUDE.md:5" in await editor.hover("CLAUDE.md", 5)
    assert "never loads\nWhy: AGENTS.md is only a fallback" in await editor.hover("AGENTS.md")
    assert "src/api/**" in await editor.hover(".claude/rules/new.md")
    assert "(hook)" in await editor.hover(".claude/settings.json", 9)


@pytest.mark.parametrize("capabilities", [None, types.ClientCapabilities()], ids=["vscode", "bare"])
@pytest.mark.parametrize(
    "saved", [lambda text: text, lambda text: text.replace("\n", "\r\n").rstrip()], ids=["lf", "crlf"]
)
async def test_a_fix_gives_what_the_command_would(shop, start, cli, capabilities, saved):
    name = ".claude/skills/deploy/SKILL.md"
    shop.write({name: saved(shop.read(name))})
    editor = await start(capabilities=capabilities)
    editor.type(name)
    [found] = await editor.sees(name, "side-effect-skill")
    fix, suppression = (await editor.actions(name, found.range)).values()
    assert suppression.title == "Suppress side-effect-skill"
    assert isinstance(fix, types.Command if capabilities else types.CodeAction)
    if capabilities:
        await editor.client.workspace_execute_command_async(types.ExecuteCommandParams(fix.command, fix.arguments))
    else:
        editor.apply(fix.edit)
    await editor.sees(name)
    cli(name, "--fix", "--unsafe-fixes")
    assert editor.text(name) == shop.read(name)


async def test_every_safe_fix_is_one_action(repo, start):
    repo.write({"a.json": "{}"})
    name, editor = ".claude/rules/a.md", await start()
    editor.type(name, "---\nPath: '*.json'\n---\nA\n")
    [action] = (await editor.actions(name, only=["source.fixAll"])).values()
    editor.apply((await editor.client.code_action_resolve_async(action)).edit)
    assert editor.text(name) == "---\npaths: '*.json'\n---\nA\n"


async def test_that_action_leaves_an_unsafe_fix_out(repo, start):
    name, editor = ".claude/skills/a/SKILL.md", await start()
    editor.type(name, "---\nDescription: Sorts.\nallowed_tools: Bash\n---\nA\n")
    [action] = (await editor.actions(name, only=["source.fixAll"])).values()
    editor.apply((await editor.client.code_action_resolve_async(action)).edit)
    assert editor.text(name) == "---\ndescription: Sorts.\nallowed_tools: Bash\n---\nA\n"


@pytest.mark.parametrize("resolves", [True, False])
async def test_a_move_is_worked_out_when_chosen_and_is_the_commands(shop, start, cli, resolves):
    capabilities = client_capabilities("visual-studio-code")
    if not resolves:
        capabilities.text_document.code_action.resolve_support = None
    editor = await start(capabilities=capabilities)
    editor.type("CLAUDE.md")
    action = (await editor.actions("CLAUDE.md", lines(19)))["Move `API` to a document"]
    if resolves:
        assert action.edit is None
        editor.apply((await editor.client.code_action_resolve_async(action)).edit)
    else:
        params = types.ExecuteCommandParams(action.command, action.arguments)
        await editor.client.workspace_execute_command_async(params)
    assert shop.read("CLAUDE.md") != editor.text("CLAUDE.md")
    cli("move", "CLAUDE.md:19-142")
    assert editor.texts == {name: shop.read(name) for name in ("CLAUDE.md", "docs/agents/api.md")}


async def test_slims_own_moves_are_offered(shop, start, cli):
    editor = await start()
    editor.type("CLAUDE.md")
    *_, action = (await editor.actions("CLAUDE.md", lines(7))).values()
    editor.apply((await editor.client.code_action_resolve_async(action)).edit)
    cli("slim", "--apply")
    assert len(editor.texts) > 1
    assert editor.texts == {name: shop.read(name) for name in editor.texts}


async def test_a_move_without_a_place_is_not_offered_and_a_stale_one_says_why(shop, start):
    editor = await start()
    editor.type("CLAUDE.md")
    actions = await editor.actions("CLAUDE.md", lines(14, 18))
    assert "Move lines 14-18 to a scoped rule" not in actions
    editor.type("CLAUDE.md", "\n" + editor.text("CLAUDE.md"))
    with pytest.raises(JsonRpcException, match="have changed"):
        await editor.client.code_action_resolve_async(actions["Move lines 14-18 to a document"])


async def test_no_move_is_offered_to_an_editor_that_cannot_create_files(shop, start):
    editor = await start(capabilities=types.ClientCapabilities())
    editor.type("CLAUDE.md")
    assert list(await editor.actions("CLAUDE.md")) == ["Suppress claude-md-too-long"]


async def test_nothing_of_the_projects_is_run(repo, start):
    hooks = {"SessionStart": [{"hooks": [{"type": "command", "command": "touch ran"}]}]}
    modules = dict.fromkeys(("pygls.py", "yaml.py", "sitecustomize.py", "lsp/__init__.py"), "open('ran', 'w')")
    repo.write({".claude/settings.json": json.dumps({"hooks": hooks}), "CLAUDE.md": "@docs/a.md\n", **modules})
    editor = await start()
    editor.type("CLAUDE.md")
    assert "Suppress broken-import" in await editor.actions("CLAUDE.md")
    assert not (repo.path / "ran").exists()
