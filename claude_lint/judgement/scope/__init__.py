"""Which part of the repository a text concerns, as `paths:` patterns that match files that exist."""

from claude_lint.judgement.scope.proposal import Proposal, Scoper

__all__ = ["Proposal", "Scoper"]
