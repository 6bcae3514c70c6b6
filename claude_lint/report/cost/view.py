"""The answer to one question about cost, ready for any output format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from claude_lint.client.models import Price, nearest_price
from claude_lint.client.switches import Mode
from claude_lint.ledger import Entry, Ledger, Survey
from claude_lint.ledger.entry import total
from claude_lint.ledger.features import Feature, switchable_features
from claude_lint.ledger.scenarios import Compaction, ToolCost, after_compaction, subagent_entries, subagent_tool_cost
from claude_lint.project.origin import Origin
from claude_lint.report.places import local_path

_REQUESTS = 1_000


class Dollars(NamedTuple):
    """For 1,000 requests."""

    cached: float
    uncached: float
    priced_as: str


@dataclass(frozen=True)
class CostView:
    survey: Survey
    prices: Mapping[str, Price]
    agent: str | None
    is_after_compaction: bool
    mode: Mode
    files: Sequence[str]
    """Those to show one by one."""

    @classmethod
    def of(
        cls,
        survey: Survey,
        prices: Mapping[str, Price],
        agent: str | None = None,
        compact: bool = False,
        mode: Mode = "interactive",
        only: Sequence[str] = (),
    ) -> "CostView":
        """`only` are the paths that were named inside the project. Any other question is about all of it."""
        is_about_files = all(map(survey.tree.is_file, only)) and not (agent or compact or survey.ledger.project.touched)
        return cls(survey, prices, agent, compact, mode, only if is_about_files else ())

    @cached_property
    def compaction(self) -> Compaction | None:
        return after_compaction(self.survey.counted) if self.is_after_compaction else None

    @cached_property
    def entries(self) -> list[Entry]:
        if self.agent:
            return subagent_entries(self.survey.linted, self.agent)
        return self.compaction.restored if self.compaction else self.survey.entries

    @cached_property
    def tool_cost(self) -> ToolCost | None:
        return subagent_tool_cost(self.survey.linted, self.agent) if self.agent else None

    @cached_property
    def features(self) -> list[Feature]:
        return switchable_features(self.ledger, self.mode) if self.shows_request else []

    @cached_property
    def client_entries(self) -> list[Entry]:
        """Only the main conversation's first request has been recorded."""
        return self.ledger.client_entries(self.mode) if self.is_whole_ledger else []

    @property
    def client_tokens(self) -> int:
        return total(self.client_entries)

    @property
    def request_tokens(self) -> int:
        return self.client_tokens + self.fixed_tokens

    @property
    def shows_request(self) -> bool:
        """A plugin's author cannot know the model and settings of whoever installs it."""
        return self.is_whole_ledger and not self.survey.is_plugin_folder

    @property
    def plugins(self) -> list[Origin]:
        """Those to show as a total each. A plugin that is the whole subject is shown part by part."""
        plugins = [plugin for ledger in self.survey.counted for plugin in ledger.tokens_by_plugin]
        is_subject = self.survey.is_plugin_folder and len(plugins) == 1
        return plugins if self.is_whole_ledger and not is_subject else []

    @property
    def path(self) -> str:
        return local_path(self.survey.tree, self.survey.folder)

    @property
    def ledger(self) -> Ledger:
        return self.survey.ledger

    @property
    def is_whole_ledger(self) -> bool:
        return not (self.agent or self.is_after_compaction)

    @property
    def fixed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_fixed]

    @property
    def fixed_tokens(self) -> int:
        return total(self.fixed)

    @property
    def dollars(self) -> Dollars:
        priced_as, price = nearest_price(self.ledger.model, self.prices)
        millions = self.fixed_tokens * _REQUESTS / 1e6
        return Dollars(millions * price.cache_read, millions * price.input, priced_as)

    @property
    def touched(self) -> Sequence[str]:
        return self.ledger.project.touched

    @property
    def triggered(self) -> list[Entry]:
        return [entry for ledger in self.survey.counted for entry in ledger.triggered_by(self.touched)]
