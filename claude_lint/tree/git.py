"""Asking git, without letting the repository's own configuration run anything."""

import os
import shutil
import subprocess

from claude_lint.errors import LintError

TIMEOUT_SECONDS = 30
# The monitor and a partial clone's lazy fetch are the two ways in which a read can start a configured command.
_OVERRIDES = ("-c", "core.fsmonitor=false", "-c", "protocol.allow=never", "-c", "core.untrackedCache=false")
_ENVIRONMENT = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "", "GIT_OPTIONAL_LOCKS": "0", "LC_ALL": "C"}
# Set while a git hook runs, and wrong for any repository but the one being committed to.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitError(LintError):
    """Git is missing, or refused."""


def start(root: str, *arguments: str) -> "subprocess.Popen[bytes]":
    program = shutil.which("git", path=os.pathsep.join(_trusted_folders(root)))
    if program is None or not os.path.isabs(program):
        raise GitError("git is not installed")
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED}
    return subprocess.Popen(
        [program, "--no-pager", *_OVERRIDES, "-C", root, "--work-tree=.", *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env=environment | _ENVIRONMENT,
    )


def finish(process: "subprocess.Popen[bytes]") -> bytes:
    with process:
        try:
            output, complaint = process.communicate(timeout=TIMEOUT_SECONDS)
        except subprocess.TimeoutExpired:
            process.kill()
            raise GitError(f"git did not answer within {TIMEOUT_SECONDS} seconds") from None
    if process.returncode:
        raise GitError(complaint.decode(errors="replace").strip().partition("\n")[0] or "git failed")
    return output


def run(root: str, *arguments: str) -> bytes:
    return finish(start(root, *arguments))


def split_names(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _trusted_folders(root: str) -> list[str]:
    """The PATH, less the folders in which the project could have put a `git` of its own."""
    inside = os.path.join(os.path.normpath(root), "")
    return [
        folder for folder in os.get_exec_path() if os.path.isabs(folder) and not (folder + os.sep).startswith(inside)
    ]
