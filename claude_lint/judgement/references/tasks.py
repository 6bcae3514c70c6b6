"""Which of the package scripts, make targets and just recipes that a document runs are defined nowhere."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.caches import project_cache
from claude_lint.errors import UnreadableError
from claude_lint.judgement.references.extraction import COMMAND_START, line_before, occurrences
from claude_lint.judgement.references.hedges import is_placeholder
from claude_lint.judgement.references.places import Places, suffix_of
from claude_lint.judgement.references.reference import Form, Reference, Scene, Stale
from claude_lint.regexes import deferred
from claude_lint.source import BOM

MAX_TASK_FILES = 500
_FOUND_FOR_EACH_MISSING = 4

_RUNNERS = {
    "script": ("npm run", "pnpm run", "pnpm", "yarn", "yarn run", "bun run"),
    "make": ("make",),
    "just": ("just",),
}
_TASK = deferred(r" *+(?P<name>[A-Za-z][\w:.-]*+)(?![^\s`])(?=(?P<rest>[^\n#&|`]{0,200}+))")
# After some commands, a name may as well be a subcommand, a package's program or a file.
_PLAINLY_A_SCRIPT = deferred(r".*:.*|build|dev|lint|test|format|check|type-?check|check-types")
_SENTENCE = deferred(r"(?:sure|it|the|an?|changes?)\s|[a-z]++(?: [a-z]++){2}")
_ELSEWHERE = deferred(r"(?:^| )(?:-[Cf]\b|--(?:directory|file|justfile|prefix|cwd|dir|if-present))")
_CD_REACH = 1_000
_CD = deferred(r"\bcd ([^\s;&`]++)")
_FILES = {
    "script": deferred(r"package\.json"),
    "make": deferred(r"(?:GNUm|[Mm])akefile(?:\.\w+)?|.*\.mk"),
    "just": deferred(r"(?i)\.?justfile|.*\.just"),
}
TASKS = tuple(_FILES)
_MAKEFILE_GENERATORS = ("CMakeLists.txt", "Makefile.am", "Makefile.PL")
_TARGETS = deferred(r"(?m)^ *+([^\s:=#][^:=#\n]*+):(?!:?=)(.*+)")
_VALUE = deferred(r"(?m)^[\w-]++ *+[:+?]?=([\w \t.-]*+)")
_INCLUDE = deferred(r"(?m)^ *+(?:-?include|import\??)[ \t]++(.*+)")
_RECIPE = deferred(r"(?m)^(?:alias |mod\?? |@)?([\w-]++)")


class Defined(NamedTuple):
    names: frozenset[str]
    patterns: tuple[str, ...] = ()
    """Targets that are not written out, each as the text before its `%` or `$`."""

    def has(self, name: str) -> bool:
        return name in self.names or name.partition("::")[0] in self.names or name.startswith(self.patterns)


def stale_tasks(places: Places, scene: Scene) -> Iterator[Stale]:
    if scene.is_portable:
        return
    references = (each for kind in TASKS for runner in _RUNNERS[kind] for each in _run_by(runner, kind, scene.body))
    known = [(each, defined) for each in references if (defined := _defined(places, each.kind))]
    missing = [(each, defined) for each, defined in known if not defined.has(each.name)]
    missing_names = {each.name for each, _ in missing}
    found_names = {each.name for each, _ in known} - missing_names
    if scene.is_memory or len(found_names) >= _FOUND_FOR_EACH_MISSING * len(missing_names):
        for each, defined in missing:
            if not is_placeholder(each.name):
                yield Stale(each, similar=_similar(each.name, defined))


def _run_by(runner: str, kind: str, body: str) -> Iterator[Reference]:
    for start in occurrences(f"{runner} ", body):
        match = COMMAND_START.search(line_before(body, start)) and _TASK.match(body, start + len(runner))
        if not match or _ELSEWHERE.search(match["rest"]):
            continue
        is_sentence = kind != "script" and _SENTENCE.match(body, match.start("name"))
        is_vague = kind == "script" and "npm run" not in runner and not _PLAINLY_A_SCRIPT.fullmatch(match["name"])
        if not (is_sentence or is_vague):
            yield Reference(match["name"], *match.span("name"), Form.RUN, kind)


def runs_elsewhere(places: Places, scene: Scene, reference: Reference) -> bool:
    """Whether it follows a `cd` to a folder whose files are not known."""
    piece = scene.piece_at(reference.start)
    before = scene.body[max(piece.start, reference.start - _CD_REACH) : reference.start]
    folders = _CD.findall(before.rpartition("\n")[2] if piece.language is None else before)
    if not folders or not (suffix := suffix_of(folders[-1])):
        return False
    return all(places.tree.is_absent(path) for path in places.present.ending_in(suffix))


@project_cache(8)
def _defined(places: Places, kind: str) -> Defined | None:
    """In any of the repository's files, since a command seldom says where it runs. None if that cannot be known."""
    paths = [
        path for name in filter(_FILES[kind].fullmatch, places.present.by_name) for path in places.present.named(name)
    ]
    if not 0 < len(paths) <= MAX_TASK_FILES or (kind == "make" and any(map(places.exists, _MAKEFILE_GENERATORS))):
        return None
    try:
        texts = [places.tree.source(path).text.removeprefix(BOM) for path in paths]
    except UnreadableError:
        return None
    if kind == "script":
        names = frozenset(name for text in texts for name in _scripts_in(text))
        return Defined(names) if names else None
    text = "\n".join(texts)
    included = (word.strip("'\"").rpartition("/")[2] for line in _INCLUDE.findall(text) for word in line.split())
    read = {path.rpartition("/")[2] for path in paths}
    if any(name not in read and not name.endswith((".env", ".d")) for name in included):
        return None
    return _targets(text) if kind == "make" else Defined(frozenset(_RECIPE.findall(text)))


def _scripts_in(package: str) -> list[str]:
    try:
        return list(json.loads(package)["scripts"].keys())
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return []


def _targets(text: str) -> Defined:
    joined = text.replace("\\\r\n", " ").replace("\\\n", " ")
    rules = _TARGETS.findall(joined)
    names = {name for targets, needs in rules for name in (needs if targets.strip() == ".PHONY" else targets).split()}
    if any(name.startswith("$") for name in names):
        names.update(word for value in _VALUE.findall(joined) for word in value.split())
    computed = (name.partition("%")[0].partition("$")[0] for name in names if name == "%" or name[0] not in "%$")
    return Defined(frozenset(names), tuple({start for start in computed if start not in names}))


def _similar(name: str, defined: Defined) -> str:
    from difflib import get_close_matches

    return "".join(get_close_matches(name[:100], sorted(defined.names), n=1, cutoff=0.7))
