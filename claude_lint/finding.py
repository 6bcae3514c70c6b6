"""What the linter reports, and the edits that would fix it."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from enum import StrEnum
from typing import NamedTuple

from claude_lint.source import Source, Span


class Severity(StrEnum):
    ERROR = "error"
    """Certainly broken, or a budget passed."""
    WARNING = "warning"
    """Waste or a likely mistake, with evidence."""
    NOTE = "note"
    """Often deliberate, or rests on a guess."""

    @property
    def rank(self) -> int:
        """0 is the most severe."""
        return list(Severity).index(self)


class Edit(NamedTuple):
    span: Span
    text: str

    @classmethod
    def insert(cls, source: Source, offset: int, text: str) -> "Edit":
        """`text` is written with LF, and takes the file's own line ending."""
        return cls(source.span(offset, offset), text.replace("\n", source.newline))


class Fix(NamedTuple):
    title: str
    edits: tuple[Edit, ...]
    is_safe: bool = False
    """It only makes the file do what it plainly says."""
    new_files: Mapping[str, str] = {}

    @property
    def applicability(self) -> str:
        return "safe" if self.is_safe else "unsafe"

    def changes(self) -> dict[str, str]:
        """The new text of each file that it changes or creates."""
        return {**self.new_files, **apply_edits(self.edits)}


def apply_edits(edits: Iterable[Edit]) -> dict[str, str]:
    by_file: dict[Source, list[Edit]] = defaultdict(list)
    for edit in edits:
        by_file[edit.span.source].append(edit)
    texts = {}
    for source, own in by_file.items():
        parts: list[str] = []
        done = 0
        for edit in sorted(own, key=lambda edit: edit.span.start):
            if edit.span.start < done:
                raise ValueError(f"edits overlap in {source.path}")
            parts += source.text[done : edit.span.start], edit.text
            done = edit.span.end
        texts[source.path] = "".join([*parts, source.text[done:]])
    return texts


class Related(NamedTuple):
    span: Span
    label: str


class Problem(NamedTuple):
    """What a rule yields."""

    span: Span
    message: str
    """What is wrong, and its consequence."""
    help: str = ""
    """What to do."""
    label: str = ""
    """A few words to print under the span."""
    severity: Severity | None = None
    """None for the rule's own."""
    fix: Fix | None = None
    related: tuple[Related, ...] = ()
    saves: Mapping[str, int] | None = None
    """Fixed tokens saved, by the file that pays them. Leave it out with a `fix`: that saving is measured."""
    subject: str | None = None
    """What the problem is about, in words that survive edits to the file. By default, the span's text."""
    cost: int | None = None
    """The size that a baseline holds it to. By default, the saving."""
    tokens: int = 0
    """The fixed tokens at stake, by which findings are ordered. By default, the saving."""


class Finding(NamedTuple):
    """A problem, once the engine has weighed it."""

    rule: str
    code: str
    severity: Severity
    span: Span
    message: str
    help: str
    label: str
    fix: Fix | None
    related: tuple[Related, ...]
    savings: Mapping[str, int] | None
    subject: str
    cost: int
    tokens: int = 0
    habit: Hashable = None
    """A report merges the findings of a rule that share it."""
    project: str = "."
    """The folder that it belongs to, as it was given."""

    @property
    def path(self) -> str:
        """Relative to the repository root, and never a symbolic link to a file that exists."""
        return self.span.path

    @property
    def tokens_saved(self) -> int | None:
        """By this change alone. Negative where fixing loads more."""
        return None if self.savings is None else sum(self.savings.values())

    @property
    def identity(self) -> tuple[str, str, str]:
        """It stays the same when lines move."""
        return self.rule, self.path, self.subject


def most_expensive_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda f: (-f.tokens, f.severity.rank, f.path, f.span.start, f.code))


def total_saving(findings: Iterable[Finding]) -> int:
    """Savings in one file may overlap, so only the largest counts: the total can be low, but never high."""
    largest: dict[str, int] = defaultdict(int)
    for finding in findings:
        if (finding.tokens_saved or 0) > 0 and finding.savings:
            # A move also has negative shares, such as the pointer that it leaves behind.
            net = (finding.tokens_saved or 0) / sum(tokens for tokens in finding.savings.values() if tokens > 0)
            for path, tokens in finding.savings.items():
                largest[path] = max(largest[path], round(tokens * net))
    return sum(largest.values())
