"""What an edit would save, by the file that pays for it.

Rebuilding the ledger for each finding would be quadratic, so the common edits, to one skill, agent or
rule, recompute only that file's entry.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

from claude_lint.ledger.agents import agent_lines
from claude_lint.ledger.entry import Entry
from claude_lint.ledger.ledger import Ledger
from claude_lint.ledger.walk import Visit
from claude_lint.project.agents import Agent
from claude_lint.project.document import Document
from claude_lint.project.skills import Skill
from claude_lint.source import Source
from claude_lint.syntax.text import display_width
from claude_lint.tree.memory import EditedTree

Savings = dict[str, int]


class WhatIf:
    def __init__(self, ledger: Ledger) -> None:
        self._ledger = ledger
        self._skills = {skill.document.path: skill for skill in ledger.listing.lines}
        self._agents = {agent.document.path: agent for agent in ledger.agents}
        self._skills_by_name: dict[str, list[Skill]] = defaultdict(list)
        for skill in ledger.listing.lines:
            self._skills_by_name[skill.name].append(skill)
        self._agents_by_name: dict[str, list[Agent]] = defaultdict(list)
        for agent in ledger.agents:
            self._agents_by_name[agent.name].append(agent)
        self._memory = {entry.real_path: entry for entry in ledger.memory.entries}
        self._startup_files = sum(entry.is_fixed for entry in self._memory.values())

    def savings(self, texts: Mapping[str, str]) -> Savings | None:
        """None where the skill listing is full, so that a shorter line only makes room for another."""
        path = next(iter(texts))
        if len(texts) == 1 and not path.endswith(".json"):
            document = Document(Source(path, texts[path]))
            if path in self._skills:
                return self._for_skill(self._skills[path], document)
            if path in self._agents:
                return self._for_agent(self._agents[path], document)
            if self._stands_alone(document):
                root = self._ledger.memory.roots[path]
                after = self._ledger.memory.entry_for(root, Visit(root.path, document, (), is_excluded=False))
                return _difference([self._memory[path]], [after])
        project = self._ledger.project
        edited = Ledger(project.over(EditedTree(project.tree, texts)), *self._ledger.choices)
        if all(path in self._memory or not project.tree.is_file(path) for path in texts):
            return _difference(self._ledger.memory_block, edited.memory_block)
        return _difference(self._ledger.entries, edited.entries)

    def _for_skill(self, skill: Skill, document: Document) -> Savings | None:
        listing, namesakes = self._ledger.listing, self._skills_by_name[skill.name]
        edited = [replace(skill, document=document) if other is skill else other for other in namesakes]
        before, after = (
            [line for _, line in listing.lines_for(group) if line.is_fixed] for group in (namesakes, edited)
        )
        growth = sum(display_width(line.text) for line in after) - sum(display_width(line.text) for line in before)
        if growth and max(listing.demand, listing.demand + growth) > listing.budget:
            return None
        return _difference(before, after)

    def _for_agent(self, agent: Agent, document: Document) -> Savings:
        edited = agent._replace(document=document)
        group = self._agents_by_name[edited.name] if edited.name else []
        group = group if agent in group else [*group, agent]
        before, after = (
            [line for _, line in agent_lines(self._ledger.project, agents, self._ledger.count)]
            for agents in (group, [edited if other is agent else other for other in group])
        )
        return _difference(before, after)

    def _stands_alone(self, edited: Document) -> bool:
        """Whether no other entry depends on the file: not by an import, and not the wrapper."""
        entry = self._memory.get(edited.path)
        if entry is None or entry.kind != "rule" or entry.document is None or self._startup_files < 2:
            return False
        before, after = ([mention.path for mention in d.mentions if mention.path] for d in (entry.document, edited))
        return before == after


def _difference(before: Iterable[Entry], after: Iterable[Entry]) -> Savings:
    saved: Counter[str] = Counter()
    for sign, entries in ((1, before), (-1, after)):
        for entry in entries:
            if entry.is_fixed:
                saved[entry.real_path] += sign * (entry.tokens or 0)
    return {path: tokens for path, tokens in saved.items() if tokens}
