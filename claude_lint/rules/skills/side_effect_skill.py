import re
from collections.abc import Iterator

from claude_lint.client.extensions import BUILT_IN_SKILLS, FALSE_WORDS
from claude_lint.finding import Fix, Problem, Related, Severity
from claude_lint.judgement.callers import Callers
from claude_lint.judgement.frontmatter import find_damage
from claude_lint.judgement.side_effects import SideEffect, SkillText, asks_first, find_side_effect, invites_claude
from claude_lint.judgement.strays import stray_place
from claude_lint.ledger import When
from claude_lint.project.edits import add_to_frontmatter
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule

_KEY = "disable-model-invocation"
_ATTEMPT = deferred(r"^disable[-_]?model[-_]?invocation: *['\"]?true", re.IGNORECASE | re.MULTILINE)
_STEPS = "1. Build the image.\n2. Run `kubectl apply -f k8s/prod/`.\n"


class SideEffectSkill(Rule):
    """Claude can run a skill that commits, pushes, deploys, publishes, sends, migrates or deletes, unasked.

    A listed skill is one that Claude may invoke whenever its description seems to fit. With
    `disable-model-invocation: true`, only you can start it, and its description leaves every request.
    The judgement rests on what the skill tells Claude to do, in English, Chinese or Japanese, not on its
    name. `[side-effects]` in the configuration extends the vocabulary.

    It is a warning where reaching outside is what the skill is for, as its name, title, first words or few
    steps show. The unsafe fix adds the key. It is a note, without a fix, where the skill:

    - only commits, opens a pull request, comments or files an issue, or has the effect at the end of other work
    - asks first
    - is written for Claude to invoke, with "use when", trigger phrases or `disable-model-invocation: false`
    - is relied on by memory, a rule, an agent, a hook, a CI workflow, or another skill or its files
    - replaces a built-in skill, which would come back if this one were hidden
    """

    name = "side-effect-skill"
    code = "SKL001"
    invalid = (
        {".claude/skills/ship/SKILL.md": f"---\ndescription: Deploy to production.\n---\n{_STEPS}"},
        {".claude/commands/ship.md": _STEPS},
        {".claude/commands/ship.md": _STEPS, "CLAUDE.md": "When the tests pass, run /ship.\n"},
        {".claude/commands/ship.md": f"---\n{_KEY}: false\n---\n{_STEPS}"},
        {".claude/commands/ship.md": f"---\nuser-invocable: false\n---\n{_STEPS}"},
        {".claude/commands/commit.md": "Run `git commit`.\n"},
        {".claude/commands/ship.md": f"---\ndescription: Deploy. Use when asked to.\n---\n{_STEPS}"},
        {".claude/commands/ship.md": f"Wait for approval.\n\n{_STEPS}"},
        {".claude/commands/run.md": _STEPS},
    )
    valid = (
        {".claude/skills/ship/SKILL.md": f"---\ndescription: Deploy to production.\n{_KEY}: true\n---\n{_STEPS}"},
        {".claude/commands/deploy-check.md": "Run `kubectl diff -f k8s/prod/`. Never run `kubectl apply`.\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        denied = {rule.removesuffix(":*").removesuffix(" *") for rule in context.project.settings.denied("Skill")}
        callers = Callers(context.ledger)
        for skill, line in context.ledger.listing.lines.items():
            is_offered = line.when is not When.NEVER and skill.name not in denied
            if is_offered and not stray_place(line) and (effect := _side_effect(context, skill)):
                yield _problem(context, skill, effect, callers)


def _side_effect(context: Context, skill: Skill) -> SideEffect | None:
    frontmatter = skill.document.frontmatter
    # Where the key is there but misspelt or lost, that is the one finding.
    is_malformed = frontmatter.get(_KEY).as_text.strip().lower() not in ("", *FALSE_WORDS)
    if is_malformed or _ATTEMPT.search(skill.document.source.text, 0, frontmatter.body_start or 2_000):
        return None
    description, tools = (frontmatter.root.members.get(key) for key in ("description", "allowed-tools"))
    subject = SkillText(
        skill.document.source,
        frontmatter.body_start,
        description.span if description else None,
        tools.span if tools else None,
        user_invocable=frontmatter.get("user-invocable").as_text != "false",
        read_script=lambda written: context.project.script_of(skill, written),
        name=skill.name.removeprefix(f"{skill.plugin}:"),
    )
    return find_side_effect(subject, context.config.side_effects)


def _problem(context: Context, skill: Skill, effect: SideEffect, callers: Callers) -> Problem:
    frontmatter = skill.document.frontmatter
    problem = Problem(
        effect.evidence,
        f"Claude can run `{skill.name}` without being asked",
        f"add `{_KEY}: true`",
        label=effect.effect,
        related=(Related(effect.script, f"this {effect.effect}"),) if effect.script else (),
        subject=skill.name,
        cost=0,
    )
    if advice := _advice_for_a_note(skill, effect):
        return problem._replace(help=advice, severity=Severity.NOTE)
    if caller := callers.of(skill):
        advice = f"`{_KEY}: true` would stop that, but {caller.span.path} relies on it, so change that first"
        return problem._replace(help=advice, severity=Severity.NOTE, related=(*problem.related, caller))
    if frontmatter.is_lost or find_damage(skill.document, skill.kind):
        return problem._replace(help=f"fix its frontmatter, then add `{_KEY}: true`")
    frees_room = ", which frees room in the full skill listing" if context.ledger.listing.is_full else ""
    fix = Fix(problem.help, (add_to_frontmatter(skill.document, f"{_KEY}: true\n"),))
    return problem._replace(help=problem.help + frees_room, fix=fix)


def _advice_for_a_note(skill: Skill, effect: SideEffect) -> str | None:
    """Where the skill itself shows that its maintainer may well leave it as it is."""
    frontmatter = skill.document.frontmatter
    if skill.name in BUILT_IN_SKILLS:
        return f"rename it before you add `{_KEY}: true`, which would bring back the built-in `{skill.name}`"
    if _KEY in frontmatter.root.members:
        return f"set `{_KEY}` to `true`"
    if frontmatter.get("user-invocable").as_text == "false":
        return f"replace `user-invocable: false` with `{_KEY}: true`"
    if not effect.is_its_job:
        return f"add `{_KEY}: true` if only you should start it and nothing else relies on it"
    if frontmatter.get("when_to_use").value or invites_claude(skill.description):
        return f"its description invites that; add `{_KEY}: true` if only you should start it"
    if asks_first(skill.document.source.text):
        return f"it asks before it acts; add `{_KEY}: true` if only you should start it"
    return None
