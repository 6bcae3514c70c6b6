"""The way into the program. A run that the cache can replay ends here, before even click is imported."""

import os
from contextlib import suppress

from claude_lint.cli.output import deliver, wants_colour
from claude_lint.engine.cache import Cache
from claude_lint.errors import LintError
from claude_lint.tree.location import locate


def run(arguments: list[str]) -> int:
    cache = output = None
    # Whatever goes wrong here goes wrong again in the command, which reports it.
    with suppress(LintError, OSError, ValueError):
        cache = _cache_for(arguments)
        output = cache.load() if cache else None
    if output:
        return deliver(output)
    from claude_lint.cli.app import dispatch

    return dispatch(arguments, cache)


def _cache_for(arguments: list[str]) -> Cache | None:
    if "_CLAUDE_LINT_COMPLETE" in os.environ:
        return None
    # The arguments are not parsed yet, so any that names something on disk may be a project.
    locations = [locate(path) for path in (".", *arguments) if os.path.exists(path)]
    return Cache((arguments, locations, os.getcwd(), wants_colour(None)))
