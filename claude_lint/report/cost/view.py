"""The answer to one question about cost, ready for any output format."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from claude_lint.client.models import Price, nearest_price
from claude_lint.client.switches import Mode
from claude_lint.ledger import Survey
from claude_lint.ledger.entry import total
from claude_lint.ledger.features import Feature, switchable_features
from claude_lint.ledger.scenarios import after_compaction, subagent_entries, subagent_tool_cost
from claude_lint.project.origin import Origin
from claude_lint.report.places import local_path

_REQUESTS = 1_000


class Dollars(NamedTuple):
    """For 1,000 requests."""

    cached: float
    uncached: float
    priced_as: str


class CostView:
    def __init__(
        self,
        survey: Survey,
        prices: Mapping[str, Price],
        agent: str | None = None,
        compact: bool = False,
        mode: Mode = "interactive",
        only: Sequence[str] = (),
    ) -> None:
        """`only` are the paths that were named inside the project."""
        self.survey, self.prices, self.agent, self.mode = survey, prices, agent, mode
        self.ledger = ledger = survey.ledger
        self.path = local_path(survey.tree, survey.folder)
        self.touched = ledger.project.touched
        self.is_whole_ledger = not (agent or compact)
        self.shows_request = self.is_whole_ledger and not survey.is_plugin_folder
        """A plugin's author cannot know the model and settings of whoever installs it."""
        is_about_files = self.is_whole_ledger and not self.touched and all(map(survey.tree.is_file, only))
        self.files = only if is_about_files else ()
        """Those to show one by one. Any other question is about all of the project."""

        self.compaction = after_compaction(survey.counted) if compact else None
        self.tool_cost = subagent_tool_cost(survey.linted, agent) if agent else None
        if agent:
            self.entries = subagent_entries(survey.linted, agent)
        else:
            self.entries = self.compaction.restored if self.compaction else survey.entries
        self.fixed = [entry for entry in self.entries if entry.is_fixed]
        self.triggered = [entry for each in survey.counted for entry in each.triggered_by(self.touched)]
        self.client_entries = ledger.client_entries(mode) if self.is_whole_ledger else []
        """Only the main conversation's first request has been recorded."""

        self.fixed_tokens, self.client_tokens = total(self.fixed), total(self.client_entries)
        self.request_tokens = self.client_tokens + self.fixed_tokens

    @cached_property
    def features(self) -> list[Feature]:
        return switchable_features(self.ledger, self.mode) if self.shows_request else []

    @property
    def plugins(self) -> list[Origin]:
        """Those to show as a total each. A plugin that is the whole subject is shown part by part."""
        plugins = [plugin for ledger in self.survey.counted for plugin in ledger.tokens_by_plugin]
        is_subject = self.survey.is_plugin_folder and len(plugins) == 1
        return plugins if self.is_whole_ledger and not is_subject else []

    @property
    def dollars(self) -> Dollars:
        priced_as, price = nearest_price(self.ledger.model, self.prices)
        millions = self.fixed_tokens * _REQUESTS / 1e6
        return Dollars(millions * price.cache_read, millions * price.input, priced_as)
