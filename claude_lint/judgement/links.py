"""A skill's links to files of its own."""

from collections.abc import Callable
from urllib.parse import unquote

from claude_lint.project import Project
from claude_lint.project.skills import Skill
from claude_lint.regexes import deferred
from claude_lint.syntax.markdown import LinkTarget, link_targets, links

_OWN_PATH = deferred(r"(?:\./)?\w[\w. /-]*\.[A-Za-z]\w{0,5}")
_USUAL_FOLDERS = ("reference", "references", "scripts", "assets", "examples", "templates", "resources", "rules")


def broken_links(project: Project, skill: Skill) -> list[LinkTarget]:
    return links_where(
        skill.document.body, lambda target: skill.kind == "skill" and _is_missing(project, skill, target)
    )


def links_where(body: str, is_suspect: Callable[[str], bool]) -> list[LinkTarget]:
    suspects = set(filter(is_suspect, link_targets(body)))
    # Parsing is needed only to tell whether a suspect stands in code.
    return list({link.target: link for link in links(body) if link.target in suspects}.values()) if suspects else []


def path_of(target: str) -> str:
    return unquote(target.partition("#")[0])


def _is_missing(project: Project, skill: Skill, target: str) -> bool:
    tree, path = project.tree, path_of(target)
    if not _OWN_PATH.fullmatch(path):
        return False
    own = tree.parent(skill.path)
    top, _, rest = path.removeprefix("./").partition("/")
    is_own = top in _USUAL_FOLDERS or tree.is_folder(tree.join(own, top)) if rest else top.endswith(".md")
    places = (tree.join(base, path) for base in (own, skill.base, project.folder))
    return is_own and not any(tree.kind(place) or tree.is_absent(place) for place in places)
