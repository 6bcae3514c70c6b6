"""Facts about Claude Code 2.1.358, as data. docs/client.md says how they were observed."""
