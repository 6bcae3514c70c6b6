"""Whether a `paths:` pattern can match anything in this repository."""

import re
from enum import Enum, auto
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from claude_lint.project import Project
from claude_lint.regexes import deferred
from claude_lint.syntax.patterns import FileIndex, PathScope, expand_braces, is_too_complex
from claude_lint.tree import history
from claude_lint.tree.ignore import gitignore_covers

ONLY_A_FILE_TYPE = deferred(r"(?:\*\*/)?[^/]*\*[^/]*|\*\*/.*")
# Why a pattern cannot match what it seems to, and how it was meant.
_MISTAKES = (
    (r"^\[(.*[*/].*)\]$", r"\1", "the brackets are part of the pattern, because the list is not valid YAML"),
    (r"^\[(?!.*\])|^([^\[]*)\]$", r"\1", "the brackets are part of the pattern, because the list is not valid YAML"),
    (r"^\./(?=.*/)", "", "a leading `./` never matches"),
    (r"^\./", "/", "a leading `./` never matches"),
    (r"\\(?![\[\] ()!#])", "/", "`\\` is not a separator"),
    (r"(?<!\\)\[(\.{0,3}[A-Za-z]\w+)\]", r"\\[\1\\]", "brackets make a character class"),
    (r"\s+#.*", "", "the comment is part of the pattern, because the value is not valid YAML"),
    (r"[@+]?\(([\w.]+)\|([\w.]+)\)", r"{\1,\2}", "alternatives need braces, not parentheses"),
    (r"(?<=[\w*}/])\s+(?:- )?(?=\S*[*/])", ", ", "only commas separate patterns"),
)
_FORBIDS_NEW_FILES = deferred(
    r"\b(?:never|not|don['’]t|no)\b.{0,30}\b(?:put|place|create|add|belong|live|go|exist|allow)(?:e?[sd])?\b"
    r"|置かない|作らない|作成しない|(?:不要|禁止|不得).{0,30}(?:放|创建|新建)|두지 (?:않|마)",
    re.IGNORECASE,
)
_THIS_PLACE = deferred(r"\b(?:here|this (?:folder|directory|path))\b")


class State(Enum):
    ALIVE = auto()
    TOO_COMPLEX = auto()
    MALFORMED = auto()
    EXCUSED = auto()
    """It is meant to match nothing in a fresh checkout."""
    OUTDATED = auto()
    """It matches only files that git has seen move or go."""
    UNMATCHED = auto()


class Correction(NamedTuple):
    meant: str
    reason: str


def correction_of(pattern: str) -> Correction:
    """How it was probably meant. There is a reason only if it is written in a way that often fails."""
    first_reason = ""
    for mistake, replacement, reason in _MISTAKES:
        pattern, count = re.subn(mistake, replacement, pattern)
        first_reason = first_reason or (reason if count else "")
    return Correction(pattern, first_reason)


def _is_guard(pattern: str, text: str) -> bool:
    """Whether the rule's text forbids files where the pattern points, so that no match is the healthy state."""
    place = _fixed_folder(pattern) or pattern.rpartition("*")[2]
    lines = (line for line in text.splitlines() if _FORBIDS_NEW_FILES.search(line))
    last_step = "/".join(f"{place}/".split("/")[-2:]) if "/" in place else place
    return any((place and (place in line or last_step in line)) or _THIS_PLACE.search(line) for line in lines)


def _fixed_folder(pattern: str) -> str:
    return re.split(r"[*?\[{]", pattern)[0].rpartition("/")[0].lstrip("/")


class PatternTester:
    def __init__(self, project: Project) -> None:
        self._tree = project.tree
        self._indexes = project.files, FileIndex([f"{path}/" for path in project.tree.inventory.ignored])
        self._known: dict[tuple[str, str], bool] = {}

    def state_of(self, pattern: str, base: str, body: str) -> State:
        if self.is_alive(pattern, base):
            return State.ALIVE
        if is_too_complex(pattern):
            return State.TOO_COMPLEX
        # A correction is certain where it finds a file. A leading `./` is wrong whatever files there are.
        if pattern.startswith("./") or self.is_alive(correction_of(pattern).meant, base):
            return State.MALFORMED
        if self._is_for_ignored_files(pattern, base) or _is_guard(pattern, body):
            return State.EXCUSED
        is_outdated = not ONLY_A_FILE_TYPE.fullmatch(pattern) and any(self._former_files.matching(pattern, base))
        return State.OUTDATED if is_outdated else State.UNMATCHED

    def is_alive(self, patterns: str, base: str) -> bool:
        if (patterns, base) not in self._known:
            self._known[patterns, base] = any(self._finds_a_file(pattern, base) for pattern in patterns.split(", "))
        return self._known[patterns, base]

    def is_futile(self, negation: str, scope: PathScope, base: str) -> bool:
        """Whether the files that a `!` pattern names are all in scope even so."""
        matched = islice(self._indexes[0].matching(negation[1:], base), 20)
        named = [self._tree.relative(path, base) or path for path in matched]
        return bool(named) and all(map(scope.matches, named))

    def _is_for_ignored_files(self, pattern: str, base: str) -> bool:
        """Whether git would ignore what it matches, so that a fresh checkout lacks it."""
        samples = (re.sub(r"\*+|\?", "x", line.replace("**/", "")) for line in expand_braces(pattern)[:5])
        return any(gitignore_covers(self._tree, self._tree.join(base, sample.lstrip("/"))) for sample in samples)

    @cached_property
    def _former_files(self) -> FileIndex:
        return FileIndex(list(history.former_files(self._tree.root, self._tree.head())))

    def _finds_a_file(self, pattern: str, base: str) -> bool:
        if any(next(index.matching(pattern, base), None) for index in self._indexes):
            return True
        # What lies in an ignored folder or a submodule is not listed, but can be read.
        folder = self._tree.join(base, _fixed_folder(pattern) or ".")
        is_unlisted = self._tree.is_folder(folder) and not self._indexes[0].below(folder).paths
        return folder != base and is_unlisted and not pattern.startswith(("./", "../"))
