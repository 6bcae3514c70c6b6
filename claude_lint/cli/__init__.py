"""The command line: one module for each command. Heavy imports happen inside the commands."""

import atexit
import gc
import os
import sys
from contextlib import suppress

EXIT_FAILED = 1
EXIT_COULD_NOT_RUN = 2
_EXIT_INTERRUPTED = 130
_EXIT_PIPE_CLOSED = 141


def main() -> None:
    # A run is short and keeps nearly all that it builds, so looking for cycles only costs time.
    gc.set_threshold(200_000)
    status = None
    # To free it all would take a twentieth of the run. This handler comes first, so it runs after any other.
    atexit.register(lambda: None if status is None else os._exit(status))
    try:
        status = _run(sys.argv[1:])
        for stream in filter(None, (sys.stdout, sys.stderr)):
            with suppress(OSError):  # whoever wrote to it has reported that
                stream.flush()
    except KeyboardInterrupt:
        status = _EXIT_INTERRUPTED
    except BrokenPipeError:
        status = _EXIT_PIPE_CLOSED
    sys.exit(status)


def _run(arguments: list[str]) -> int:
    if arguments == ["after-edit"]:
        from claude_lint.cli.edit_hook import run_hook

        return run_hook()
    from claude_lint.cli.replay import run

    return run(arguments)
