from collections.abc import Iterator

from claude_lint.finding import Problem
from claude_lint.judgement.imports import pointer_fix
from claude_lint.ledger import Kind
from claude_lint.ledger.sources.imports import Resolution
from claude_lint.rule import Context, Rule

_SCOPED = '---\npaths:\n  - "src/api/**/*"\n---\n\n'
_FILES = {"docs/errors.md": "Errors are RFC 9457 problem documents.\n", "src/api/orders.py": ""}


class EagerImport(Rule):
    """An import defeats a rule's `paths:`, so text meant for some files loads on every request.

    Claude Code follows a scoped rule's imports at startup, whether or not the rule ever applies.
    Likewise, a scoped rule that CLAUDE.md imports loads at startup, whatever its `paths:` say.

    The unsafe fix replaces the import with a pointer that Claude follows when it needs to.
    """

    name = "eager-import"
    code = "RUL002"
    merges_by_advice = True
    invalid = (
        {".claude/rules/api.md": _SCOPED + "Follow @../../docs/errors.md for failures.\n", **_FILES},
        {".claude/rules/api.md": _SCOPED + "Return JSON.\n", "CLAUDE.md": "See @.claude/rules/api.md\n", **_FILES},
    )
    valid = (
        {".claude/rules/api.md": _SCOPED + "Follow `docs/errors.md` for failures.\n", **_FILES},
        {".claude/rules/api.md": _SCOPED + "@../../docs/errors.md\n", "CLAUDE.local.md": "@docs/errors.md\n", **_FILES},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        memory, tree = context.ledger.memory, context.project.tree
        scoped = {entry.real_path for entry in memory.entries if entry.kind is Kind.RULE and entry.trigger}
        fixed = {entry.real_path for entry in memory.entries if entry.is_fixed}
        wanted_anyway = {
            tree.resolve(item.target)
            for item in context.ledger.imports.values()
            if item.resolution is Resolution.FOUND and item.importer.path in fixed
        }
        for entry in memory.entries:
            if not (entry.chain and entry.is_fixed):
                continue
            if entry.chain[-1].path in scoped and entry.real_path not in wanted_anyway:
                message = f"{entry.name} loads on every request, although the rule that imports it is scoped"
                advice = "drop the `@`, or move the text into the rule"
            elif entry.document and entry.document.scope:
                message = f"importing {entry.name} loads it on every request, whatever its `paths:` say"
                advice = "drop the `@`"
            else:
                continue
            yield Problem(entry.chain[-1], message, advice, fix=pointer_fix(context.ledger, entry), subject=entry.name)
