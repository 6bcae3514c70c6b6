"""Rules about hooks."""
