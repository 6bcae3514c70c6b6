import posixpath
import re
from collections.abc import Hashable, Iterator

from claude_lint.client.memory import MAX_IMPORT_HOPS
from claude_lint.finding import Edit, Fix, Problem, Severity
from claude_lint.judgement.prohibitions import PROHIBITION
from claude_lint.ledger import Ledger
from claude_lint.ledger.sources.imports import Import, Resolution, has_importable_extension, import_target
from claude_lint.regexes import deferred
from claude_lint.rule import Context, Rule
from claude_lint.source import BOM, Span
from claude_lint.tree import Tree
from claude_lint.wording import quoted

_DOCUMENT = deferred(r"[\w./ -]*\w\.(?:md|mdx|mdc|txt|rst|json|ya?ml|toml)", re.IGNORECASE)
_FILE = deferred(r"[\w./ -]*\w\.[A-Za-z]{1,6}")
_EXTENSION_END = deferred(r"\.[A-Za-z0-9]{1,10}(?![A-Za-z0-9_/]|\.[A-Za-z0-9])")
_PLACEHOLDER = deferred(r"path/to|\b(?:file|filename|example|foo|your[\w-]*)\.\w+$")
_CLAUSE_END = deferred(r"[.!?,;]\s|[。！？，；]| [—-] ")
_SENDS_THERE = deferred(
    r"(?i)^[\W\d]*$|[:：(（]\W*$|\b(?:see|read|follow|refer|consult|check|use|import|load|per|(?:is|are) (?:in|at))\b"
    "|参照|参考|参见|详见|阅读|遵循|従|참고|참조"
)


class BrokenImport(Rule):
    """An `@import` loads nothing, and Claude Code does not say so.

    The file is missing, has an extension that is not imported, is more than four imports deep, or the
    path is broken by what touches it: punctuation is dropped only after `.md`, so `@package.json.`
    names a file that ends in a dot. Paths are relative to the file that holds the import.
    `@mentions`, decorators, package names and a file in a prohibition are not reported. A file that a sentence
    only mentions, without sending Claude to it, is a note.

    The fix sets a malformed import apart with spaces. It is unsafe, because the file then starts to load.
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
        {"CLAUDE.md": "A release changes @package.json.\n", "package.json": "{}\n"},
        {"CLAUDE.md": "Never guess, see @package.json.\n", "package.json": "{}\n"},
    )
    valid = (
        {"CLAUDE.md": "Never print @config.json.\n\nDo not read @gone.md\n", "config.json": "{}\n"},
        {"CLAUDE.md": "@config.json: never read this file.\n", "config.json": "{}\n"},
        {"CLAUDE.md": "Ask @maria about @types/node, @chart.js/core and @pytest.mark.slow.\n"},
        {"CLAUDE.md": "Use @acme/ui (see @acme/ui/README.md) and @/lib/utils.ts here.\n"},
        {"CLAUDE.md": "Be brief, as (@docs/style.md) says.\n\n@docs/style.md\n", "docs/style.md": "Be brief.\n"},
    )

    def habit_of(self, problem: Problem) -> Hashable:
        return problem.span.path, re.sub(r"`[^`]*`", "", problem.help)

    def check(self, context: Context) -> Iterator[Problem]:
        ledger, tree = context.ledger, context.project.tree
        loaded = {entry.real_path for entry in ledger.memory.entries if entry.document in ledger.documents}
        problems: dict[tuple[str, str | None], Problem] = {}
        for item in ledger.imports.values():
            # Other files are scanned as Markdown too, but their authors did not mean any import.
            is_meant = item.importer.path.lower().endswith(".md") and not item.mention.in_code
            if item.resolution is Resolution.FOUND or not is_meant or tree.resolve(item.target) in loaded:
                continue
            if problem := _problem(ledger, item, loaded):
                problems.setdefault((item.importer.path, problem.subject), problem)
        yield from problems.values()


def _problem(ledger: Ledger, item: Import, loaded: set[str]) -> Problem | None:
    tree, span = ledger.project.tree, item.mention.span
    line = span.source.line_at(span.start)
    before = _CLAUSE_END.split(span.source.text[max(line.start, span.start - 300) : span.start])[-1]
    after = _CLAUSE_END.split(span.source.text[span.start : min(line.end, span.end + 300)])[0]
    if PROHIBITION.search(before + after):
        return None
    is_unseen = item.resolution in (Resolution.MISSING, Resolution.NOT_AN_IMPORT)
    if is_unseen and (written := _existing_file(tree, item)):
        problem = _malformed(tree, item, *written, loaded)
    elif item.resolution is Resolution.MISSING:
        return _missing(ledger, item)
    else:
        problem = _refused(item)
    # Chinese, Japanese and Korean may put the verb after the name.
    is_attempt = _SENDS_THERE.search(before) or (not after.isascii() and _SENDS_THERE.search(after))
    return problem._replace(severity=Severity.NOTE, fix=None) if problem and not is_attempt else problem


def _existing_file(tree: Tree, item: Import) -> tuple[Span, str] | None:
    """How far the name of a file reaches after the `@`, and the path that it means."""
    source, at = item.mention.span.source, item.mention.span.start
    rest = source.text[at + 1 : at + 300].partition("\n")[0]
    for extension in list(_EXTENSION_END.finditer(rest))[:3]:
        path = rest[: extension.end()].replace("\\ ", " ").replace("%20", " ").replace("\\", "/").lstrip("\"'")
        if tree.is_file(import_target(tree, item.importer, path)) and has_importable_extension(path):
            return source.span(at, at + 1 + extension.end()), path
    return None


def _malformed(tree: Tree, item: Import, span: Span, path: str, loaded: set[str]) -> Problem | None:
    target = import_target(tree, item.importer, path)
    if tree.resolve(target) in loaded or tree.is_personal(target):  # a checkout for CI has no personal file
        return None
    spelling = "@" + ("./" if not path[0].isascii() or path[0] in "([" else "") + path.replace(" ", "\\ ")
    seen_as = f"looks for {quoted(item.mention.path)}" if item.mention.path else "sees no import here"
    return Problem(
        span,
        f"{target} is not imported: Claude Code {seen_as}",
        f"write `{spelling}` between spaces, in plain text; or, if it is only a pointer, drop the `@`",
        fix=Fix(f"write `{spelling}` so that it is imported", (_set_apart(span, spelling),)),
        subject=target,
    )


def _set_apart(span: Span, spelling: str) -> Edit:
    """The quotes around it go, and so does a full stop that ends its line."""
    text, start, end = span.source.text, span.start, span.end
    if text[start + 1] in "\"'" and text.startswith(text[start + 1], end):
        end += 1
    if text[start - 1 : start] + text[end : end + 1] in ('""', "''", "“”"):
        start, end = start - 1, end + 1
    elif text[end : end + 2].rstrip("\r\n") == ".":
        end += 1
    neighbours = text[start - 1 : start].strip(BOM), text[end : end + 1]
    before, after = (" " if neighbour.strip() else "" for neighbour in neighbours)
    return Edit(span.source.span(start, end), before + spelling + after)


def _refused(item: Import) -> Problem | None:
    path, severity = item.mention.path or "", None
    if path.startswith("/") and not path.startswith(("/home/", "/Users/")) and not path.endswith(".md"):
        return None  # `@/lib/x.ts` is a bundler's alias
    is_named_in_full = _FILE.fullmatch(path.lstrip("~")) or path.endswith("/")
    match item.resolution:
        case Resolution.UNSUPPORTED:
            reason = f"`{posixpath.splitext(path)[1]}` files are not imported"
            advice = "drop the `@` to make it a pointer"
        case Resolution.TOO_DEEP:
            reason, advice = f"only {MAX_IMPORT_HOPS} imports in a row are imported", "import it from higher up"
        case Resolution.FOLDER if is_named_in_full:
            reason, advice, severity = "folders are not imported", "name the files, or drop the `@`", Severity.NOTE
        case Resolution.OUTSIDE if is_named_in_full:
            reason = "without each user's approval, nothing outside the starting folder is imported"
            advice, severity = "", Severity.NOTE
        case _:
            return None
    message = f"{quoted(path)} loads nothing: {reason}"
    return Problem(item.mention.span, message, advice, severity=severity, subject=path)


def _missing(ledger: Ledger, item: Import) -> Problem | None:
    tree, path = ledger.project.tree, item.mention.path or ""
    if tree.is_absent(item.target):
        return None
    looked_for = f" as {tree.label(item.target)}" if item.target != path else ""
    message = f"{quoted(path)} loads nothing: there is no such file{looked_for}"
    problem = Problem(item.mention.span, message, "correct the path, or remove the import", subject=path)
    folder, bare = tree.parent(item.importer.path), path.rstrip(".,;:!?)")
    if ("/" in path or "." in path) and (meant := _likely_target(ledger, item, path)):
        if any(entry.real_path == tree.resolve(meant) for entry in ledger.memory.entries if entry.is_fixed):
            advice = "remove the import: the file that it means loads at startup anyway"
            return problem._replace(help=advice, severity=Severity.NOTE)
        advice = f"write `@{tree.way(folder, meant)}`: the path must be exact, and relative to this file"
        return problem._replace(help=advice)
    is_in_a_folder = "/" in bare and tree.is_folder(tree.join(folder, bare.split("/")[0]))
    if not (_DOCUMENT.fullmatch(bare) or (is_in_a_folder and _FILE.fullmatch(bare))) or _PLACEHOLDER.search(bare):
        return None
    package = "/".join(bare.split("/")[:2])
    if not is_in_a_folder and package != bare and any(other.path == package for other in item.importer.mentions):
        return None
    is_optional = "local" in bare.lower() or "node_modules" in bare or tree.would_ignore(item.target)
    return problem._replace(severity=Severity.NOTE) if is_optional else problem


def _likely_target(ledger: Ledger, item: Import, path: str) -> str | None:
    """The file at that path from another folder, in other letter case, or with `.md` added."""
    tree = ledger.project.tree
    beside = (tree.join(tree.parent(item.target), name) for name in tree.names(tree.parent(item.target)))
    candidates = (
        *(tree.join(base, path.lstrip("/")) for base in (ledger.project.folder, ".")),
        *(other for other in beside if other.lower() == item.target.lower()),
        f"{item.target}.md",
    )
    return next(filter(tree.is_file, candidates), None)
