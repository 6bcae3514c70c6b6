from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.imports import large_imports, pointer_fix
from claude_lint.rule import Context, Rule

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
        {"CLAUDE.md": "@ETHOS.md\n", "ETHOS.md": f"# Ethos\n\nThe principles of our work.\n{_SCHEMA}"},
    )
    valid = (
        {"CLAUDE.md": "See `docs/schema.md` for the tables.\n", "docs/schema.md": _SCHEMA},
        {"CLAUDE.md": "@AGENTS.md\n", "AGENTS.md": _SCHEMA},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for entry, tokens, is_optional in large_imports(context.ledger, context.thresholds["import-tokens"]):
            message = f"this import puts {tokens:,} tokens of {entry.name} in every request"
            problem = Problem(entry.chain[-1], message, subject=entry.name, cost=tokens, tokens=tokens)
            if is_optional:
                advice = "drop the `@`, so that Claude reads it only when it needs to"
                yield problem._replace(help=advice, fix=pointer_fix(context.ledger, entry))
            else:
                advice = "if Claude needs it only for some work, make it a rule with `paths:`, or drop the `@`"
                yield problem._replace(help=advice, severity=Severity.NOTE)
