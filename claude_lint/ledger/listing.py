"""The skill listing: which skills and commands are in it, and which lose their descriptions to its budget."""

from collections.abc import Iterator, Sequence

from claude_lint.client import extensions as client
from claude_lint.client.models import Model
from claude_lint.ledger.entry import Cause, Entry, When, never
from claude_lint.ledger.memory import touch_reason, trigger_for
from claude_lint.project import Project
from claude_lint.project.skills import Skill
from claude_lint.syntax.text import display_width, trim, utf16_length, utf16_prefix
from claude_lint.tokens import Counter


class Listing:
    def __init__(self, project: Project, model: Model, count: Counter) -> None:
        self._project = project
        self._count = count
        settings = project.settings
        self.cap = int(settings.get("skillListingMaxDescChars").number or client.DESCRIPTION_CAP)
        self.budget = _budget(project, model)
        """In characters of display width, like `demand`."""
        self._is_denied = "" in settings.denied("Skill")
        self._names = {skill.name for skill in project.skills} | set(client.BUILT_IN_SKILLS)
        self.lines = dict(self.lines_for(project.skills))
        """Each skill's entry for its line in the listing, or for why it has none."""
        self.workflow_lines = [] if self._is_denied else list(self._workflow_lines())
        self._listed = [e for e in (*self.lines.values(), *self.workflow_lines) if e.when is When.STARTUP]
        self._built_ins = dict(self._built_in_widths())
        widths = [*(display_width(entry.text) for entry in self._listed), *self._built_ins.values()]
        self.demand = sum(widths) + len(widths) - 1
        """What the listing would take with every description, the built-in skills' included."""
        self.built_in_demand = sum(self._built_ins.values()) + len(self._built_ins) - 1
        self.dropped = self._drop_descriptions() if self.is_full else []
        """The entries that are left with a name alone."""

    @property
    def is_full(self) -> bool:
        return self.demand > self.budget

    @property
    def entries(self) -> list[Entry]:
        usable = (skill for skill, line in self.lines.items() if line.cause in (None, Cause.CHOICE))
        return [*self.lines.values(), *self.workflow_lines, *map(self.body_of, usable)]

    def body_of(self, skill: Skill) -> Entry:
        text, folder = trim(skill.document.body), self._project.tree.label(self._project.tree.parent(skill.path))
        framed = f"Base directory for this skill: {folder}\n\n{text}" if skill.kind == "skill" else text
        reason = "its body loads when it is invoked, and then stays"
        return Entry(skill.kind, When.INVOKE, skill.path, skill.name, reason, text, framed, self._count)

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
                entry = never(skill.kind, skill.path, skill.name, hidden, Cause.CHOICE, skill.document)
            elif self._project.is_nested(skill.base):
                entry = self._nested_line(skill, clashes=rival is not None)
            elif rival:
                reason = f"{self._project.tree.label(rival.path)} has the same name, and wins"
                entry = never(skill.kind, skill.path, skill.name, reason, Cause.SHADOWED, skill.document)
                entry.rival = rival.path
            elif (entry := self._line(skill)).when is When.STARTUP:
                winners[skill.name] = skill
            yield skill, entry

    def _override(self, name: str) -> str:
        return self._project.settings.get("skillOverrides", name).string

    def _why_hidden(self, skill: Skill) -> str:
        if self._is_denied:
            return "a deny rule removes the Skill tool, and the listing with it"
        if skill.is_manual_only:
            return "`disable-model-invocation` keeps it out of the listing"
        if self._override(skill.name) in ("off", "user-invocable-only"):
            return "`skillOverrides` keeps it out of the listing"
        if skill.plugin and not skill.has_own_description:
            return "a plugin's skill or command is listed only if it has a description"
        if self._project.is_nested(skill.base) and self._project.tree.is_personal(skill.base):
            return "skills in a gitignored folder are not discovered"
        return ""

    def _bare_line(self, skill: Skill) -> str:
        return f"- {skill.name}" + (f" ({skill.alias})" if skill.alias and skill.alias not in self._names else "")

    def _line(self, skill: Skill) -> Entry:
        is_name_only = self._override(skill.name) == "name-only"
        text = self._bare_line(skill) + ("" if is_name_only else f": {self._capped(skill.description)}")
        reason = f"its name {'is' if is_name_only else 'and description are'} in the skill listing"
        entry = Entry(skill.kind, When.STARTUP, skill.path, skill.name, reason, text, count=self._count)
        entry.document, tree = skill.document, self._project.tree
        if skill.kind == "skill" and not skill.plugin and (scope := skill.document.scope):
            entry.base = self._project.folder
            entry.when, entry.trigger = When.TOUCH, trigger_for(tree, entry.base, scope)
            entry.reason = touch_reason(tree, entry.base, scope)
        return entry

    def _nested_line(self, skill: Skill, *, clashes: bool) -> Entry:
        tree = self._project.tree
        folder = tree.relative(skill.base, self._project.folder)
        name = f"{folder}:{skill.name}" if clashes else skill.name
        origin = f"(from {folder}/.claude/skills — applies when working on files under {folder}/)"
        if clashes:
            rule = f'use this instead of the unscoped "{skill.name}" skill when the files being changed are under'
            origin = f"(scoped to {folder}/ — {rule} {folder}/)"
        text = f"- {name}: {self._capped(skill.description)} {origin}"
        entry = Entry("skill", When.TOUCH, skill.path, name, touch_reason(tree, skill.base, None), text)
        entry.count, entry.document = self._count, skill.document
        entry.base, entry.trigger = skill.base, trigger_for(tree, skill.base, None)
        return entry

    def _capped(self, description: str) -> str:
        return utf16_prefix(description, self.cap - 1) + "…" if utf16_length(description) > self.cap else description

    def _workflow_lines(self) -> Iterator[Entry]:
        reason = "a workflow's name and description are in the skill listing"
        for name, path, description in self._project.workflows:
            text = f"- {name}: {self._capped(description)}"
            yield Entry("command", When.STARTUP, path, name, reason, text, count=self._count)

    def _built_in_widths(self) -> Iterator[tuple[str, int]]:
        settings, taken = self._project.settings, {entry.name for entry in self._listed}
        is_bare = settings.get("disableBundledSkills").value or settings.is_on("CLAUDE_CODE_DISABLE_BUNDLED_SKILLS")
        for name in client.UNBUNDLED_BUILT_INS if is_bare else client.BUILT_IN_SKILLS:
            if name not in taken and (override := self._override(name)) not in ("off", "user-invocable-only"):
                yield name, len(f"- {name}") if override == "name-only" else client.BUILT_IN_SKILLS[name]

    def _drop_descriptions(self) -> list[Entry]:
        """Every name stays. Descriptions are granted whole, first fit, the most used skills first."""
        bare = {entry: f"- {entry.name}" for entry in self.workflow_lines}
        bare |= {entry: self._bare_line(skill) for skill, entry in self.lines.items()}
        extras = {entry: display_width(entry.text) - display_width(bare[entry]) for entry in self._listed}
        shortened = (self._built_ins[n] - len(f"- {n}") for n in client.SHORTENED_BUILT_INS if n in self._built_ins)
        room = self.budget - (self.demand - sum(extras.values()) - sum(shortened))
        dropped = []
        for entry in sorted(self._listed, key=lambda entry: -self._uses(entry.name)):
            if extras[entry] <= room:
                room -= extras[entry]
            elif extras[entry]:
                entry.text, entry.reason = bare[entry], "the skill listing is full, so only its name is there"
                dropped.append(entry)
        return dropped

    def _uses(self, name: str) -> float:
        uses = self._project.state("skillUsage", name, "usageCount")
        return uses if isinstance(uses, int | float) else 0


def _budget(project: Project, model: Model) -> int:
    fixed = project.settings.variable("SLASH_COMMAND_TOOL_CHAR_BUDGET")[:12]
    if fixed.isdecimal() and int(fixed):
        return int(fixed)
    fraction = project.settings.get("skillListingBudgetFraction").number or client.LISTING_FRACTION
    return max(1, int(model.window * model.chars_per_token * fraction))
