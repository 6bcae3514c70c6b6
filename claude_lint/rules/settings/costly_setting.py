import json
from collections.abc import Callable, Iterator

from claude_lint.client import switches, variables
from claude_lint.client.extensions import HIDING_OVERRIDES
from claude_lint.finding import Problem, Related
from claude_lint.ledger import Ledger
from claude_lint.ledger.features import settled_tokens, with_settings
from claude_lint.ledger.sources.tools import auto_search_percent, throwing
from claude_lint.project.settings import Settings
from claude_lint.rule import Context, Rule
from claude_lint.source import Span
from claude_lint.syntax.node import Node
from claude_lint.wording import plural

_Causes = Callable[[Ledger], list[Node]]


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
        why = "without the `workflow-authoring` skill, the Workflow tool carries all of its text"
        for problem in _added_by(ledger, _hiding_workflow_skill, why):
            saved = settled_tokens(ledger) - settled_tokens(with_settings(ledger, {"disableWorkflows": True}))
            yield problem._replace(help=f'remove it, or add `"disableWorkflows": true`, which saves {saved:,}')
        why = "it has Claude run workflows unasked, and sends the instructions for writing them"
        advice = "remove it, and use `/effort ultracode` in the sessions that need it"
        yield from _added_by(ledger, _ultracode, why, advice)
        why = "it turns tool search off, so Claude Code's deferred tools are sent in full"
        yield from _added_by(ledger, _no_betas, why, "remove it, unless a gateway rejects the beta headers")
        why = "with `auto`, no tool is deferred until the definitions fill their share of the window"
        yield from _added_by(ledger, _auto_search, why, "remove it: tool search is on by default")
        yield from _deny_rules(ledger, context.thresholds["deny-rule-tokens"])


def _added_by(ledger: Ledger, causes_in: _Causes, why: str, advice: str = "") -> Iterator[Problem]:
    """By what every request would lose without all of the causes."""
    causes: list[Node] = []
    plain = ledger
    # A weaker layer of settings can hold the same cause again.
    while found := causes_in(plain):
        causes += found
        spans = {node.span for node in found}
        files = [file._replace(root=_without(file.root, spans)) for file in plain.project.settings.files]
        plain = plain.under(Settings(files))
    if causes and (tokens := settled_tokens(ledger) - settled_tokens(plain)) > 0:
        message = f"this setting adds {tokens:,} tokens to every request: {why}"
        related = tuple(Related(other.anchor, "this has the same effect") for other in causes[1:])
        yield Problem(causes[0].anchor, message, advice, related=related)


def _without(node: Node, spans: set[Span]) -> Node:
    if node.members:
        kept = {key: member for key, member in node.members.items() if member.span not in spans}
        return node._replace(value={key: _without(member, spans) for key, member in kept.items()})
    return node._replace(value=[item for item in node.items if item.span not in spans]) if node.items else node


def _deny_rules(ledger: Ledger, limit: int) -> Iterator[Problem]:
    rules = ledger.inputs.tools.deny_rules
    for entry in ledger.client_entries() if rules else ():
        if entry.name == switches.DENY_RULES and (tokens := entry.known_tokens) > limit:
            message = f"auto mode sends {plural(len(rules), 'deny rule')}, {tokens:,} tokens, with every request"
            advice = "merge similar rules with wildcards, and remove those that others cover"
            yield Problem(ledger.project.settings.get("permissions", "deny").anchor, message, advice, subject="deny")


def _hiding_workflow_skill(ledger: Ledger) -> list[Node]:
    override = ledger.project.settings.get("skillOverrides", switches.WORKFLOW_SKILL)
    return [
        *throwing(ledger.project.settings, switches.NO_BUNDLED_SKILLS),
        *([override] if override.string in HIDING_OVERRIDES else []),
        *ledger.inputs.tools.denials_of("Skill"),
    ]


def _ultracode(ledger: Ledger) -> list[Node]:
    return [node] if (node := ledger.project.settings.get(switches.ULTRACODE)).value is True else []


def _no_betas(ledger: Ledger) -> list[Node]:
    settings = ledger.project.settings
    is_needless = settings.is_on(variables.NO_BETAS) and not any(map(settings.is_on, variables.OTHER_PROVIDERS))
    return [settings.get("env", variables.NO_BETAS)] if is_needless else []


def _auto_search(ledger: Ledger) -> list[Node]:
    settings = ledger.project.settings
    return [settings.get("env", variables.TOOL_SEARCH)] if auto_search_percent(settings) else []
