"""The answer to one question about cost, ready for any output format."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from claude_lint.client.models import Price
from claude_lint.ledger.compaction import Compaction, after_compaction
from claude_lint.ledger.entry import Entry, total
from claude_lint.ledger.ledger import Ledger
from claude_lint.ledger.meaning import Dollars, dollars
from claude_lint.ledger.subagent import subagent_entries
from claude_lint.ledger.survey import Survey


class Statement(NamedTuple):
    survey: Survey
    entries: list[Entry]
    prices: Mapping[str, Price]
    agent: str | None = None
    compaction: Compaction | None = None

    @classmethod
    def of(
        cls, survey: Survey, prices: Mapping[str, Price], agent: str | None = None, compact: bool = False
    ) -> "Statement":
        if agent:
            return cls(survey, subagent_entries([survey.ledger, *survey.plugins], agent), prices, agent)
        if compact:
            compaction = after_compaction(survey.counted)
            return cls(survey, compaction.restored, prices, compaction=compaction)
        return cls(survey, survey.entries, prices)

    @property
    def ledger(self) -> Ledger:
        return self.survey.ledger

    @property
    def is_whole_ledger(self) -> bool:
        return not (self.agent or self.compaction)

    @property
    def fixed(self) -> list[Entry]:
        return [entry for entry in self.entries if entry.is_fixed]

    @property
    def fixed_tokens(self) -> int:
        return total(self.fixed)

    @property
    def dollars(self) -> Dollars:
        return dollars(self.ledger, self.fixed_tokens, self.prices)

    @property
    def touched(self) -> Sequence[str]:
        return self.ledger.project.touched

    @property
    def triggered(self) -> list[Entry]:
        return [entry for ledger in self.survey.counted for entry in ledger.triggered_by(self.touched)]
