"""The page of one project."""

from collections.abc import Iterator

from claude_lint.engine.check import Checker, without_repeats
from claude_lint.engine.cost_history import History
from claude_lint.engine.registry import load_rules
from claude_lint.engine.workspace import Workspace
from claude_lint.ledger.entry import total
from claude_lint.report.cost.facts import facts, headline
from claude_lint.report.cost.rows import amount
from claude_lint.report.cost.view import CostView
from claude_lint.report.page import findings, picture
from claude_lint.report.page.catalogue import Catalogue, Subject
from claude_lint.report.page.markup import Content, frame, part, prose
from claude_lint.report.page.steps import Adviser
from claude_lint.report.page.table import Table
from claude_lint.report.summary import Tally, closing_sentences
from claude_lint.wording import listed, plural


def render(
    workspace: Workspace, view: CostView, history: History | None = None, personal: int = 0, *, with_text: bool
) -> str:
    """`personal` is what the files that the workspace hides do to the fixed cost."""
    rules = load_rules()
    checker = Checker(workspace, rules)
    result = checker.check(view.survey)
    catalogue = Catalogue(view, result.findings)
    result = checker.forecast(result) if view.is_whole_ledger else result._replace(findings=catalogue.findings)
    [merged] = without_repeats([result], across_files=True)
    adviser = Adviser(workspace, view, catalogue, rules)
    table = Table(view, catalogue, adviser, with_text=with_text)
    named = [catalogue.file(path) for path in view.files]
    main = part(
        "main",
        named=(part("named", name=subject.name, inside=table.inside(subject)) for subject in named),
        steps=([*adviser.steps()] or part("no-steps")) if view.is_whole_ledger else part("steps-elsewhere"),
        choices=adviser.choices(),
        picture=picture.render(view, catalogue),
        facts=(part("fact", label=label, text=prose(text)) for label, text in facts(view)),
        history=picture.growth(history) if history else "",
        verdict="".join(closing_sentences([Tally.of(merged)], with_costs=False)) or "There is nothing to check.",
        rules=findings.render(merged.findings, catalogue, rules, adviser.moved),
        table=table.render(),
    )
    return _page(view, _headline(view, catalogue, named), " ".join(_lead(view, personal)), main)


def render_notice(view: CostView, notice: str) -> str:
    return _page(view, "There is no project here", notice, "")


def _page(view: CostView, title: str, lead: str, main: Content) -> str:
    project = view.survey.tree.absolute(view.survey.folder).rpartition("/")[2]
    session = "interactive" if view.mode == "interactive" else "print mode"
    setting = f"{view.ledger.model.id} · {session}" if view.shows_request else view.ledger.model.id
    return frame(project, setting, title, lead, main, "page.js" if main else "")


def _headline(view: CostView, catalogue: Catalogue, named: list[Subject]) -> str:
    if len(named) == 1:
        label = view.survey.tree.label(view.files[0])
        counted = [e for each in (*named, *catalogue.declared_in(named[0])) for e in each.fixed if e.tokens]
        cost = f"costs {amount(counted)} tokens on every request" if counted else "has no known fixed cost"
        return f"{label} {cost}"
    if not view.is_whole_ledger:
        return headline(view)
    if view.survey.is_plugin_folder:
        plugins = view.survey.plugins
        what = f"all {len(plugins):,} plugins" if plugins[1:] else plugins[0].project.plugin_name
        return f"Installing {what} adds {view.fixed_tokens:,} tokens to every request"
    if view.touched:
        files = listed([*map(view.survey.tree.label, view.touched)])
        return f"Working on {files} takes a request to {view.request_tokens + total(view.triggered):,} tokens"
    return f"Every request starts with {view.request_tokens:,} tokens"


def _lead(view: CostView, personal: int) -> Iterator[str]:
    if not view.shows_request:
        yield "Claude Code's own prompt and tools come on top of that."
    elif view.survey.is_empty:
        yield "There is no Claude Code configuration in this folder, so all of them are Claude Code's own."
    else:
        yield f"This project adds {view.fixed_tokens:,} tokens to Claude Code's own {view.client_tokens:,}."
    if personal:
        effect = f"{'add' if personal > 0 else 'save'} {plural(abs(personal), 'token')}"
        yield f"Personal files are left out. Those of whoever made this page {effect}."
    if view.touched:
        yield f"The work brings in {total(view.triggered):,} more."
    if view.compaction and view.compaction.lost:
        yield "The table also lists what is gone until something triggers it again."
    if not view.is_whole_ledger:
        yield "Only these files' findings are shown."
