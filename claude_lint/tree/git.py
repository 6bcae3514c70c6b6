"""Asking git, without letting the repository's own configuration run anything."""

import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import IO, TypeVar

from claude_lint.errors import LintError

Answer = TypeVar("Answer")

TIMEOUT_SECONDS = 30
# The monitor and a partial clone's lazy fetch are the two ways in which a read can start a configured command.
_OVERRIDES = ("core.fsmonitor=false", "protocol.allow=never", "core.untrackedCache=false")
# By default, a walk through history keeps up to 96 MB of trees, and maps whole packs.
_MEMORY_LIMITS = ("core.deltaBaseCacheLimit=16m", "core.packedGitWindowSize=4m", "core.packedGitLimit=32m")
_ENVIRONMENT = {
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "",
    "GIT_OPTIONAL_LOCKS": "0",
    "LC_ALL": "C",
}
# Set while a git hook runs, and wrong for any repository or command but the one that started the hook.
_INHERITED = {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR"}
_INHERITED |= {f"GIT_{mode}_PATHSPECS" for mode in ("LITERAL", "GLOB", "NOGLOB", "ICASE")}


class GitError(LintError):
    """Git is missing, or refused."""


def start(root: str, *arguments: str, index: str = "", is_dialogue: bool = False) -> "subprocess.Popen[bytes]":
    """`index` is a file to use in place of the repository's own index."""
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    environment["GIT_FLUSH"] = "1" if is_dialogue else "0"
    settings = (word for setting in (*_OVERRIDES, *_MEMORY_LIMITS) for word in ("-c", setting))
    return subprocess.Popen(
        [_program(root), "--no-pager", *settings, "-C", root, "--work-tree=.", *arguments],
        stdin=subprocess.PIPE if is_dialogue else subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL if is_dialogue else subprocess.PIPE,
        env=environment | _ENVIRONMENT | ({"GIT_INDEX_FILE": index} if index else {}),
    )


def finish(process: "subprocess.Popen[bytes]") -> bytes:
    with process:
        try:
            output, complaint = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            raise GitError(f"git did not answer within {TIMEOUT_SECONDS} seconds") from None
    if process.returncode:
        # The later lines say what to do, such as the command that sets `safe.directory`.
        lines = (line.strip() for line in complaint.decode(errors="replace").splitlines())
        raise GitError(" ".join(filter(None, lines)).removeprefix("fatal: ") or "git failed")
    return output


def run(root: str, *arguments: str, index: str = "") -> bytes:
    return finish(start(root, *arguments, index=index))


def answer(root: str, *arguments: str) -> str:
    """Empty if git refuses."""
    try:
        return os.fsdecode(run(root, *arguments)).strip()
    except GitError:
        return ""


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


class Dialogue:
    """One process for any number of questions. It starts with the first, and ends with this object."""

    def __init__(self, root: str, *arguments: str) -> None:
        self._command = (root, *arguments)
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, question: bytes, read: Callable[[IO[bytes]], Answer]) -> Answer | None:
        """None if git gives up on the question, which `read` reports with an EOFError."""
        process = self._process = self._process or start(*self._command, is_dialogue=True)
        assert process.stdin and process.stdout
        try:
            process.stdin.write(question)
            process.stdin.flush()
            return read(process.stdout)
        except (OSError, EOFError):
            self.hang_up()
            return None

    def hang_up(self) -> None:
        process, self._process = self._process, None
        if process:
            with suppress(OSError), process:  # closes its pipes, and waits
                process.kill()  # it would never see the end of its input while a forked worker holds that open

    __del__ = hang_up


def _program(root: str) -> str:
    """Never a `git` of the project's own. On Windows, `shutil.which` would look in the working directory first."""
    inside = os.path.normcase(os.path.join(os.path.normpath(root), ""))
    for folder in os.get_exec_path():
        program = os.path.join(folder, "git.exe" if os.name == "nt" else "git")
        is_trusted = os.path.isabs(folder) and not os.path.normcase(os.path.normpath(program)).startswith(inside)
        if is_trusted and os.path.isfile(program) and os.access(program, os.X_OK):
            return program
    raise GitError("git is not installed")
