from collections.abc import Iterator

from claude_lint.client.memory import MAX_PATTERNS_PER_RULE
from claude_lint.finding import Edit, Problem, Related, Severity
from claude_lint.judgement.patterns import Correction, PatternTester, correction_of, is_guard
from claude_lint.judgement.safety import frontmatter_fix
from claude_lint.ledger import Entry
from claude_lint.project.document import Document
from claude_lint.project.edits import replace_string
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.syntax.patterns import MAX_WILDCARDS, Pattern, is_too_complex, split_patterns
from claude_lint.wording import listed, quoted

_ONLY_A_FILE_TYPE = deferred(r"(?:\*\*/)?[^/]*\*[^/]*|\*\*/.*")


def _rule(pattern: str, text: str = "Return JSON.") -> dict[str, str]:
    return {".claude/rules/api.md": f"---\npaths:\n  - '{pattern}'\n---\n{text}\n", "src/api/[id]/get.py": ""}


class DeadPattern(Rule):
    """A `paths:` pattern matches no file, so its rule or skill does not load.

    Patterns are gitignore lines with braces. `./src/**` never matches, `\\` is not a separator, and `[id]`
    is a character class. Such a pattern is an error, and the safe fix corrects it. A pattern that merely
    matches no file today is a warning if the whole rule is then dead. It is a note if it waits for a type of
    file, if most rules are waiting, as in a starter kit, or if its folder has moved but another pattern still matches.
    A pattern for files that git ignores, or for a place where the rule forbids files, is not dead.
    """

    name = "dead-pattern"
    code = "RUL003"
    merges_by_advice = True
    is_silent_failure = True
    invalid = (
        *map(_rule, ("./src/api/**", "src\\api\\**", "src/api/[id]/**", "src/** lib/**", "lib/**", "!lib")),
        *map(_rule, ("src/**, !src/api/**", "**/*.rs", "src/**/*, lib/api/**/*", "a*b*c*d*e")),
        _rule("{a,b}" * 9 + ", x{a,b}" + "{c,d}" * 8),
        {f".claude/rules/{name}.md": f"---\npaths: {name}/**\n---\nBe brief.\n" for name in ("api", "web", "jobs")},
        _rule("./src/**/*.py, ./src/**/*.pyi"),
        {".claude/rules/api.md": "---\npaths: [*.py, *.sql]\n---\nBe brief.\n", "a.py": "", "a.sql": ""},
        _rule("lib/**", "Never create a session by hand."),
    )
    valid = (
        *map(_rule, ("src/api/**/*", "**/*.py, !src/api/**/*", "**/*.{py,pyi}", "src/api/\\[id\\]/**")),
        *map(_rule, ("**/*.py, **/*.pyi", "src/**/*.py, src/**/*.pyi", "src/**/*, lib/**/*")),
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
            if entry.kind == "rule" or (entry.kind == "skill" and entry.base == project.folder)
            if entry.trigger and document.scope and not project.tree.is_outside(entry.path)
        ]
        problems = [p for document, entry in scoped for p in _problems(tester, document, entry)]
        # Where most rules wait for their files, the project is a starter kit, and they are meant to.
        is_starter_kit = sum(problem.severity is None for problem in problems) > max(2, len(scoped) / 2)
        for problem in problems:
            yield problem._replace(severity=Severity.NOTE) if is_starter_kit and not problem.severity else problem


def _problems(tester: PatternTester, document: Document, entry: Entry) -> Iterator[Problem]:
    kind, base = entry.kind, entry.base
    if document.scope and len(document.scope.lines) >= MAX_PATTERNS_PER_RULE:
        message = f"these patterns were not checked: they expand past the client's limit of {MAX_PATTERNS_PER_RULE:,}"
        yield Problem(document.patterns[0].span, message, "use fewer braces", severity=Severity.WARNING)
        return
    yield from _negations(tester, document, entry)
    positive = [pattern for pattern in document.patterns if not pattern.text.startswith("!")]
    dead = [pattern for pattern in positive if not tester.is_alive(pattern.text, base)]
    corrections = {p: c for p in dead if not is_too_complex(p.text) and (c := correction_of(p.text))}
    # A correction is certain where it finds a file. A leading `./` is wrong whatever files there are.
    revived = {p for p, correction in corrections.items() if tester.is_alive(correction.meant, base)}
    malformed = {p: correction for p, correction in corrections.items() if p in revived or p.text.startswith("./")}
    unmatched = []
    for pattern in dead:
        if is_too_complex(pattern.text):
            message = f"this pattern was not checked: it is past the limit of {MAX_WILDCARDS} wildcards in a name"
            yield Problem(pattern.span, message, "simplify it", severity=Severity.NOTE)
        elif not (
            pattern in malformed
            or tester.is_for_ignored_files(pattern.text, base)
            or is_guard(pattern.text, document.body)
        ):
            unmatched.append(pattern)
    outcome = f"so this {kind} never loads" + (" for those files" if len(dead) < len(positive) else "")
    if malformed:
        problem = _malformed(malformed, outcome)
        title = problem.help if len(malformed) == 1 else f"correct {len(malformed):,} patterns"
        fix = frontmatter_fix(title, _corrected(document, malformed), document, entry) if revived else None
        yield problem._replace(fix=fix)
    is_all_dead = len(unmatched) == len(positive)
    if not is_all_dead:
        unmatched = [pattern for pattern in unmatched if tester.has_moved(pattern.text, base)]
    if unmatched:
        is_likely_mistake = is_all_dead and not all(_ONLY_A_FILE_TYPE.fullmatch(p.text) for p in unmatched)
        outcome = f"so this {kind} never loads" + ("" if is_all_dead else " for those files")
        yield Problem(
            unmatched[0].span,
            f"no file matches {listed([quoted(pattern.text) for pattern in unmatched], last='or')}, {outcome}",
            "correct or remove it" + (f"; patterns here are relative to {base}/" if base != "." else ""),
            severity=None if is_likely_mistake else Severity.NOTE,
        )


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


def _malformed(corrections: dict[Pattern, Correction], outcome: str) -> Problem:
    (pattern, correction), *others = corrections.items()
    return Problem(
        pattern.span,
        f"{correction.reason}, {outcome}",
        f"write `{correction.meant}`",
        severity=Severity.ERROR,
        related=tuple(Related(other.span, f"write `{each.meant}`") for other, each in others),
    )


def _corrected(document: Document, corrections: dict[Pattern, Correction]) -> tuple[Edit, ...]:
    """One edit for each string that holds a malformed pattern. Its other patterns stay."""
    meant = {pattern.text: correction.meant for pattern, correction in corrections.items()}
    paths = document.frontmatter.get("paths")
    edits: list[Edit] = []
    for holder in paths.items or [paths]:
        texts = split_patterns(holder.string)
        if not meant.keys().isdisjoint(texts):
            # A block value's span ends with its line break, which must stay.
            written = holder.span._replace(end=holder.span.start + len(holder.span.text.rstrip()))
            edits += replace_string(written, ", ".join(meant.get(text, text) for text in texts))
    return tuple(edits)
