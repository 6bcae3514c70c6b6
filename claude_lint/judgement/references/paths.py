"""Which of a document's paths are stale. That one is missing is right only a third of the time, so it takes more."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from claude_lint.judgement.references.extraction import line_before, paths_in, with_form
from claude_lint.judgement.references.hedges import is_placeholder
from claude_lint.judgement.references.places import Places, suffix_of
from claude_lint.judgement.references.reference import Form, Reference, Scene, Stale
from claude_lint.ledger.sources.documents import orders_to_read
from claude_lint.regexes import deferred

MAX_PATHS = 5_000
"""In one document."""
_EXTENSION = deferred(r"\w\.[a-z]{1,5}$")
_DISTINCTIVE = deferred(r"[A-Za-z0-9][_-][A-Za-z]|[a-z][A-Z]|\w\.(?:py|tsx?|go|rs|rb|java|kt|swift|cs|php)$")
_IN_ANY_PROJECT = deferred(
    r"\.claude/(?:[\w-]+|CLAUDE\.md)|\.claude.*\.json|\.mcp\.json|CLAUDE\.(?:local\.)?md|AGENTS\.md|\.env.*"
)
_LINE_NUMBER = deferred(r":\d")
_CAPTION_END = deferred(r"[`*]++:\**+\s++```")
_OWN_SCRIPT = deferred(r"(?:^|/)(?:scripts|\.claude)/.*\.\w+$")
_TEST_DATA = deferred(r"(?:^|/)(?:_*fixtures?_*|testdata|node_modules|vendor)/")
_BUNDLED = deferred(r"\$\{CLAUDE_PLUGIN_ROOT\}\"?/([\w./-]*\w\.\w++)(?![\w/*{<\[$-])", re.ASCII)
_CONFIGURATION_FOLDERS = (".claude", ".agents", ".github")
_FOUND_FOR_EACH_UNKNOWN = 3
_SIBLINGS_FOR_EACH_UNKNOWN = 2


def stale_paths(places: Places, scene: Scene) -> Iterator[Stale]:
    references = _without_checkout_name(places, list(islice(paths_in(scene), MAX_PATHS)))
    found = {name for name in {each.name for each in references} if places.exists(name)}
    unknown: list[Stale] = []
    # For each drawn folder: how far the rows that are there outweigh those that are not.
    trust: Counter[str] = Counter()
    for name in {each.name for each in references if each.form is Form.DRAWN}:
        trust[posixpath.dirname(name.rstrip("/"))] += 1 if name in found else -_SIBLINGS_FOR_EACH_UNKNOWN
    missing = (each for each in references if each.name not in found)
    # Most are no paths at all, such as "and/or".
    likely = (each for each in missing if "." in each.name or each.form is Form.DRAWN or places.had(each.name))
    for stale in filter(None, (_suspect(places, scene, with_form(scene.body, each)) for each in likely)):
        name, is_drawn = stale.reference.name, stale.reference.form is Form.DRAWN
        if stale.was_there or stale.is_pointer or (is_drawn and trust[posixpath.dirname(name.rstrip("/"))] >= 0):
            yield stale
        elif not is_drawn or (not name.endswith("/") and places.exists(posixpath.dirname(stale.path))):
            unknown.append(stale)
    # A file that names much that git has never seen describes a plan, a template or another repository.
    if _are_few({each.path for each in unknown}, found):
        yield from unknown


def missing_from_plugin(places: Places, folder: str, scene: Scene) -> list[Stale]:
    matches = islice(_BUNDLED.finditer(scene.body), MAX_PATHS if scene.is_portable else 0)
    references = (Reference(match[1], *match.span(), Form.RUN, "bundled") for match in matches)
    paths = {each: places.tree.join(folder, each.name) for each in references if not is_placeholder(each.name)}
    missing = {path for path in paths.values() if not places.tree.kind(path)}
    # One that lacks much is teaching how to write a plugin.
    is_real = _are_few(missing, {*paths.values()} - missing)
    return [Stale(each, path) for each, path in paths.items() if is_real and path in missing]


def _are_few(unknown: set[str], found: set[str]) -> bool:
    return (len(unknown) - 1) * _FOUND_FOR_EACH_UNKNOWN <= len(found)


def _suspect(places: Places, scene: Scene, reference: Reference) -> Stale | None:
    if not scene.is_memory and _LINE_NUMBER.match(scene.body, reference.end):
        return None  # in a skill or an agent, `file:42` shows the form of a report
    former, is_pointer = _former(places, scene, reference), _is_pointer(scene, reference)
    path, suffix = former or _expected_at(places, scene, reference, is_pointer), suffix_of(reference.name)
    if not path or _IN_ANY_PROJECT.fullmatch(suffix) or _is_on_disk(places, scene, reference):
        return None
    if not (is_pointer or (former and scene.is_memory)) and _is_working_file(places, path):
        return None
    namesakes = places.present.named(posixpath.basename(suffix))
    similar = namesakes[0] if len(namesakes) == 1 else ""
    is_slip = not former and bool(similar) and reference.form is Form.DRAWN
    is_shown = not scene.is_memory and _is_shown(scene, reference)
    return Stale(reference, path, bool(former), similar, is_shown or is_slip, is_pointer)


def _is_shown(scene: Scene, reference: Reference) -> bool:
    """A skill's fences and their captions are mostly examples, whose everyday names a former file may have had too."""
    is_fenced = reference.form is not Form.RUN and scene.piece_at(reference.start).language is not None
    is_alone = not line_before(scene.body, reference.start).strip("`* ")
    is_caption = is_alone and bool(_CAPTION_END.match(scene.body, reference.end))
    return is_fenced or is_caption or is_placeholder(posixpath.basename(reference.name))


def _is_pointer(scene: Scene, reference: Reference) -> bool:
    name, start, end = reference[:3]
    if not (scene.is_for_claude and name.endswith(".md")):
        return False
    return not scene.is_code(start) if scene.body.endswith("](", 0, start) else orders_to_read(scene.body, start, end)


def _is_on_disk(places: Places, scene: Scene, reference: Reference) -> bool:
    """The inventory lacks what is ignored, or reached through a link."""
    paths = [places.tree.join(base, reference.name.lstrip("/")) for base in scene.bases]
    is_folder = reference.name.endswith("/")
    return any(places.tree.kind(path) or (is_folder and places.tree.would_ignore(f"{path}/a")) for path in paths)


def _is_working_file(places: Places, path: str) -> bool:
    """A workflow keeps its state in a hidden folder of its own, where its skills make and remove files as they go."""
    top = path.partition("/")[0]
    return top.startswith(".") and top not in _CONFIGURATION_FOLDERS and top in places.present.sample


def _without_checkout_name(places: Places, references: list[Reference]) -> list[Reference]:
    """A drawing often starts with the name of the checkout's own folder, and then more of it is found without."""
    votes: Counter[str] = Counter()
    for each in (each for each in references if each.form is Form.DRAWN):
        top, _, rest = each.name.partition("/")
        if rest:
            votes[top] += (suffix_of(rest) in places.present.sample) - 2 * places.exists(each.name)
    if max(votes.values(), default=0) <= 0:
        return references
    kept = []
    for each in references:
        top, _, rest = each.name.partition("/")
        if each.form is not Form.DRAWN or votes[top] <= 0:
            kept.append(each)
        elif rest:
            kept.append(each._replace(name=rest))
    return kept


def _former(places: Places, scene: Scene, reference: Reference) -> str:
    """The path that git has seen deleted, where the name is too particular for that to be chance."""
    name, suffix = reference.name, suffix_of(reference.name)
    if not places.had(name):
        return ""
    is_file = bool(_EXTENSION.search(suffix))
    is_plainly_a_path = is_file or name.endswith("/")
    if name.startswith("/") and not any(places.tree.kind(places.tree.join(b, name.split("/")[1])) for b in scene.bases):
        return ""  # it starts from the top of some machine
    if "/" not in suffix:
        if not (reference.form is Form.RUN or (scene.is_memory and reference.form is not Form.PROSE)):
            return ""
        may_be_an_end = bool(_DISTINCTIVE.search(suffix))
    elif scene.is_memory:
        may_be_an_end = is_plainly_a_path
    else:
        may_be_an_end = is_plainly_a_path and not scene.is_portable
    exact = (places.tree.join(base, name.lstrip("/")) for base in scene.bases)
    found = [path for path in exact if path in places.past.sample]
    if not found and may_be_an_end and not name.startswith("/"):
        found = [path for path in places.past.ending_in(suffix) if not _TEST_DATA.search(path.removesuffix(suffix))]
    is_wording = found and reference.form is Form.PROSE and not (is_plainly_a_path or scene.is_code(reference.start))
    return found[0] if found and not is_wording else ""


def _expected_at(places: Places, scene: Scene, reference: Reference, is_pointer: bool) -> str:
    """The whole path of a file that git has never seen, if its first folder exists and its name is a real one."""
    tree, name = places.tree, reference.name
    if name.startswith("/") or not (is_pointer or _is_firm(scene, reference)):
        return ""
    top = posixpath.dirname(name.removeprefix("./").rstrip("/")).partition("/")[0] or "."
    # A pointer's folder may have been left out of the commit with it.
    base = next((b for b in scene.bases if tree.is_folder(tree.join(b, top))), scene.bases[0] if is_pointer else "")
    is_real = base and not is_placeholder(name, counts_generic=not is_pointer) and not _is_abbreviated(places, name)
    return tree.join(base, name) if is_real else ""


def _is_firm(scene: Scene, reference: Reference) -> bool:
    """Whether its form makes it a path of this repository, without git's word for it."""
    name, form = reference.name, reference.form
    # A script of one word, such as `app.py`, is as often a stand-in.
    is_script = form is Form.RUN and (name.startswith("./") or "_" in name or "-" in name)
    if form is Form.PROSE or ".." in name or not ("/" in suffix_of(name) or is_script):
        return False
    if scene.is_memory:
        return scene.is_for_claude and (form is Form.DRAWN or bool(_EXTENSION.search(name)))
    return form is Form.RUN and not scene.is_portable and bool(_OWN_SCRIPT.search(name))


def _is_abbreviated(places: Places, name: str) -> bool:
    """Whether a file's path holds the same steps, with others between them."""
    steps = suffix_of(name).split("/")
    wholes = (iter(path.split("/")) for path in places.present.named(steps[-1]))
    return any(all(step in whole for step in steps) for whole in wholes)
