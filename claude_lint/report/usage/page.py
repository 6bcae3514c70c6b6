"""As one page, from the cost page's parts. Users' text enters only through those, which escape it."""

from collections.abc import Mapping
from html import escape
from posixpath import basename

from claude_lint.report.page.markup import Html, asset, folded, frame, part, prose
from claude_lint.report.page.picture import track
from claude_lint.report.usage import words
from claude_lint.usage.account import Account
from claude_lint.usage.advice import Advice
from claude_lint.usage.tally import Growth
from claude_lint.usage.timeline import Spend
from claude_lint.wording import plural

_ROWS, _MOST_ROWS = 6, 40
_POINTS = 400


def render(account: Account, advice: list[Advice], since: str) -> str:
    costliest = account.tally.costliest
    main = asset("page.html", __package__).format(
        replays=words.REPLAYS if advice else words.NO_ADVICE,
        steps="".join(_step(account, each, since) for each in advice),
        shares="".join(_bars(account, words.shares(account), 2 * _ROWS)),
        sessions="".join(_chart(each, max(max(each.sizes) for each in costliest)) for each in costliest),
        rankings="".join(
            part("block", title=title, style="meters", items=_bars(account, spends, _ROWS))
            for title, _, spends in words.rankings(account)
            if spends
        ),
    )
    folder = account.tree.absolute(account.ledger.project.folder)
    project = "all projects" if account.is_for_user else basename(folder)
    heading = f"sessions since {since}", words.headline(account), words.lead(account, since)
    return frame(project, *heading, Html(main), css=asset("page.css", __package__))


def _step(account: Account, advice: Advice, since: str) -> Html:
    command = f"claude-lint usage --since {since} --apply" + " --all" * account.is_for_user
    return part(
        "step",
        title=prose(words.change(account, advice)),
        saving=f"{words.dollars(advice.saved.dollars)} · {words.percent(account.share_of(advice.saved))}",
        note=f"It gives up {advice.gives_up}.",
        items="",
        command=command if advice.settings else "",
    )


def _bars(account: Account, spends: Mapping[str, Spend], shown: int) -> list[Html]:
    ranked = [*spends.items()][:_MOST_ROWS]
    bars = [
        part(
            "meter",
            amount=words.dollars(spend.dollars),
            track=track(0, round(spend.dollars * 1e6), round(ranked[0][1].dollars * 1e6) or 1),
            title=name,
            lines=words.percent(account.share_of(spend)),
            inner="",
        )
        for name, spend in ranked
    ]
    return folded(bars, shown)


def _chart(session: Growth, highest: int) -> str:
    sizes = session.sizes
    steps = [sizes[index * len(sizes) // _POINTS] for index in range(_POINTS)]
    points = " ".join(f"{index},{100 - 100 * size / highest:.1f}" for index, size in enumerate(steps))
    return asset("session.html", __package__).format(
        day=words.moment(session.start)[:10],
        about=f"{plural(len(sizes), 'request')}, up to {max(sizes):,} tokens",
        cost=escape(words.dollars(session.dollars)),
        width=_POINTS - 1,
        points=points,
    )
