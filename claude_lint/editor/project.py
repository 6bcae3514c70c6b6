"""A project that has files open. A glance follows each keystroke, and a review each pause."""

import os
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from copy import copy
from itertools import takewhile

from claude_lint.editor.trees import BufferTree, Sources, WatchedTree
from claude_lint.engine.check import Checker
from claude_lint.engine.options import Options, Unsaved
from claude_lint.engine.registry import load_rules
from claude_lint.engine.unsaved import place_in
from claude_lint.engine.workspace import Workspace
from claude_lint.errors import LintError, UnreadableError
from claude_lint.finding import Finding, Problem
from claude_lint.hooks import Memo
from claude_lint.ledger import Survey
from claude_lint.rule import Context, Rule
from claude_lint.source import LINE_BREAK, Source, Span
from claude_lint.tree.disk import posix
from claude_lint.tree.location import find_home


class OpenProject:
    def __init__(self, root: str, folder: str, options: Options) -> None:
        self.tree = BufferTree(WatchedTree(root, find_home() if options.user else None), {}, Sources())
        self.workspace = Workspace(self.tree, folder, Options(isolated=True))
        self.rules: list[Rule] = []
        self.survey: Survey | None = None
        self.findings: list[Finding] = []
        self.failure = ""
        """Why the findings are missing or incomplete."""
        self.is_reviewed = False
        self.is_glanced = False
        """Since the last review."""
        self._memo = Memo()
        self._options = options

    def depends_on(self, file: str) -> bool:
        path = place_in(self.tree, file)
        return bool(path) and (not self.is_reviewed or path in self.tree.buffers_read)

    def glance(self, texts: Unsaved, sources: Sources, edited: Collection[str]) -> None:
        """The ledger, and the silent failures in the edited files. Other findings only move with their lines."""
        tree = BufferTree(self.tree.disk, texts, sources)
        paths = {path for file in edited if (path := place_in(tree, file))}
        earlier = self.findings
        self._check(tree, only=paths)
        quick = {rule.name for rule in self.rules if _is_quick(rule, paths)}
        for old in earlier:
            if old.path not in paths:
                self.findings.append(old)
            elif old.rule not in quick:
                with suppress(UnreadableError):
                    self.findings.append(old._replace(span=_followed(old.span, tree.source(old.path))))
        self.is_reviewed, self.is_glanced = False, True

    def review(self, texts: Unsaved, sources: Sources, is_superseded: Callable[[], bool]) -> None:
        """All that `claude-lint` would find, from a fresh look at the disk. Raises Superseded."""
        tree = BufferTree(WatchedTree(self.tree.root, self.tree.home), texts, sources)
        if self._options.config_file:
            tree.disk.watch(posix(os.path.abspath(self._options.config_file)))
        tree.is_superseded = is_superseded
        # Trying the moves parses other versions of the startup text.
        sources.retired_chars += sum(len(entry.text) for entry in self.survey.fixed) if self.survey else 0
        self._check(tree)
        self.is_reviewed, self.is_glanced = True, False

    def start_afresh(self) -> None:
        """Once the caches are empty: parse now what the next keystroke will need."""
        self._memo = Memo()
        with suppress(LintError):
            _built(Survey(self.tree, self.workspace.folder, memo=self._memo))

    def _check(self, tree: BufferTree, only: Collection[str] | None = None) -> None:
        """Nothing changes until the end, so that it can be stopped anywhere."""
        workspace, survey, findings = self.workspace, None, []
        try:
            self.rules = self.rules or load_rules()
            workspace = Workspace(tree, workspace.folder, self._options, memo=self._memo)
            survey = _built(workspace.survey())
            rules = self.rules
            if only is not None:
                rules = [_confined(rule, only if _is_quick(rule, only) else ()) for rule in rules]
                survey.shared = survey  # a baseline would otherwise cost a second ledger
            result = Checker(workspace, rules).check(survey)
            findings = result.findings
            failure = "; ".join(f"the rule `{rule}` stopped: {why}" for rule, why in result.crashes.items())
        except LintError as error:
            failure = str(error)
            with suppress(LintError):  # the costs can do without the linter's configuration
                survey = survey or _built(Survey(tree, workspace.folder, memo=self._memo))
        except Exception as error:
            failure = f"this is a bug in claude-lint ({error!r})"
        tree.is_superseded = None
        self.tree, self.workspace, self.survey, self.findings, self.failure = tree, workspace, survey, findings, failure


def _built(survey: Survey) -> Survey:
    """With its entries worked out, so that hints and hover only read it."""
    for ledger in survey.linted:
        _ = ledger.entries
    return survey


def _is_quick(rule: Rule, paths: Collection[str]) -> bool:
    if rule.code.startswith("SET"):
        return rule.is_silent_failure and any(path.endswith(".json") for path in paths)
    return rule.is_silent_failure


def _confined(rule: Rule, paths: Collection[str]) -> Rule:
    """It reports only on those files, and offers no fix, since measuring one can take another ledger."""

    def check(context: Context) -> Iterator[Problem]:
        for problem in rule.check(context) if paths else ():
            if problem.span.path in paths:
                yield problem._replace(fix=None)

    confined = copy(rule)
    confined.check = check  # type: ignore[method-assign]
    return confined


def _followed(span: Span, source: Source) -> Span:
    """Where it stands after an edit, if lines came or went in one place."""
    old, new = LINE_BREAK.split(span.source.text), LINE_BREAK.split(source.text)
    unchanged = sum(1 for _ in takewhile(bool, map(str.__eq__, old, new)))

    def offset(at: int) -> int:
        line, column = span.source.position(at)
        line = line if line <= unchanged else min(max(line + len(new) - len(old), unchanged + 1), len(new))
        return source.lines(line, line).start + min(column - 1, len(new[line - 1]))

    return source.span(*sorted((offset(span.start), offset(span.end))))
