"""What one pass over a hook finds, and the files that it may look at."""

import posixpath
import re
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import NamedTuple

from claude_lint.errors import UnreadableError
from claude_lint.hooks.injection import Bound, BrokenScript, Invocation
from claude_lint.hooks.values import FIRST_MARK, MARK, Gap, LimitError, Value, has_gap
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
    is_filtered: bool = False
    """A loop picks among its items, so they do not all count."""
    doubt: str = ""
    """Code that was not read, and may print."""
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

    def gap(self, mark: str) -> Gap:
        index = ord(mark) - FIRST_MARK
        return self.gaps[index] if index < len(self.gaps) else Gap()

    def gaps_in(self, text: str) -> list[Gap]:
        marks = MARK.findall(text)
        self.spend(len(marks) // 10 + len(text) // 5_000)
        return [self.gap(mark) for mark in marks]

    def widest(self, text: str) -> Gap:
        ranks = (Bound.AT_MOST, Bound.UNKNOWN, Bound.OPEN_ENDED)
        return max(self.gaps_in(text), key=lambda gap: (ranks.index(gap.bound), gap.is_large, gap.chars), default=Gap())

    def stranded(self, heeded: list[Ending]) -> list[tuple[int, Said]]:
        """The outputs that some ending follows, but none of these."""
        indexes = {index for ending in self.endings for index in ending.said}.difference(*(e.said for e in heeded))
        return [(index, self.said[index]) for index in sorted(indexes)]

    def mentions(self, pattern: str) -> bool:
        """Outside comments, and whether or not the pass came to that line."""
        lines = (line for text in self.texts if re.search(pattern, text) for line in text.split("\n"))
        return any(re.search(pattern, line) for line in lines if not line.lstrip().startswith(("#", "//", "* ", "/*")))

    def span_of(self, source: Source, number: int) -> Span:
        """A line, without its indentation."""
        line = source.line_at(source.lines(number, number).start)
        self.spend(len(line.text) // 2_000)
        return line._replace(start=line.end - len(line.text.lstrip()))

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

    def matching(self, pattern: str) -> list[str] | None:
        """The names in one folder that fit the end of an absolute pattern, or None if they are not known."""
        folder, _, name = pattern.rpartition("/")
        found = None if "*" in folder or has_gap(name) else self.locate(folder)
        if found is None or (not self.tree.is_folder(found) and self.may_appear(found)):
            return None
        self.spend(len(names := self.tree.names(found)))
        return [each for each in names if each[0] != "." and fnmatchcase(each, name)]
