"""The fewest vocabulary pieces that spell a string."""

import pkgutil
from functools import lru_cache

REMEMBERED = 100_000
"""Counts are shared between projects, which use mostly the same words."""

# Longer runs are tiled in slices, which costs a token at most for each cut and keeps the work linear.
_SLICE = 2048


class Vocabulary:
    def __init__(self, name: str) -> None:
        stored = pkgutil.get_data("claude_lint.tokens", f"{name}.vocab") or b""
        byte_prefixes, *shortest_first = stored.decode().split("\0")
        self._byte_prefixes = set(byte_prefixes.split())
        self._pieces = set(shortest_first)
        self._longest_from = {piece[:2]: len(piece) for piece in shortest_first}
        self.tokens = lru_cache(REMEMBERED)(self._tokens)

    def _tokens(self, run: str) -> int:
        if run in self._pieces:
            return 1
        if len(run) > _SLICE:
            return sum(self.tokens(run[start : start + _SLICE]) for start in range(0, len(run), _SLICE))
        return self._tokens_in_bytes(run) if len(run) == 1 else self._cheapest_tiling(run)

    def _cheapest_tiling(self, run: str) -> int:
        pieces, longest_from, size = self._pieces, self._longest_from, len(run)
        rest = [0] * (size + 1)
        for start in range(size - 1, -1, -1):
            best = rest[start + 1] + (1 if run[start] in pieces else self.tokens(run[start]))
            reach = start + longest_from.get(run[start : start + 2], 0)
            for end in range(start + 2, min(reach, size) + 1):
                if rest[end] + 1 < best and run[start:end] in pieces:
                    best = rest[end] + 1
            rest[start] = best
        return rest[0]

    def _tokens_in_bytes(self, character: str) -> int:
        """A known prefix of the character's UTF-8 is one token, and every other byte is one more."""
        data = character.encode()
        known = (size for size in range(len(data), 1, -1) if data[:size].hex() in self._byte_prefixes)
        return len(data) - next(known, 1) + 1
