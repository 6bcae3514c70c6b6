"""Rules about the files under .claude/rules."""
