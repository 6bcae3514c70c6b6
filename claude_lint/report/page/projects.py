"""The page of many projects: a row for each."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from claude_lint.engine.check import Checker, without_repeats
from claude_lint.engine.registry import load_rules
from claude_lint.engine.slimming import proposal_for
from claude_lint.engine.workspace import Workspace
from claude_lint.finding import Severity, total_saving
from claude_lint.judgement.budgets import budgets_of
from claude_lint.report.cost.view import CostView
from claude_lint.report.page.findings import label
from claude_lint.report.page.markup import Content, breakable, frame, part
from claude_lint.report.page.picture import track
from claude_lint.report.ranking import remark_on
from claude_lint.wording import listed, plural


class Row(NamedTuple):
    fixed_tokens: int
    saving: int
    is_over: bool
    cells: dict[str, Content]


def row(workspace: Workspace, view: CostView) -> Row:
    result = Checker(workspace, load_rules()).check(view.survey)
    counts = Counter(finding.severity for finding in without_repeats([result], across_files=True)[0].findings)
    slimming = proposal_for(view.ledger, workspace.config)
    # A file's moves and its findings may save the same text, so only one of them counts.
    moved = {placement.cut.span.path for placement in slimming.change.placements}
    elsewhere = total_saving(each for each in result.findings if moved.isdisjoint(each.savings or ()))
    saving = max(slimming.tokens_saved + elsewhere, total_saving(result.findings))
    to_review = sum(candidate.unit.tokens for candidate in slimming.doubtful)
    budgets = [(each.tokens / max(each.limit, 1), each) for each in budgets_of(view.survey, workspace.config)]
    share, tightest = max(budgets, key=lambda pair: pair[0], default=(-1, None))
    cells: dict[str, Content] = {
        "name": breakable(view.path),
        "remark": remark_on(view),
        "budget": label(f"{share:.0%}", "error" if share > 1 else "") if tightest else "–",
        "limit": f"{tightest.subject} {tightest.limit:,}" if tightest else "",
        "budget_key": str(share),
        "findings": [label(plural(counts[each], each), each) for each in Severity if counts[each]] or "none",
        "to_review": f"{to_review:,} to review" if to_review else "",
        "findings_key": " ".join(str(counts[severity]) for severity in Severity),
    }
    return Row(view.fixed_tokens, saving, share > 1, cells)


def render(rows: Sequence[Row], failed: Sequence[str]) -> str:
    """Why a project failed is not shown, because the error may quote a personal file."""
    widest = max((each.fixed_tokens for each in rows), default=0)
    cells = (
        part("project", fixed=r.fixed_tokens, track=track(0, r.fixed_tokens, widest), saving=r.saving, **r.cells)
        for r in rows
    )
    tokens, saving = sum(each.fixed_tokens for each in rows), sum(each.saving for each in rows)
    over = sum(each.is_over for each in rows)
    lead = f"About {saving:,} could be saved." + (f" Over budget: {plural(over, 'project')}." if over else "")
    lead += f" Could not be read: {listed(failed, len(failed))}." if failed else ""
    headline = f"Their fixed costs add up to {tokens:,} tokens"
    return frame(
        plural(len(rows), "project"), "without personal files", headline, lead, part("projects", rows=cells), "sort.js"
    )
