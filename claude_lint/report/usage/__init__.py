"""What `usage` found, for a terminal, as JSON and as a page. It holds names and sizes, and no prompt or content."""
