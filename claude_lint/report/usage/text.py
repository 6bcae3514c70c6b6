"""For a terminal."""

import json
from collections.abc import Iterator, Mapping, Sequence

from claude_lint.report.terminal import Line
from claude_lint.report.usage import words
from claude_lint.usage.account import ENOUGH_SESSIONS, Account
from claude_lint.usage.advice import Advice
from claude_lint.usage.items import Item
from claude_lint.usage.timeline import Spend
from claude_lint.wording import plural, shortened

_HOOK_NAME_CHARS = 70
_ROWS = 5
_SOURCES = 8
_ITEMS = 15


def render(account: Account, advice: list[Advice], since: str) -> Iterator[Line]:
    yield [(words.headline(account), "bold")]
    yield _plain(words.lead(account, since))
    if account.has_too_few_sessions:
        yield [(f"Fewer than {ENOUGH_SESSIONS} sessions are too few to tell what is never used.", "yellow")]
    sections = (_advice(account, advice), *_costs(account), _fixed(account), *_moves(account), *_items(account))
    for section in (*sections, _hooks(account)):
        if lines := list(section):
            yield from ([], *lines)


def _plain(text: str) -> Line:
    return [(text, "")]


def _table(title: str, heads: Sequence[str], rows: Sequence[Sequence[str]], numbers: int) -> Iterator[Line]:
    """The first columns hold numbers."""
    if rows:
        widths = [max(map(len, column)) for column in zip(heads, *rows, strict=True)]
        yield [(title, "bold")]
        for row in (heads, *rows):
            cells = (cell.rjust(widths[i]) if i < numbers else cell.ljust(widths[i]) for i, cell in enumerate(row))
            yield [(f"  {'  '.join(cells)}".rstrip(), "dim" if row is heads else "")]


def _price(account: Account, spend: Spend) -> tuple[str, str]:
    return words.dollars(spend.dollars), words.percent(account.share_of(spend))


def _advice(account: Account, advice: list[Advice]) -> Iterator[Line]:
    rows = [(*_price(account, each.saved), words.change(account, each), each.gives_up) for each in advice]
    yield from _table("What to change", ("saves", "share", "change", "gives up"), rows, 2)
    yield [(f"  {words.REPLAYS}", "dim")] if advice else [(words.NO_ADVICE, "bold")]
    if any(each.settings for each in advice):
        yield _plain(f"  --apply shows each setting, and asks before it adds it to {words.settings_file(account)}.")


def _costs(account: Account) -> Iterator[Iterator[Line]]:
    def ranking(title: str, counted: str, spends: Mapping[str, Spend], limit: int = _ROWS) -> Iterator[Line]:
        rows = [
            (*_price(account, spend), words.tokens(spend.tokens), f"{spend.count:,}" if counted else "", name)
            for name, spend in [*spends.items()][:limit]
        ]
        return _table(title, ("cost", "share", "tokens", counted, ""), rows, 4)

    yield ranking("Where it went", "", words.shares(account), _SOURCES)
    yield from (ranking(*each) for each in words.rankings(account))


def _fixed(account: Account) -> Iterator[Line]:
    paid, _ = account.paid
    seen = f", of which {account.seen_tokens:,} are known only from the transcripts" if account.seen_tokens else ""
    whose = " of your own configuration" if account.is_for_user else ""
    if paid.tokens:
        yield [(f"Fixed cost{whose}: {account.fixed_tokens:,} tokens on every request", "bold"), (seen, "")]
        yield _plain("  At today's size, it comes to {} over these requests, or {}.".format(*_price(account, paid)))


def _moves(account: Account) -> Iterator[Iterator[Line]]:
    sessions = account.tally.sessions
    rows = [(f"{item.uses.sessions:,} of {sessions:,}", item.name) for item in account.nearly_always_loaded]
    title = "Loaded on demand, but in nearly every session, so that scoping saves little"
    yield _table(title, ("sessions", "file"), rows, 1)
    title = "Pointed to and never read: either no task needed it, or the pointer does not say when"
    yield _table(title, ("file",), [(item.name,) for item in account.unread], 0)


def _items(account: Account) -> Iterator[Iterator[Line]]:
    """What is built in or gone, and costs nothing that is known, is left to the JSON."""
    by_hand = "  (remove its file: in auto mode, a deny rule would cost more than it saves)"
    covered = {(item.kind, item.name) for remedy in account.remedies for item in remedy.items}
    unused = [(_amount(i), i.kind, i.name + by_hand * ((i.kind, i.name) not in covered)) for i in account.unused]
    yield _table("Paid for wherever offered, and never used", ("tokens", "kind", "name"), _cut(unused), 1)
    shown = {(item.kind, item.name) for item in (*account.unused, *account.unread)}
    rows = [
        (_amount(item), f"{item.uses.count:,}", _last_use(item), item.kind, item.name + _remark(item))
        for item in account.items
        if (item.kind, item.name) not in shown and (item.path or item.fixed_tokens)
    ]
    title = "The rest of the configuration" if shown else "The configuration"
    yield _table(title, ("tokens", "uses", "last used", "kind", "name"), _cut(rows), 2)


def _cut(rows: Sequence[Sequence[str]]) -> Sequence[Sequence[str]]:
    if len(rows) <= _ITEMS + 1:
        return rows
    return [*rows[:_ITEMS], [*[""] * (len(rows[0]) - 1), f"and {len(rows) - _ITEMS:,} more, in --format json"]]


def _amount(item: Item) -> str:
    return "unknown" if item.fixed_tokens is None else f"{item.fixed_tokens:,}"


def _last_use(item: Item) -> str:
    return words.moment(item.uses.last)[:10] if item.uses.count else "unknown" if item.is_doubtful else "never"


def _remark(item: Item) -> str:
    remarks = [f"{plural(len(item.seen_tools), 'tool')}, as last seen"] if item.seen_tools is not None else []
    if item.turn_off and not item.uses.count:
        if item.is_doubtful:
            remarks.append("lines that were not understood may be uses")
        elif not item.carried:
            remarks.append("offered in too few of these sessions")
    return f"  ({'; '.join(remarks)})" if remarks else ""


def _hooks(account: Account) -> Iterator[Line]:
    rows = [
        (
            *_price(account, hook.cost),
            f"{hook.mean_tokens:,}",
            f"{hook.most_tokens:,}",
            f"{hook.runs:,}",
            shortened(hook.name, _HOOK_NAME_CHARS),
        )
        for hook in account.hooks
        if hook.runs
    ]
    return _table("What hooks added", ("cost", "share", "mean tokens", "most", "times", "hook"), rows, 5)


def question(account: Account, advice: Advice) -> Iterator[str]:
    """What `--apply` shows of a setting."""
    yield ""
    yield "{}: saves {}, or {}".format(advice.change, *_price(account, advice.saved))
    yield f"  gives up {advice.gives_up}"
    yield from (f'  "{key}": {json.dumps(value, ensure_ascii=False)}' for key, value in advice.settings.items())
