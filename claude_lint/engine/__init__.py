"""Running the rules: selection, suppression, the baseline, the fix loop and the cache."""
