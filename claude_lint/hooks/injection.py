"""The question that this package answers, and its answer."""

from enum import StrEnum
from typing import Literal, NamedTuple

from claude_lint.source import Span


class Invocation(NamedTuple):
    """One command hook, as the client would start it."""

    event: str
    command: str
    args: tuple[str, ...] | None = None
    """Where present, `command` is a program and no shell is used."""
    folder: str = "."
    """The working directory and $CLAUDE_PROJECT_DIR, as a tree path."""
    plugin_root: str | None = None
    is_async: bool = False
    env: tuple[tuple[str, str], ...] = ()
    """The variables that `env` in settings gives to hooks."""
    is_powershell: bool = False
    has_own_failure_policy: bool = False
    """`onFailure` or `asyncRewake` changes what its exit status does."""


class Bound(StrEnum):
    EXACT = "exact"
    AT_MOST = "at-most"
    OPEN_ENDED = "open-ended"
    UNKNOWN = "unknown"


class Loss(NamedTuple):
    """Text that is meant for the model, or a refusal, that does not get where it should."""

    reason: str
    remedy: str
    is_certain: bool
    """False where the text may be meant for a person, as plain stdout often is."""
    evidence: Span | None = None


class MissingInput(NamedTuple):
    name: str
    """`$VARIABLE`, `.field` or "an argument"."""
    remedy: str
    tools: tuple[str, ...] = ()
    """Where given, only the input of these tools is known to lack it."""
    evidence: Span | None = None


class BrokenScript(NamedTuple):
    path: str
    fault: Literal["missing", "not-executable", "crlf", "bom", "absolute"]


class Injection(NamedTuple):
    """What one run of a hook puts in the model's context."""

    bound: Bound = Bound.EXACT
    text: str = ""
    """The part that can be worked out, on the longest branch, trimmed and capped as the client would."""
    unseen_chars: int = 0
    """With AT_MOST: an allowance for short values that only a run would show, such as a date or `git log -5`."""
    channel: Literal["stdout", "context", "stderr"] = "stdout"
    uncapped_chars: int = 0
    """The length before the cap, where the cap cut it."""
    cause: str = ""
    """With OPEN_ENDED or UNKNOWN: the command or call responsible, such as `git diff`."""
    is_commonly_large: bool = False
    """With OPEN_ENDED: a diff, a log, an install, a test run or a recursive listing."""
    evidence: Span | None = None
    """The place in a script that prints most, or prints `cause`. None for an inline command."""
    scripts: tuple[str, ...] = ()
    """The repository's scripts that the command starts, sources or imports."""
    is_rare: bool = False
    """The text is the reason for a refusal, or for a failed check, which other runs do not send."""
    losses: tuple[Loss, ...] = ()
    toothless: Loss | None = None
    """Why a hook that means to block does not."""
    missing_inputs: tuple[MissingInput, ...] = ()
    broken_script: BrokenScript | None = None
    """Set only where the command certainly cannot start its script."""
