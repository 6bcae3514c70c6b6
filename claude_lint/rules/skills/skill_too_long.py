import re
from collections.abc import Iterator

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS
from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.sizes import may_pass
from claude_lint.ledger import Entry
from claude_lint.ledger.entry import largest_first, total
from claude_lint.project.reader import Reader
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.tokens import Counter
from claude_lint.tree import Tree
from claude_lint.wording import plural

_ADVISED_LINES = 500
_CHECK = "- Compare the totals with the ledger.\n"
_LOCK_FILE = deferred(r"(?:^|[.-])lock(?:\.|$)")


class SkillTooLong(Rule):
    """A skill's body is longer than what comes back after compaction, or it inlines large files.

    An invoked skill stays in the conversation, but compaction restores only its first 5,000 tokens. The
    later steps then vanish in the middle of a long task. Put what matters first, and move reference
    material into files beside the skill, which Claude reads when it needs them. It is a note where more
    than a third would be lost. It is a warning where two thirds would, or half of a body over the advised 500 lines.

    A file that a skill or command names with `@`, or prints with `` !`cat` ``, arrives whole each time that it is
    invoked. A skill that a package manager's lock file lists is not yours to edit, and is not reported.
    """

    name = "skill-too-long"
    code = "SKL004"
    merges_by_advice = True
    thresholds = {"skill-tokens": COMPACTED_SKILL_TOKENS}
    invalid = (
        {".claude/skills/audit/SKILL.md": "# Audit\n\n" + _CHECK * 1000},
        {".claude/skills/audit/SKILL.md": "# Audit\n\n" + _CHECK * 600},
        {".claude/commands/audit.md": "Audit it by @checks.md\n", "checks.md": _CHECK * 700},
    )
    valid = (
        {".claude/skills/audit/SKILL.md": "# Audit\n\nWork through [the checks](checks.md).\n"},
        {".claude/skills/audit/SKILL.md": "# Audit\n\n" + _CHECK * 450},
        {".claude/skills/audit/SKILL.md": _CHECK * 1000, "skills-lock.json": '{"skills": {"audit": {}}}'},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        ledger, limit = context.ledger, context.thresholds["skill-tokens"]
        for skill, inlined in ledger.listing.inlined.items():
            for problem in (*_long_body(skill, limit, ledger.count), *_inlining(skill, inlined, limit)):
                if not _is_installed(context.project.tree, skill):
                    yield problem


def _long_body(skill: Skill, limit: int, count: Counter) -> Iterator[Problem]:
    document, worth_a_note = skill.document, 1.5 * limit
    body = document.body
    if may_pass(worth_a_note, [body]) and (tokens := count(body)) > worth_a_note:
        is_over_advice = body.count("\n") > _ADVISED_LINES
        yield Problem(
            document.source.line_at(document.frontmatter.body_start + len(body) * limit // tokens),
            f"`{skill.name}` is {tokens:,} tokens, and only the first {limit:,} come back after compaction",
            "move reference material into files beside it, and link to them",
            label="lost from about here",
            severity=None if tokens > (2 if is_over_advice else 3) * limit else Severity.NOTE,
            subject=skill.name,
            cost=tokens,
        )


def _inlining(skill: Skill, inlined: list[Entry], limit: int) -> Iterator[Problem]:
    if (tokens := total(inlined)) > limit:
        largest, *others = largest_first(inlined)
        yield Problem(
            largest.span,
            f"`{skill.name}` inlines {plural(len(inlined), 'file')}, so each use of it adds {tokens:,} tokens",
            "name them without `@` or `cat`, and say when to read each",
            label=f"{largest.known_tokens:,} tokens",
            related=tuple(Related(entry.span, f"{entry.known_tokens:,} tokens") for entry in others),
            subject=f"{skill.name} inlines",
            cost=tokens,
        )


def _is_installed(tree: Tree, skill: Skill) -> bool:
    """A lock file names its place or, if that file is all about skills, its name."""
    place = skill.path.removesuffix("/SKILL.md").rpartition(".claude/")[2]
    for name in filter(_LOCK_FILE.search, tree.names(skill.base)):
        lock = Reader(tree, skill.origin).source(tree.join(skill.base, name))
        wanted = skill.name if "skill" in name else place
        if lock and wanted in lock.text and re.search(rf"(?<![\w-]){re.escape(wanted)}(?![\w-])", lock.text):
            return True
    return False
