from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.frontmatter import Damage, find_damage
from claude_lint.judgement.safety import frontmatter_fix
from claude_lint.ledger import Cause, Entry, Kind
from claude_lint.project.origin import Scope
from claude_lint.rule import Context, Rule

_WITHOUT_ONE_PART = {
    "body": "",
    "rest": "so what follows is lost as frontmatter",
    "pattern": "so this pattern is lost",
    "paths": "so it loads on every request",
    "description": "so the model does not get the whole description",
}
_WITHOUT_ANY_KEY = {
    Kind.RULE: "so its scope is lost and it loads on every request",
    Kind.AGENT: "so this agent loads with every tool, and without its description",  # only a plugin's survives that
    **dict.fromkeys((Kind.SKILL, Kind.COMMAND), "so every key is lost and it is listed by the first line of its body"),
}


def _skill(frontmatter: str) -> dict[str, str]:
    return {".claude/skills/triage/SKILL.md": f"{frontmatter}\nSort the new reports.\n"}


class BrokenFrontmatter(Rule):
    """Claude Code loses or cuts a file's frontmatter.

    Frontmatter must open on the first line, and ends at the next `---`, even inside a value. Invalid YAML
    gets one repair. When that fails, every key is lost: a rule loads on every request, a manual-only skill
    is listed, an agent vanishes, and a plugin's agent gets every tool. YAML that the repair saves is not
    reported. Keys are also lost when a line break goes missing, or a formatter rewrites them as a heading.

    The fix adds the missing quotes, or moves the frontmatter to the top. It is unsafe where a file would start to
    load, prose would become frontmatter, or a saved key would grant a tool, start a program or hide a skill.
    """

    name = "broken-frontmatter"
    code = "GEN003"
    merges_by_advice = True
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = (
        {".claude/rules/types.md": "---\npaths:\n  - **/*.ts\n---\nAvoid `any`.\n", "src/app.ts": ""},
        {".claude/agents/a.md": '---\nname: a\ndescription: Use:\n<example>\nuser: "go"\n</example>\n---\n'},
        {"CLAUDE.md": "---\nAsk before deleting anything.\n---\nBe brief.\n"},
        _skill("\n---\ndescription: Triage.\n---"),
        _skill("<!-- Shared with the support team. -->\n---\ndescription: Triage.\n---"),
        _skill("---\ndescription: Triage."),
        _skill("---\ndescription:Triage.\n---"),
        _skill('---\ndescription: "Urgent" reports first\n---'),
        _skill("---\ndescription: Triage reports in #support first\n---"),
        _skill("---\ndescription: Triage --- quickly\nmodel: haiku\n---"),
        _skill("---\ndescription: >\n  Triage.\nargument-hint: [team] [day]\n---"),
        _skill("---\ndescription: Use when: asked\ndisable-model-invocation: true # by hand\n---"),
        _skill("---\nversion: 2.1description: Triage.\n---"),
        _skill("---\nname: triage description: Sorts them.model: haiku\n---"),
        _skill("__________\n\n## name: triage description: Triage.\n"),
        _skill("***\n\nname: triage\ndescription: Triage.\n-------------------\n"),
        _skill("---\n\n## name: triage\n\ndescription: Triage.\n"),
        _skill("# Triage\n\n---\ndescription: Triage.\n---"),
        {".claude-plugin/plugin.json": '{"name": "kit"}', "agents/a.md": '---\ndescription: "New" ones\n---\n'},
    )
    valid = (
        _skill("---\ndescription: Use when: a report arrives\nargument-hint: [team] [day]\n---"),
        _skill("---\ndescription: Triage. # keep it short\n---"),
        _skill("---\ndescription: Picks a model: cheap or not, by subagent: any\n---"),
        _skill("---\n## model: haiku\ndescription: Triage.\n---"),
        _skill("# Triage\n\n---\nSteps:\n\n```\nname: report\n```\n---"),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for document, entry in context.ledger.documents.items():
            is_prose = document.path.endswith(".md") and not document.source.is_garbled
            damage = find_damage(document, entry.kind) if is_prose else None
            # An agent that is dropped for the type of a value is `never-loaded`.
            if damage and not (damage.is_wrong_type and entry.cause is Cause.DEFECTIVE):
                fix = frontmatter_fix(damage.remedy, damage.edits, document, entry)
                message = ", ".join(filter(None, (damage.what, _consequence(damage, entry))))
                yield Problem(damage.span, message, damage.remedy, damage.label, fix=fix, subject=damage.lost_key)


def _consequence(damage: Damage, entry: Entry) -> str:
    if entry.cause is Cause.DEFECTIVE:
        return "so this agent does not exist"
    if damage.lost_key:
        return _WITHOUT_ONE_PART.get(damage.lost_key, f"so `{damage.lost_key}` is lost")
    if entry.kind in (Kind.SKILL, Kind.COMMAND) and entry.origin.scope is Scope.PLUGIN:
        return "so every key is lost and Claude is not told that it exists"
    return _WITHOUT_ANY_KEY.get(entry.kind, "so every key is lost")
