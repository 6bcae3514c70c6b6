"""What the terminal and the page both say."""

from collections.abc import Iterator, Mapping
from datetime import UTC, datetime

from claude_lint.usage.account import THIS_PROJECT, Account
from claude_lint.usage.advice import Advice
from claude_lint.usage.timeline import Spend, ranked
from claude_lint.wording import listed, plural

REPLAYS = "Each saving is a replay of these sessions with the same work done. They overlap, so do not add them up."
NO_ADVICE = "No change would have saved 2% of that."
SKIPPED = {
    "unknown": "unknown line",
    "damaged": "damaged line",
    "too_long": "overlong line",
    "unreadable_files": "unreadable file",
}
_KINDS = {
    "reply": "replies",
    "prompt": "prompts",
    "hook": "hooks",
    "skill": "skills",
    "memory": "on-demand memory",
    "subagent": "subagents",
    "other": "other",
}
_CAUSES = {
    "idle": "after a pause",
    "model": "at a change of model",
    "effort": "at a change of effort",
    "other": "for other reasons",
}


def dollars(amount: float) -> str:
    return "<$0.01" if 0 < amount < 0.005 else f"${amount:,.{0 if amount >= 10 else 2}f}"


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.{0 if share >= 0.0995 else 1}%}"


def tokens(count: float) -> str:
    large = (f"{count / size:.1f} {name}" for size, name in ((1e9, "billion"), (1e6, "million")) if count >= size)
    return next(large, f"{count:,.0f}")


def moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def headline(account: Account) -> str:
    whole = account.tally.input
    price = f"about {dollars(whole.dollars)} at API prices"
    return f"{plural(account.tally.sessions, 'session')}, {tokens(whole.tokens)} input tokens, {price}"


def lead(account: Account, since: str) -> str:
    tally = account.tally
    requests = f"{plural(tally.input.count, 'request')} and {plural(tally.compactions, 'compaction')} since {since}"
    return f"{requests}. Shares are of what input cost. Output adds at least {dollars(tally.output.dollars)}."


def change(account: Account, advice: Advice) -> str:
    place = advice.place
    return f"{account.tree.label(place.path)}:{place.line}, {advice.change}" if place else advice.change


def shares(account: Account) -> dict[str, Spend]:
    """Each tool by itself, and each other kind as one."""
    own = account.sources.get(("startup", THIS_PROJECT))
    part = f" (this project's part {percent(account.share_of(own))})" if own else ""
    kinds = {**_KINDS, "startup": f"startup{part}"}
    return ranked((kinds.get(kind, name), spend) for (kind, name), spend in account.sources.items())


def skipped_notice(skipped: Mapping[str, int]) -> str:
    return f"note: skipped {listed([plural(count, SKIPPED[why]) for why, count in skipped.items()], 9)}."


def rankings(account: Account) -> Iterator[tuple[str, str, Mapping[str, Spend]]]:
    """Each with its title, and the word for what it counts. The costliest come first."""
    reports = {name: f" (its reports: {dollars(spend.dollars)} more)" for name, spend in account.reports.items()}
    agents = ranked((name + reports.get(name, ""), spend) for name, spend in account.tally.subagents.items())
    misses = ranked((_CAUSES[cause], spend) for cause, spend in account.tally.misses.items())
    yield "The costliest files", "reads", account.files
    yield "The costliest commands", "runs", account.programs
    yield "Subagents", "runs", agents
    yield "Cache misses, and what they added", "times", misses


def settings_file(account: Account) -> str:
    path = account.settings_file
    return path if account.tree.label(path).startswith("..") else account.tree.label(path)
