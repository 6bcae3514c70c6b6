"""One line of the ledger."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from claude_lint.hooks import Bound
from claude_lint.project.document import Document
from claude_lint.project.origin import Origin, Scope
from claude_lint.source import Source, Span
from claude_lint.tokens import Counter

CHARS_PER_UNSEEN_TOKEN = 2.5
_PROJECT = Origin(Scope.PROJECT)


class Kind(StrEnum):
    MEMORY = "memory"
    IMPORT = "import"
    RULE = "rule"
    WRAPPER = "wrapper"
    """Claude Code's own words around the memory files."""
    DOCUMENT = "document"
    """A file that startup text points to."""
    SKILL = "skill"
    COMMAND = "command"
    INLINED = "inlined"
    """A file that arrives with the body of a skill or command."""
    AGENT = "agent"
    OUTPUT_STYLE = "output-style"
    HOOK = "hook"
    MCP = "mcp"
    SETTING = "setting"
    PLUGIN = "plugin"
    # Only in Claude Code's own share of a request.
    PROMPT = "prompt"
    TOOL = "tool"
    MESSAGE = "message"


MEMORY_KINDS = (Kind.MEMORY, Kind.IMPORT, Kind.RULE)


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


class Basis(StrEnum):
    COUNTED = "counted"
    """From text that the files determine."""
    MEASURED = "measured"
    """From a record of something that ran."""


class Size(NamedTuple):
    tokens: int
    """For the part that can be worked out."""
    bound: Bound
    basis: Basis


@dataclass(frozen=True, eq=False)
class Entry:
    kind: Kind
    when: When
    path: str
    name: str
    reason: str
    """For people. Nothing parses it."""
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
    origin: Origin = _PROJECT
    condition: str = ""
    """What `when` leaves unsaid, as in "when Claude works on a file under src/"."""
    declared_at: Span | None = None
    """For an entry that is not a whole file."""
    basis: Basis = Basis.COUNTED
    variant: str = ""
    """What tells it from other entries of the same kind, path and name."""
    recorded_tokens: int = 0
    """For text that is not at hand, but whose size was recorded."""
    certain: str | None = None
    """Where runs differ: the part of `framed` that every run sends."""

    @property
    def id(self) -> str:
        """Unique in its ledger, and unchanged by edits to its text."""
        parts = (self.kind, *dict.fromkeys((self.path, self.name)), self.variant)
        return ":".join(filter(None, parts))

    @property
    def span(self) -> Span:
        """What to point at for the entry as a whole."""
        return self.declared_at or (self.document.first_line if self.document else Source(self.path).span(0, 0))

    @property
    def size(self) -> Size:
        return Size(self.known_tokens, self.bound, self.basis)

    @property
    def is_fixed(self) -> bool:
        return self.when in (When.STARTUP, When.PROMPT)

    @property
    def is_unsent_memory(self) -> bool:
        """Claude never sees its text, whereas a skill that is not listed can still be typed."""
        return self.when is When.NEVER and self.kind in MEMORY_KINDS

    @property
    def is_open(self) -> bool:
        """Whether any amount more than `known_tokens` may arrive."""
        return self.bound in (Bound.OPEN_ENDED, Bound.UNKNOWN)

    @property
    def known_tokens(self) -> int:
        """For the part that is known to arrive, with the line break after it. Counted when first asked for."""
        if self.when is When.NEVER:
            return 0
        whole = (self.framed or self.text) if self.text else ""
        text = whole if self.certain is None else self.certain
        return self.recorded_tokens + (self.count(text) + 1 if text else 0)

    @property
    def most_tokens(self) -> int:
        """For the longest text that can be worked out. It is an upper bound unless the entry is open."""
        if self.when is When.NEVER or not (self.text or self.unseen_chars):
            return self.known_tokens
        unseen = self.recorded_tokens + round(self.unseen_chars / CHARS_PER_UNSEEN_TOKEN)
        return self.count(self.framed or self.text) + 1 + unseen

    @property
    def tokens(self) -> int | None:
        """None where nothing at all is known."""
        return self.known_tokens or (None if self.is_open else 0)

    @property
    def real_path(self) -> str:
        return self.document.path if self.document else self.path

    @property
    def root_path(self) -> str:
        """The real path of the file at the top of its import chain."""
        return self.chain[0].path if self.chain else self.real_path


def total(entries: Iterable[Entry]) -> int:
    return sum(entry.known_tokens for entry in entries)


def largest_first(entries: Iterable[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.known_tokens)


def never(kind: Kind, path: str, name: str, reason: str, cause: Cause, **fields: Any) -> Entry:
    return Entry(kind, When.NEVER, path, name, reason, cause=cause, **fields)
