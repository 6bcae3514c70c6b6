import re
from collections.abc import Hashable, Iterator

from claude_lint.client.extensions import BUILT_IN_SKILLS
from claude_lint.finding import Fix, Problem, Related, Severity
from claude_lint.judgement.frontmatter import find_damage
from claude_lint.judgement.strays import stray_place
from claude_lint.ledger import When
from claude_lint.ledger.sources.skills import Listing
from claude_lint.project.edits import add_to_frontmatter
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule, Summary
from claude_lint.rules.skills.side_effect_skill.callers import Callers
from claude_lint.rules.skills.side_effect_skill.mentions import vocabulary
from claude_lint.rules.skills.side_effect_skill.verdict import SideEffect, find_side_effect

_KEY = "disable-model-invocation"
_ATTEMPT = deferred(r"^disable[-_]?model[-_]?invocation: *\S", re.IGNORECASE | re.MULTILINE)
_SUMMARY = Summary(
    "Claude can run {count} skills with side effects without being asked: {subjects}; "
    "listing them costs {tokens} on every request",
    f"add `{_KEY}: true` to each, or `false` where Claude should start it",
)
_STEPS = "1. Build the image.\n2. Run `kubectl apply -f k8s/prod/`.\n"


class SideEffectSkill(Rule):
    """A skill that commits, pushes, opens a pull request, posts, deploys or deletes does not say who may start it.

    Claude may invoke a listed skill whenever its description seems to fit. With `disable-model-invocation: true`,
    only you can start it, and its description leaves every request. `false` records that Claude may, and ends the
    warning too. The rule reads the first 100,000 characters of a skill, in English, Chinese or Japanese, and of the
    scripts that it runs. `[side-effects]` in the configuration adds your own commands and phrases.

    A project gets one warning that lists its skills. Formats for programs have one result for each file. The unsafe
    fix adds `true`, except to a skill that:

    - memory, a rule, an agent, a hook, a CI workflow or another skill relies on; that place is shown
    - has `user-invocable: false`, so that nobody could start it
    - replaces a built-in skill, which would come back

    A skill that asks first, or only makes a local commit in the course of other work, gets a note.
    """

    name = "side-effect-skill"
    code = "SKL001"
    invalid = (
        {".claude/skills/ship/SKILL.md": f"---\ndescription: Deploy to production.\n---\n{_STEPS}"},
        {".claude/commands/commit.md": "Run `git commit`.\n"},
        {".claude/commands/ship.md": _STEPS, "CLAUDE.md": "When the tests pass, run /ship.\n"},
        {".claude/commands/ship.md": f"---\nuser-invocable: false\n---\n{_STEPS}"},
        {".claude/commands/run.md": _STEPS},
        {".claude/commands/ship.md": f"Wait for approval.\n\n{_STEPS}"},
        {".claude/commands/tidy.md": "1. Sort the imports.\n2. Run `git commit`.\n"},
    )
    valid = (
        {".claude/skills/ship/SKILL.md": f"---\ndescription: Deploy to production.\n{_KEY}: true\n---\n{_STEPS}"},
        {".claude/commands/ship.md": f"---\n{_KEY}: false\n---\n{_STEPS}"},
        {".claude/commands/deploy-check.md": "Run `kubectl diff -f k8s/prod/`. Never run `kubectl apply`.\n"},
    )

    def habit_of(self, problem: Problem) -> Hashable:
        return None if problem.severity is Severity.NOTE else _SUMMARY

    def check(self, context: Context) -> Iterator[Problem]:
        denied = {rule.removesuffix(":*").removesuffix(" *") for rule in context.project.settings.denied("Skill")}
        own_words = [tuple(context.config.side_effects.get(key, ())) for key in ("commands", "phrases", "harmless")]
        listing = context.ledger.listing
        effects = {
            skill: found
            for skill, line in listing.lines.items()
            if not (line.when is When.NEVER or skill.name in denied or stray_place(line) or _has_decided(skill))
            and (found := find_side_effect(skill, context.project, vocabulary(*own_words)))
        }
        callers = Callers(context.ledger, effects)
        yield from (_problem(skill, found, callers, listing) for skill, found in effects.items())


def _has_decided(skill: Skill) -> bool:
    """A key that is misspelt or lost counts too: another rule reports that."""
    frontmatter = skill.document.frontmatter
    attempt = _ATTEMPT.search(skill.document.source.text, 0, frontmatter.body_start if frontmatter.block else 2_000)
    return bool(attempt or frontmatter.get(_KEY).as_text.strip())


def _problem(skill: Skill, found: SideEffect, callers: Callers, listing: Listing) -> Problem:
    document, line, add = skill.document, listing.lines[skill], f"add `{_KEY}: true`"
    problem = Problem(
        found.evidence,
        f"Claude can run `{skill.name}` without being asked",
        label=found.label,
        related=(Related(found.script, f"this {found.label}"),) if found.script else (),
        subject=skill.name,
        cost=0,
        tokens=(line.tokens or 0) if line.is_fixed and not found.excuse else 0,
    )
    if found.excuse:
        return problem._replace(help=f"{found.excuse}; {add} if only you should start it", severity=Severity.NOTE)
    if obstacle := _obstacle(skill, callers):
        advice = f"add `{_KEY}: false`, or change what stands in the way and add `true`"
        return problem._replace(help=advice, related=(*problem.related, obstacle))
    if document.frontmatter.is_lost or _KEY in document.frontmatter.root.members or find_damage(document, skill.kind):
        return problem._replace(help=f"fix its frontmatter, then {add}")
    frees_room = ", which frees room in the full skill listing" if listing.is_full else ""
    fix = Fix(add, (add_to_frontmatter(document, f"{_KEY}: true\n"),))
    return problem._replace(help=f"{add}{frees_room}, or `false` if Claude should start it", fix=fix)


def _obstacle(skill: Skill, callers: Callers) -> Related | None:
    """What would go wrong if Claude could no longer invoke it."""
    by_user = skill.document.frontmatter.get("user-invocable")
    if by_user.as_text == "false":
        return Related(by_user.anchor, f"with this, only Claude can start `{skill.name}`")
    if skill.name in BUILT_IN_SKILLS:
        return Related(skill.anchor, f"hiding it would bring back the built-in `{skill.name}`")
    return callers.of(skill)
