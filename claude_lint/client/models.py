"""Models: their aliases, windows, vocabularies and prices."""

from collections.abc import Mapping
from typing import NamedTuple

from claude_lint.regexes import deferred

DEFAULT_MODEL = "claude-opus-5-6"
ALIASES = {
    **dict.fromkeys(("default", "opus", "best"), DEFAULT_MODEL),
    **dict.fromkeys(("sonnet", "opusplan"), "claude-sonnet-5-6"),
    "haiku": "claude-haiku-5-5",
    "fable": "claude-fable-5-2",
}
STANDARD_WINDOW = 200_000
LONG_WINDOW = 1_000_000
FIRST_CURRENT_VERSION = 4.7
"""From this version on, models have the newer vocabulary and the long window."""
EARLY_WINDOW = 400_000
_COMPACTING_EARLY = {"opus": (4.7, 5.5, 5.6), "sonnet": (5.5, 5.6), "fable": (5.2,)}
"""These versions have the long window, but by default compact as if it were EARLY_WINDOW."""
TOKENIZERS = ("claude", "claude-legacy", "cl100k_base", "o200k_base")

_NAME = deferred(r"(?:(\d)(?:-(\d))?-)?(opus|sonnet|haiku|fable|mythos)(?:-(\d)(?:[-.](\d))?(?!\d))?")


class Price(NamedTuple):
    """US dollars for a million tokens."""

    input: float
    cache_read: float


PRICES_DATE = "2026-12-25"
PRICES = {
    "claude-fable-5-2": Price(8, 0.20),
    "claude-fable-5-1": Price(10, 0.25),
    "claude-fable-5": Price(10, 1),
    "claude-opus-5-5": Price(4, 0.20),
    "claude-opus-5": Price(5, 0.50),
    "claude-opus-4-8": Price(5, 0.50),
    "claude-opus-4-7": Price(5, 0.50),
    "claude-opus-4-6": Price(5, 0.50),
    "claude-opus-4-1": Price(15, 1.50),
    "claude-sonnet-5-5": Price(2, 0.10),
    "claude-sonnet-5": Price(2, 0.20),
    "claude-sonnet-4-6": Price(3, 0.30),
    "claude-haiku-5-5": Price(0.10, 0.01),
    "claude-haiku-4-5": Price(1, 0.10),
}
LONG_PROMPT_FACTORS = {"claude-haiku-5-5": (100_000, 5)}
"""Past this many tokens, the whole request costs this many times as much."""
FAST_MODE_FACTOR = 2
OUTPUT_FACTOR = 5
CACHE_WRITE_FACTOR, LONG_CACHE_WRITE_FACTOR = 1.25, 2.0
"""Times the price of input, for a cache that lasts five minutes and one that lasts an hour."""


class Model(NamedTuple):
    id: str
    family: str
    version: float
    window: int
    is_known: bool

    @property
    def is_legacy(self) -> bool:
        return self.version < FIRST_CURRENT_VERSION

    @property
    def compact_window(self) -> int:
        """What `autoCompactWindow` is, where nothing sets it."""
        is_early = self.version in _COMPACTING_EARLY.get(self.family, ())
        return min(self.window, EARLY_WINDOW) if is_early else self.window

    @property
    def tokenizer(self) -> str:
        return "claude-legacy" if self.is_legacy else "claude"

    @property
    def chars_per_token(self) -> int:
        """The client's own rule of thumb, by which it sizes the skill listing."""
        return 4 if self.is_legacy else 3


def find_model(name: str) -> Model:
    """An alias, or an id in any provider's spelling. The client treats other names like its default."""
    bare = name.strip().lower().removesuffix("[1m]")
    identifier = ALIASES.get(bare, bare)
    match = _NAME.search(identifier)
    if not match or not (match[1] or match[4]):
        return find_model(DEFAULT_MODEL)._replace(id=name, is_known=False)
    version = float(f"{match[1] or match[4]}.{match[2] or match[5] or 0}")
    is_long = version >= FIRST_CURRENT_VERSION or name.lower().endswith("[1m]")
    family = "fable" if match[3] == "mythos" else match[3]  # one model under two names
    return Model(identifier, family, version, LONG_WINDOW if is_long else STANDARD_WINDOW, is_known=True)


def nearest_price(model: Model, overrides: Mapping[str, Price]) -> tuple[str, Price]:
    """The price of the model, or else of its nearest relative, with the id that the price belongs to."""
    prices = {**PRICES, **{find_model(name).id: price for name, price in overrides.items()}}

    def distance(name: str) -> tuple[bool, bool, bool, float]:
        other = find_model(name)
        return name != model.id, not other.is_known, other.family != model.family, abs(other.version - model.version)

    nearest = min(prices, key=distance)
    return nearest, prices[nearest]
