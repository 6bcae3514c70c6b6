"""The editor's work, without a process or a protocol."""

import asyncio
import gc
from types import SimpleNamespace

import pytest
from lsprotocol import types
from pygls.workspace import PositionCodec

from claude_lint.editor import server as server_module
from claude_lint.editor.project import OpenProject
from claude_lint.editor.protocol import Buffer, Translator
from claude_lint.editor.suppression import suppression_for
from claude_lint.engine.check import Checker
from claude_lint.engine.options import Options
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.workspace import Workspace
from claude_lint.finding import apply_edits
from claude_lint.ledger import Ledger
from claude_lint.source import BOM, Source
from claude_lint.tree.memory import MemoryTree


@pytest.fixture
def editor(shop, monkeypatch):
    """A server that tells nobody, with a way to type into CLAUDE.md and the texts that were linted."""
    server, linted, file = server_module.EditorServer(Options()), [], str(shop.path / "CLAUDE.md")

    def open_project(root, folder, options, texts):
        linted.append(texts[file])
        return OpenProject(root, folder, options, texts)

    def type_in(text):
        server.buffers["file:"] = Buffer("file:", file, file, 1, text)
        server.note_change()

    monkeypatch.setattr(server_module, "OpenProject", open_project)
    monkeypatch.setattr(server, "_publish", lambda: None)
    return SimpleNamespace(server=server, linted=linted, type=type_in)


@pytest.mark.asyncio
async def test_it_lints_on_a_pause_and_then_only_if_something_changed(editor, shop):
    for text in ("A", "Ab", "Abc"):
        editor.type(text)
        await asyncio.sleep(0)
    await editor.server.places_of("file:")
    assert editor.linted == ["Abc"]
    editor.server.catch_up()
    count = len(editor.linted)
    editor.server.catch_up()
    assert len(editor.linted) == count
    shop.write({".claude/rules/new.md": "New.\n"})
    editor.server.catch_up()
    assert len(editor.linted) == count + 1


@pytest.mark.asyncio
async def test_earlier_texts_and_ledgers_are_let_go(editor, shop):
    for edit in range(8):
        editor.type(f"Edit {edit} of many.\n")
        editor.server.catch_up()
    alive = gc.get_objects()
    assert {each.text for each in alive if type(each) is Source and "of many" in each.text} == {"Edit 7 of many.\n"}
    assert sum(type(each) is Ledger and each.project.tree.root == str(shop.path) for each in alive) < 5


def test_the_bom_that_an_editor_hides_is_still_seen(repo):
    repo.write({"CLAUDE.md": f"{BOM}Saved.\n"})
    texts = {str(repo.path / "CLAUDE.md"): "<!-- sent, because of the BOM -->\nTyped.\n"}
    assert "sent, because" in OpenProject(str(repo.path), ".", Options(), texts).survey.ledger.memory.entries[0].text


def test_an_editor_that_stops_half_way_loses_no_line():
    before = {"CLAUDE.md": "A\nB\nC\n", "rule.md": "D\n", "notes.md": "E\n"}
    after = {
        "CLAUDE.md": "A\nSee the notes, and the new file.\n",
        "rule.md": None,
        "notes.md": "E\nB\n",
        "new.md": "C\nD\n",
    }
    edit = Translator(MemoryTree(before), PositionCodec(), {}).edit(after)
    files = dict(before)
    for change in edit.document_changes:
        name = getattr(change, "text_document", change).uri.rpartition("/")[2]
        files[name] = "" if isinstance(change, types.CreateFile) else after[name] or ""
        assert set("ABCDE") <= {line for text in files.values() for line in text.splitlines()}
    assert files == after | {"rule.md": ""}


def checked(files):
    return Checker(Workspace(MemoryTree(files), ".", Options()), built_in_rules()).check()


@pytest.mark.parametrize("prefix", ["", BOM], ids=["plain", "bom"])
def test_each_suppression_hides_its_finding_and_changes_nothing_else(prefix):
    written = 0
    for rule in built_in_rules():
        for example in () if rule.runs_last or rule.is_project_wide else rule.invalid:
            files = {path: prefix + text if type(text) is str else text for path, text in example.items()}
            before = checked(files)
            for finding in [finding for finding in before.findings if finding.rule == rule.name][:1]:
                edits = (suppression_for(finding, ledger) for ledger in before.survey.linted)
                if edit := next(filter(None, edits), None):
                    after = checked(files | apply_edits([edit]))
                    assert finding.identity not in {f.identity for f in after.findings}, example
                    assert {f.rule for f in after.findings} <= {f.rule for f in before.findings}, example
                    assert after.survey.fixed_tokens == before.survey.fixed_tokens, example
                    written += 1
    assert written > 50
