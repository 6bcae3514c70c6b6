"""What a limit on growth must count besides the fixed cost."""

from collections import Counter
from collections.abc import Callable
from itertools import filterfalse, islice

from claude_lint.ledger.entry import MEMORY_KINDS, Entry, Kind, When, total
from claude_lint.ledger.survey import Survey

_NEARLY_ALL = 0.8
_FILES_SAMPLED = 200


def nearly_fixed(survey: Survey) -> list[Entry]:
    """On demand in name, but work on nearly any file brings them in."""
    tree = survey.tree
    below = filter(None, (tree.relative(path, survey.folder) for path in tree.inventory.files))
    names = [name for name in below if not (name.startswith(".") or name.endswith(("CLAUDE.md", "AGENTS.md")))]
    # With nothing but configuration in the project, files of no particular kind stand in.
    sample = [tree.join(survey.folder, name) for name in names[:: len(names) // _FILES_SAMPLED + 1] or ["a.a", "a/b.b"]]
    waiting = (entry for entry in survey.entries if entry.when is When.TOUCH and entry.kind in MEMORY_KINDS)
    return [entry for entry in waiting if entry.trigger and _fires_for_most(entry.trigger, sample)]


def _fires_for_most(trigger: Callable[[str], bool], sample: list[str]) -> bool:
    misses = islice(filterfalse(trigger, sample), int(len(sample) * (1 - _NEARLY_ALL)), None)
    return next(misses, None) is None


def growth_on_nearly_every_file(before: Survey, after: Survey) -> int:
    """Of the rules that changed. One that more files merely came to match is not the change's doing."""
    old, new = ({(e.path, e.condition, e.text): e for e in survey.entries} for survey in (before, after))
    gone, come = ({own[key] for key in own.keys() - other.keys()} for own, other in ((old, new), (new, old)))
    if not any(entry.when is When.TOUCH for entry in (*gone, *come)):
        return 0
    return total(come.intersection(nearly_fixed(after))) - total(gone.intersection(nearly_fixed(before)))


def new_unknowns(before: Survey, after: Survey) -> list[Entry]:
    """What now loads on every request at a size that cannot be known. To edit such a hook is not to add one."""
    old, new = ([entry for entry in survey.fixed if entry.is_open] for survey in (before, after))
    known = {(entry.kind, entry.name) for entry in old}
    old_hooks, new_hooks = (Counter(entry.when for entry in side if entry.kind is Kind.HOOK) for side in (old, new))
    unseen = (entry for entry in new if (entry.kind, entry.name) not in known)
    return [entry for entry in unseen if entry.kind is not Kind.HOOK or entry.when in new_hooks - old_hooks]
