"""Results go to stdout or a file, always as UTF-8. Everything else goes to stderr."""

import os
import sys
from collections.abc import Iterable

from claude_lint.cli import EXIT_COULD_NOT_RUN
from claude_lint.engine.cache import Output
from claude_lint.errors import LintError
from claude_lint.report.terminal import Line, paint, printable


def wants_colour(output_file: str | None) -> bool:
    if output_file or os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (
        _understands_ansi() and goes_to_terminal(output_file) and os.environ.get("TERM") != "dumb"
    )


def goes_to_terminal(output_file: str | None) -> bool:
    return not output_file and bool(sys.stdout) and sys.stdout.isatty()


def _understands_ansi() -> bool:
    """An old Windows console shows the codes as text. rich knows how to ask it."""
    if sys.platform != "win32":
        return True
    from rich.console import detect_legacy_windows

    return not detect_legacy_windows()


def emit(content: str | Iterable[Line], output_file: str | None = None) -> None:
    text = content if isinstance(content, str) else paint(content, colour=wants_colour(output_file))
    # A file name that is not UTF-8 becomes `\udcff`, which is also its escape in JSON.
    data = text.encode("utf-8", "backslashreplace")
    try:
        if output_file:
            os.makedirs(os.path.dirname(output_file) or ".", exist_ok=True)
            with open(output_file, "wb") as file:
                file.write(data)
        elif sys.stdout is None:
            raise LintError("cannot write the output: standard output is closed")
        else:
            sys.stdout.buffer.write(data)
            sys.stdout.buffer.flush()
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LintError(f"cannot write {output_file or 'the output'}: {error.strerror}") from error


def notify(message: str) -> None:
    if sys.stderr:
        print(printable(message), file=sys.stderr)


def deliver(output: Output, output_file: str | None = None) -> int:
    """Returns the exit status."""
    try:
        emit(output.text, output_file)
    except LintError as error:
        notify(f"error: {error}")
        return EXIT_COULD_NOT_RUN
    for notice in output.notices:
        notify(notice)
    return output.status
