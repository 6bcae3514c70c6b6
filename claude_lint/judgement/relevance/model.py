"""A logistic regression with two outputs. scripts/fit_relevance.py fits the weights."""

import json
import math
from collections.abc import Mapping, Sequence
from functools import cache
from pkgutil import get_data
from typing import NamedTuple

from claude_lint.judgement.relevance.features import Features, features_of
from claude_lint.ledger.passages import Passage

BIAS = "bias"


class Relevance(NamedTuple):
    leaving: Mapping[str, float]
    scoping: Mapping[str, float]

    def can_leave(self, passages: Sequence[Passage]) -> float:
        """The probability that a careful maintainer would move them out of the startup text."""
        # They are judged together and one by one, since a part that must stay holds the rest back.
        chances = (len(each.span.text) * _probability(self.leaving, features_of([each])) for each in passages)
        apart = sum(chances) / sum(len(each.span.text) for each in passages)
        return (apart + _probability(self.leaving, features_of(passages))) / 2 if passages[1:] else apart

    def concerns_few_files(self, passages: Sequence[Passage]) -> float:
        """The probability that they matter only for files that a pattern can name."""
        return _probability(self.scoping, features_of(passages))


@cache
def shipped() -> Relevance:
    return Relevance(**json.loads(get_data(__name__, "weights.json") or b""))


def _probability(weights: Mapping[str, float], features: Features) -> float:
    score = weights[BIAS] + sum(value * weights[name] for name, value in features.items() if name in weights)
    return (1 + math.tanh(score / 2)) / 2
