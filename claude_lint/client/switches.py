"""The settings that change the client's own share of a request. `request.json` holds what each one changes."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from claude_lint.client import variables

Mode = Literal["interactive", "print"]
MODES: tuple[Mode, ...] = ("interactive", "print")


class Switch(NamedTuple):
    """The variable throws it, and so does any one of the settings."""

    name: str
    variable: str
    settings: Mapping[str, bool] = {}
    variable_value: bool = True
    variable_decides: bool = False
    """The variable's other value overrides the settings."""


NO_BUNDLED_SKILLS = Switch("no bundled skills", variables.NO_BUNDLED_SKILLS, {"disableBundledSkills": True})
NO_WORKFLOWS = Switch("no workflows", variables.NO_WORKFLOWS, {"disableWorkflows": True, "enableWorkflows": False})
NO_CRON = Switch("no cron", "CLAUDE_CODE_DISABLE_CRON")
NO_AUTO_MEMORY = Switch("no auto memory", variables.NO_AUTO_MEMORY, {"autoMemoryEnabled": False}, variable_decides=True)
RECORDED = (
    NO_WORKFLOWS,
    NO_CRON,
    NO_AUTO_MEMORY,
    Switch("no git", variables.NO_GIT_INSTRUCTIONS, {"includeGitInstructions": False}, variable_decides=True),
    Switch("no agent view", "CLAUDE_CODE_DISABLE_AGENT_VIEW", {"disableAgentView": True}),
    Switch("no background tasks", "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"),
    Switch("no Explore and Plan", "CLAUDE_CODE_DISABLE_EXPLORE_PLAN_AGENTS"),
    Switch("agent teams", "CLAUDE_CODE_EXPERIMENTAL_AGENT_TEAMS"),
    Switch("task tools", "CLAUDE_CODE_ENABLE_TODO_TOOLS"),
    Switch("PowerShell", "CLAUDE_CODE_USE_POWERSHELL_TOOL"),
    Switch("forks", "CLAUDE_CODE_FORK_SUBAGENT"),
    Switch("no forks", "CLAUDE_CODE_FORK_SUBAGENT", variable_value=False),
)

WORKFLOW_SKILL = "workflow-authoring"
"""Where the model cannot invoke this skill, the Workflow tool's description holds all of its text."""
ULTRACODE = "ultracode"
ULTRACODE_TOKENS = 105
WORKFLOW_SKILL_TOKENS = 6_433
"""That setting sends a notice, and with it the whole of that skill. Legacy models ignore it."""
SKILL_REMOVERS = {WORKFLOW_SKILL: NO_WORKFLOWS, "loop": NO_CRON}
ENTANGLED_TOOLS = ("Agent", "Bash", "SendMessage", "Skill")
"""To remove one of these changes other parts too."""
SUBAGENT_TOOLS = ("Agent", "Bash", "Edit", "Read", "Skill", "ToolSearch", "Write")
"""Those whose definitions a subagent without `tools` is sent."""
FORMER_TOOL_NAMES = {"Task": "Agent"}
UNANNOUNCED_DENIALS = ("WebFetch", "WebSearch")
"""Auto mode sends every deny rule but these."""

# The changes that no one setting stands for.
AUTO_MODE = "auto mode"
PLAN_MODE = "plan mode"
DENY_RULES = "deny rules"
NO_WORKFLOW_SKILL = "no workflow skill"
STYLE = "{name} output style"
OWN_STYLE = "own output style"
OWN_CODING_STYLE = "own output style, with the coding instructions"
WITHOUT_TOOL = "no {tool} tool"
