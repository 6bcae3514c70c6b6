"""The configuration as it is written: typed, positioned models. What loads, and when, is the ledger's business."""

from claude_lint.project.project import Project

__all__ = ["Project"]
