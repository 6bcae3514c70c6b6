"""The question that this package answers, and its answer."""

from enum import StrEnum
from typing import Literal, NamedTuple

from claude_lint.source import Span

Channel = Literal["stdout", "context", "stderr"]


class Invocation(NamedTuple):
    """One command hook, as Claude Code would start it."""

    event: str
    command: str
    args: tuple[str, ...] | None = None
    """Where present, `command` is a program and no shell is used."""
    folder: str = "."
    """The working directory and $CLAUDE_PROJECT_DIR, as a tree path."""
    plugin_root: str | None = None
    """A plugin's folder, or a skill's."""
    is_async: bool = False
    env: tuple[tuple[str, str], ...] = ()
    """The variables that `env` in settings gives to hooks."""
    is_powershell: bool = False
    has_own_failure_policy: bool = False
    """`onFailure` or `asyncRewake` changes what its exit status does."""
    is_in_plugin: bool = False


class Bound(StrEnum):
    EXACT = "exact"
    AT_MOST = "at-most"
    OPEN_ENDED = "open-ended"
    UNKNOWN = "unknown"


class Fault(NamedTuple):
    reason: str
    remedy: str
    evidence: Span | None = None
    is_certain: bool = True
    """False for lost text that may be meant for a person, as plain stdout often is."""


class MissingInput(NamedTuple):
    name: str
    """`$VARIABLE`, `.field` or "an argument"."""
    remedy: str
    tools: tuple[str, ...] = ()
    """Where given, only the input of these tools is known to lack it."""
    evidence: Span | None = None


class BrokenScript(NamedTuple):
    path: str
    fault: Literal["missing", "not-executable", "crlf", "bom", "absolute", "personal", "beside"]


class Injection(NamedTuple):
    """What one run of a hook puts in the model's context."""

    bound: Bound = Bound.EXACT
    text: str = ""
    """The most that can be worked out, trimmed and capped as Claude Code would."""
    certain: str = ""
    """The part that arrives in every ordinary run."""
    unseen_chars: int = 0
    """An allowance for short values that only a run would show, such as a date or `git log -5`."""
    channel: Channel = "stdout"
    uncapped_chars: int = 0
    """The length before the cap, where the cap cut it."""
    cause: str = ""
    """With OPEN_ENDED or UNKNOWN: the command or call responsible, such as `git diff`."""
    is_commonly_large: bool = False
    """With OPEN_ENDED: a diff, a log, an install, a test run or a recursive listing."""
    evidence: Span | None = None
    """The place in a script that prints most, or prints `cause`. None for an inline command."""
    is_rare: bool = False
    """The text is the reason for a refusal, or for a failed check, which other runs do not send."""
    scripts: tuple[str, ...] = ()
    """The repository's scripts that the command starts, sources or imports."""
    printed_files: tuple[str, ...] = ()
    """The other files that it reads."""
    loss: Fault | None = None
    """Why text that is meant for the model does not reach it."""
    toothless: Fault | None = None
    """Why a hook that means to block does not."""
    loop: Fault | None = None
    """Why a hook may keep Claude from ever stopping."""
    missing_inputs: tuple[MissingInput, ...] = ()
    broken_script: BrokenScript | None = None
    """Set only where the command certainly cannot start its script."""
    relative_paths: tuple[str, ...] = ()
    """The scripts that the command names from the current folder, as it writes them."""
