"""Which of the skills, commands, agents and servers that a document names are gone.

Any of them may come from someone's own configuration or from a plugin, so only what was once here counts.
"""

from collections.abc import Iterator

from claude_lint.caches import project_cache
from claude_lint.client.commands import BUILT_IN_COMMANDS
from claude_lint.client.extensions import BUILT_IN_AGENTS, BUILT_IN_SKILLS
from claude_lint.judgement.references.places import Places
from claude_lint.judgement.references.reference import Reference, Scene, Stale
from claude_lint.project import Project
from claude_lint.regexes import deferred
from claude_lint.wording import near_miss

_BUILT_IN = frozenset((*BUILT_IN_COMMANDS, *BUILT_IN_SKILLS, *BUILT_IN_AGENTS))
_FILE = deferred(r"(?:^|/)\.(?:claude|agents)/(?:skills/([^/]+)/SKILL|(?:commands|agents)/(.+))\.md$")
_FOLDERS = frozenset(("commands", "skills", "agents"))


def stale_names(places: Places, project: Project, scene: Scene, references: list[Reference]) -> Iterator[Stale]:
    if scene.is_portable or not references:
        return
    names = {*_BUILT_IN, *(name for skill in project.skills for name in (skill.name, skill.alias))}
    names |= {agent.name for agent in project.agents}
    for each in references:
        if each.name not in names and (each.kind == "skill" or names != _BUILT_IN):
            former = _former_names(places).get(each.name)
            if former and not _lives_on(places, project, each):
                yield Stale(each, former, was_there=True)


@project_cache(2)
def _former_names(places: Places) -> dict[str, str]:
    matches = filter(None, (_FILE.search(path) for path in places.deletions if path.endswith(".md")))
    return {(match[1] or match[2]).replace("/", ":"): match.string for match in matches}


def _lives_on(places: Places, project: Project, reference: Reference) -> bool:
    """In a plugin, which keeps its names, or as something else of that name."""
    group, _, last = reference.name.rpartition(":")
    namesakes = (*places.present.named(last), *places.present.named(f"{last}.md"))
    if project.settings.get("enabledPlugins").members or (namesakes and reference.kind == "name"):
        return True
    is_group_gone = bool(group) and not places.exists(f"commands/{group.replace(':', '/')}")
    return is_group_gone or any(_FOLDERS.intersection(path.split("/")) for path in namesakes)


def misspelt_servers(project: Project, references: list[Reference]) -> Iterator[Stale]:
    declared = [server.replace(".", "_") for file in project.mcp_files for server in file.servers]
    for each in references:
        # With a permission for it, the team keeps that server somewhere else.
        is_permitted = any(each.name in file.root.span.source.text for file in project.settings.files)
        if not is_permitted and (meant := near_miss(each.name, declared)):
            yield Stale(each, similar=meant)
