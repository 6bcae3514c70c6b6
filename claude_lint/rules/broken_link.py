import posixpath
from collections.abc import Iterator
from urllib.parse import unquote

from claude_lint.finding import Problem, Related
from claude_lint.project import Project
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.syntax.markdown import link_targets, links
from claude_lint.wording import did_you_mean, listed, quoted

_OWN_PATH = deferred(r"(?:\./)?\w[\w. /-]*\.[A-Za-z]\w{0,5}")
_USUAL_FOLDERS = ("reference", "references", "scripts", "assets", "examples", "templates", "resources", "rules")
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
            body = skill.document.body
            # Parsing is needed only to tell whether a suspect stands in code.
            missing = {t for t in link_targets(body) if skill.kind == "skill" and _is_missing(project, skill, t)}
            broken = (
                list({link.target: link for link in links(body) if link.target in missing}.values()) if missing else []
            )
            if broken:
                spans = [skill.document.body_span(link.start, link.end) for link in broken]
                first = project.tree.join(project.tree.parent(skill.path), _path_of(broken[0].target))
                guess = did_you_mean(posixpath.basename(first), project.tree.names(project.tree.parent(first)))
                yield Problem(
                    spans[0],
                    f"`{skill.name}` sends Claude to {listed([quoted(link.target) for link in broken])}, "
                    f"which {'are' if broken[1:] else 'is'} not there",
                    f"add the file, or correct the link{guess}",
                    related=tuple(Related(span, "also missing") for span in spans[1:4]),
                )


def _path_of(target: str) -> str:
    return unquote(target.partition("#")[0])


def _is_missing(project: Project, skill: Skill, target: str) -> bool:
    tree, path = project.tree, _path_of(target)
    if not _OWN_PATH.fullmatch(path):
        return False
    own = tree.parent(skill.path)
    top, _, rest = path.removeprefix("./").partition("/")
    is_own = top in _USUAL_FOLDERS or tree.is_folder(tree.join(own, top)) if rest else top.endswith(".md")
    places = (tree.join(base, path) for base in (own, skill.base, project.folder))
    return is_own and not any(tree.kind(place) for place in places)
