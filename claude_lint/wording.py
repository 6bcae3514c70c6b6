"""Small helpers for messages."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Sequence[str], limit: int = 3, last: str = "and") -> str:
    """`a, b and c`, or `a, b, c and 4 more`."""
    shown = [*items[:limit], f"{len(items) - limit} more"] if len(items) > limit else list(items)
    return f"{', '.join(shown[:-1])} {last} {shown[-1]}" if len(shown) > 1 else "".join(shown)


def quoted(text: str, limit: int = 60) -> str:
    """Someone's text as a short code span."""
    line = " ".join(text.replace("`", "").split())
    return f"`{shortened(line, limit)}`"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def near_miss(word: str, known: Iterable[str]) -> str | None:
    """The known name that `word` misspells, by case, separators or one slip. A merely new name has none."""
    if word in (names := list(known)):
        return None
    wanted, folded = _fold(word), {_fold(name): name for name in names}
    slips = (
        name for key, name in folded.items() if _is_one_slip(wanted, key) and (len(key) > 4 or set(wanted) == set(key))
    )
    return folded.get(wanted) or next(slips, None)


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A sentence to append where `word` is certainly wrong, so that a looser guess does no harm."""
    from difflib import get_close_matches

    by_lower_case = {name.lower(): name for name in known}
    guesses = get_close_matches(word[:100].lower(), by_lower_case, n=1)
    return f"; did you mean `{by_lower_case[guesses[0]]}`?" if guesses else ""


@lru_cache(4096)
def _fold(name: str) -> str:
    return re.sub(r"[-_\s]", "", name).lower()


def _is_one_slip(a: str, b: str) -> bool:
    """One character added, dropped or changed, or two neighbours swapped."""
    same = next((i for i, (x, y) in enumerate(zip(a, b, strict=False)) if x != y), min(len(a), len(b)))
    a, b = a[same:], b[same:]
    return a[1:] in (b, b[1:]) or a == b[1:] or (a[:2] == b[1::-1] and a[2:] == b[2:])
