"""The ledger as JSON. Scripts depend on these fields: add to them, and change none."""

from typing import Any

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS
from claude_lint.client.models import PRICES_DATE
from claude_lint.ledger import Entry
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.ledger.passages import main_sections
from claude_lint.ledger.scenarios import expensive_places
from claude_lint.report.cost.files import FileCost
from claude_lint.report.cost.layout import Detail
from claude_lint.report.cost.view import CostView
from claude_lint.report.places import local_path


def report(view: CostView, detail: Detail) -> dict[str, Any]:
    ledger, tree = view.ledger, view.survey.tree
    triggered, listing = set(view.triggered), view.survey.counted[0].listing

    def entry_of(entry: Entry) -> dict[str, Any]:
        fields = {
            "id": entry.id,
            "origin": str(entry.origin),
            "kind": entry.kind,
            "when": entry.when,
            "path": local_path(tree, entry.path),
            "name": entry.name,
            "reason": entry.reason,
            "tokens": entry.tokens,
            "most_tokens": None if entry.is_open else entry.most_tokens,
            "bound": entry.bound,
            "triggered": entry in triggered,
            "personal": tree.is_personal(entry.path),
            "imported_by": [{"path": local_path(tree, span.path), "line": span.line} for span in entry.chain],
        }
        if detail.sections and entry.kind in MEMORY_KINDS:
            fields["sections"] = [{"title": each.title, "tokens": each.tokens} for each in main_sections(entry)]
        return fields | ({"text": entry.text} if detail.text else {})

    document = {
        "path": view.path,
        "model": ledger.model.id,
        "tokenizer": ledger.tokenizer,
        "fixed_tokens": view.fixed_tokens,
        "mode": view.mode,
        "client_tokens": view.client_tokens if view.is_whole_ledger else None,
        "request_tokens": view.request_tokens if view.is_whole_ledger else None,
        "left_out": [entry.name for entry in view.fixed if entry.is_open],
        "context_window": ledger.model.window,
        "auto_compact_window": ledger.auto_compact_window,
        "dollars_per_1000_requests": {**view.dollars._asdict(), "prices_date": PRICES_DATE},
        "skill_listing": {
            "budget": listing.budget,
            "demand": listing.demand,
            "dropped": [e.name for e in listing.dropped],
        },
        "entries": [*map(entry_of, view.entries)],
        "client_entries": [*map(entry_of, view.client_entries)],
        "installed_plugins": [
            {"name": plugin.name, "path": local_path(tree, plugin.folder), "fixed_tokens": tokens}
            for plugin, tokens in ledger.tokens_by_plugin.items()
        ],
        "costliest_places": [{"path": local_path(tree, p.path), "tokens": p.tokens} for p in expensive_places(ledger)],
        "plugins": [
            {
                "name": plugin.project.plugin_name,
                "path": local_path(tree, plugin.project.folder),
                "fixed_tokens": plugin.fixed_tokens,
                "entries": [*map(entry_of, plugin.entries)],
            }
            for plugin in view.survey.plugins
        ],
    }
    if view.files:
        document["files"] = [_file(view, FileCost.of(view.survey, path)) for path in view.files]
    if view.agent:
        document["agent"] = view.agent
        document["tool_tokens"] = view.tool_cost and view.tool_cost._asdict()
    if compaction := view.compaction:
        document["after_compact"] = {
            "lost": [*map(entry_of, compaction.lost)],
            "cut_skills": [{**entry_of(entry), "kept": COMPACTED_SKILL_TOKENS} for entry in compaction.cut_skills],
            "skills_that_fit": compaction.skills_that_fit,
        }
    return document


def _file(view: CostView, file: FileCost) -> dict[str, Any]:
    return {
        "path": local_path(view.survey.tree, file.path),
        "fixed_tokens": file.fixed_tokens,
        "entries": [entry.id for entry in file.entries],
        "sections": [{"title": each.title, "lines": each.lines, "tokens": each.tokens} for each in file.sections],
    }
