"""What a text's bytes say about its tokens, which are slow to count."""

from collections.abc import Iterable

_FEWEST_BYTES_PER_TOKEN = 2
"""The densest real instructions come to that, in any script. Most take a third more."""


def may_pass(tokens: float, texts: Iterable[str]) -> bool:
    return sum(len(text.encode(errors="replace")) for text in texts) > tokens * _FEWEST_BYTES_PER_TOKEN
