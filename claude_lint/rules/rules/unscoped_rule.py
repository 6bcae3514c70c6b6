from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

from claude_lint.finding import Fix, Problem
from claude_lint.judgement.unscoped import has_another_cause
from claude_lint.ledger import Entry, Kind, Ledger
from claude_lint.ledger.passages import passages
from claude_lint.project.document import document_of
from claude_lint.project.edits import set_paths, string_literal
from claude_lint.rule import Context, Rule

if TYPE_CHECKING:
    from claude_lint.judgement.scope import Proposal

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
        {
            ".claude/rules/api.md": "# API\n\nThe stubs in `.mocks/api/` return JSON.\n",
            ".mocks/api/a.json": "",
            **_FILES,
        },
        {".claude/rules/misc.md": "# API\n\nHandlers in `src/api/` return JSON.\n\n# Tone\n\nBe warm.\n", **_FILES},
        {".claude/rules/rust.md": "# Rust\n\nPrefer iterators.\n", **_FILES},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for entry, proposal in _scopable(context.ledger):
            paths = f"`paths: [{', '.join(map(string_literal, proposal.patterns))}]`"
            yield Problem(
                proposal.statement or entry.span,
                f"this rule loads on every request, but it {proposal.reason}",
                f"add {paths} to its frontmatter",
                fix=Fix(f"add {paths}", (set_paths(document_of(entry.span.source), proposal.patterns),)),
                subject="scope",
                cost=0,  # a baseline accepts the decision, whatever the size
            )


def _scopable(ledger: Ledger) -> Iterator[tuple[Entry, "Proposal"]]:
    tree = ledger.project.tree
    rules = (e for e in ledger.memory.entries if e.kind is Kind.RULE and e.is_fixed and not tree.is_outside(e.path))
    undecided = [
        each for each in rules if each.document and not (each.document.always_applies or has_another_cause(each))
    ]
    if not undecided:
        return
    from claude_lint.judgement.relevance import shipped
    from claude_lint.judgement.scope import Scoper

    scoper_in = cache(lambda base: Scoper(ledger.project.files, base))
    for rule in undecided:
        if proposal := scoper_in(rule.base).scope_of(passages(rule), shipped(), is_file=True, may_guess=True):
            yield rule, proposal
