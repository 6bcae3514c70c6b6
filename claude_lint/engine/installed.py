"""A quick look at the installed packages. Importing `importlib.metadata` alone would take a tenth of a run."""

import os
import sys
from contextlib import suppress
from functools import cache

ENTRY_POINT_GROUP = "claude_lint.rules"


@cache
def distributions() -> list[str]:
    """The metadata folders, whose names hold each package's version."""
    found = []
    for folder in sys.path:
        with suppress(OSError):
            found += [os.path.join(folder, n) for n in os.listdir(folder) if n.endswith((".dist-info", ".egg-info"))]
    return sorted(found)


@cache
def has_rule_plugins() -> bool:
    for folder in distributions():
        with suppress(OSError), open(os.path.join(folder, "entry_points.txt"), "rb") as file:
            if f"[{ENTRY_POINT_GROUP}]".encode() in file.read():
                return True
    return False
