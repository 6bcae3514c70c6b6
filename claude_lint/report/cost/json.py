"""The ledger as JSON. Scripts depend on these fields: add to them, and change none."""

from typing import Any

from claude_lint.client.extensions import COMPACTED_SKILL_TOKENS
from claude_lint.client.models import PRICES_DATE
from claude_lint.ledger import Entry
from claude_lint.ledger.entry import MEMORY_KINDS
from claude_lint.ledger.meaning import auto_compact_window, costliest_places
from claude_lint.ledger.sections import section_costs
from claude_lint.ledger.statement import Statement
from claude_lint.report.cost.text import Detail
from claude_lint.report.json import VERSION, dump
from claude_lint.report.places import local_path


def render(statement: Statement, detail: Detail) -> str:
    ledger, tree = statement.ledger, statement.survey.tree
    triggered, listing = set(statement.triggered), statement.survey.counted[0].listing

    def entry_of(entry: Entry) -> dict[str, Any]:
        fields = {
            "kind": entry.kind,
            "when": entry.when,
            "path": local_path(tree, entry.path),
            "name": entry.name,
            "reason": entry.reason,
            "tokens": entry.tokens,
            "bound": entry.bound,
            "triggered": entry in triggered,
            "personal": tree.is_personal(entry.path),
            "imported_by": [{"path": local_path(tree, span.path), "line": span.line} for span in entry.chain],
        }
        if detail.sections and entry.kind in MEMORY_KINDS:
            fields["sections"] = [cost._asdict() for cost in section_costs(entry)]
        return fields | ({"text": entry.text} if detail.text else {})

    document = {
        "version": VERSION,
        "model": ledger.model.id,
        "tokenizer": ledger.tokenizer,
        "fixed_tokens": statement.fixed_tokens,
        "left_out": [entry.name for entry in statement.fixed if entry.tokens is None],
        "context_window": ledger.model.window,
        "auto_compact_window": auto_compact_window(ledger),
        "dollars_per_1000_requests": {**statement.dollars._asdict(), "prices_date": PRICES_DATE},
        "skill_listing": {
            "budget": listing.budget,
            "demand": listing.demand,
            "dropped": [e.name for e in listing.dropped],
        },
        "entries": [*map(entry_of, statement.entries)],
        "costliest_places": [{"path": local_path(tree, p.path), "tokens": p.tokens} for p in costliest_places(ledger)],
        "plugins": [
            {
                "name": plugin.project.plugin_name,
                "path": local_path(tree, plugin.project.folder),
                "fixed_tokens": plugin.fixed_tokens,
                "entries": [*map(entry_of, plugin.entries)],
            }
            for plugin in statement.survey.plugins
        ],
    }
    if statement.agent:
        document["agent"] = statement.agent
    if compaction := statement.compaction:
        document["after_compact"] = {
            "lost": [*map(entry_of, compaction.lost)],
            "cut_skills": [{**entry_of(entry), "kept": COMPACTED_SKILL_TOKENS} for entry in compaction.cut_skills],
            "skills_that_fit": compaction.skills_that_fit,
        }
    return dump(document)
