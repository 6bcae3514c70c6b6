"""Which rules run, where, and how severely, under one configuration."""

from collections.abc import Iterable, Sequence

from claude_lint.config import Config
from claude_lint.errors import LintError
from claude_lint.finding import Severity
from claude_lint.rule import Rule, selects
from claude_lint.syntax.patterns import PathScope
from claude_lint.tree import Tree
from claude_lint.wording import did_you_mean

_EXACT = 100


def unknown_rule(word: str, rules: Sequence[Rule]) -> str:
    guess = did_you_mean(word, (known for rule in rules for known in (rule.name, rule.code)))
    return f"unknown rule `{word}`{guess or '; `claude-lint rule` lists them'}"


class Selection:
    def __init__(self, rules: Sequence[Rule], config: Config, tree: Tree) -> None:
        self.known = rules
        self._tree = tree
        self._source = config.source
        is_own = config.source is not None and not tree.is_outside(config.source.path)
        self._base = tree.parent(config.source.path) if config.source and is_own else "."
        selected, ignored = self._closeness(config.select), self._closeness(config.ignore)
        # As in ruff, the more specific selector wins, and `ignore` wins a tie.
        self.rules = [rule for rule in rules if selected.get(rule.name, -1) > ignored.get(rule.name, -1)]
        by_closeness = sorted(config.severity, key=lambda selector: max(self._closeness([selector]).values()))
        self.severities = {
            name: Severity(config.severity[key]) for key in by_closeness for name in self._closeness([key])
        }
        self.thresholds = {key: value for rule in rules for key, value in rule.thresholds.items()}
        for key, value in config.thresholds.items():
            if key not in self.thresholds:
                guess = did_you_mean(key, self.thresholds)
                raise LintError(f"unknown threshold `{key}`{guess or '; see `claude-lint rule`'}")
            self.thresholds[key] = value
        self._excluded = PathScope(_as_in_gitignore(config.exclude))
        self._per_file = [
            (PathScope(_as_in_gitignore([pattern])), self._closeness(selectors))
            for pattern, selectors in config.per_file_ignores.items()
        ]

    def names_for(self, selector: str) -> list[str]:
        return [rule.name for rule in self.known if selects(selector, rule.name, rule.code)]

    def is_ignored(self, rule: str, path: str) -> bool:
        relative = self._tree.relative(path, self._base)
        scopes = [self._excluded, *(scope for scope, names in self._per_file if rule in names)]
        return relative is not None and any(scope.matches(relative) for scope in scopes)

    def _closeness(self, selectors: Iterable[str]) -> dict[str, int]:
        """For each rule that the selectors name, how specifically."""
        found: dict[str, int] = {}
        for selector in selectors:
            if not (names := self.names_for(selector)):
                origin = f"{self._source.path}: " if self._source and selector in self._source.text else ""
                raise LintError(origin + unknown_rule(selector, self.known))
            is_exact = any(selector in (rule.name, rule.code) for rule in self.known)
            closeness = _EXACT if is_exact else 0 if selector == "ALL" else len(selector)
            found |= {name: max(closeness, found.get(name, 0)) for name in names}
        return found


def _as_in_gitignore(patterns: Iterable[str]) -> list[str]:
    """In our own configuration `./x` works and `x/**` is anchored, unlike in the client's patterns."""
    return [
        ("/" + pattern[2:] if pattern.startswith("./") else pattern) + ("/*" if pattern.endswith("/**") else "")
        for pattern in patterns
    ]
