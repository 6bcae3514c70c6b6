import shlex
from collections.abc import Iterator

from claude_lint.finding import Problem, Severity
from claude_lint.judgement.budgets import budget_for, budgets_of
from claude_lint.rule import Context, Rule

_MEMORY = {"CLAUDE.md": "- Keep functions short.\n" * 50}
_LEAST_SLACK = 500


class LooseBudget(Rule):
    """The fixed cost is far below its budget, so what was saved can come back unnoticed.

    `claude-lint init --update-budget` lowers each budget to a little above today's cost. It is offered when
    that would take off at least a quarter, and at least 500 tokens. A checkout that lacks a submodule may
    count too little, so nothing is said there.
    """

    name = "loose-budget"
    code = "GEN010"
    is_acceptable = False
    severity = Severity.NOTE
    is_project_wide = True
    invalid = ({".claude-lint.toml": "budget = 12000\n", **_MEMORY},)
    valid = ({".claude-lint.toml": "budget = 900\n", **_MEMORY},)

    def check(self, context: Context) -> Iterator[Problem]:
        survey = context.survey
        if context.ledger is not survey.ledger or survey.tree.inventory.absent:
            return
        for budget in budgets_of(survey, context.config):
            lower = budget_for(budget.tokens)
            is_loose = budget.limit - lower >= max(_LEAST_SLACK, budget.limit / 4)
            if is_loose and not budget.is_inherited and (number := budget.span()):
                folder = "" if survey.folder == "." else f" {shlex.quote(survey.folder)}"
                yield Problem(
                    number,
                    f"{budget.name} is {budget.tokens:,} tokens, far below its budget of {budget.limit:,}",
                    f"run `claude-lint init --update-budget{folder}` to lower it to {lower:,}",
                    subject=budget.subject,
                )
