"""What a number of tokens means: room in the window, money, and where work adds most."""

from collections.abc import Mapping
from itertools import filterfalse, islice
from typing import NamedTuple

from claude_lint.client.models import Price, nearest_price
from claude_lint.client.settings import AUTO_COMPACT_MIN, AUTO_COMPACT_VARIABLE
from claude_lint.ledger.entry import Entry, When, total
from claude_lint.ledger.ledger import Ledger
from claude_lint.project.settings import read_compact_variable
from claude_lint.regexes import deferred

REQUESTS = 1_000
_PLACES_TRIED = 40
_CONFIGURATION = deferred(r"(?:^|/)(?:\.|CLAUDE\.|AGENTS\.)")


class Dollars(NamedTuple):
    """For 1,000 requests."""

    cached: float
    uncached: float
    priced_as: str


class Place(NamedTuple):
    path: str
    entries: list[Entry]

    @property
    def tokens(self) -> int:
        return total(self.entries)


def dollars(ledger: Ledger, tokens: int, prices: Mapping[str, Price]) -> Dollars:
    priced_as, price = nearest_price(ledger.model, prices)
    millions = tokens * REQUESTS / 1e6
    return Dollars(millions * price.cache_read, millions * price.input, priced_as)


def auto_compact_window(ledger: Ledger) -> int:
    """The model's own window, unless the settings ask for a smaller one."""
    settings = ledger.project.settings
    if reading := read_compact_variable(settings.variable(AUTO_COMPACT_VARIABLE)):
        return min(reading[1], ledger.model.window)
    asked = (settings.get(*keys, "autoCompactWindow").number for keys in (("modelSettings", ledger.model.id), ()))
    window = next((tokens for tokens in asked if tokens and tokens >= AUTO_COMPACT_MIN), ledger.model.window)
    return int(min(window, ledger.model.window))


def costliest_places(ledger: Ledger, limit: int = 5) -> list[Place]:
    """Files that bring in most when Claude reads them. One stands for all that bring in the same."""
    waiting = sorted((e for e in ledger.entries if e.when is When.TOUCH), key=lambda entry: -entry.known_tokens)
    samples = dict.fromkeys(path for entry in waiting[:_PLACES_TRIED] for path in _samples(ledger, entry))
    places: dict[frozenset[Entry], Place] = {}
    for path in samples:
        entries = [entry for entry in ledger.triggered_by([path]) if entry.when is When.TOUCH]
        places.setdefault(frozenset(entries), Place(path, entries))
    widest = [place for key, place in places.items() if key and not any(key < other for other in places)]
    return sorted(widest, key=lambda place: -place.tokens)[:limit]


def _samples(ledger: Ledger, entry: Entry) -> list[str]:
    patterns = [pattern.text for pattern in entry.document.patterns] if entry.document else []
    files = ledger.project.files
    sources = [files.matching(pattern, entry.base) for pattern in patterns[:3]] or [
        files.containing(f"\0{entry.base}/")
    ]
    return [path for source in sources for path in islice(filterfalse(_CONFIGURATION.search, source), 1)]
