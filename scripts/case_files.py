"""The format of the cases under fixtures/, for the tests and for the script that records them."""

import json
import re
from base64 import b64decode
from pathlib import Path
from typing import Any

Case = dict[str, Any]


def read_cases(path: Path) -> list[Case]:
    with path.open(encoding="utf-8", newline="\n") as lines:
        return [json.loads(line) for line in lines]


def write_files(folder: Path, files: dict[str, Any]) -> Path:
    """A file is its text, or an object with `text`, `base64` or `symlink`, and perhaps `executable`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        match content:
            case {"symlink": target}:
                path.symlink_to(target)
            case {"base64": data}:
                path.write_bytes(b64decode(data))
            case bytes(data):
                path.write_bytes(data)
            case {"text": text} | str(text):
                path.write_bytes(text.encode())
        if isinstance(content, dict) and content.get("executable"):
            path.chmod(0o755)
    return folder


def markers_in(text: str) -> set[str]:
    """Words such as MK_BODY, which show which part of which file arrived."""
    return set(re.findall(r"MK(?:_[A-Z0-9]+)+", text))
