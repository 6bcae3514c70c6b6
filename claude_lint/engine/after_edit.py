"""What one edit broke or added: the project as it is, against the project with that file as it was."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from claude_lint.engine.after_edit_state import EditRecord
from claude_lint.engine.check import Checker, Result
from claude_lint.engine.options import Options
from claude_lint.engine.recording import RecordingTree
from claude_lint.engine.registry import load_rules
from claude_lint.engine.selection import Selection
from claude_lint.engine.workspace import Workspace
from claude_lint.finding import Finding, Severity
from claude_lint.ledger import Entry, Survey
from claude_lint.ledger.growth import growth_on_nearly_every_file, new_unknowns
from claude_lint.slim.choose import Candidate
from claude_lint.slim.doubts import MIN_TOKENS
from claude_lint.source import Source
from claude_lint.tree import Tree
from claude_lint.tree.disk import DiskTree, posix
from claude_lint.tree.memory import EditedTree

LEAST_GROWTH = 25
"""Fewer tokens are not worth the message, which costs some itself."""


class News(NamedTuple):
    path: str
    findings: list[Finding]
    growth: int = 0
    fixed_tokens: int = 0
    growth_on_most_files: int = 0
    unknowns: Sequence[Entry] = ()
    movable: Sequence[Candidate] = ()
    """What `slim` would move, of the text that was added."""


def watch_ledger(state: EditRecord) -> Tree:
    """Build the ledger, and keep in `state` what that took."""
    tree = RecordingTree(DiskTree(posix(state.root)))
    survey = Survey(tree, tree.join(".", posix(state.folder)))
    # A misplaced file has an entry, though it is never opened.
    named = {entry.real_path for ledger in survey.linted for entry in ledger.entries}
    read = tree.files_read | set(filter(tree.is_file, named))

    def absolute(paths: set[str]) -> list[str]:
        return sorted(os.path.normpath(tree.absolute(path)) for path in paths if not tree.is_outside(path))

    # The project's own folders gain files all day. What matters there is sought by its name.
    listed = tree.folders_listed - {*survey.ledger.project.ancestors}
    state.watch(read=absolute(read), listed=absolute(listed), sought=absolute(tree.paths_sought - read))
    return tree


def news_of(tree: Tree, folder: str, edited: Source, text_before: str | None) -> News:
    workspace, rules = Workspace(tree, folder, Options()), load_rules(())
    after = workspace.survey()
    before = after.over(EditedTree(tree, {edited.path: text_before}))
    checker = Checker(workspace, rules)
    news = News(edited.path, list(_new_warnings(checker.check(before), checker.check(after))))
    if Selection(rules, workspace.config, tree).is_ignored("", edited.path):
        return news
    growth, on_most_files = after.fixed_tokens - before.fixed_tokens, growth_on_nearly_every_file(before, after)
    return news._replace(
        growth=growth if growth >= LEAST_GROWTH else 0,
        fixed_tokens=after.fixed_tokens,
        # To scope a rule, however widely, is no growth.
        growth_on_most_files=on_most_files if on_most_files + min(growth, 0) >= LEAST_GROWTH else 0,
        unknowns=new_unknowns(before, after),
        movable=list(_movable(workspace, before, after)) if growth >= MIN_TOKENS else (),
    )


def _new_warnings(before: Result, after: Result) -> Iterator[Finding]:
    known = Counter(finding.identity for finding in before.findings if finding.severity is not Severity.NOTE)
    for finding in after.findings:
        if finding.severity is not Severity.NOTE and finding.rule not in before.crashes:
            known[finding.identity] -= 1
            if known[finding.identity] < 0:
                yield finding


def _movable(workspace: Workspace, before: Survey, after: Survey) -> Iterator[Candidate]:
    from claude_lint.engine.slimming import proposal_for

    sent = {line.strip() for entry in before.fixed for line in entry.text.splitlines()}
    proposal = proposal_for(after.ledger, workspace.config)
    for candidate in (*proposal.proposed, *proposal.doubtful):
        lines = [line.strip() for line in candidate.unit.span.text.splitlines()]
        if 2 * sum(len(line) for line in lines if line not in sent) > sum(map(len, lines)):
            yield candidate
