"""`claude-lint usage`: where the input of this machine's sessions went, and what a change would have saved.

files -> reader -> timelines -> attribution and replays -> tally -> account (with the ledger) -> advice
"""
