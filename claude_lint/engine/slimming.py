"""`slim` under a project's configuration."""

from collections.abc import Callable
from operator import attrgetter

from claude_lint.config import Config
from claude_lint.engine.registry import built_in_rules
from claude_lint.engine.selection import Selection
from claude_lint.errors import LintError
from claude_lint.ledger import Ledger
from claude_lint.slim.outcome import Slimming, propose
from claude_lint.slim.pins import Limits
from claude_lint.tree.location import find_home


def proposal_for(ledger: Ledger, config: Config, is_wanted: Callable[[str], bool] = lambda _: True) -> Slimming:
    rules = [rule for rule in built_in_rules() if rule.offers_moves]
    pinning = frozenset(
        word
        for rule in rules
        for word in ("ALL", rule.name, *(rule.code[:end] for end in range(1, len(rule.code) + 1)))
    )
    # The other selectors may name a plugin's rules, which are not loaded here.
    ignores = {pattern: [*pinning.intersection(selectors)] for pattern, selectors in config.per_file_ignores.items()}
    selection = Selection(
        rules, Config(exclude=config.exclude, per_file_ignores=ignores, source=config.source), ledger.project.tree
    )
    is_the_users_own = _is_the_users_own(ledger)
    excluded = {
        entry.real_path
        for entry in filter(attrgetter("is_fixed"), ledger.memory.entries)
        if not any(map(is_wanted, (entry.real_path, *(link.path for link in entry.chain))))
        or any(selection.is_ignored(rule.name, entry.real_path) for rule in rules)
        or is_the_users_own
    }
    return propose(ledger, Limits(frozenset(excluded), pinning))


def _is_the_users_own(ledger: Ledger) -> bool:
    """Its memory loads in every project, where a pointer into this folder would lead nowhere."""
    home = find_home()
    return ledger.project.tree.absolute(ledger.project.folder) in (home.path, home.config)


def require_a_project(ledger: Ledger) -> None:
    if _is_the_users_own(ledger):
        raise LintError(
            "your own memory loads in every project, where a pointer from it would lead nowhere; "
            "make a skill in ~/.claude/skills of what you seldom need"
        )
