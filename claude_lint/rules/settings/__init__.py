"""Rules about settings and MCP servers."""
