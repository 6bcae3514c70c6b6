"""What holds today, which is what a change is measured against. The shell's variables count too."""

import os

from claude_lint.client import transcripts as client
from claude_lint.client import variables
from claude_lint.client.extensions import TRUE_WORDS
from claude_lint.ledger import Ledger
from claude_lint.project.settings import read_compact_variable


def variable(ledger: Ledger, name: str) -> str:
    return ledger.project.settings.variable(name) or os.environ.get(name, "")


def stopping_compaction(ledger: Ledger) -> list[str]:
    """The variables and settings under which no window has any effect."""
    found = [name for name in client.NO_COMPACTION_VARIABLES if variable(ledger, name).lower() in TRUE_WORDS]
    enabled = ledger.project.settings.get("autoCompactEnabled").value
    if enabled is False or (enabled is None and ledger.project.state("autoCompactEnabled") is False):
        found.append("autoCompactEnabled")
    return found


def window_in_force(ledger: Ledger) -> int:
    if stopping_compaction(ledger):
        return ledger.model.window
    reading = read_compact_variable(variable(ledger, variables.AUTO_COMPACT_WINDOW))
    return min(reading[1], ledger.model.window) if reading else ledger.auto_compact_window
