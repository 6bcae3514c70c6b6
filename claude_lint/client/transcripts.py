"""Session transcripts. The format is not a published one: this is what was observed."""

import re
import struct

MAX_SLUG = 200
"""A longer folder name is cut here, and gets a hash."""
FOLDER_VARIABLE = "CLAUDE_CODE_PROJECT_DIR_NAME"
"""It names the folder outright, but only while CLAUDE_CONFIG_DIR is set."""
WORKTREES = ".claude/worktrees"
"""Where the client makes worktrees of its own, which it also removes."""

BOOKKEEPING = (
    "agent-name",
    "ai-title",
    "api-request",
    "api-request-blob",
    "api-request-route",
    "atis-latch",
    "bridge-session",
    "call-started",
    "cost-state",
    "custom-title",
    "file-history-snapshot",
    "last-prompt",
    "mode",
    "permission-mode",
    "pr-link",
    "queue-operation",
    "summary",
    "tools-used",
)
"""Types of line that say nothing about use, or only repeat what other lines say."""
UNSENT_ATTACHMENTS = ("prompt_snapshot", "command_permissions")
NOTICES = ("edited_text_file", "diagnostics", "task_reminder", "todo_reminder")
"""Attachments that are no use of anything, whatever they name."""
PRINTING_EVENTS = ("SessionStart", "UserPromptSubmit")
"""At these, a hook's plain output reaches the model."""
NESTED_AGENTS_HOOK = "tool.call"
"""A nested AGENTS.md arrives as the output of a hook of this name."""

AGENT_TOOLS = ("Agent", "Task")
SHELL_TOOLS = ("Bash", "PowerShell")
FILE_TOOLS = ("Read", "Edit", "Write", "Grep", "Glob")
MAIN_ONLY_TOOLS = ("AskUserQuestion", "ScheduleWakeup", "Workflow")
"""No subagent is given these."""
DEFAULT_AGENT = "general-purpose"
EDITOR_SERVER = "ide"
"""Claude Code calls this server itself, for diagnostics, and no transcript shows that."""
CONNECTOR_PREFIX, PLUGIN_SERVER_PREFIX = "claude_ai_", "plugin_"
"""How the names of these servers begin in those of their tools."""

CACHE_SECONDS, LONG_CACHE_SECONDS = 300, 3_600
CACHE_VARIABLES = ("FORCE_PROMPT_CACHING_5M", "CLAUDE_CODE_PROMPT_CACHE_TTL")
"""These beat the settings for the cache's lifetime."""
NO_COMPACTION_VARIABLES = ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT")
COMPACTION_BUFFER = 33_000
"""Compaction begins this many tokens short of the window."""
SHELL_PREVIEW_CHARS = 2_250
"""What the model gets in place of shell output that is past the limit."""


def project_folder(absolute_path: str, chosen: str = "") -> str:
    """The folder under `projects` for the transcripts and auto memory of a path. `chosen` is FOLDER_VARIABLE's value.

    Windows spells a drive as `c:` or `C:`, so look the name up without regard to case there.
    """
    if re.fullmatch(r"[A-Za-z0-9_-]{1,64}", chosen):
        return chosen
    # JavaScript works in UTF-16, where an emoji is two characters.
    units = [unit for (unit,) in struct.iter_unpack("<H", absolute_path.encode("utf-16-le", "surrogatepass"))]
    slug = re.sub("[^A-Za-z0-9]", "-", "".join(map(chr, units)))
    return slug if len(slug) <= MAX_SLUG else f"{slug[:MAX_SLUG]}-{_short_hash(units)}"


def _short_hash(units: list[int]) -> str:
    """Java's hash of a string, without its sign, in base 36."""
    number, digits = 0, ""
    for unit in units:
        number = (number * 31 + unit) % 2**32
    number = min(number, 2**32 - number)
    while number:
        number, digit = divmod(number, 36)
        digits = "0123456789abcdefghijklmnopqrstuvwxyz"[digit] + digits
    return digits or "0"
