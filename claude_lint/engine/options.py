"""What a caller can ask for. Nothing heavy is imported here, so that a cached run stays quick."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

Unsaved = Mapping[Any, str | bytes]
"""Each file's text by its path: a string or a path object, absolute or relative to the working directory."""


class Options(NamedTuple):
    """Each one overrides the project's configuration where it is set."""

    config_file: str | None = None
    isolated: bool = False
    user: bool = False
    model: str | None = None
    tokenizer: str | None = None
    select: Sequence[str] = ()
    extend_select: Sequence[str] = ()
    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()
    budget: int | None = None
    fail_on: str | None = None
    plugins: Sequence[str] = ()
    """Python files that hold rules. They are run."""
    use_baseline: bool = True
    staged: bool = False
    """Read what is being committed, from git's index."""
    tracked_only: bool = False
    """Read the working copies of the files in git's index, and no others. It is `staged` for a run that writes."""
    unsaved: Unsaved = {}
    """Text in place of what is on disk. The files need not exist."""
    policy_file: str | None = None
    """A configuration that goes under the project's own."""
