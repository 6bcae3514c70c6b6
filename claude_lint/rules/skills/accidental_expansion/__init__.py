from collections.abc import Iterator

from claude_lint.client.expansion import ALL_ARGUMENTS
from claude_lint.finding import Problem, Related, Severity
from claude_lint.project.skills import Skill
from claude_lint.rule import Context, Rule
from claude_lint.rules.skills.accidental_expansion.snippets import commands_in_examples, snippet_parameters


def _skill(body: str, keys: str = "") -> dict[str, str]:
    return {".claude/skills/disk/SKILL.md": f"---\ndescription: Reports on disk use.\n{keys}---\n{body}"}


class AccidentalExpansion(Rule):
    """Claude Code rewrites part of a snippet in a skill, or runs a command that is only an example.

    When a skill or command is invoked with arguments, `$0`, `$1` and so on become those arguments, in
    fences too. A shell function, an awk program or an SQL statement then reaches Claude with other text in
    place of its own parameter. Claude Code spares only prices and the plainest `awk '{print $1}'`.
    This is a note where the skill does not say that it takes arguments.

    In the same way, `` !`command` `` runs wherever it stands, so an example of that syntax runs each time
    that the skill is invoked.
    """

    name = "accidental-expansion"
    code = "SKL007"
    is_silent_failure = True
    invalid = (
        _skill('Measure $ARGUMENTS with:\n\n```bash\nsize() {\n  du -sh "$1"\n}\n```\n'),
        _skill("Add up with `du -s * | awk '{sum += $1} END {print sum}'`.\n", "argument-hint: FOLDER\n"),
        _skill("```sql\nSELECT size FROM disks WHERE id = $1 AND host = $2;\n```\n"),
        _skill("A skill can hold live output. For example:\n\n```markdown\nFree: !`df -h .`\n```\n"),
        _skill("Write `` !`df` `` to include live output.\n"),
    )
    valid = (
        _skill("Report on $ARGUMENTS, at $1.50 a gigabyte.\n\n```sh\ndu -s * | awk '{print $1}'\n```\n"),
        _skill("Compare $0 with $1.\n\n```sh\ndu -s $0 $1\n```\n", "argument-hint: OLD NEW\n"),
        _skill('Measure $ARGUMENTS with:\n\n```bash\nsize() {\n  du -sh "${1}"\n}\nsize $0\n```\n'),
        _skill("Look up disk $0.\n\n```sql\nSELECT size FROM disks WHERE id = $0;\n```\n"),
        _skill("Free: !`df -h .`\n\nLargest:\n\n```\n!`du -s *`\n```\n\n```!\nmount\n```\n"),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for skill, line in context.ledger.listing.lines.items():
            if not line.rival:
                yield from _rewritten(skill)
                yield from _run(skill)


def _rewritten(skill: Skill) -> Iterator[Problem]:
    document = skill.document
    if not (parameters := snippet_parameters(document.body)):
        return
    first, *others = (document.body_span(each.start, each.end) for each in parameters)
    owner, number = parameters[0].owner, first.text[1:]
    is_hinted = bool({"argument-hint", "arguments"} & document.frontmatter.root.members.keys())
    # With a hint alone, a query's `$1` may be the skill's one use of its argument.
    takes_arguments = ALL_ARGUMENTS in document.body or (is_hinted and owner != "SQL statement")
    match owner:
        case "awk program":
            advice = f"write `$({number})`, which is the same to awk"
        case "SQL statement":
            advice = f"write `\\${number}`, or keep the statement in a file beside the skill"
        case _:
            advice = f"write `${{{number}}}`, which is the same to the shell"
    yield Problem(
        first,
        f"when `{skill.name}` is given arguments, one of them replaces `{first.text}` in this {owner}",
        advice,
        severity=None if takes_arguments else Severity.NOTE,
        related=tuple(Related(span, "also replaced") for span in others),
        subject="arguments",
    )


def _run(skill: Skill) -> Iterator[Problem]:
    if spans := [skill.document.body_span(*each) for each in commands_in_examples(skill.document.body)]:
        yield Problem(
            spans[0],
            f"this example runs whenever `{skill.name}` is invoked, and Claude sees its output instead",
            "keep the example in a file beside the skill, where nothing is run",
            related=tuple(Related(span, "also runs") for span in spans[1:]),
            subject="commands",
        )
