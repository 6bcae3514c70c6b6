"""A project that has files open, linted once with the editor's texts in place of the files on disk."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property

from claude_lint.engine.check import Checker
from claude_lint.engine.options import Options
from claude_lint.engine.recording import RecordingTree
from claude_lint.engine.registry import load_rules
from claude_lint.engine.unsaved import UnsavedTree, contents_for
from claude_lint.engine.workspace import Workspace
from claude_lint.errors import LintError, UnreadableError, reason_for
from claude_lint.finding import Finding
from claude_lint.ledger import Survey
from claude_lint.rule import Rule
from claude_lint.source import BOM
from claude_lint.tree import Kind, Tree
from claude_lint.tree.base import listings_of
from claude_lint.tree.disk import DiskTree
from claude_lint.tree.location import find_home, locate

_MARKS = (".git", ".claude", ".claude-plugin", ".mcp.json", "CLAUDE.md", "CLAUDE.local.md", "AGENTS.md")


def project_of(file: str) -> tuple[str, str] | None:
    """Outside git every file below the root is listed, which must not happen to a home or to just any folder."""
    root, folder, _ = locate(file, must_exist=False)
    is_marked = any(os.path.exists(f"{root}/{name}") or name in file.split(os.sep) for name in _MARKS)
    return (root, folder) if is_marked and root != find_home().path else None


class OpenProject:
    def __init__(self, root: str, folder: str, options: Options, texts: Mapping[str, str]) -> None:
        disk = self._disk = RecordingTree(DiskTree(root, find_home() if options.user else None))
        contents = {path: _with_bom(disk, path, data) for path, data in contents_for(disk, texts).items()}
        self.tree = UnsavedTree(disk, contents)
        self.workspace = Workspace(self.tree, folder, Options(isolated=True))
        self.rules: list[Rule] = []
        self.survey: Survey | None = None
        self.findings: list[Finding] = []
        try:
            self.rules, self.workspace = load_rules(), Workspace(self.tree, folder, options)
            result = Checker(self.workspace, self.rules).check()
            self.survey, self.findings = result.survey, result.findings
            self.failure = "; ".join(f"the rule `{rule}` stopped: {why}" for rule, why in result.crashes.items())
            """Why the findings are missing or incomplete."""
        except Exception as error:
            self.failure = reason_for(error)
            with suppress(LintError):  # the costs can do without the linter's configuration
                self.survey = survey if (survey := self.workspace.survey()).entries else None

    @property
    def watched(self) -> set[str]:
        """The absolute paths whose time stamps show a change on disk. Few editors report those."""
        return {*map(self._disk.absolute, self._disk.paths_sought | self._disk.files_read)} | self._behind_inventory

    @cached_property
    def _behind_inventory(self) -> set[str]:
        folders = listings_of((file, Kind.FILE) for file in self._disk.inventory.files)
        ignore_rules = (f"{folder}/.gitignore" for folder, names in folders.items() if ".gitignore" in names)
        return {*map(self._disk.absolute, (*folders, *ignore_rules, ".git/index"))}


def _with_bom(disk: Tree, path: str, data: bytes) -> bytes:
    """An editor hides a file's BOM and writes it back, and Claude Code sees it."""
    with suppress(UnreadableError):
        if disk.source(path).text.startswith(BOM):
            return BOM.encode() + data.removeprefix(BOM.encode())
    return data
