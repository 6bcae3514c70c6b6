"""Writing files so that no failure or interruption loses text."""

import os
import stat
import tempfile
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from claude_lint.errors import LintError
from claude_lint.source import Source
from claude_lint.tree import Tree
from claude_lint.tree.memory import Texts


def write_changes(tree: Tree, texts: Texts) -> None:
    originals = {path: tree.source(path).text for path in texts if tree.is_file(path)}
    changes = {path: text for path, text in texts.items() if text is not None or path in originals}
    write_files(tree.root, changes, originals)


def is_read_only(root: str, path: str) -> bool:
    """By its mode, which says what its owner wants even where we could write anyway."""
    with suppress(OSError):
        return not Path(root, path).stat().st_mode & stat.S_IWUSR
    return False


def write_files(root: str, texts: Texts, originals: Mapping[str, str]) -> None:
    """`originals` holds what each existing file said when it was read. Every other path must be new.

    All new content is on disk before any file is replaced.
    """
    with ExitStack() as leftovers, ExitStack() as undo:
        try:
            for path in texts:
                _check(root, path, originals.get(path))
            staged = {
                path: _stage(Path(root, path), text, leftovers) for path, text in texts.items() if text is not None
            }
            for path in in_safe_order(texts, originals):
                target = Path(root, path)
                _check(root, path, originals.get(path))
                if path in originals:
                    undo.pop_all()  # from here on, the new files may hold the only copy
                else:
                    target.touch(exist_ok=False)
                    undo.callback(_remove, target)
                    os.chmod(staged[path], stat.S_IMODE(target.stat().st_mode))
                if path in staged:
                    os.replace(staged[path], target)
                else:
                    target.unlink()
            undo.pop_all()
        except OSError as error:
            raise LintError(f"could not write the changes ({error.strerror or error}); no text was lost") from error


def in_safe_order(texts: Texts, originals: Mapping[str, str]) -> list[str]:
    """Files gain text before any loses it, so that a stop half-way loses nothing."""
    return sorted(texts, key=lambda path: _turn_of(texts[path], originals.get(path)))


def _turn_of(text: str | None, original: str | None) -> int:
    """New files, then those that only grow, then the others, and last those that go."""
    if original is None:
        return 0
    if text is None:
        return 3
    return 1 if set(original.splitlines()) <= set(text.splitlines()) else 2


def _check(root: str, path: str, original: str | None) -> None:
    target = Path(root, path)
    if target.resolve() != target or not target.is_relative_to(root):
        raise LintError(f"{path} is behind a symbolic link or outside the project, so it was not written")
    if is_read_only(root, path):
        raise LintError(f"{path} is read-only, so nothing was written")
    if original is None and target.exists():
        raise LintError(f"{path} already exists, so it was not written")
    if original is not None and Source.decode(path, target.read_bytes()).text != original:
        raise LintError(f"{path} changed after it was read, so it was not written; run again")


def _stage(target: Path, text: str, leftovers: ExitStack) -> Path:
    target.parent.mkdir(parents=True, exist_ok=True)
    descriptor, name = tempfile.mkstemp(prefix=".claude-lint-", suffix=".tmp", dir=target.parent)
    leftovers.callback(_remove, Path(name))
    with open(descriptor, "wb") as file:
        file.write(text.encode())
        file.flush()
        os.fsync(descriptor)
    if target.exists():
        status = target.stat()
        with suppress(AttributeError, PermissionError):  # only root can give a file away, and Windows cannot
            os.chown(name, status.st_uid, status.st_gid)
        os.chmod(name, stat.S_IMODE(status.st_mode))
    return Path(name)


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()
