"""How the body of a skill or command brings files along. Both forms work inside fences too."""

from claude_lint.regexes import deferred

MENTION = deferred(r'@(?<!\S@)(?:"(?P<quoted>[^"\n]++)"|(?P<bare>\S+\b))')
LINE_RANGE = deferred(r"L([1-9]\d{0,8})(?:-(\d{1,9}))?")
MENTION_FRAME = (
    '<system-reminder>\nCalled the Read tool with the following input: {{"file_path":"{path}"}}\n</system-reminder>\n'
    "<system-reminder>\nResult of calling the Read tool:\n{text}\n</system-reminder>"
)
WHOLE_CHARS = 100_000
CUT_LINES = 2_000
"""A longer file than WHOLE_CHARS is cut to these."""
MAX_MENTIONED_BYTES = 256 * 1024
"""A larger file is not sent."""

COMMAND = deferred(r"!(?<!\S!)`([^`\n]++)`|```!\s([^`]++)```")
COMMAND_CHARS = 30_000
PREVIEW_CHARS = 2_000
"""What is left of a longer output than COMMAND_CHARS."""
