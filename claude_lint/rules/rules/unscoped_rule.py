from collections.abc import Iterator

from claude_lint.finding import Fix, Problem, Severity
from claude_lint.judgement.scope.rules import Scopable, scopable_rules
from claude_lint.project.document import Document
from claude_lint.project.edits import add_to_frontmatter, paths_key, string_literal
from claude_lint.rule import Context, Rule

_FILES = {"src/api/orders.py": "", "src/web/app.tsx": "", "tests/test_orders.py": ""}


class UnscopedRule(Rule):
    """A rule about one part of the repository loads on every request.

    With `paths:`, it loads only once Claude reads or edits a matching file. A small fitted model judges
    whether the rule is for a minority of files. The patterns come from its name and title, the paths that it
    names and the language of its code, weighed against the files that exist. Where either is in doubt, or the
    rule says when to run something or where new files go, the finding is a note without a fix.
    It is a note too where little is gained: the rule is about most of the code, or is under 500 tokens and
    under a tenth of the fixed cost.

    The unsafe fix adds the proposed `paths:`. To say that a rule is meant for every request, write `paths: "**"`.
    """

    name = "unscoped-rule"
    code = "RUL001"
    invalid = (
        {".claude/rules/api.md": "# API\n\nHandlers in `src/api/` return problem documents.\n", **_FILES},
        {".claude/rules/testing.md": "Name each test after the behaviour that it shows.\n", **_FILES},
        {".claude/rules/money.md": "# Money\n\n```python\nprice = Cents(250)\n```\n", **_FILES},
    )
    valid = (
        {".claude/rules/api.md": '---\npaths: "src/api/**/*"\n---\n# API\n\nReturn problem documents.\n', **_FILES},
        {".claude/rules/commits.md": "# Commits\n\nSay so when a commit changes `src/api/`.\n", **_FILES},
        {".claude/rules/frozen.md": "Never delete files in `src/api/`.\n", **_FILES},
        {".claude/rules/rust.md": "# Rust\n\nPrefer iterators.\n", **_FILES},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        for rule in scopable_rules(context.ledger):
            if rule.entry.document:
                yield _problem(rule.entry.document, rule)


def _problem(document: Document, rule: Scopable) -> Problem:
    _, proposal, is_firm, is_pressing = rule
    if proposal is None:
        message = "this rule loads on every request, but it seems to be about one part of the repository"
        advice = "if a pattern can name those files, add `paths:` to its frontmatter"
        return Problem(document.first_line, message, advice, severity=Severity.NOTE, subject="scope")
    paths = f"`paths: [{', '.join(map(string_literal, proposal.patterns))}]`"
    fix = Fix(f"add {paths}", (add_to_frontmatter(document, paths_key(proposal.patterns)),))
    return Problem(
        document.body_span(*proposal.evidence) if proposal.evidence else document.first_line,
        f"this rule loads on every request, but it {proposal.reason}",
        f"add {paths} to its frontmatter" + ("" if is_firm else ", if those are all the files that it is needed for"),
        severity=None if is_pressing else Severity.NOTE,
        fix=fix if is_firm and "paths" not in document.frontmatter.root.members else None,
        subject="scope",
    )
