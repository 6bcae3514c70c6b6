"""Filling in the parts of `parts.html`. Whatever is not already `Html` is escaped."""

import html
import pkgutil
import re
from base64 import b64encode
from collections.abc import Iterable
from functools import cache
from hashlib import sha256

from claude_lint import __version__
from claude_lint.report.terminal import printable


class Html(str):
    """Markup of our own."""


Content = str | int | Iterable["Content"]


def part(name: str, /, **slots: Content) -> Html:
    return Html(_parts()[name].format_map({slot: _markup(content) for slot, content in slots.items()}))


def frame(project: str, setting: str, headline: str, lead: str, main: Content, script: str = "", css: str = "") -> str:
    """A whole page: one file, whose policy allows its own style and script, and no request."""
    own = {"style": Html(asset("page.css") + css), "script": asset(script) if script else Html()}
    hashes = {f"{name}_hash": b64encode(sha256(text.encode()).digest()).decode() for name, text in own.items()}
    words = {"project": project, "setting": setting, "headline": headline, "lead": lead, "version": __version__}
    return part("page", main=main, **words, **own, **hashes) + "\n"


def prose(text: str) -> list[str]:
    """One of the linter's sentences, whose code spans stand in backticks."""
    pieces = re.split(r"`([^`]+)`", text)
    return [part("code", text=piece) if index % 2 else piece for index, piece in enumerate(pieces)]


def breakable(name: str) -> list[str]:
    """A long path then wraps after a slash, rather than inside a word."""
    first, *rest = re.split(r"(?<=/)", name)
    return [first, *(part("after-break", text=piece) for piece in rest)]


def shell(command: str) -> list[Html]:
    """It then wraps between its words, rather than at a hyphen."""
    return [part("word", text=word) for word in re.findall(r"\S+\s*", command)]


def folded(items: list[Html], shown: int) -> list[Html]:
    """The rest open in place."""
    if len(items) <= shown + 1:
        return items
    return [*items[:shown], part("more", count=len(items) - shown, items=items[shown:])]


def asset(name: str, package: str = __package__) -> Html:
    # A browser hashes a script with LF, whatever the checkout has.
    return Html((pkgutil.get_data(package, name) or b"").decode().replace("\r\n", "\n"))


def _markup(content: Content) -> str:
    match content:
        case Html():
            return content
        case str():
            return html.escape(printable(content))
        case int():
            return f"{content:,}"
    return "".join(map(_markup, content))


@cache
def _parts() -> dict[str, str]:
    _, *pieces = re.split(r"<!-- part: ([\w-]+) -->", asset("parts.html"))
    return {name: text.strip() for name, text in zip(pieces[::2], pieces[1::2], strict=True)}
