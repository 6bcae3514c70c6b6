from collections.abc import Iterator
from functools import cache

from claude_lint.finding import Fix, Problem
from claude_lint.judgement.frontmatter import find_damage, misspelt_keys
from claude_lint.judgement.strays import stray_place
from claude_lint.ledger import Entry, Kind
from claude_lint.project.document import Document
from claude_lint.project.edits import set_paths, string_literal
from claude_lint.rule import Context, Rule

_FILES = {"src/api/orders.py": "", "src/web/app.tsx": "", "tests/test_orders.py": ""}


class UnscopedRule(Rule):
    """A rule about one part of the repository loads on every request.

    With `paths:`, it loads only once Claude reads or edits a matching file. The scope needs its author's word: a
    sentence such as "applies to `db/`", or a name, title or folder that says which files it is about. Paths that the
    text merely cites can widen that scope, and never make one. A rule is left alone if it is about most of the code,
    or if it says when to run something or where new files go, since that is needed before any file is read.

    The unsafe fix adds the proposed `paths:`. To say that a rule is meant for every request, write `paths: "**"`.
    """

    name = "unscoped-rule"
    code = "RUL001"
    invalid = (
        {".claude/rules/api.md": "# API\n\nHandlers in `src/api/` return problem documents.\n", **_FILES},
        {".claude/rules/testing.md": "Name each test after the behaviour that it shows.\n", **_FILES},
        {".claude/rules/money.md": "# Money\n\nThis applies to `src/api/`.\n\nCount in whole cents.\n", **_FILES},
    )
    valid = (
        {".claude/rules/api.md": '---\npaths: "src/api/**/*"\n---\n# API\n\nReturn problem documents.\n', **_FILES},
        {".claude/rules/commits.md": "# Commits\n\nSay so when a commit changes `src/api/`.\n", **_FILES},
        {".claude/rules/totals.md": "# Totals\n\nA total is in cents, as `tests/test_orders.py` shows.\n", **_FILES},
        {".claude/rules/frozen.md": "Never delete files in `src/api/`.\n", **_FILES},
        {".claude/rules/rust.md": "# Rust\n\nPrefer iterators.\n", **_FILES},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        tree = context.project.tree
        rules = [e for e in context.ledger.memory.entries if _is_undecided(e) and not tree.is_outside(e.path)]
        if not rules:
            return
        from claude_lint.judgement.relevance import shipped
        from claude_lint.judgement.scope import Scoper
        from claude_lint.ledger.passages import passages

        scoper_in = cache(lambda base: Scoper(context.project.files, base))
        for entry in rules:
            proposal = scoper_in(entry.base).scope_of(passages(entry), shipped(), is_file=True, may_guess=True)
            if proposal and entry.document:
                paths = f"`paths: [{', '.join(map(string_literal, proposal.patterns))}]`"
                yield Problem(
                    proposal.statement or entry.span,
                    f"this rule loads on every request, but it {proposal.reason}",
                    f"add {paths} to its frontmatter",
                    fix=Fix(f"add {paths}", (set_paths(entry.document, proposal.patterns),)),
                    subject="scope",
                )


def _is_undecided(entry: Entry) -> bool:
    is_unscoped = entry.kind is Kind.RULE and entry.is_fixed and not stray_place(entry)
    return is_unscoped and entry.document is not None and not _has_its_own_say(entry.document)


def _has_its_own_say(document: Document) -> bool:
    """The author has chosen a scope, or tried to. A failed try is another rule's finding."""
    is_declared = document.always_applies or document.foreign_scope_key or document.patterns
    return bool(is_declared or misspelt_keys(document, Kind.RULE) or find_damage(document, Kind.RULE))
