from collections import defaultdict
from collections.abc import Iterator

from claude_lint.client.memory import MAX_PATTERNS_PER_RULE
from claude_lint.finding import Edit, Problem, Related, Severity
from claude_lint.judgement.safety import frontmatter_fix
from claude_lint.ledger import Entry, Kind
from claude_lint.project.document import Document
from claude_lint.project.edits import replace_string
from claude_lint.rule import Context, Rule
from claude_lint.rules.rules.dead_pattern.states import ONLY_A_FILE_TYPE, PatternTester, State, correction_of
from claude_lint.syntax.patterns import MAX_WILDCARDS, Pattern, split_patterns
from claude_lint.wording import listed, quoted


def _rule(pattern: str, text: str = "Return JSON.") -> dict[str, str]:
    return {".claude/rules/api.md": f"---\npaths:\n  - '{pattern}'\n---\n{text}\n", "src/api/[id]/get.py": ""}


class DeadPattern(Rule):
    """A `paths:` pattern matches no file, so its rule or skill does not load.

    Patterns are gitignore lines with braces. `./src/**` never matches, `\\` is not a separator, and `[id]`
    is a character class. Such a pattern is an error, and the fix corrects it. A pattern that merely
    matches no file today is a warning if git shows that its files moved or went, or if the whole rule is dead.
    It is a note if it waits for a type of file, or if most rules are waiting, as in a starter kit.
    A pattern for files that git ignores, or for a place where the rule forbids files, is not dead.
    """

    name = "dead-pattern"
    code = "RUL003"
    merges_by_advice = True
    is_silent_failure = True
    invalid = (
        *map(_rule, ("./src/api/**", "src\\api\\**", "src/api/[id]/**", "src/** lib/**", "lib/**", "!lib")),
        *map(_rule, ("src/**, !src/api/**", "**/*.rs", "a*b*c*d*e")),
        _rule("{a,b}" * 9 + ", x{a,b}" + "{c,d}" * 8),
        {f".claude/rules/{name}.md": f"---\npaths: {name}/**\n---\nBe brief.\n" for name in ("api", "web", "jobs")},
        _rule("./src/**/*.py, ./src/**/*.pyi"),
        {".claude/rules/api.md": "---\npaths: [*.py, *.sql]\n---\nBe brief.\n", "a.py": "", "a.sql": ""},
        _rule("lib/**", "Never create a session by hand."),
    )
    valid = (
        *map(_rule, ("src/api/**/*", "**/*.py, !src/api/**/*", "**/*.{py,pyi}", "src/api/\\[id\\]/**")),
        *map(_rule, ("**/*.py, **/*.pyi", "src/**/*.py, src/**/*.pyi", "src/**/*, lib/api/**/*")),
        _rule("src/*.py", "Modules do not belong directly in `src/`."),
        _rule("src/api/*.py", "`api/` 直下に置かない。"),
        {**_rule("**/generated/**, .env*"), ".gitignore": "generated/\n.env*\n"},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        project = context.project
        tester = PatternTester(project)
        scoped = [
            (document, entry)
            for document, entry in context.ledger.documents.items()
            if entry.kind is Kind.RULE or (entry.kind is Kind.SKILL and entry.base == project.folder)
            if entry.trigger and document.scope and not project.tree.is_outside(entry.path)
        ]
        problems = [p for document, entry in scoped for p in _problems(tester, document, entry)]
        # Where most rules wait for their files, the project is a starter kit, and they are meant to.
        is_starter_kit = sum(problem.severity is None for problem in problems) > max(2, len(scoped) / 2)
        for problem in problems:
            yield problem._replace(severity=Severity.NOTE) if is_starter_kit and not problem.severity else problem


def _problems(tester: PatternTester, document: Document, entry: Entry) -> Iterator[Problem]:
    if document.scope and len(document.scope.lines) >= MAX_PATTERNS_PER_RULE:
        message = f"these patterns were not checked: they expand past Claude Code's limit of {MAX_PATTERNS_PER_RULE:,}"
        yield Problem(document.patterns[0].span, message, "use fewer braces", severity=Severity.WARNING)
        return
    yield from _negations(tester, document, entry)
    by_state: dict[State, list[Pattern]] = defaultdict(list)
    for pattern in document.patterns:
        if not pattern.text.startswith("!"):
            by_state[tester.state_of(pattern.text, entry.base, document.body)].append(pattern)
    for pattern in by_state.get(State.TOO_COMPLEX, ()):
        message = f"this pattern was not checked: it is past the limit of {MAX_WILDCARDS} wildcards in a name"
        yield Problem(pattern.span, message, "simplify it", severity=Severity.NOTE)
    if malformed := by_state.get(State.MALFORMED):
        yield _malformed(tester, malformed, document, entry, is_partial=State.ALIVE in by_state)
    if by_state.keys() <= {State.OUTDATED, State.UNMATCHED} and by_state:
        dead = [pattern for pattern in document.patterns if not pattern.text.startswith("!")]
        yield _unmatched(dead, entry, is_partial=False, is_outdated=State.OUTDATED in by_state)
    elif outdated := by_state.get(State.OUTDATED):
        yield _unmatched(outdated, entry, is_partial=True, is_outdated=True)


def _outcome(entry: Entry, is_partial: bool) -> str:
    return f"so this {entry.kind} never loads" + (" for those files" if is_partial else "")


def _unmatched(patterns: list[Pattern], entry: Entry, *, is_partial: bool, is_outdated: bool) -> Problem:
    names = listed([quoted(each.text) for each in patterns], last="or")
    problem = Problem(
        patterns[0].span,
        f"no file matches {names}{' any more' if is_outdated else ''}, {_outcome(entry, is_partial)}",
        "correct or remove it" + (f"; patterns here are relative to {entry.base}/" if entry.base != "." else ""),
    )
    if is_outdated:
        return problem._replace(label="git shows that its files moved or went", severity=Severity.WARNING)
    is_waiting = all(ONLY_A_FILE_TYPE.fullmatch(each.text) for each in patterns)
    return problem._replace(severity=Severity.NOTE) if is_waiting else problem


def _negations(tester: PatternTester, document: Document, entry: Entry) -> Iterator[Problem]:
    negations = [pattern for pattern in document.patterns if pattern.text.startswith("!")]
    if len(negations) == len(document.patterns):
        message = f"`!` patterns alone match nothing, so this {entry.kind} never loads"
        yield Problem(negations[0].span, message, 'put `"**/*.*"` before them', severity=Severity.ERROR)
    if futile := [p for p in negations if document.scope and tester.is_futile(p.text, document.scope, entry.base)]:
        yield Problem(
            futile[0].span,
            f"this `!` pattern takes no file away, so this {entry.kind} still loads for them",
            "a matched folder cannot be narrowed: match files, as in `src/**/*.py`, and end this one in `/**/*`",
            severity=Severity.WARNING,
            related=tuple(Related(pattern.span, "takes none away either") for pattern in futile[1:]),
        )


def _malformed(
    tester: PatternTester, patterns: list[Pattern], document: Document, entry: Entry, *, is_partial: bool
) -> Problem:
    (first, *others), meant = patterns, {each.text: correction_of(each.text).meant for each in patterns}
    advice = f"write `{meant[first.text]}`"
    edits = _corrected(document, meant) if any(tester.is_alive(text, entry.base) for text in meant.values()) else ()
    return Problem(
        first.span,
        f"{correction_of(first.text).reason}, {_outcome(entry, is_partial)}",
        advice,
        severity=Severity.ERROR,
        fix=frontmatter_fix(f"correct {len(patterns):,} patterns" if others else advice, edits, document, entry),
        related=tuple(Related(other.span, f"write `{meant[other.text]}`") for other in others),
    )


def _corrected(document: Document, meant: dict[str, str]) -> tuple[Edit, ...]:
    """One edit for each string that holds a malformed pattern. Its other patterns stay."""
    paths = document.frontmatter.get("paths")
    edits: list[Edit] = []
    for holder in paths.items or [paths]:
        texts = split_patterns(holder.string)
        if not meant.keys().isdisjoint(texts):
            # A block value's span ends with its line break, which must stay.
            written = holder.span._replace(end=holder.span.start + len(holder.span.text.rstrip()))
            edits += replace_string(written, ", ".join(meant.get(text, text) for text in texts))
    return tuple(edits)
