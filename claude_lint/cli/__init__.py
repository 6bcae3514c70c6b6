"""The command line: one module for each command. Heavy imports happen inside the commands."""

import os
import sys

EXIT_FAILED = 1
EXIT_COULD_NOT_RUN = 2
_EXIT_INTERRUPTED = 130
_EXIT_PIPE_CLOSED = 141


def main() -> None:
    try:
        from claude_lint.cli.app import run

        sys.exit(run(sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(_EXIT_INTERRUPTED)
    except BrokenPipeError:
        # Python flushes stdout once more as it exits.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(_EXIT_PIPE_CLOSED)
