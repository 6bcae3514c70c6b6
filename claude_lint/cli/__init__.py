"""The command line: one module for each command. Heavy imports happen inside the commands."""

import gc
import os
import sys

EXIT_FAILED = 1
EXIT_COULD_NOT_RUN = 2
_EXIT_INTERRUPTED = 130
_EXIT_PIPE_CLOSED = 141


def main() -> None:
    # A run is short and keeps nearly all that it builds, so looking for cycles only costs time.
    gc.set_threshold(200_000)
    try:
        status = _run(sys.argv[1:])
        gc.freeze()
        sys.exit(status)
    except KeyboardInterrupt:
        sys.exit(_EXIT_INTERRUPTED)
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_EXIT_PIPE_CLOSED)


def _run(arguments: list[str]) -> int:
    if arguments == ["after-edit"]:
        from claude_lint.cli.edit_hook import run_hook

        return run_hook()
    from claude_lint.cli.replay import run

    return run(arguments)
