"""Event names and matchers that cannot fire. The lists go stale, so a name that is merely new passes."""

from typing import NamedTuple

from claude_lint.client.events import EVENTS
from claude_lint.client.settings import FORMER_TOOLS, TOOLS
from claude_lint.regexes import deferred
from claude_lint.syntax.matchers import UndecidedError, exact_names, first_match
from claude_lint.wording import did_you_mean, listed, near_miss, quoted

# The shapes of other tools' event names, which Claude Code's do not follow.
_FOREIGN_EVENT = deferred(
    r"[a-z].*|.*[\W_].*|(?:On|Before|After)[A-Z].*"
    r"|(?:Pre|Post)(?:Commit|Push|Edit|Write|Read|Bash|Save|Prompt|Session|Task|Command|Tool(?:Call)?|File\w+)"
    r"|(?:Session)?(?:Start(?:up|ed)?|Begin|Init|End|Stop|Exit|Finish)|(?:User)?Prompt(?:Submit)?"
)
_TOOL_WITH_SPECIFIER = deferred(r"(\w+)\(.*\)")
_NOT_IN_A_TOOL_NAME = deferred(r"""[ /"'=:]|\\\.""")


class Flaw(NamedTuple):
    reason: str
    advice: str
    meant: str = ""
    """The whole corrected name or matcher, where it is plain."""
    is_partial: bool = False


def event_flaw(name: str) -> Flaw | None:
    if meant := near_miss(name, EVENTS):
        return Flaw(f"there is no event {quoted(name)}", f"write `{meant}`", meant)
    if _FOREIGN_EVENT.fullmatch(name[:100]):
        return Flaw(f"there is no event {quoted(name)}", f"use one of Claude Code's events{did_you_mean(name, EVENTS)}")
    return None


def matcher_flaw(event: str, matcher: str) -> Flaw | None:
    values = TOOLS if EVENTS[event].is_tool_event else EVENTS[event].matches
    if not values or matcher in ("", "*"):
        return None
    if (names := exact_names(matcher)) is not None:
        return _names_flaw(names, values)
    try:
        if first_match(matcher, values):
            return None
        fault = ""
    except UndecidedError:
        return None
    except ValueError as error:
        fault = f"the matcher is not a valid regular expression ({error})"
    if values is not TOOLS:
        return Flaw(fault or f"the matcher matches none of {listed(values, 9)}", "name one of them")
    if (call := _TOOL_WITH_SPECIFIER.fullmatch(matcher)) and call[1] in TOOLS:
        advice = f'write `"matcher": "{call[1]}"`, and put {quoted(matcher)} in the handler\'s `if`'
        return Flaw("a matcher sees only the tool's name, not a permission rule", advice)
    if fault or ("mcp__" not in matcher and _NOT_IN_A_TOOL_NAME.search(matcher)):
        return Flaw(
            fault or "a matcher sees only the tool's name", "name the tools, as in `Edit|Write`, and filter with `if`"
        )
    return None


def _names_flaw(names: list[str], values: tuple[str, ...]) -> Flaw | None:
    corrections = {name: meant for name in names if name not in values and (meant := _meant(name, values))}
    dead = [name for name in corrections if corrections[name] not in names]
    if not dead:
        is_closed_list = values is not TOOLS and not set(names) & set(values)
        return Flaw(f"the matcher is none of {listed(values, 9)}", "name one of them") if is_closed_list else None
    meant = "|".join(corrections.get(name, name) for name in names)
    reason = f"names in a matcher are exact, and nothing is called {listed([quoted(name) for name in dead], last='or')}"
    return Flaw(reason, f"write `{meant}`", meant, is_partial=len(corrections) < len(names))


def _meant(name: str, values: tuple[str, ...]) -> str | None:
    if set(name.split()) <= set(values):
        return "|".join(name.split())
    if name in FORMER_TOOLS:
        return None
    if name.startswith("mcp__"):
        return None if name.rstrip("_").count("__") > 1 else name.rstrip("_") + "__.*"
    return near_miss(name, values) or next((value for value in values if value.startswith(name)), None)
