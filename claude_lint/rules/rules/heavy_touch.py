from collections.abc import Iterator

from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.sizes import may_pass
from claude_lint.ledger import Entry
from claude_lint.ledger.entry import MEMORY_KINDS, When, largest_first, total
from claude_lint.ledger.scenarios import costliest, widest_places
from claude_lint.rule import Context, Rule
from claude_lint.wording import plural

_CLEARLY_OVER = 1.1
_HALF = "".join(f"- Keep table {number} in step with its index.\n" for number in range(700))


def _scoped(pattern: str) -> str:
    return f'---\npaths: ["{pattern}"]\n---\n{_HALF}'


class HeavyTouch(Rule):
    """Reading one ordinary file brings in a great deal of scoped rules and nested memory.

    None of it is in the fixed cost. But it all arrives when Claude first reads such a file, whatever the task,
    and is sent with every request from then on. Narrow the widest `paths`, and move reference material into
    documents that the rules point to. `claude-lint cost --touch FILE` lists what arrives.

    Files that share their largest part get one finding, for the most expensive of them. At most a tenth over the
    limit, it is a note.
    """

    name = "heavy-touch"
    code = "RUL005"
    merges_by_advice = True
    thresholds = {"touch-tokens": 15_000}
    invalid = (
        {".claude/rules/design.md": _scoped("lib/**"), "lib/CLAUDE.md": _HALF, "lib/cart.py": ""},
        {".claude/rules/design.md": _scoped("lib/**"), "lib/CLAUDE.md": _HALF[: len(_HALF) // 2], "lib/cart.py": ""},
    )
    valid = (
        {".claude/rules/design.md": _scoped("web/**"), "lib/CLAUDE.md": _HALF, "lib/cart.py": "", "web/app.ts": ""},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        ledger, limit = context.ledger, context.thresholds["touch-tokens"]
        if not may_pass(limit, (entry.framed for entry in filter(_waits, ledger.memory.entries))):
            return
        reported: set[str] = set()
        places = [place for place in widest_places(ledger) if may_pass(limit, (e.framed for e in place.entries))]
        for place in costliest(places):
            entries = largest_first(filter(_waits, place.entries))
            if (tokens := total(entries)) > limit and entries[0].real_path not in reported:
                largest = entries[0]
                reported.add(largest.real_path)
                patterns = largest.document.patterns if largest.document else []
                yield Problem(
                    patterns[0].span if patterns else largest.span,
                    f"reading {place.path} brings in {tokens:,} tokens from {plural(len(entries), 'file')}, "
                    f"over the limit of {limit:,}",
                    "narrow the widest `paths`, or move reference material into documents that load only when read",
                    label=f"{largest.known_tokens:,} tokens",
                    severity=None if tokens > limit * _CLEARLY_OVER else Severity.NOTE,
                    related=tuple(Related(entry.span, f"{entry.known_tokens:,} tokens") for entry in entries[1:]),
                    subject="on touch",
                    cost=tokens,
                )


def _waits(entry: Entry) -> bool:
    return entry.when is When.TOUCH and entry.kind in MEMORY_KINDS
