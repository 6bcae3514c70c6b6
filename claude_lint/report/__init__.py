"""Output: one module for each format. Each returns text, and prints nothing."""
