"""What one pass over a hook finds, and the files that it may look at."""

import json
import posixpath
import re
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from claude_lint.errors import UnreadableError
from claude_lint.hooks.injection import Bound, BrokenScript, Invocation
from claude_lint.hooks.values import FIRST_MARK, LISTING, MARK, Gap, LimitError, Odds, Status, Value, has_gap, is_gap
from claude_lint.source import Source, Span
from claude_lint.tree import Tree
from claude_lint.tree.ignore import gitignore_covers

ROOT = "/workspace/project"
"""Scripts can print their paths, so those must not depend on where the checkout is."""
CHARS_PER_STEP = 500
INSTALLED_FOLDERS = {"node_modules", ".venv", "venv", "dist", "build", "target", "out", "vendor", ".cache"}


class Said(NamedTuple):
    """One statement's output."""

    channel: int
    text: Value
    place: Span | None


class Ending(NamedTuple):
    status: int | None
    """None where another program decides."""
    stdout: Value
    stderr: Value
    said: frozenset[int]
    """The outputs that can come before it, by their index in the trace."""
    is_usual: bool
    exit: Span | None
    is_explicit: bool
    checker: str
    """The test runner or linter whose status it is."""


@dataclass
class Trace:
    invocation: Invocation
    tree: Tree
    steps_left: int
    endings: list[Ending] = field(default_factory=list)
    said: list[Said] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    """Of the command, and of each script that it leads to."""
    scripts: list[str] = field(default_factory=list)
    printed_files: list[str] = field(default_factory=list)
    written: set[str] = field(default_factory=set)
    asked: dict[str, Span | None] = field(default_factory=dict)
    """The inputs that it reads: `$VARIABLE`, `.field`, `stdin`, and `argument NAME` for what it takes one to be."""
    measured: set[str] = field(default_factory=set)
    """The causes of gaps whose length it tests."""
    statuses: dict[int | None, Span | None] = field(default_factory=dict)
    """Each that any of its scripts exits with."""
    doubt: str = ""
    """Code that was not read, and may print or block."""
    rough: str = ""
    """Code that was followed only in part, such as a loop. There may be more text than was found."""
    has_arguments: bool = False
    may_be_less: bool = False
    """A command fails under `set -e`, or a list loses items or changes its order. Then no text is certain."""
    serialised: set[str] = field(default_factory=set)
    """The start of each JSON text that it builds, whose spacing is not known."""
    broken_script: BrokenScript | None = None
    relative_paths: list[str] = field(default_factory=list)

    def spend(self, steps: int) -> None:
        self.steps_left -= steps
        if self.steps_left < 0:
            raise LimitError("a very long script")

    def mark(self, gap: Gap) -> str:
        self.spend(1)
        self.gaps.append(gap)
        return chr(FIRST_MARK + len(self.gaps) - 1)

    def short(self, cause: str = "", **fields: Any) -> str:
        return self.mark(Gap(cause, Bound.AT_MOST, **fields))

    def computed(self, *options: Any) -> str:
        """Whatever is not understood. What is made of endless output is endless, though it may be little."""
        gap = self.widest(json.dumps(options, ensure_ascii=False, default=bool))
        bound = Bound.OPEN_ENDED if gap.bound is Bound.OPEN_ENDED else Bound.UNKNOWN
        cause = gap.cause or "computed text"
        return self.mark(Gap(cause, bound, is_large=cause == LISTING, checker=gap.checker, place=gap.place))

    def gaps_in(self, text: str) -> list[Gap]:
        indexes = [ord(mark) - FIRST_MARK for mark in MARK.findall(text)]
        self.spend(len(indexes) // 10 + len(text) // 5_000)
        return [self.gaps[index] if index < len(self.gaps) else Gap() for index in indexes]

    def widest(self, text: str) -> Gap:
        ranks, gaps = (Bound.AT_MOST, Bound.UNKNOWN, Bound.OPEN_ENDED), self.gaps_in(text) or [Gap("", Bound.AT_MOST)]
        return max(gaps, key=lambda gap: (ranks.index(gap.bound), gap.is_large, gap.chars))

    def text(self, option: Any) -> str:
        if isinstance(option, Status):
            return str(option.code) if option.holds in (Odds.NO, Odds.YES) else self.short()
        if isinstance(option, list):
            return " ".join(map(self.text, option))
        return "" if option is None else str(option) if isinstance(option, str | int) else self.computed(option)

    def holds(self, option: Any) -> int:
        if isinstance(option, Status):
            return option.holds
        if is_gap(option):
            return {None: Odds.MAYBE, "": Odds.UNLIKELY}.get(self.widest(option).usual, Odds.LIKELY)
        if isinstance(option, list | dict):  # code that was not followed may have filled it
            return Odds.UNLIKELY if not option else Odds.MAYBE if all(map(is_gap, option)) else Odds.YES
        return Odds.MAYBE if isinstance(option, tuple) else Odds.YES if option else Odds.NO

    def stranded(self, heeded: list[Ending]) -> list[tuple[int, Said]]:
        """The outputs that some ending follows, but none of these."""
        indexes = {index for ending in self.endings for index in ending.said}.difference(*(e.said for e in heeded))
        return [(index, self.said[index]) for index in sorted(indexes)]

    def mentions(self, pattern: str) -> bool:
        """Outside comments, and whether or not the pass came to that line."""
        lines = (line for text in self.texts if re.search(pattern, text) for line in text.split("\n"))
        return any(re.search(pattern, line) for line in lines if not line.lstrip().startswith(("#", "//", "* ", "/*")))

    def mounted(self, path: str) -> str:
        """What a script calls a tree path."""
        return path if self.tree.is_outside(path) else posixpath.normpath(f"{ROOT}/{path}")

    def locate(self, absolute: str) -> str | None:
        """The tree path of what a script names, or None if that is not known or may not be looked at."""
        self.spend(absolute.count("/"))
        tree, whole = self.tree, absolute + "/"
        if has_gap(whole) or "/.git/" in whole:
            return None
        if whole.startswith(ROOT + "/"):
            found = tree.join(".", whole[len(ROOT) + 1 :])
            return None if tree.home is None and tree.leads_outside(found) else found
        return tree.join(".", whole) if tree.home and tree.relative(whole, tree.home.path) else None

    def may_appear(self, path: str) -> bool:
        """Whether a file that is not there is written, installed, built, gitignored or in a submodule."""
        if self.mounted(path) in self.written or INSTALLED_FOLDERS & set(path.split("/")):
            return True
        return gitignore_covers(self.tree, path) or gitignore_covers(self.tree, path + "/")

    def source(self, path: str) -> Source:
        try:
            source = self.tree.source(path)
        except UnreadableError as error:
            raise LimitError(f"{path} {error}") from error
        self.spend(len(source.text) // 200)
        return source
