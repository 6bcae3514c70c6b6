"""Dated facts about Claude Code, as data. docs/client.md says how they were observed."""

OBSERVED_VERSION = "2.1.358"
