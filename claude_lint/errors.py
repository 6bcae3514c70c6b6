"""The two ways in which things go wrong: the run cannot go on, or one file cannot be used."""


class LintError(Exception):
    """The run cannot go on. The message is one line that says what to do."""


class UnreadableError(Exception):
    """One file cannot be read, or is past a limit. The message completes "the file ..."."""


def reason_for(error: Exception) -> str:
    """What to tell the user of an error that ended a run."""
    if isinstance(error, LintError):
        return str(error)
    return f"this is a bug in claude-lint ({error!r}); CLAUDE_LINT_DEBUG=1 shows where"
