"""Rules about CLAUDE.md and its imports."""
