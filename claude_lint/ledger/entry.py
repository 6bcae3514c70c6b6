"""One line of the ledger."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum

from claude_lint.hooks import Bound
from claude_lint.project.document import Document
from claude_lint.source import Source, Span
from claude_lint.tokens import Counter

MEMORY_KINDS = ("memory", "import", "rule")
CHARS_PER_UNSEEN_TOKEN = 2.5


class When(StrEnum):
    STARTUP = "startup"
    PROMPT = "prompt"
    TOUCH = "touch"
    EVENT = "event"
    INVOKE = "invoke"
    NEVER = "never"


class Cause(StrEnum):
    """Why an entry never loads."""

    CHOICE = "choice"
    """Someone switched it off, or did not switch it on."""
    EMPTY = "empty"
    MISPLACED = "misplaced"
    FALLBACK_OFF = "fallback-off"
    SHADOWED = "shadowed"
    DEFECTIVE = "defective"
    UNREADABLE = "unreadable"


@dataclass(eq=False)
class Entry:
    kind: str
    when: When
    path: str
    name: str
    reason: str
    text: str = ""
    """What the model receives, without its header."""
    framed: str = ""
    """The same with its header, where it has one."""
    count: Counter = len
    bound: Bound = Bound.EXACT
    unseen_chars: int = 0
    document: Document | None = None
    chain: tuple[Span, ...] = ()
    """The imports that lead to it, outermost first."""
    base: str = "."
    """The folder that its `paths` are relative to, or below which work brings it in."""
    trigger: Callable[[str], bool] | None = None
    """Whether a Read of this path brings it in."""
    cause: Cause | None = None
    rival: str = ""
    """With SHADOWED or FALLBACK_OFF: the file that loads instead."""

    @property
    def is_fixed(self) -> bool:
        return self.when in (When.STARTUP, When.PROMPT)

    @property
    def known_tokens(self) -> int:
        """For the part that can be worked out, with the line break after it. Counted when first asked for."""
        if self.when is When.NEVER or not (self.text or self.unseen_chars):
            return 0
        return self.count(self.framed or self.text) + 1 + round(self.unseen_chars / CHARS_PER_UNSEEN_TOKEN)

    @property
    def tokens(self) -> int | None:
        return self.known_tokens if self.bound in (Bound.EXACT, Bound.AT_MOST) else None

    @property
    def real_path(self) -> str:
        return self.document.path if self.document else self.path

    @property
    def anchor(self) -> Span:
        """What to point at for the entry as a whole."""
        return self.document.first_line if self.document else Source(self.path).span(0, 0)

    @property
    def root_path(self) -> str:
        """The real path of the file at the top of its import chain."""
        return self.chain[0].path if self.chain else self.real_path


def total(entries: Iterable[Entry]) -> int:
    return sum(entry.tokens or 0 for entry in entries)


def never(kind: str, path: str, name: str, reason: str, cause: Cause, document: Document | None = None) -> Entry:
    return Entry(kind, When.NEVER, path, name, reason, cause=cause, document=document)
