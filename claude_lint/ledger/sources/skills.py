"""The skill listing: which skills and commands are in it, and which lose their descriptions to its budget."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import Any

from claude_lint.client import extensions as client
from claude_lint.client import switches, variables
from claude_lint.client.models import Model
from claude_lint.ledger.entry import Cause, Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.ledger.sources.inlined import inlined_by
from claude_lint.ledger.sources.memory import on_touch
from claude_lint.ledger.sources.tools import throwing
from claude_lint.project import Project
from claude_lint.project.skills import Skill
from claude_lint.syntax.text import display_width, trim, utf16_length, utf16_prefix


class Listing:
    def __init__(self, inputs: Inputs) -> None:
        self._project = project = inputs.project
        self._inputs, self._count = inputs, inputs.count
        self.cap = int(project.settings.get("skillListingMaxDescChars").number or client.DESCRIPTION_CAP)
        self.budget = _budget(project, inputs.model)
        """In characters of display width, like `demand`."""
        self._why_toolless = inputs.tools.why_missing("Skill")
        self._names = {skill.name for skill in project.skills} | set(client.BUILT_IN_SKILLS)
        self._of_plugins = {skill.name for skill in project.skills if skill.plugin}
        whole = dict(self.lines_for(project.skills))
        has_workflows = not (self._why_toolless or throwing(project.settings, switches.NO_WORKFLOWS))
        workflows = list(self._workflow_lines()) if has_workflows else []
        bare = {line: self._bare_line(skill) for skill, line in whole.items() if line.is_fixed}
        bare |= {line: f"- {line.name}" for line in workflows}
        self.built_ins = dict(self._built_in_widths({line.name for line in bare}))
        """The width of each built-in skill's line, as it is sent."""
        self.demand = _joined_width([*(display_width(line.text) for line in bare), *self.built_ins.values()])
        """What the listing would take with every description, the built-in skills' included."""
        self.built_in_demand = _joined_width(list(self.built_ins.values()))
        cut = self._drop_descriptions(bare) if self.is_full else {}
        self.dropped = list(cut.values())
        """The entries that are left with a name alone."""
        self.lines = {skill: cut.get(line, line) for skill, line in whole.items()}
        """Each skill's entry for its line in the listing, or for why it has none."""
        self.workflow_lines = [cut.get(line, line) for line in workflows]

    @property
    def is_full(self) -> bool:
        return self.demand > self.budget

    @property
    def entries(self) -> list[Entry]:
        return [*self.lines.values(), *self.workflow_lines, *map(self.body_of, self.usable)]

    @cached_property
    def inlined(self) -> dict[Skill, list[Entry]]:
        """Each skill or command that can be invoked, with the files that then arrive beside its body."""
        return {skill: list(inlined_by(self._inputs, skill)) for skill in self.usable}

    @property
    def usable(self) -> list[Skill]:
        return [skill for skill, line in self.lines.items() if line.cause in (None, Cause.CHOICE)]

    def offers_built_in(self, name: str) -> bool:
        """Whether the settings leave it to the model."""
        settings, remover = self._project.settings, switches.SKILL_REMOVERS.get(name)
        is_unbundled = name not in client.UNBUNDLED_BUILT_INS and throwing(settings, switches.NO_BUNDLED_SKILLS)
        is_hidden = self._why_toolless or self._override(name) in client.HIDING_OVERRIDES
        return not (is_unbundled or is_hidden or (remover and throwing(settings, remover)))

    def body_of(self, skill: Skill) -> Entry:
        text, folder = trim(skill.document.body), self._project.tree.label(self._project.tree.parent(skill.path))
        framed = client.SKILL_BODY_FRAME.format(folder=folder, text=text) if skill.kind == "skill" else text
        reason = "its body loads when it is invoked, and then stays"
        body = partial(Entry, origin=skill.origin, condition="when it is invoked", variant="body")
        return body(Kind(skill.kind), When.INVOKE, skill.path, skill.name, reason, text, framed, self._count)

    def names_to_preload(self, plugin: str) -> dict[str, Skill]:
        """Each way in which `skills:` can name a skill, in an agent of that plugin or of none."""
        weakest_first = sorted(self._project.skills, key=lambda skill: bool(self.why_not_preloaded(skill)))[::-1]
        return {
            f"{slash}{spelling}": skill
            for skill in weakest_first
            for name in filter(None, (skill.name, skill.alias))
            for spelling in (name, name.removeprefix(f"{plugin}:"), name.rpartition(":")[2])
            for slash in ("", "/")
        }

    def why_not_preloaded(self, skill: Skill) -> str:
        if skill.is_manual_only:
            return "a skill with `disable-model-invocation` cannot be preloaded"
        return "`skillOverrides` switches it off" if self._override(skill.name) == "off" else ""

    def lines_for(self, skills: Sequence[Skill]) -> Iterator[tuple[Skill, Entry]]:
        """Before the budget is applied."""
        winners: dict[str, Skill] = {}
        files: set[str] = set()
        for skill in skills:
            if skill.document.path in files:
                continue
            files.add(skill.document.path)
            rival = winners.get(skill.name)
            if hidden := self._why_hidden(skill):
                entry = self._entry(skill, When.NEVER, hidden, cause=Cause.CHOICE)
            elif self._project.is_nested(skill.origin):
                entry = self._nested_line(skill, clashes=rival is not None)
            elif rival:
                reason = f"{self._project.tree.label(rival.path)} has the same name, and wins"
                entry = self._entry(skill, When.NEVER, reason, cause=Cause.SHADOWED, rival=rival.path)
            elif (entry := self._line(skill)).when is When.STARTUP:
                winners[skill.name] = skill
            yield skill, entry

    def _entry(self, skill: Skill, when: When, reason: str, name: str = "", **fields: Any) -> Entry:
        fields |= {"count": self._count, "document": skill.document, "origin": skill.origin}
        return Entry(Kind(skill.kind), when, skill.path, name or skill.name, reason, **fields)

    def _override(self, name: str) -> str:
        """A plugin's skills, whose names hold its own, cannot be overridden."""
        return "" if name in self._of_plugins else self._project.settings.get("skillOverrides", name).string

    def _why_hidden(self, skill: Skill) -> str:
        if self._why_toolless:
            return f"{self._why_toolless}, so no skill is listed"
        if skill.is_manual_only:
            return "`disable-model-invocation` keeps it out of the listing"
        if self._override(skill.name) in client.HIDING_OVERRIDES:
            return "`skillOverrides` keeps it out of the listing"
        if skill.plugin and not skill.has_own_description:
            return "a plugin's skill or command is listed only if it has a description"
        if self._project.is_nested(skill.origin) and self._project.tree.is_personal(skill.base):
            return "skills in a gitignored folder are not discovered"
        return ""

    def _bare_line(self, skill: Skill) -> str:
        return f"- {skill.name}" + (f" ({skill.alias})" if skill.alias and skill.alias not in self._names else "")

    def _line(self, skill: Skill) -> Entry:
        is_name_only = self._override(skill.name) == "name-only"
        text = self._bare_line(skill) + ("" if is_name_only else f": {self._capped(skill.description)}")
        if skill.kind == "skill" and not skill.plugin and (scope := skill.document.scope):
            return self._entry(skill, text=text, **on_touch(self._project.tree, self._project.folder, scope))
        if is_name_only:
            return self._entry(skill, When.STARTUP, "its name is in the skill listing", text=text)
        return self._entry(skill, When.STARTUP, "its name and description are in the skill listing", text=text)

    def _nested_line(self, skill: Skill, *, clashes: bool) -> Entry:
        tree = self._project.tree
        folder = tree.relative(skill.base, self._project.folder)
        name = f"{folder}:{skill.name}" if clashes else skill.name
        note = client.CLASHING_SKILL_NOTE if clashes else client.NESTED_SKILL_NOTE
        text = f"- {name}: {self._capped(skill.description)} {note.format(folder=folder, name=skill.name)}"
        return self._entry(skill, name=name, text=text, **on_touch(tree, skill.base, None))

    def _capped(self, description: str) -> str:
        return utf16_prefix(description, self.cap - 1) + "…" if utf16_length(description) > self.cap else description

    def _workflow_lines(self) -> Iterator[Entry]:
        reason = "a workflow's name and description are in the skill listing"
        for name, path, description, origin in self._project.workflows:
            text = f"- {name}: {self._capped(description)}"
            yield Entry(Kind.COMMAND, When.STARTUP, path, name, reason, text, count=self._count, origin=origin)

    def _built_in_widths(self, taken: set[str]) -> Iterator[tuple[str, int]]:
        for name, width in client.BUILT_IN_SKILLS.items():
            if name not in taken and self.offers_built_in(name):
                is_name_only = self._override(name) == "name-only"
                yield name, len(f"- {name}") if is_name_only else min(width, len(f"- {name}: ") + self.cap)

    def _drop_descriptions(self, bare: dict[Entry, str]) -> dict[Entry, Entry]:
        """Every name stays. Descriptions are granted whole, first fit, the most used skills first."""
        extras = {line: display_width(line.text) - display_width(name) for line, name in bare.items()}
        shortened = {n: width - len(f"- {n}") for n, width in self.built_ins.items() if n in client.SHORTENED_BUILT_INS}
        room = self.budget - (self.demand - sum(extras.values()) - sum(shortened.values()))
        cut = {}
        for line in sorted(bare, key=lambda line: -self._uses(line.name)):
            if extras[line] <= room:
                room -= extras[line]
            elif extras[line]:
                reason = "the skill listing is full, so only its name is there"
                cut[line] = replace(line, text=bare[line], reason=reason)
        for name, extra in shortened.items():
            if extra <= room:
                room -= extra
            else:
                self.built_ins[name] -= extra
        return cut

    def _uses(self, name: str) -> float:
        uses = self._project.state("skillUsage", name, "usageCount")
        return uses if isinstance(uses, int | float) else 0


def _joined_width(widths: Sequence[int]) -> int:
    return max(sum(widths) + len(widths) - 1, 0)


def _budget(project: Project, model: Model) -> int:
    fixed = project.settings.variable(variables.LISTING_BUDGET)[:12]
    if fixed.isdecimal() and int(fixed):
        return int(fixed)
    fraction = project.settings.get("skillListingBudgetFraction").number or client.LISTING_FRACTION
    return max(1, int(model.window * model.chars_per_token * fraction))
