"""Writing to the linter's cache folder. `after-edit` needs this after every edit, so it imports next to nothing."""

import os
from contextlib import suppress


def lies_in(path: str, folder: str) -> bool:
    return os.path.join(path, "").startswith(os.path.join(os.path.normpath(folder), ""))


def store(path: str, data: bytes, *, keep: int) -> None:
    """Write it whole or not at all, and keep only the newest files of its kind. A failure only costs time."""
    folder, name = os.path.split(path)
    staged = f"{path}.{os.getpid()}"
    with suppress(OSError):
        for each in (os.path.dirname(folder), folder):
            os.makedirs(each, mode=0o700, exist_ok=True)
        with open(staged, "wb") as file:
            file.write(data)
        os.replace(staged, path)
        own = [entry for entry in os.scandir(folder) if entry.name.find(".json") == name.find(".json")]
        for entry in sorted(own, key=lambda entry: -entry.stat().st_mtime_ns)[keep:]:
            os.unlink(entry)
