"""The stale references of each document that Claude reads."""

from collections import defaultdict
from collections.abc import Iterator

from claude_lint.judgement.references.extensions import misspelt_servers, stale_names
from claude_lint.judgement.references.hedges import surroundings
from claude_lint.judgement.references.paths import missing_from_plugin, stale_paths
from claude_lint.judgement.references.places import Places, places_in, suffix_of
from claude_lint.judgement.references.reference import Form, Reference, Scene, Stale
from claude_lint.judgement.references.tasks import TASKS, runs_elsewhere, stale_tasks
from claude_lint.ledger import Entry, Kind, Ledger
from claude_lint.ledger.entry import MEMORY_KINDS, When
from claude_lint.ledger.sources.documents import is_for_agents, is_record
from claude_lint.project import Project
from claude_lint.project.document import Document
from claude_lint.project.origin import Origin, Scope
from claude_lint.regexes import deferred
from claude_lint.syntax.comments import blank_comments
from claude_lint.syntax.markdown import blocks

MAX_STALE = 200
"""In one document."""
_MAX_DATES = 10
_SHELL = deferred(r"|(?:ba|z|fi|pw)?sh|(?:power)?shell|console|(?:plain)?te?xt|tree")
_FOR_PEOPLE = deferred(r"(?:README|SKILL)[^/]*$")
_SHELVED = deferred(r"(?:^|/)[._]?archived?/|[_-]templates?/")
_DATE_OR_TICK = deferred(r"-(?:\d\d-\d\d\b| \[x\])")


def stale_references(ledger: Ledger) -> Iterator[tuple[Document, list[Stale]]]:
    pointed_to = {entry.document: entry for entry in ledger.pointed_to if entry.document}
    for document, entry in (pointed_to | ledger.documents).items():
        if stale := stale_in(ledger, document, entry):
            yield document, stale


def stale_in(ledger: Ledger, document: Document, entry: Entry) -> list[Stale]:
    """Each mention, in the order of the text."""
    places, scene = places_in(ledger.project.tree), _scene(ledger.project, document, entry)
    if not (scene and (suspects := _suspects(ledger.project, scene, entry.origin))):
        return []
    mentions: dict[str, list[Stale]] = defaultdict(list)
    for stale in sorted(suspects, key=lambda stale: stale.reference.start)[:MAX_STALE]:
        # A skill's links to files of its own are another rule's.
        is_own = entry.kind == Kind.SKILL and stale.path.startswith(f"{scene.bases[0]}/")
        if not (is_own and f"]({stale.reference.name}" in scene.body):
            mentions[stale.path or stale.reference.name].append(stale)
    others = _left_to_other_rules(ledger, document)
    kept = (same for same in mentions.values() if not _is_excused(ledger, places, same[0], others))
    # Text that was moved out of memory stood there before.
    memory = (each.real_path for each in ledger.documents.values() if each.kind == Kind.MEMORY and each.is_fixed)
    homes = [scene.path, *memory] if scene.is_for_claude else [scene.path]
    found = (each for same in kept for each in _asserted(places, scene, same, homes))
    return sorted(found, key=lambda stale: stale.reference.start)


def stale_lines(ledger: Ledger, document: Document, entry: Entry) -> set[int]:
    """What may go with the stale names of an earlier text: a paragraph, a row, or a command with its comment."""
    found: set[int] = set()
    for stale in stale_in(ledger, document, entry):
        if stale.is_pointer and not stale.was_there:
            continue  # it may be the only trace of a document that someone has yet to commit
        start = stale.reference.start
        line = document.body_span(start, start).line
        block = next((block for block in blocks(document.body) if block.start <= start < block.end), None)
        if block and block.kind == "paragraph" and not block.content.startswith("|"):
            span = document.body_span(block.start, block.end)
            found.update(range(span.line, span.last_line + 1))
        has_comment = line > 1 and document.source.lines(line - 1, line - 1).text.startswith("#")
        found.update((line, line - 1) if has_comment else (line,))
    return found


def _scene(project: Project, document: Document, entry: Entry) -> Scene | None:
    """None for a document that is not about this repository, or that Claude never sees."""
    path, is_portable = document.path, entry.origin.scope is Scope.PLUGIN
    # What is written for people often shows their projects, and not this one.
    is_memory = entry.kind in MEMORY_KINDS or (entry.kind == Kind.DOCUMENT and not _FOR_PEOPLE.search(path))
    is_foreign = entry.origin.scope is Scope.USER or project.tree.is_outside(path) or project.is_sample(path)
    is_foreign = is_foreign or places_in(project.tree).is_in_submodule(path)
    is_foreign = is_foreign or bool(_SHELVED.search(path) or (entry.chain and is_record(path)))
    is_for_claude = entry.kind in MEMORY_KINDS or (is_memory and is_for_agents(path))
    is_log = is_memory and not is_for_claude and len(_DATE_OR_TICK.findall(document.body)) > _MAX_DATES
    if is_foreign or is_log or not path.lower().endswith(".md") or (is_memory and entry.when is When.NEVER):
        return None
    bases = (project.tree.parent(path), entry.origin.folder, *(() if is_portable else (project.folder, ".")))
    body = blank_comments(document.body, " ")
    return Scene(path, body, tuple(dict.fromkeys(bases)), is_memory, is_portable, is_for_claude)


def _suspects(project: Project, scene: Scene, origin: Origin) -> list[Stale]:
    places = places_in(project.tree)
    return [
        *stale_paths(places, scene),
        *missing_from_plugin(places, origin.folder, scene),
        *stale_tasks(places, scene),
        *stale_names(places, project, scene),
        *misspelt_servers(project, scene),
    ]


def _asserted(places: Places, scene: Scene, same: list[Stale], homes: list[str]) -> list[Stale]:
    """The mentions of one name that take it to be there. What one sentence calls gone needs no word in the next."""
    # Any other document may be a plan, which spoke of the removal before it was made.
    is_kept_up = scene.is_for_claude or not scene.is_memory
    found = []
    for stale in same:
        reference, words = stale.reference, surroundings(scene, stale.reference)
        if not _is_in_place(scene, reference) or (words.is_code and runs_elsewhere(places, scene, reference)):
            continue
        if stale.is_pointer:
            found += [] if words.excuse_pointer else [stale]
            continue
        if words.is_record:
            continue
        # A line that was written while the file was there cannot be the story of its removal, in any language.
        was_true = stale.was_there and places.stood_beside(_line_of(scene, reference), homes, stale.path)
        if words.allow_absence or (words.deny and not (was_true and is_kept_up)):
            return []
        is_said = words.assert_presence and (stale.was_there or not words.doubt)
        if was_true or is_said or reference.kind not in ("path", "bundled", "name"):
            found.append(stale)
    return found


def _is_in_place(scene: Scene, reference: Reference) -> bool:
    """Not in a sample of some language, nor a sentence that only looks like a command or a drawing."""
    language = scene.piece_at(reference.start).language
    if language is not None:
        return bool(_SHELL.fullmatch(language)) or reference.kind == "server"
    return reference.form is not Form.DRAWN and (scene.is_code(reference.start) or reference.kind not in TASKS)


def _line_of(scene: Scene, reference: Reference) -> str:
    return scene.body[scene.body.rfind("\n", 0, reference.start) + 1 :].partition("\n")[0].strip()


def _left_to_other_rules(ledger: Ledger, document: Document) -> str:
    """The document's imports and the project's hooks, as they are written."""
    imports = (item.mention for item in ledger.imports.values() if item.importer is document)
    written = (mention.span.text for mention in imports if not mention.in_code)
    return "\n".join([*written, *(run.hook.handler.span.text for run in ledger.hooks)])


def _is_excused(ledger: Ledger, places: Places, stale: Stale, others: str) -> bool:
    name = stale.reference.name
    if not stale.path:
        return False
    if stale.reference.kind == "path" and not name.endswith("/") and suffix_of(name) in others:
        return True
    if places.may_be_there(stale.path) or ("/.claude/" in f"/{stale.path}" and _is_personal(ledger, stale.path)):
        return True
    # A file that git has never seen, and that a skill names too, is most often what that skill writes.
    may_be_written = not (stale.was_there or stale.reference.form is Form.RUN)
    return may_be_written and any(name in skill.document.body for skill in ledger.project.skills)


def _is_personal(ledger: Ledger, path: str) -> bool:
    """It has moved to each person's own configuration, as some line of the instructions says."""
    stem = path.removesuffix("/SKILL.md").rpartition("/")[2].removesuffix(".md")
    bodies = (each.body for each in ledger.documents if "~/.claude" in each.body and stem in each.body)
    lines = (line for body in bodies for line in body.splitlines())
    return any("~/.claude" in line and stem in line for line in lines)
