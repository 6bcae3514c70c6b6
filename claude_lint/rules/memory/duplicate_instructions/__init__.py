import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from functools import cache

from claude_lint.finding import Problem, Related, Severity
from claude_lint.ledger import Entry, Kind, Ledger
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.project.skills import Skill
from claude_lint.rule import Context, Rule
from claude_lint.rules.memory.duplicate_instructions.repeats import Repeat, find_repeats
from claude_lint.source import Span
from claude_lint.syntax.markdown import pieces_of
from claude_lint.wording import plural

_MIN_PASSAGE_BYTES = 80
_MIN_TWIN_CHARS = 30
_WORTH_A_WARNING = 250
_NEVER_A_WARNING = 100
_PASSAGE = (
    "- Amounts are whole cents, and are converted only for display.\n"
    "- Every query is limited to one tenant, in the repository layer.\n"
    "- A migration that has reached staging is left as it is.\n"
    "- Jobs can run twice, so the second run has to be harmless.\n"
)
_SUMMARY = _PASSAGE.replace("\n- ", " ")[2:]


class DuplicateInstructions(Rule):
    """The same passage is paid for twice.

    Two memory files, rules or hooks that load together hold the same lines, or one workflow is listed both as a
    command and as a skill. The copy costs tokens, and the two drift apart. A copy is a warning from 250 tokens,
    or from 100 where it is a twentieth of the fixed cost. A smaller one, or one in a file that loads on demand,
    is a note. Code and tables often share most of their lines, so those do not count within a file or between rules.
    """

    name = "duplicate-instructions"
    code = "MEM004"
    thresholds = {"duplicate-tokens": 60}
    invalid = (
        {"CLAUDE.md": "# Shop\n\n" + _PASSAGE, ".claude/rules/general.md": _PASSAGE},
        {"CLAUDE.md": _PASSAGE, "src/CLAUDE.md": _PASSAGE},
        dict.fromkeys(("CLAUDE.md", ".claude/rules/general.md"), _PASSAGE + _PASSAGE.upper()),
        {f".claude/{path}.md": f"---\ndescription: {_SUMMARY}\n---\n" for path in ("commands/a", "skills/b/SKILL")},
    )
    valid = ({"CLAUDE.md": "# Shop\n\n" + _PASSAGE, ".claude/rules/general.md": "Keep functions short.\n"},)

    def habit_of(self, problem: Problem) -> Hashable:
        return problem.subject

    def check(self, context: Context) -> Iterator[Problem]:
        ledger = context.ledger
        for problem in (*_repeated_passages(ledger), *_listed_twice(ledger)):
            if (tokens := problem.cost or 0) >= context.thresholds["duplicate-tokens"]:
                is_large = tokens >= max(_NEVER_A_WARNING, min(_WORTH_A_WARNING, ledger.fixed_tokens / 20))
                yield problem if is_large else problem._replace(severity=Severity.NOTE)


def _listed_twice(ledger: Ledger) -> Iterator[Problem]:
    listed = {skill: line for skill, line in ledger.listing.lines.items() if line.is_fixed}
    skills = {key: skill for skill in listed if skill.kind == "skill" for key in _fingerprints(skill)}
    commands = (skill for skill in listed if skill.kind == "command")
    if twins := {command: skills[key] for command in commands for key in _fingerprints(command) if key in skills}:
        (command, skill), *others = twins.items()
        saves = {each.document.path: listed[each].known_tokens for each in twins}
        also = f", like {plural(len(others), 'other')}" if others else ""
        yield Problem(
            command.anchor,
            f"the command `{command.name}` repeats the skill `{skill.name}`{also}, and both are in every request",
            "add `disable-model-invocation: true` to the command, or remove it, since a skill can be typed too",
            related=tuple(Related(each.anchor, f"repeats `{twin.name}`") for each, twin in others),
            saves=None if ledger.listing.is_full else saves,
            subject="listing",
            cost=sum(saves.values()),
        )


def _fingerprints(skill: Skill) -> Iterator[str]:
    texts = (" ".join(text.casefold().split()).rstrip(".") for text in (skill.description, skill.document.body))
    return (text for text in texts if skill.has_own_description and len(text) >= _MIN_TWIN_CHARS)


def _repeated_passages(ledger: Ledger) -> Iterator[Problem]:
    texts = [e for e in ledger.entries if e.kind in (*MEMORY_KINDS, Kind.HOOK, Kind.OUTPUT_STYLE) and e.text]
    fixed = [entry for entry in texts if entry.is_fixed]
    entries = [*fixed, *(entry for entry in texts if entry.trigger and entry.kind is not Kind.HOOK)]
    pairs: dict[tuple[Entry, Entry], list[Repeat]] = defaultdict(list)
    code_in = cache(_code_lines)
    for repeat in find_repeats([entry.text for entry in entries], originals=len(fixed)):
        copy, original = entries[repeat.owner], entries[repeat.original_owner]
        lines = repeat.lines
        if _is_a_passage(lines) and (copy is original or copy.kind is original.kind is Kind.RULE):
            lines = [line for line in lines if line not in code_in(copy) and not line.lstrip().startswith(("```", "|"))]
        if _is_a_passage(lines):
            pairs[copy, original].append(repeat._replace(lines=lines))
    for (copy, original), repeats in pairs.items():
        yield _problem(copy, original, repeats, sum(ledger.count("\n".join(each.lines)) + 1 for each in repeats))


def _is_a_passage(lines: list[str]) -> bool:
    return sum(len(word.encode()) for line in lines for word in re.findall(r"\w+", line)) >= _MIN_PASSAGE_BYTES


def _code_lines(entry: Entry) -> set[str]:
    fences = (entry.text[piece.start : piece.end] for piece in pieces_of(entry.text) if piece.language is not None)
    return {line for fence in fences for line in fence.splitlines()}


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
        severity=None if copy.is_fixed else Severity.NOTE,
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
