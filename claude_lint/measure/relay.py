"""Runs a server or a hook in its own place: `python relay.py INPUT COMMAND ARGUMENT...`.

The SDK buffers a line of any length, and leaves the children of a server that exits by itself. So this stands between
the two, as the leader of a process group that it ends when the program exits or our input closes, as it does even if
the linter is killed. The program reads the file INPUT, or with `-` our input. One line on stderr says why it stopped.
It is run by its path, and imports nothing from the package.
"""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from threading import Event, Thread

MISSING = "missing"
UNRUNNABLE = "unrunnable"
FLOODED = "flooded"
EXITED = "exited"

MAX_BYTES = 2 * 1024 * 1024
FAILURES = {
    MISSING: "its program was not found",
    UNRUNNABLE: "its program cannot be run",
    FLOODED: "it sent more than the limit of 2 MiB",
}

_GRACE_SECONDS = 1.0
_TERMINATE_SECONDS = 0.2


def arguments(command: list[str], input_file: str = "-") -> list[str]:
    """For Python."""
    return ["-I", "-S", __file__, input_file, *command]


def failure_in(report: str) -> str:
    word, _, status = report.partition(" ")
    return f"it exited with status {status}; run its command to see why" if word == EXITED else FAILURES.get(word, "")


def _report(*words: object) -> None:
    print(*words, file=sys.stderr, flush=True)


def _copy(source: int, sink: int, limit: int) -> bool:
    """Whether it passed the limit."""
    with suppress(OSError):
        while chunk := os.read(source, 65_536):
            if (limit := limit - len(chunk)) < 0:
                return True
            while chunk:
                chunk = chunk[os.write(sink, chunk) :]
    return False


def _relay(input_file: str, command: list[str]) -> None:
    name = shutil.which(command[0]) or command[0]  # on Windows, `npx` is `npx.cmd`
    given = subprocess.PIPE if input_file == "-" else os.open(input_file, os.O_RDONLY)
    try:
        # What a program says on stderr can hold secrets that only it knows.
        program = subprocess.Popen([name, *command[1:]], stdin=given, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL)
    except OSError as error:
        _report(MISSING if isinstance(error, FileNotFoundError) else UNRUNNABLE)
        return
    done = Event()

    def pass_input() -> None:
        _copy(0, program.stdin.fileno() if program.stdin else os.open(os.devnull, os.O_WRONLY), sys.maxsize)
        done.set()

    def pass_output() -> None:
        if program.stdout and _copy(program.stdout.fileno(), 1, MAX_BYTES):
            _report(FLOODED)
            done.set()

    Thread(target=pass_input, daemon=True).start()
    (output := Thread(target=pass_output, daemon=True)).start()
    while program.poll() is None and not done.wait(0.05):
        pass
    if program.stdin:
        program.stdin.close()
    with suppress(subprocess.TimeoutExpired):
        status = program.wait(_GRACE_SECONDS)
        output.join(_GRACE_SECONDS)
        _report(EXITED, status)
    _end(program)


def _end(program: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/f", "/t", "/pid", str(os.getpid())], capture_output=True)
    else:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        os.killpg(os.getpid(), signal.SIGTERM)
        time.sleep(_TERMINATE_SECONDS)
        program.kill()
        program.wait()
        os.killpg(os.getpid(), signal.SIGKILL)


if __name__ == "__main__":
    _relay(sys.argv[1], sys.argv[2:])
