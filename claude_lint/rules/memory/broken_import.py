import posixpath
import re
from collections.abc import Hashable, Iterator

from claude_lint.client.memory import MAX_IMPORT_HOPS
from claude_lint.finding import Problem, Severity
from claude_lint.judgement.imports import find_malformed, likely_targets
from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.ledger import Ledger
from claude_lint.ledger.sources.imports import Import, Resolution
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.source import Span
from claude_lint.wording import quoted

_DOCUMENT = deferred(r"[\w./ -]*\w\.(?:md|mdx|mdc|txt|rst|json|ya?ml|toml)", re.IGNORECASE)
_FILE = deferred(r"[\w./ -]*\w\.[A-Za-z]{1,6}")
_PLACEHOLDER = deferred(r"path/to|\b(?:file|filename|example|foo|your[\w-]*)\.\w+$")


class BrokenImport(Rule):
    """An `@import` loads nothing, and the client does not say so.

    The file is missing, has an extension that is not imported, is more than four imports deep, or the
    path is broken by what touches it: punctuation is dropped only after `.md`, so `@package.json.`
    names a file that ends in a dot. Paths are relative to the file that holds the import.
    `@mentions`, decorators and package names are not reported.

    The safe fix sets a malformed import apart with spaces. The file then loads, so the saving is negative.
    """

    name = "broken-import"
    code = "MEM003"
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = (
        {"CLAUDE.md": "The scripts are in @package.json.\n", "package.json": "{}\n"},
        {"CLAUDE.md": "请参考（@docs/style.md）。\n", "docs/style.md": "Be brief.\n"},
        {"CLAUDE.md": "@docs/house style.md\n", "docs/house style.md": "Be brief.\n"},
        {"CLAUDE.md": "@docs/removed.md\n"},
        {".claude/CLAUDE.md": "@docs/style.md\n", "docs/style.md": "Be brief.\n"},
        {".claude/CLAUDE.md": "@.claude/rules/style.md\n", ".claude/rules/style.md": "Be brief.\n"},
        {"CLAUDE.md": "@db/schema.prisma\n", "db/schema.prisma": "model Order {}\n"},
        {"CLAUDE.md": "@docs/\n", "docs/style.md": "Be brief.\n"},
        {"CLAUDE.md": "@~/notes/style.md\n"},
        {"CLAUDE.md": "@docs/local-setup.md\n"},
    )
    valid = (
        {"CLAUDE.md": "Ask @maria about @types/node, @chart.js/core and @pytest.mark.slow.\n"},
        {"CLAUDE.md": "Use @acme/ui (see @acme/ui/README.md) and @/lib/utils.ts here.\n"},
        {"CLAUDE.md": "Never print the secrets in @config.json.\n", "config.json": "{}\n"},
    )

    def habit_of(self, problem: Problem) -> Hashable:
        return problem.span.path, re.sub(r"`[^`]*`", "", problem.help)

    def check(self, context: Context) -> Iterator[Problem]:
        ledger = context.ledger
        loaded = {entry.real_path for entry in ledger.memory.entries if entry.document in ledger.documents}
        reported: set[tuple[str, str | None]] = set()
        for item in ledger.memory.walker.imports.values():
            # Other files are scanned as Markdown too, but their authors did not mean any import.
            is_meant = item.importer.path.lower().endswith(".md") and not item.mention.in_code
            if item.resolution is Resolution.FOUND or not is_meant:
                continue
            if (problem := _problem(ledger, item, loaded)) and (item.importer.path, problem.subject) not in reported:
                reported.add((item.importer.path, problem.subject))
                yield problem


def _problem(ledger: Ledger, item: Import, loaded: set[str]) -> Problem | None:
    tree, span, path = ledger.project.tree, item.mention.span, item.mention.path or ""
    if item.resolution in (Resolution.MISSING, Resolution.NOT_AN_IMPORT) and (
        malformed := find_malformed(ledger, item)
    ):
        # "Never print @.env." names a file. To import it would send the secrets with every request.
        is_only_named = tree.is_personal(malformed.target) and not malformed.target.endswith(".md")
        if tree.resolve(malformed.target) in loaded or is_only_named or _is_forbidden(span):
            return None
        seen_as = f"looks for {quoted(path)}" if path else "sees no import here"
        advice = (
            f"write `{malformed.spelling}` between spaces, in plain text; or, if it is only a pointer, drop the `@`"
        )
        fix = None if tree.is_personal(malformed.target) else malformed.fix
        message = f"{malformed.target} is not imported: the client {seen_as}"
        return Problem(malformed.span, message, advice, fix=fix, subject=malformed.target)
    if tree.resolve(item.target) in loaded:
        return None
    if item.resolution is Resolution.MISSING:
        return _missing(ledger, item, path)
    if path.startswith("/") and not path.startswith(("/home/", "/Users/")) and not path.endswith(".md"):
        return None  # `@/lib/x.ts` is a bundler's alias
    is_named_in_full = _FILE.fullmatch(path.lstrip("~")) or path.endswith("/")
    severity = None
    match item.resolution:
        case Resolution.UNSUPPORTED:
            reason, advice = (
                f"`{posixpath.splitext(path)[1]}` files are not imported",
                "drop the `@` to make it a pointer",
            )
        case Resolution.TOO_DEEP:
            reason, advice = f"only {MAX_IMPORT_HOPS} imports in a row are imported", "import it from higher up"
        case Resolution.FOLDER if is_named_in_full:
            reason, advice, severity = "folders are not imported", "name the files, or drop the `@`", Severity.NOTE
        case Resolution.OUTSIDE if is_named_in_full:
            reason = "without each user's approval, nothing outside the starting folder is imported"
            advice, severity = "", Severity.NOTE
        case _:
            return None
    return Problem(span, f"{quoted(path)} loads nothing: {reason}", advice, severity=severity, subject=path)


def _sent_anyway(ledger: Ledger) -> set[str]:
    return {entry.real_path for entry in ledger.memory.entries if entry.is_fixed}


def _is_forbidden(span: Span) -> bool:
    sentence = span.source.text[span.source.line_at(span.start).start : span.start].rpartition(". ")[2]
    return bool(PROHIBITION.search(sentence[-300:]))


def _missing(ledger: Ledger, item: Import, path: str) -> Problem | None:
    tree, span = ledger.project.tree, item.mention.span
    if tree.is_absent(item.target):
        return None
    message = f"{quoted(path)} loads nothing: there is no such file" + (
        f" as {tree.label(item.target)}" if item.target != path else ""
    )
    if ("/" in path or "." in path) and (meant := next(likely_targets(ledger, item), None)):
        if tree.resolve(tree.join(tree.parent(item.importer.path), meant)) in _sent_anyway(ledger):
            advice = "remove the import: the file that it means loads at startup anyway"
            return Problem(span, message, advice, severity=Severity.NOTE, subject=path)
        advice = f"write `@{meant}`: the path must be exact, and relative to this file"
        return Problem(span, message, advice, subject=path)
    bare = path.rstrip(".,;:!?)")
    is_in_a_folder = "/" in bare and tree.is_folder(tree.join(tree.parent(item.importer.path), bare.split("/")[0]))
    if not (_DOCUMENT.fullmatch(bare) or (is_in_a_folder and _FILE.fullmatch(bare))) or _PLACEHOLDER.search(bare):
        return None
    package = "/".join(bare.split("/")[:2])
    if not is_in_a_folder and package != bare and any(other.path == package for other in item.importer.mentions):
        return None
    is_optional = "local" in bare.lower() or "node_modules" in bare or tree.would_ignore(item.target)
    severity = Severity.NOTE if is_optional else None
    return Problem(span, message, "correct the path, or remove the import", severity=severity, subject=path)
