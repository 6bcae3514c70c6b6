from collections.abc import Iterator

from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.length import advice_for, without_large_imports
from claude_lint.ledger import Entry, Kind
from claude_lint.ledger.entry import largest_first, total
from claude_lint.rule import Context, Rule
from claude_lint.source import line_starts
from claude_lint.wording import plural

_CLEARLY_OVER = 1.1
_SHORT = "- Keep functions short.\n"
_TABLE = "| Table | Column | Holds |\n|---|---|---|\n" + "".join(
    f"| `ledger_{n}` | `total_{n}` | cents |\n" for n in range(250)
)


class ClaudeMdTooLong(Rule):
    """A memory file is over 200 lines or 4,000 tokens, as the model receives it.

    All of it is sent with every request, and the longer it is, the less reliably Claude follows it.
    Imports count, because splitting a file saves nothing. Frontmatter and removed comments do not.
    It is a note if the file is at most a tenth over, loads only in its own folder,
    or is over only through a `large-import`.

    `claude-lint slim` moves whole sections to where they load only when they are needed.
    """

    name = "claude-md-too-long"
    code = "MEM001"
    offers_moves = True
    thresholds = {"claude-md-lines": 200, "claude-md-tokens": 4_000}
    invalid = (
        {"CLAUDE.md": "# Shop\n\n@docs/style.md\n", "docs/style.md": "# Style\n" + _SHORT * 250},
        {"CLAUDE.md": "# Shop\n\nBe brief.\n\n## Schema reference\n\n" + _TABLE},
        {"CLAUDE.md": "Always ask before you commit. " * 700 + "\n"},
        {"CLAUDE.md": _SHORT * 210},
        {"src/CLAUDE.md": _SHORT * 300},
        {"pkg/.claude/CLAUDE.md": _SHORT * 250},
    )
    valid = ({"CLAUDE.md": "# Shop\n\nKeep functions short.\n\n<!--\n" + "A note for maintainers.\n" * 200 + "-->\n"},)

    def check(self, context: Context) -> Iterator[Problem]:
        for family in context.ledger.memory.families:
            if family[0].kind is Kind.MEMORY and (problem := _problem(context, family)):
                yield problem


def _lines(entry: Entry) -> int:
    return len(line_starts(entry.text))


def _problem(context: Context, family: list[Entry]) -> Problem | None:
    max_lines, max_tokens = context.thresholds["claude-md-lines"], context.thresholds["claude-md-tokens"]
    root, lines = family[0], sum(map(_lines, family))
    # No token is shorter than a byte, so a small file that waits need not be counted.
    if lines <= max_lines and sum(len(entry.framed.encode()) for entry in family) <= max_tokens:
        return None
    tokens = total(family)
    if lines <= max_lines and tokens <= max_tokens:
        return None
    timing = "on every request" if root.is_fixed else f"once Claude works under {root.base}/"
    with_imports = f" with its {plural(len(family) - 1, 'import')}" if family[1:] else ""
    if lines > max_lines:
        message = (
            f"{root.name} costs {tokens:,} tokens {timing}: it is {lines:,} lines{with_imports} (limit {max_lines})"
        )
    else:
        message = f"{root.name}{with_imports} costs {tokens:,} tokens {timing} (limit {max_tokens:,})"
    own = without_large_imports(context.ledger, family, context.thresholds["import-tokens"])
    is_clear = sum(map(_lines, own)) > max_lines * _CLEARLY_OVER or total(own) > max_tokens * _CLEARLY_OVER
    imports = largest_first(family[1:])[:5]
    return Problem(
        root.span,
        message,
        advice_for(family),
        severity=None if root.is_fixed and is_clear else Severity.NOTE,
        related=tuple(Related(entry.chain[-1], f"imports {entry.known_tokens:,} tokens") for entry in imports),
        subject="length",
        cost=tokens,
        tokens=tokens if root.is_fixed else 0,
    )
