"""Stand-ins for what scripts call. Importing a module registers its primitives with the evaluator."""
