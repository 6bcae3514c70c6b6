"""The formats of `claude-lint cost`."""
