import posixpath
from collections.abc import Iterator

from claude_lint.finding import Problem, Related
from claude_lint.judgement.links import broken_links, path_of
from claude_lint.rule import Context, Rule
from claude_lint.wording import did_you_mean, listed, quoted

_BODY = "---\ndescription: Fills in forms.\n---\nThe fields are in [the reference](references/fields.md).\n"


class BrokenLink(Rule):
    """A skill links to a file of its own that is not there.

    Claude follows such links when it needs the detail. It finds nothing, and carries on without it.
    Links in code, links that leave the skill's folder, and paths that exist from the project's top
    folder are not reported.
    """

    name = "broken-link"
    code = "SKL005"
    is_silent_failure = True
    invalid = ({".claude/skills/forms/SKILL.md": _BODY, ".claude/skills/forms/references/field.md": "# Fields\n"},)
    valid = (
        {".claude/skills/forms/SKILL.md": _BODY, ".claude/skills/forms/references/fields.md": "# Fields\n"},
        {
            ".claude/skills/forms/SKILL.md": "Write links as `[title](page.md)`, or as [this](https://example.com/a.md).\n"
        },
    )

    def check(self, context: Context) -> Iterator[Problem]:
        project = context.project
        for skill in context.ledger.listing.lines:
            if broken := broken_links(project, skill):
                spans = [skill.document.body_span(link.start, link.end) for link in broken]
                first = project.tree.join(project.tree.parent(skill.path), path_of(broken[0].target))
                guess = did_you_mean(posixpath.basename(first), project.tree.names(project.tree.parent(first)))
                yield Problem(
                    spans[0],
                    f"`{skill.name}` sends Claude to {listed([quoted(link.target) for link in broken])}, "
                    f"which {'are' if broken[1:] else 'is'} not there",
                    f"add the file, or correct the link{guess}",
                    related=tuple(Related(span, "also missing") for span in spans[1:4]),
                )
