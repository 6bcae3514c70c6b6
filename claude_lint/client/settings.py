"""Settings files: the values that the client insists on, and the tools that they can name."""

import json
import pkgutil
from typing import NamedTuple


class Shape(NamedTuple):
    takes: list[str]
    """The JSON types that it is declared to take."""
    words: list[str]
    """The strings that it takes, if it does not take them all."""
    voided_by: list[str]
    """The forms of value that were seen to void the whole file. The client tolerates the rest."""


Shapes = dict[tuple[str, ...], Shape]
"""By the path to a value, where `*` is any key and `[]` any item of a list."""


def _read_shapes() -> Shapes:
    """scripts/probe_settings.py writes that file."""
    shapes: Shapes = {}
    for group in map(json.loads, (pkgutil.get_data("claude_lint.client", "shapes.jsonl") or b"").splitlines()):
        places = (tuple(place.split(".")) for place in group.pop("places"))
        shapes |= dict.fromkeys(places, Shape(**group))
    return shapes


_ALL_SHAPES = _read_shapes()
SHAPES = {path: shape for path, shape in _ALL_SHAPES.items() if not path[0].startswith("(")}
HANDLER_SHAPES = {path: shape for path, shape in _ALL_SHAPES.items() if path[0].startswith("(")}
"""The fields of a hook. Each path starts with the hook's type, in parentheses."""

KEYS = tuple(path[0] for path in SHAPES if len(path) == 1)
PERMISSION_KEYS = tuple(path[1] for path in SHAPES if len(path) == 2 and path[0] == "permissions")

_MANAGED_KEYS = (
    "allowAllClaudeAiMcps allowManagedHooksOnly allowManagedMcpServersOnly allowManagedPermissionRulesOnly "
    "allowedMarketplaces allowedProviders attributionProjectPolicy availableModelsMatch blockedMarketplaces "
    "deniedModels desktopMcpServersListScope disableCommandPluginSources disableSideloadFlags "
    "disableWindowsBashCommandSplit downloadsMirrorUrl gatewayInternalNetworks inferenceIdpOidc lockedEffortLevel "
    "managedMcpServers modelPricing pluginSuggestionMarketplaces pluginTrustMessage policyHelper "
    "requiredMaximumVersion requiredMinimumVersion strictKnownMarketplaces strictPluginOnlyCustomization "
    "sandbox.allowManagedExcludedCommandsOnly sandbox.bwrapPath sandbox.filesystem.allowManagedReadPathsOnly "
    "sandbox.network.allowManagedDomainsOnly sandbox.socatPath"
)
_USER_KEYS = (
    "appendPlugins askUserQuestionTimeout customHeadersHelper footerLinksRegexes forceLoginGatewayUrl modelPicker "
    "prependPlugins processWrapper spellcheck sshHostCommands permissions.denyInsteadOfPrompting "
    "sandbox.allowAppleEvents sandbox.allowNestedUserNamespaces sandbox.allowNewRepositories sandbox.ripgrep "
    "sandbox.credentials.allowPlaintextInject sandbox.credentials.awsPairs sandbox.credentials.preset "
    "sandbox.credentials.sigv4 sandbox.filesystem.disabled sandbox.network.strictAllowlist"
)
MANAGED_KEYS = tuple(_MANAGED_KEYS.split())
"""Read from managed settings alone."""
USER_KEYS = tuple(_USER_KEYS.split())
"""Ignored in a project's shared and local settings."""
USER_MODES = ("auto", "bypassPermissions")
"""So are these values of `permissions.defaultMode`."""

AGENT_LISTING_TOKENS = 15_000
"""The names and descriptions of custom agents, together, at which the client warns."""

AUTO_COMPACT_MIN = 100_000
AUTO_COMPACT_MAX = 1_000_000

LANGUAGE_TEXT = (
    "# Language\nAlways respond in {language}. Use {language} for all explanations, comments, and communications with "
    "the user. Technical terms and code identifiers should remain in their original form.\nMaintain full orthographic "
    "correctness for {language}, including all required diacritical marks, accents, and special characters. Never "
    'substitute accented characters with their ASCII equivalents (e.g., never write "nao" for "não", "fur" for "für", '
    'or "loeschen" for "löschen").'
)

_TOOLS = (
    "Agent Artifact AskUserQuestion Bash CronCreate CronDelete CronList Edit EndConversation EnterPlanMode "
    "EnterWorktree ExitPlanMode ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor MultiEdit "
    "NotebookEdit PowerShell PushNotification Read ReadMcpResourceTool RemoteTrigger ReportFindings ScheduleWakeup "
    "SendMessage SendUserFile ShareOnboardingGuide Skill SubagentHandback Task TaskCreate TaskGet TaskList TaskOutput "
    "TaskStop TaskUpdate TodoWrite ToolSearch WaitForMcpServers WebFetch WebSearch Workflow Write"
)
TOOLS = tuple(_TOOLS.split())
"""An open list: a name that is not here may simply be new."""
FORMER_TOOLS = ("LS", "NotebookRead", "TodoRead", "BashOutput", "KillBash", "KillShell", "SlashCommand")
"""Gone from the client. To name one is out of date, not a misspelling."""
UNCONSULTED_PATH_RULES = {"Write": "Edit", "NotebookEdit": "Edit", "MultiEdit": "Edit", "Glob": "Read"}
"""A permission rule with a path on the first tool is never consulted. The second is the one to name."""
