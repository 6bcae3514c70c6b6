"""For programs. docs/usage.md has the fields."""

from typing import Any

from claude_lint.client.models import PRICES_DATE
from claude_lint.report.json import VERSION, dump
from claude_lint.report.places import local_path
from claude_lint.report.usage.words import SKIPPED, moment
from claude_lint.usage.account import Account
from claude_lint.usage.advice import Advice
from claude_lint.usage.hooks import HookUse
from claude_lint.usage.items import Item
from claude_lint.usage.timeline import Spend


def render(account: Account, advice: list[Advice], since: str) -> str:
    tally, (paid, cached), remedy = account.tally, account.paid, account.remedy_for(account.unused)
    agents = {name: tally.subagents.get(name, Spend()) for name in (*tally.subagents, *account.reports)}
    return dump(
        {
            "version": VERSION,
            "since": since,
            "sessions": tally.sessions,
            "too_few_sessions": account.has_too_few_sessions,
            "requests": tally.input.count,
            "compactions": tally.compactions,
            "input_tokens": round(tally.input.tokens),
            "input_dollars": round(tally.input.dollars, 6),
            "output": _cost(tally.output),
            "advice": [_advice(account, each) for each in advice],
            "sources": _sources(account),
            "files": [{"path": path, "reads": each.count, **_cost(each)} for path, each in account.files.items()],
            "commands": [{"name": name, "runs": each.count, **_cost(each)} for name, each in account.programs.items()],
            "subagents": [
                {"name": name, "runs": each.count, **_cost(each), "returned": _cost(account.reports.get(name, Spend()))}
                for name, each in agents.items()
            ],
            "cache_misses": [{"cause": why, "count": each.count, **_cost(each)} for why, each in tally.misses.items()],
            "fixed_tokens": account.ledger.fixed_tokens,
            "seen_tokens": account.seen_tokens,
            "paid": {
                **_cost(paid),
                "cached_tokens": cached,
                "priced_as": sorted(tally.priced_as),
                "prices_date": PRICES_DATE,
            },
            "never_used": {
                "items": [{"kind": item.kind, "name": item.name} for item in account.unused],
                "settings": remedy.settings,
                "tokens_saved": remedy.tokens_saved,
            },
            "nearly_always_loaded": [item.name for item in account.nearly_always_loaded],
            "never_read": [item.name for item in account.unread],
            "items": [_item(account, item) for item in account.items],
            "hooks": [_hook(account, hook) for hook in account.hooks],
            "skipped": {why: tally.skipped[why] for why in SKIPPED},
        }
    )


def _cost(spend: Spend) -> dict[str, Any]:
    return {"tokens": round(spend.tokens), "dollars": round(spend.dollars, 6)}


def _sources(account: Account) -> list[dict[str, Any]]:
    sources = [{"kind": kind, "name": name, **_cost(spend)} for (kind, name), spend in account.sources.items()]
    if sources:  # The largest takes up what rounding left over.
        sources[0]["tokens"] += round(account.tally.input.tokens) - sum(source["tokens"] for source in sources)
    return sources


def _advice(account: Account, advice: Advice) -> dict[str, Any]:
    path = advice.place.path if advice.place else account.settings_file
    return {
        "change": advice.change,
        "settings": advice.settings,
        "file": account.tree.absolute(path) if account.tree.is_outside(path) else local_path(account.tree, path),
        "line": advice.place and advice.place.line,
        "tokens_saved": round(advice.saved.tokens),
        "dollars_saved": round(advice.saved.dollars, 6),
        "share": round(account.share_of(advice.saved), 4),
        "gives_up": advice.gives_up,
        "is_free": advice.is_free,
    }


def _item(account: Account, item: Item) -> dict[str, Any]:
    return {
        "kind": item.kind,
        "name": item.name,
        "path": item.path and local_path(account.tree, item.path),
        "origin": item.origin and str(item.origin),
        "uses": item.uses.count,
        "sessions": item.uses.sessions,
        "last_used": moment(item.uses.last) if item.uses.count else None,
        "fixed_tokens": item.fixed_tokens,
        "turn_off": item.turn_off,
        "seen_tools": item.seen_tools,
    }


def _hook(account: Account, hook: HookUse) -> dict[str, Any]:
    return {
        "name": hook.name,
        "path": hook.entry and local_path(account.tree, hook.entry.path),
        "runs": hook.runs,
        "mean_tokens": hook.mean_tokens,
        "most_tokens": hook.most_tokens,
        **_cost(hook.cost),
    }
