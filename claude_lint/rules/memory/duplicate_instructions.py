import re
from collections import defaultdict
from collections.abc import Iterator

from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.duplicates import Repeat, find_repeats
from claude_lint.ledger import Entry
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.rule import Context, Rule
from claude_lint.source import Span

_MIN_PASSAGE_BYTES = 80
_WORTH_A_WARNING = 250
_NEVER_A_WARNING = 100
_PASSAGE = (
    "- Amounts are whole cents, and are converted only for display.\n"
    "- Every query is limited to one tenant, in the repository layer.\n"
    "- A migration that has reached staging is left as it is.\n"
    "- Jobs can run twice, so the second run has to be harmless.\n"
)


class DuplicateInstructions(Rule):
    """The same passage is paid for twice.

    Two memory files, rules or hooks that load together hold the same lines. The copy costs tokens, and
    the two drift apart. A copy is a warning from 250 tokens, or from 100 where it is a twentieth of the fixed
    cost. A smaller one, or one in a file that loads on demand, is a note. Repeats within
    one file are reported only outside code and tables, which often share most of their lines.
    """

    name = "duplicate-instructions"
    code = "MEM004"
    thresholds = {"duplicate-tokens": 60}
    invalid = (
        {"CLAUDE.md": "# Shop\n\n" + _PASSAGE, ".claude/rules/general.md": _PASSAGE},
        {"CLAUDE.md": _PASSAGE, "src/CLAUDE.md": _PASSAGE},
        dict.fromkeys(("CLAUDE.md", ".claude/rules/general.md"), _PASSAGE + _PASSAGE.upper()),
    )
    valid = ({"CLAUDE.md": "# Shop\n\n" + _PASSAGE, ".claude/rules/general.md": "Keep functions short.\n"},)

    def check(self, context: Context) -> Iterator[Problem]:
        ledger = context.ledger
        texts = [e for e in ledger.entries if e.text and e.kind in (*MEMORY_KINDS, "hook", "output-style")]
        fixed = [entry for entry in texts if entry.is_fixed]
        entries = [*fixed, *(entry for entry in texts if entry.trigger and entry.kind != "hook")]
        pairs: dict[tuple[Entry, Entry], list[Repeat]] = defaultdict(list)
        for repeat in find_repeats([entry.text for entry in entries], originals=len(fixed)):
            copy, original = entries[repeat.owner], entries[repeat.original_owner]
            letters = sum(len(word.encode()) for line in repeat.lines for word in re.findall(r"\w+", line))
            if letters >= _MIN_PASSAGE_BYTES and not (copy is original and _is_in_code(copy.text, repeat.lines[0])):
                pairs[copy, original].append(repeat)
        for (copy, original), repeats in pairs.items():
            tokens = sum(ledger.count("\n".join(repeat.lines)) + 1 for repeat in repeats)
            if tokens >= context.thresholds["duplicate-tokens"]:
                is_large = tokens >= max(_NEVER_A_WARNING, min(_WORTH_A_WARNING, ledger.fixed_tokens / 20))
                problem = _problem(copy, original, repeats, tokens)
                yield problem if copy.is_fixed and is_large else problem._replace(severity=Severity.NOTE)


def _problem(copy: Entry, original: Entry, repeats: list[Repeat], tokens: int) -> Problem:
    longest = max(repeats, key=lambda repeat: len(repeat.lines))
    lines = sum(len(repeat.lines) for repeat in repeats)
    where = "this file" if copy is original else original.name
    return Problem(
        _place_of(copy, longest.lines[0], is_last=True),
        f"this line ({tokens:,} tokens) repeats what {where} already says"
        if lines == 1
        else f"{lines:,} lines here ({tokens:,} tokens) repeat what {where} already says",
        "keep one copy",
        related=(Related(_place_of(original, longest.original_line, is_last=False), "the other copy"),),
        saves={copy.real_path: tokens} if copy.is_fixed else None,
        subject=original.name,
        cost=tokens,
    )


def _place_of(entry: Entry, line: str, *, is_last: bool) -> Span:
    if entry.document is None:
        return entry.span
    source = entry.document.source
    return source.line_at(max(0, source.text.rfind(line) if is_last else source.text.find(line)))


def _is_in_code(text: str, line: str) -> bool:
    return line.lstrip().startswith(("```", "|")) or text.count("```", 0, text.find(line)) % 2 == 1
