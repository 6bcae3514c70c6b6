import json
from collections.abc import Iterator

from claude_lint.client import variables
from claude_lint.finding import Problem, Related
from claude_lint.ledger.features import settled_tokens, with_settings
from claude_lint.rule import Context, Rule
from claude_lint.rules.settings.costly_setting import added_cost
from claude_lint.rules.settings.costly_setting.added_cost import AddedCost
from claude_lint.wording import plural


def _settings(**values: object) -> dict[str, str]:
    return {".claude/settings.json": json.dumps(values, indent=2) + "\n"}


class CostlySetting(Rule):
    """A setting makes every request larger, which its author probably did not intend.

    Where Claude cannot invoke the built-in `workflow-authoring` skill, Claude Code puts all of its text into the
    Workflow tool. So `disableBundledSkills`, hiding that skill, and denying `Skill` each add thousands of tokens,
    unless workflows are off too. `ultracode` sends that skill with every request.

    `CLAUDE_CODE_DISABLE_EXPERIMENTAL_BETAS` and `ENABLE_TOOL_SEARCH=auto` load the tools that Claude Code would
    defer. Switching tool search off outright is `eager-mcp`'s to report. In auto mode every deny rule is sent,
    and is reported once they together pass `deny-rule-tokens`.

    These tokens are in Claude Code's share of a request, so they are no part of the fixed cost.
    """

    name = "costly-setting"
    code = "SET003"
    thresholds = {"deny-rule-tokens": 2_000}
    invalid = (
        _settings(disableBundledSkills=True),
        _settings(skillOverrides={"workflow-authoring": "off"}, permissions={"deny": ["Skill"]}),
        _settings(ultracode=True),
        _settings(env={variables.NO_BETAS: "1"}),
        _settings(env={variables.TOOL_SEARCH: "auto"}),
    )
    valid = (
        _settings(ultracode=True, disableWorkflows=True),
        _settings(disableBundledSkills=True, disableWorkflows=True),
        _settings(skillOverrides={"workflow-authoring": "name-only", "dataviz": "off"}),
        _settings(env={variables.NO_BETAS: "1", variables.BASE_URL: "https://gateway.example.com"}),
        _settings(env={variables.TOOL_SEARCH: "false"}),
        _settings(permissions={"deny": ["Read(.env)", "Bash(git push:*)"]}),
    )

    def check(self, context: Context) -> Iterator[Problem]:
        ledger = context.ledger
        if added := added_cost.for_workflow_skill(ledger):
            saved = settled_tokens(ledger) - settled_tokens(with_settings(ledger, {"disableWorkflows": True}))
            why = "without the `workflow-authoring` skill, the Workflow tool carries all of its text"
            yield _problem(added, why, f'remove it, or add `"disableWorkflows": true`, which saves {saved:,}')
        if added := added_cost.for_ultracode(ledger):
            why = "it has Claude run workflows unasked, and sends the instructions for writing them"
            yield _problem(added, why, "remove it, and use `/effort ultracode` in the sessions that need it")
        is_elsewhere = any(map(context.project.settings.is_on, variables.OTHER_PROVIDERS))
        if not is_elsewhere and (added := added_cost.for_betas(ledger)):
            why = "it turns tool search off, so Claude Code's deferred tools are sent in full"
            yield _problem(added, why, "remove it, unless a gateway rejects the beta headers")
        if added := added_cost.for_auto_search(ledger):
            why = "with `auto`, no tool is deferred until the definitions fill their share of the window"
            yield _problem(added, why, "remove it: tool search is on by default")
        if (rules := added_cost.for_deny_rules(ledger)) and rules.tokens > context.thresholds["deny-rule-tokens"]:
            message = (
                f"auto mode sends {plural(len(rules.causes), 'deny rule')}, {rules.tokens:,} tokens, with every request"
            )
            advice = "merge similar rules with wildcards, and remove those that others cover"
            yield Problem(context.project.settings.get("permissions", "deny").anchor, message, advice, subject="deny")


def _problem(added: AddedCost, why: str, advice: str) -> Problem:
    first, *others = added.causes
    return Problem(
        first.anchor,
        f"this setting adds {added.tokens:,} tokens to every request: {why}",
        advice,
        related=tuple(Related(other.anchor, "this has the same effect") for other in others),
    )
