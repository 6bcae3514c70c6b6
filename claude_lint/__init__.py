"""A static linter for Claude Code project configuration. The public interface is `claude_lint.api`."""

__version__ = "0.1.0"
