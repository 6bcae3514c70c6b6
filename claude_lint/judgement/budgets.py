"""The limits that a configuration sets, each beside the cost that it holds."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.config import Config, find_limit
from claude_lint.ledger import Entry, Survey
from claude_lint.ledger.entry import total
from claude_lint.ledger.survey import group_of
from claude_lint.project.origin import Scope
from claude_lint.source import Span
from claude_lint.tree import Tree

_HEADROOM_PERCENT = 10
_SMALLEST_BUDGET = 500


class Budget(NamedTuple):
    survey: Survey
    """From the starting folder that it holds for, without personal files."""
    group: str
    limit: int
    config: Config

    @property
    def entries(self) -> list[Entry]:
        return [entry for entry in self.survey.fixed if self._counts(entry)]

    @property
    def tokens(self) -> int:
        return total(self.entries)

    @property
    def name(self) -> str:
        cost = "the fixed cost" if self.group == "total" else f"the fixed cost of {self.group}"
        return cost if self.survey.folder == "." else f"{cost} in {self.survey.folder}/"

    @property
    def subject(self) -> str:
        return self.group if self.survey.folder == "." else f"{self.group} in {self.survey.folder}"

    @property
    def is_inherited(self) -> bool:
        """It was set for a folder further up, so this folder's cost is no reason to lower it."""
        return self._key != "." and self._key not in self.config.folder_budgets

    def span(self) -> Span | None:
        """Of the number in the configuration. None where it came from the command line."""
        source, folder = self.config.source, self._key if self._key in self.config.folder_budgets else None
        return find_limit(source, folder, self.group, self.limit) if source else None

    @property
    def _key(self) -> str:
        return folder_key(self.config, self.survey.tree, self.survey.folder)

    def _counts(self, entry: Entry) -> bool:
        is_from_plugin = entry.origin.scope is Scope.PLUGIN
        return self.group in ("total", group_of(entry.kind)) or (self.group == "plugins" and is_from_plugin)


def budgets_of(survey: Survey, config: Config) -> Iterator[Budget]:
    """The starting folder's. From the configuration's own folder, also those of every folder that it lists."""
    for group, limit in config.budget.items():
        yield Budget(survey.shared, group, limit, config)
    for key, folder in listed_folders(survey, config).items():
        if survey.shared.tree.is_folder(folder):
            own = Survey(survey.shared.tree, folder, *survey.ledger.choices)
            yield from (Budget(own, group, limit, config) for group, limit in config.folder_budgets[key].items())


def listed_folders(survey: Survey, config: Config) -> dict[str, str]:
    """Each key of `folder-budgets` with its folder, if the survey starts where the configuration is."""
    if folder_key(config, survey.tree, survey.folder) != ".":
        return {}
    return {key: survey.tree.join(survey.folder, key) for key in config.folder_budgets}


def folder_key(config: Config, tree: Tree, folder: str) -> str:
    """What the configuration calls a starting folder. Empty for one that is not below it."""
    path = config.source.path if config.source else ""
    return tree.relative(folder, tree.parent(path) if path and not tree.is_outside(path) else ".") or ""


def budget_for(tokens: int) -> int:
    """A round number a little above a cost."""
    return max(_SMALLEST_BUDGET, math.ceil(tokens * (100 + _HEADROOM_PERCENT) / 10_000) * 100)
