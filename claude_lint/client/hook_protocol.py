"""What a command hook is given, and how it blocks. All that it learns of an event is one JSON object on stdin."""

_TOOL = ("tool_name", "tool_input")
EVENT_FIELDS = {
    "PreToolUse": _TOOL,
    "PermissionRequest": _TOOL,
    "PermissionDenied": _TOOL,
    "PostToolUse": (*_TOOL, "tool_response"),
    "PostToolUseFailure": (*_TOOL, "error"),
    "UserPromptSubmit": ("prompt",),
    "SubagentStart": ("agent_type",),
    "SubagentStop": ("agent_type",),
}
"""The fields that say what an event is about. Every event has others too, such as `cwd` and `session_id`."""

FILE_TOOLS = ("Read", "Edit", "MultiEdit", "Write")
"""They name their file in `tool_input.file_path`. Other tools have a `path`."""

PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"
"""Set for the hooks of a plugin, and to the skill's folder for those of a skill. Not for an agent's or a command's."""
SET_FOR_HOOKS = ("CLAUDE_PROJECT_DIR", "CLAUDE_PLUGIN_DATA", "CLAUDE_CONFIG_DIR")
"""The other folders that a hook may find in its environment. CLAUDE_SKILL_DIR is only for a skill's body."""

GUARD_DECISIONS = {
    "PreToolUse": '{"hookSpecificOutput": {"hookEventName": "PreToolUse", "permissionDecision": "deny"}}',
    "PermissionRequest": '{"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "deny"}}}',  # noqa: E501
    **dict.fromkeys(("UserPromptSubmit", "Stop", "SubagentStop"), '{"decision": "block", "reason": "…"}'),
}
"""The output with which a hook blocks. Status 2 does too, except on PermissionRequest."""
