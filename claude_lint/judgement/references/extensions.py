"""Which of the skills, commands, agents and servers that a document names are gone.

Any of them may come from someone's own configuration or from a plugin, so only what was once here counts.
"""

import re
from collections.abc import Iterator
from itertools import islice

from claude_lint.caches import project_cache
from claude_lint.client.commands import BUILT_IN_COMMANDS
from claude_lint.client.extensions import BUILT_IN_AGENTS, BUILT_IN_SKILLS
from claude_lint.judgement.references.extraction import line_before, occurrences
from claude_lint.judgement.references.places import Places
from claude_lint.judgement.references.reference import Form, Reference, Scene, Stale
from claude_lint.project import Project
from claude_lint.regexes import deferred
from claude_lint.wording import near_miss

MAX_FORMER_NAMES = 200
"""The last to be deleted. Every document is searched for each."""
_BUILT_IN = frozenset((*BUILT_IN_COMMANDS, *BUILT_IN_SKILLS, *BUILT_IN_AGENTS))
_FILE = deferred(r"(?:^|/)\.(?:claude|agents)/(?:skills/([^/]+)/SKILL|(?:commands|agents)/(.+))\.md$")
_MAY_NAME = deferred(r"\W/[a-z]|skill|agent|\w[:-]\w")
_TYPED = deferred(r"[ `*\"|(]/")
_NAME_GOES_ON = deferred(r"[\w:-]|[/.]\w", re.ASCII)
_CALLED = deferred(r"[`*\"]*+ (?:sub-?)?(?:skill|agent)\b")
_LISTED = deferred(r"[`*\")]| ++\|")
_SERVER = deferred(r"mcp__([A-Za-z0-9][\w-]*?)__")
_FOLDERS = frozenset(("commands", "skills", "agents"))


def stale_names(places: Places, project: Project, scene: Scene) -> Iterator[Stale]:
    formers = former_names(places, project) if not scene.is_portable and _MAY_NAME.search(scene.body) else {}
    for name, former in islice(formers.items(), MAX_FORMER_NAMES):
        for start in occurrences(name, scene.body):
            if (reference := _mention(scene.body, name, start)) and not _lives_on(places, project, reference):
                yield Stale(reference, former, was_there=True)


@project_cache(2)
def former_names(places: Places, project: Project) -> dict[str, str]:
    """Each with the file that it had."""
    names = {*_BUILT_IN, *(name for skill in project.skills for name in (skill.name, skill.alias))}
    names |= {agent.name for agent in project.agents}
    matches = filter(None, (_FILE.search(path) for path in places.deletions if path.endswith(".md")))
    formers = {(match[1] or match[2]).replace("/", ":"): match.string for match in matches}
    return {name: path for name, path in formers.items() if name not in names}


def _mention(body: str, name: str, start: int) -> Reference | None:
    """As `/name`, as "the name skill" or, if it is of several words, alone in quotes or in a table's cell."""
    before, end = line_before(body, start), start + len(name)
    if _TYPED.fullmatch(before[-2:]) and not _NAME_GOES_ON.match(body, end):
        return Reference(name, start - 1, end, Form.QUOTED, "skill")
    if before.endswith((*' `*"@',)) and _CALLED.match(body, end):
        return Reference(name, start, end, Form.QUOTED, "skill")
    is_listed = before.removesuffix("@").removesuffix(" ").endswith((*'`*"|(',)) and _LISTED.match(body, end)
    return Reference(name, start, end, Form.QUOTED, "name") if is_listed and ("-" in name or ":" in name) else None


def _lives_on(places: Places, project: Project, reference: Reference) -> bool:
    """In a plugin, which keeps its names, or as something else of that name."""
    group, _, last = reference.name.rpartition(":")
    namesakes = (*places.present.named(last), *places.present.named(f"{last}.md"))
    if reference.kind == "name" and not (project.skills or project.agents):
        return True
    if project.settings.get("enabledPlugins").members or (namesakes and reference.kind == "name"):
        return True
    is_group_gone = bool(group) and not places.exists(f"commands/{group.replace(':', '/')}")
    return is_group_gone or any(_FOLDERS.intersection(path.split("/")) for path in namesakes)


def misspelt_servers(project: Project, scene: Scene) -> Iterator[Stale]:
    declared = [server.replace(".", "_") for file in project.mcp_files for server in file.servers]
    for match in _SERVER.finditer(scene.body) if declared and scene.is_memory else ():
        each = Reference(match[1], *match.span(1), Form.RUN, "server")
        # With a permission for it, the team keeps that server somewhere else.
        is_permitted = any(each.name in file.root.span.source.text for file in project.settings.files)
        if not is_permitted and (meant := near_miss(each.name, declared)):
            yield Stale(each, similar=meant)
