"""MCP servers: which entries start, what their tools are called, and what the client adds because of them."""

from typing import NamedTuple

from claude_lint.client.models import Model

TRANSPORTS = ("stdio", "http", "streamable-http", "sse", "ws")
RESERVED_NAMES = ("workspace", "claude-in-chrome", "computer-use", "Claude Preview", "Claude Browser")
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
PLUGIN_VARIABLE = "CLAUDE_PLUGIN_ROOT"
PLUGIN_DATA_VARIABLE = "CLAUDE_PLUGIN_DATA"

TOOL_PREFIX = "mcp__"
MAX_TOOL_NAME = 128
PROPERTY_NAME = "[a-zA-Z0-9_.-]{1,64}"
ALWAYS_LOAD_MARK = "anthropic/alwaysLoad"
UNION_NOTES = {
    "anyOf": "Input constraint: Provide parameters for at least one of: {}.",
    "oneOf": "Input constraint: Provide parameters for exactly one of: {}.",
    "allOf": "Input constraint: all listed parameters apply together (flattened from a JSON Schema allOf).",
}
"""Each goes before the description of a tool whose schema had that keyword at its top."""

TEXT_CAP = 4_096
"""UTF-16 units of a server's instructions, or of a tool's description."""
TEXT_CAP_VARIABLE = "CLAUDE_CODE_MAX_MCP_DESCRIPTION_LENGTH"
CUT_MARK = "… [truncated]"

OWN_DEFERRED_TOKENS = 10_500
"""The client's own deferred definitions, which count towards the share of the window that `auto` allows."""
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "[::1]")
"""A base URL on one of these leaves tool search on."""


class Tokens(NamedTuple):
    """The size of a text that is not at hand, in each vocabulary."""

    current: int
    legacy: int

    def on(self, model: Model) -> int:
        return self.legacy if model.is_legacy else self.current


INSTRUCTIONS_HEADER = Tokens(35, 35)
FAILURE_NOTICE = Tokens(160, 118)
FAILURE_LINE = '{name} (ENOENT): "Executable not found in $PATH: {command}"'
REJECTION_NOTICE = Tokens(148, 120)
REJECTION_LINE = '- "{tool}" (MCP server "{name}"): "{reason}"'
RESOURCE_TOOLS = {
    "ListMcpResourcesTool": Tokens(211, 153),
    "ReadMcpResourceDirTool": Tokens(307, 228),
    "ReadMcpResourceTool": Tokens(204, 154),
}
"""They come with the first server that offers resources."""
