"""Which of the client's tools and features the settings leave to the main conversation."""

import re
from fnmatch import fnmatchcase

from claude_lint.client import variables
from claude_lint.client.extensions import FALSE_WORDS, TRUE_WORDS
from claude_lint.client.switches import FORMER_TOOL_NAMES, Switch
from claude_lint.project import Project
from claude_lint.project.settings import Settings
from claude_lint.syntax.matchers import PermissionRule
from claude_lint.syntax.node import Node


def throwing(settings: Settings, switch: Switch) -> list[Node]:
    """The values that throw the switch. With none, it is not thrown."""
    variable = settings.get("env", switch.variable)
    same, other = (TRUE_WORDS, FALSE_WORDS) if switch.variable_value else (FALSE_WORDS, TRUE_WORDS)
    if switch.variable_decides and variable.as_text.lower() in other:
        return []
    keys = [node for key, value in switch.settings.items() if (node := settings.get(key)).value is value]
    return [*keys, variable] if variable.as_text.lower() in same else keys


def auto_search_percent(settings: Settings) -> int:
    """The share of the window that definitions must pass to be deferred. It is 0 unless tool search is `auto`."""
    auto = re.fullmatch(r"auto(?::(\d{1,3}))?", settings.variable(variables.TOOL_SEARCH).lower())
    return int(auto[1] or variables.AUTO_SEARCH_PERCENT) if auto else 0


def read_rule(text: str) -> PermissionRule | None:
    """With the tool under its present name. The client ignores a rule with empty parentheses."""
    rule = None if text.rstrip().endswith("()") else PermissionRule.parse(text)
    return rule and rule._replace(tool=FORMER_TOOL_NAMES.get(rule.tool, rule.tool))


class Toolbox:
    def __init__(self, project: Project) -> None:
        written = (item for rules in project.settings.each("permissions", "deny") for item in rules.items)
        self.deny_rules = [(rule, item) for item in written if (rule := read_rule(item.string))]
        self._removals = [(rule.tool, item) for rule, item in self.deny_rules if not rule.specifier]
        self._denied_agents = {rule.specifier for rule, _ in self.deny_rules if rule.tool == "Agent"}
        self._granted: list[PermissionRule] | None = None
        self._withheld: list[str] = []
        if agent := project.main_agent:
            self._granted = None if agent.tools is None else [*filter(None, map(read_rule, agent.tools))]
            self._withheld = agent.document.names_under("disallowedTools")

    def denials_of(self, tool: str) -> list[Node]:
        return [item for name, item in self._removals if name == tool or ("*" in name and fnmatchcase(tool, name))]

    def why_missing(self, tool: str) -> str:
        """Empty if the conversation has it."""
        if self.denials_of(tool):
            return f"a deny rule removes the {tool} tool"
        if tool in self._withheld or not (self._granted is None or any(rule.tool == tool for rule in self._granted)):
            return f"the agent that `agent` names lacks the {tool} tool"
        return ""

    def why_unlisted(self, agent: str) -> str:
        """Empty if the conversation can start it."""
        if agent in self._denied_agents:
            return "a deny rule removes it"
        choices = [rule.specifier for rule in self._granted or () if rule.tool == "Agent"]
        if choices and all(choices) and agent not in (name.strip() for name in ",".join(choices).split(",")):
            return "the agent that `agent` names may not start it"
        return "a deny rule removes it" if self.denials_of("Agent") else self.why_missing("Agent")
