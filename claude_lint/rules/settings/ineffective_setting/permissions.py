"""Permission rules that Claude Code accepts and never consults."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client.settings import FORMER_TOOLS, TOOLS, UNCONSULTED_PATH_RULES
from claude_lint.finding import Problem, Related
from claude_lint.project.origin import Scope
from claude_lint.project.settings import SettingsFile
from claude_lint.syntax.matchers import PermissionRule
from claude_lint.syntax.node import Node
from claude_lint.wording import near_miss, plural, quoted


class DeadRule(NamedTuple):
    reason: str
    meant: str = ""


def problems(file: SettingsFile) -> Iterator[Problem]:
    groups: dict[str, list[tuple[Node, str, str]]] = defaultdict(list)
    harmful: set[str] = set()
    for verdict in ("deny", "ask", "allow") if file.layer is not Scope.PLUGIN else ():
        rules = file.root.get("permissions", verdict).items
        written = {rule.string for rule in rules}
        for rule in rules:
            if (flaw := _why_never_consulted(rule.string, verdict)) and flaw.meant not in written:
                groups[flaw.reason].append((rule, verdict, flaw.meant))
                if written.isdisjoint(_wider_than(flaw.meant)):
                    harmful.add(flaw.reason)
    for reason in sorted(harmful):
        (rule, verdict, meant), *others = groups[reason]
        also = f", like {plural(len(others), 'other')}" if others else ""
        yield Problem(
            rule.span,
            f"the {verdict} rule {quoted(rule.string or rule.span.text)} is never consulted{also}: {reason}",
            f"write `{meant}`" if meant else "correct or remove it",
            related=tuple(Related(other.span, "never consulted either") for other, _, _ in others),
        )


def _wider_than(rule: str) -> list[str]:
    """The rules that would do its work too: those for its whole tool, or for a folder above."""
    return [rule.partition("(")[0], *(rule[: mark.end()] + "**)" for mark in re.finditer(r"[(/]", rule[:500]))]


def _why_never_consulted(text: str, verdict: str) -> DeadRule | None:
    """`verdict` is the list that holds the rule: allow, ask or deny."""
    if text.lstrip().startswith(("#", "//")):
        return None
    rule = PermissionRule.parse(text)
    if rule is None:
        return DeadRule("it is not of the form `Tool` or `Tool(specifier)`")
    if meant := near_miss(rule.tool, (*TOOLS, *FORMER_TOOLS)):
        return DeadRule("tool names are exact", text.replace(rule.tool, meant, 1))
    if rule.specifier and (tool := UNCONSULTED_PATH_RULES.get(rule.tool)):
        return DeadRule("paths are checked only in `Edit` and `Read` rules", f"{tool}({rule.specifier})")
    if rule.tool == "Bash" and ":* " in rule.specifier:
        return DeadRule("`:*` works only at the end", text.replace(":* ", " * "))
    if rule.tool == "WebFetch" and (url := re.match(r"https?://([^/]+)", rule.specifier)):
        return DeadRule("it takes a domain, not an address", f"WebFetch(domain:{url[1]})")
    if verdict == "allow" and "*" in rule.tool and rule.tool.partition("*")[0].count("__") < 2:
        return DeadRule("an allow rule takes `*` in a tool name only after `mcp__server__`")
    return None
