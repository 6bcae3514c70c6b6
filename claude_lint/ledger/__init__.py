"""A static prediction of every piece of text that a project makes Claude Code send: what, when, why, at what cost."""

from claude_lint.ledger.entry import Cause, Entry, Kind, When
from claude_lint.ledger.ledger import Ledger
from claude_lint.ledger.survey import Survey

__all__ = ["Cause", "Entry", "Kind", "Ledger", "Survey", "When"]
