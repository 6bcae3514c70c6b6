"""What an edit would save, by the file that pays for it.

Rebuilding the ledger for each finding would be quadratic. So where an edit to one file can affect only its
namesakes or its imports, only those are built again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace

from claude_lint.client.extensions import BUILT_IN_SKILLS
from claude_lint.client.memory import AGENTS_FILES, CLAUDE_FILES, LOCAL_FILE
from claude_lint.ledger.entry import Entry, Kind, When
from claude_lint.ledger.ledger import Ledger
from claude_lint.ledger.sources.agents import agent_lines
from claude_lint.ledger.sources.hooks import files_read
from claude_lint.ledger.sources.imports import Walker
from claude_lint.project.agents import Agent
from claude_lint.project.document import Document
from claude_lint.project.reader import Reader
from claude_lint.project.skills import Skill
from claude_lint.syntax.text import display_width
from claude_lint.tree import Tree
from claude_lint.tree.memory import EditedTree, Texts

Savings = dict[str, int]


class WhatIf:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._roles: dict[str, list[Skill | Agent | Entry]] = defaultdict(list)
        self._skills: dict[str, list[Skill]] = defaultdict(list)
        self._agents: dict[str, list[Agent]] = defaultdict(list)
        for skill in ledger.project.skills:
            self._roles[skill.document.path].append(skill)
            self._skills[skill.name].append(skill)
        for agent in ledger.project.agents:
            self._roles[agent.document.path].append(agent)
            self._agents[agent.name].append(agent)
        for entry in ledger.entries:
            if entry.document and entry.kind not in (Kind.SKILL, Kind.COMMAND, Kind.AGENT):
                self._roles[entry.real_path].append(entry)
        self._importers: dict[str, set[str]] = defaultdict(set)
        for item in ledger.imports.values():
            self._importers[ledger.project.tree.resolve(item.target) or item.target].add(item.importer.path)
        self._read_by_hooks = files_read(ledger.hooks)
        self._startup_files = sum(entry.is_fixed for entry in ledger.memory.entries)

    def savings(self, texts: Texts) -> Savings:
        quick = self.shortcut(texts)
        return _difference(self._ledger.fixed, self._ledger.edited(texts).only_fixed()) if quick is None else quick

    def shortcut(self, texts: Texts) -> Savings | None:
        """None where only a rebuild can tell."""
        tree = EditedTree(self._ledger.project.tree, texts)
        path, *others = [path for path in texts if not self._is_new_and_waits(path, tree)] or texts
        if others or texts[path] is None or path in self._read_by_hooks:
            return None
        match self._roles.get(path):
            case [Skill() as skill]:
                return self._for_skill(skill, Document(tree.source(path)))
            case [Agent() as agent]:
                return self._for_agent(agent, Document(tree.source(path)))
            case [Entry() as entry]:
                return self._for_memory(entry, tree)
        return None

    def _is_new_and_waits(self, path: str, edited: Tree) -> bool:
        """A new document that nothing imports, or a new scoped rule that imports nothing, adds no fixed cost."""
        if self._ledger.project.tree.kind(path) or path in self._importers or not path.endswith(".md"):
            return False
        if "/.claude/rules/" in f"/{path}":
            return bool((document := Document(edited.source(path))).scope) and not document.mentions
        is_component = "/.claude/" in f"/{path}".replace("/.claude/docs/", "/")
        is_memory = path.endswith((*CLAUDE_FILES, *AGENTS_FILES, LOCAL_FILE))
        return not (self._ledger.project.is_bare or is_component or is_memory)

    def _for_skill(self, skill: Skill, document: Document) -> Savings | None:
        listing, namesakes = self._ledger.listing, self._skills[skill.name]
        edited = [replace(skill, document=document) if other is skill else other for other in namesakes]
        before, after = ([line for _, line in listing.lines_for(each) if line.is_fixed] for each in (namesakes, edited))
        old_width, new_width = (sum(display_width(line.text) + 1 for line in lines) for lines in (before, after))
        # In a full listing a shorter line makes room for another, and a built-in skill returns when its namesake goes.
        growth = new_width - old_width + BUILT_IN_SKILLS.get(skill.name, 0)
        is_contested = listing.demand + max(growth, 0) > listing.budget
        is_named_by_itself = self._ledger.project.tree.parent(skill.path) == skill.base
        if is_named_by_itself or (is_contested and [line.text for line in before] != [line.text for line in after]):
            return None
        return _difference(before, after)

    def _for_agent(self, agent: Agent, document: Document) -> Savings | None:
        edited = agent._replace(document=document)
        namesakes = {other for name in (agent.name, edited.name) if name for other in self._agents[name]}
        main = self._ledger.project.settings.get("agent").string
        if namesakes - {agent} or (main and main in (agent.name, edited.name)):
            return None
        before, after = ([line for _, line in agent_lines(self._ledger.inputs, [each])] for each in (agent, edited))
        return _difference(before, after)

    def _for_memory(self, entry: Entry, edited: Tree) -> Savings | None:
        project, memory = self._ledger.project, self._ledger.memory
        if not (root := memory.roots.get(entry.root_path)):
            return None
        walks = (Walker(project).walk(Reader(tree, root.origin), root.path, set()) for tree in (project.tree, edited))
        before, after = ([memory.entry_for(root, visit) for visit in walk] for walk in walks)
        family = {each.real_path for each in (*before, *after)}
        is_imported_by_others = any(self._importers.get(path, family) - family for path in family)
        if is_imported_by_others or sum(path in memory.roots for path in family) != 1:
            return None
        # An empty file can switch AGENTS.md on, and the first and last file at startup bring the wrapper along.
        if not (before and after and before[0].text and after[0].text):
            return None
        others = self._startup_files - sum(each.is_fixed for each in before)
        return _difference(before, after) if others or before[0].when is after[0].when is When.STARTUP else None


def _difference(before: Iterable[Entry], after: Iterable[Entry]) -> Savings:
    saved: Counter[str] = Counter()
    for sign, entries in ((1, before), (-1, after)):
        for entry in entries:
            if entry.is_fixed:
                saved[entry.real_path] += sign * entry.known_tokens
    return {path: tokens for path, tokens in saved.items() if tokens}
