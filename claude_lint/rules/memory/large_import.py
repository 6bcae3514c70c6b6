import posixpath
import re
from collections import Counter
from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.imports import Pointers
from claude_lint.ledger import Entry
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.source import Span

_MEMORY_BY_ANOTHER_NAME = ("agents.md", "claude.md", "gemini.md", "copilot-instructions.md", ".cursorrules")
_INSTRUCTIONS = deferred(r"rule|convention|guideline|style|standard|instruction|principle|polic|constitution|agent")
_FURTHER_READING = deferred(
    r"\b(?:see|refer|details?|more|reference|consult)\b|参考|参见|详见|参照|詳細", re.IGNORECASE
)
_OBLIGATION = deferred(r"\b(?:must|always|mandatory|every task)\b|必须|务必|必ず", re.IGNORECASE)
_SCHEMA = "# Schema\n" + "".join(f"- `column_{n}` holds a whole number of cents.\n" for n in range(150))


class LargeImport(Rule):
    """An `@import` pulls a large file into every request, where a pointer would do.

    `See @docs/schema.md` reads like a link, but it pastes the whole file. Written without the `@`, the
    path costs a few tokens, and Claude reads the file when the task calls for it.

    The unsafe fix replaces the import with such a pointer. An import of standing instructions, such as a
    style guide, is a note without a fix. `@AGENTS.md` is not reported: that file is the memory itself.
    """

    name = "large-import"
    code = "MEM002"
    merges_by_advice = True
    thresholds = {"import-tokens": 1_500}
    invalid = (
        {"CLAUDE.md": "See @docs/schema.md for the tables.\n", "docs/schema.md": _SCHEMA},
        {"CLAUDE.md": "Always follow @docs/schema.md here.\n", "docs/schema.md": _SCHEMA},
    )
    valid = (
        {"CLAUDE.md": "See `docs/schema.md` for the tables.\n", "docs/schema.md": _SCHEMA},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": _SCHEMA},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        memory = context.ledger.memory
        scoped = {entry.real_path for entry in memory.entries if entry.kind == "rule" and not entry.is_fixed}
        imports = [
            entry for entry in memory.entries if entry.chain and entry.is_fixed and entry.root_path not in scoped
        ]
        brought_by: Counter[Span] = Counter()
        for entry in imports:
            brought_by.update(dict.fromkeys(entry.chain, entry.known_tokens))
        pointers, reported = Pointers(context.ledger), set[Span]()
        for entry in imports:
            span, tokens = entry.chain[-1], brought_by[entry.chain[-1]]
            is_large = tokens > context.thresholds["import-tokens"] and entry.known_tokens > tokens / 10
            if not is_large or reported.intersection(entry.chain) or _is_covered_elsewhere(entry):
                continue
            message = f"this import puts {tokens:,} tokens of {entry.name} in every request"
            problem = Problem(span, message, subject=entry.name, cost=tokens, tokens=tokens)
            if _is_standing_instruction(entry, span):
                advice = "if Claude needs it only for some work, make it a rule with `paths:`, or drop the `@`"
                yield problem._replace(help=advice, severity=Severity.NOTE)
            else:
                reported.add(span)
                advice = "drop the `@`, so that Claude reads it only when it needs to"
                yield problem._replace(help=advice, fix=pointers.fix_for(entry))


def _is_covered_elsewhere(entry: Entry) -> bool:
    is_scoped = entry.document is not None and entry.document.scope is not None
    return is_scoped or posixpath.basename(entry.path).lower() in _MEMORY_BY_ANOTHER_NAME


def _is_standing_instruction(entry: Entry, span: Span) -> bool:
    line = span.source.line_at(span.start)
    lead_in = span.source.text[max(0, line.start - 300) : line.start].rstrip().rpartition("\n")[2]
    if "/.claude/rules/" in f"/{entry.path}" or _OBLIGATION.search(
        (lead_in if lead_in.endswith((":", "：")) else "") + line.text
    ):
        return True
    reads_as_link = _FURTHER_READING.search(line.text.replace(span.text, ""))
    is_named_so = _INSTRUCTIONS.search(entry.path.lower()) or "/.claude/" in f"/{entry.path}"
    return entry.path.endswith(".md") and bool(is_named_so) and not reads_as_link
