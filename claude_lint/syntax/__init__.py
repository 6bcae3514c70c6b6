"""Parsers that read text as Claude Code does, and keep positions."""
