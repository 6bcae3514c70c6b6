"""What rules weigh rather than look up: side effects, the scope of a text, repeated passages."""
