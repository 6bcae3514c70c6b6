from collections.abc import Iterator

from claude_lint.finding import Problem, Related, Severity
from claude_lint.judgement.budgets import Budget, budgets_of, listed_folders
from claude_lint.ledger import Entry, Kind
from claude_lint.rule import Context, Rule
from claude_lint.wording import listed

_MEMORY = {"CLAUDE.md": "- Keep functions short.\n" * 50}


class OverBudget(Rule):
    """The fixed cost is over the budget that the project has set itself.

    Set `budget` in the configuration, as one number or with a limit for each kind, or pass `--budget`.
    In a monorepo, `folder-budgets` gives each starting folder its own. Personal files do not count, so a
    laptop and CI agree. Nor do sizes that cannot be known, such as that of an MCP server that was never
    measured. A baseline never hides this finding: raise the budget instead.
    """

    name = "over-budget"
    code = "GEN001"
    is_acceptable = False
    severity = Severity.ERROR
    is_project_wide = True
    holds_budget = True
    invalid = (
        {".claude-lint.toml": "budget = 300\n", **_MEMORY},
        {".claude-lint.toml": "[budget]\ntotal = 9000\nmemory = 300\n", **_MEMORY},
        {".claude-lint.toml": "[folder-budgets]\nweb = 300\nwbe = 300\n", "web/CLAUDE.md": _MEMORY["CLAUDE.md"]},
    )
    valid = ({".claude-lint.toml": "[budget]\ntotal = 900\nrules = 0\n", **_MEMORY},)

    def check(self, context: Context) -> Iterator[Problem]:
        if context.ledger is not context.survey.ledger:
            return
        source, tree = context.config.source, context.survey.tree
        for key, folder in listed_folders(context.survey, context.config).items():
            if source and not tree.is_folder(folder) and not tree.would_ignore(folder):
                yield Problem(
                    source.line_at(max(0, source.text.find(key, source.text.find("folder-budgets")))),
                    f"there is no folder {folder}/, so its budget holds nothing",
                    "correct the path, or remove it from `folder-budgets`",
                    severity=Severity.WARNING,
                    subject=folder,
                )
        for budget in budgets_of(context.survey, context.config):
            if budget.tokens > budget.limit:
                yield _problem(budget)


def _problem(budget: Budget) -> Problem:
    tokens, limit, number = budget.tokens, budget.limit, budget.span()
    biggest = sorted((e for e in budget.entries if e.kind is not Kind.WRAPPER), key=lambda e: -(e.tokens or 0))[:5]
    return Problem(
        number.source.line_at(number.start) if number else biggest[0].span,
        f"{budget.name} is {tokens:,} tokens, {tokens - limit:,} over its budget of {limit:,}",
        f"trim it or raise the budget; the biggest parts are {listed([*map(_with_cost, biggest)], 5)}",
        related=tuple(Related(entry.span, f"{entry.tokens or 0:,} tokens") for entry in biggest[:3]),
        subject=budget.subject,
        cost=tokens,
    )


def _with_cost(entry: Entry) -> str:
    return f"{entry.name} ({entry.tokens or 0:,})"
