from collections.abc import Iterator, Sequence

from claude_lint.finding import Edit, Fix, Problem, Related, Severity
from claude_lint.rule import Context, Rule
from claude_lint.source import Span
from claude_lint.syntax.json import Fault


class VoidSettings(Rule):
    """One mistake makes Claude Code drop a whole settings or MCP file.

    A comment, a trailing comma, a value of the wrong type at any depth, or a malformed hook under `PreToolUse`
    or `PermissionRequest` voids everything in the file, deny rules included. Claude Code tolerates some wrong
    values, so only those that were seen to void a file are reported.

    The fix removes comments and trailing commas. It is unsafe because it switches that file's hooks,
    permissions and servers on.
    """

    name = "void-settings"
    code = "SET001"
    severity = Severity.ERROR
    is_silent_failure = True
    invalid = (
        {".claude/settings.json": '{\n  "permissions": {"deny": ["Read(.env)"]},\n}\n'},
        {".claude/settings.json": '{\n  // the team default\n  "model": "opus" /* for now */\n}\n'},
        {".claude/settings.json": '{"cleanupPeriodDays": "30"}\n'},
        {".claude/settings.json": '{"hooks": {"PreToolUse": [{"matcher": "Bash", "command": "./guard.sh"}]}}\n'},
        {".mcp.json": '{"servers": {"tickets": {"command": "tickets-mcp"}}}\n'},
        {".claude/settings.json": '{"Hooks": {"PreToolUse": [{"hooks": []}]}}\n'},
        {".claude/settings.json": '{"sandbox": {"network": {"allowedDomains": [443]}}, "defaultShell": "fish"}\n'},
        {".claude/settings.json": '{"statusLine": {"command": "date"}, "cleanupPeriodDays": 0, "env": null}\n'},
    )
    valid = ({".claude/settings.json": '{"aKeyFromNextYear": [1], "permissions": {"deny": ["Read(.env)"]}}\n'},)

    def check(self, context: Context) -> Iterator[Problem]:
        for file in context.project.settings.files:
            if file.faults:
                has_denials = bool(file.root.get("permissions", "deny").value) or '"deny"' in file.source.text
                included = ", deny rules included" if has_denials else ""
                yield _problem(file.faults, f"all of this file is ignored{included}")
        for servers in context.project.mcp_files:
            if servers.faults:
                yield _problem(servers.faults, "none of this file's servers start")


def _problem(faults: Sequence[Fault], consequence: str) -> Problem:
    first = faults[0]
    if first.span.source.is_garbled:
        return Problem(first.span, f"{consequence}: it is not UTF-8", "save it as UTF-8", subject="void")
    is_mendable = all(fault.is_removable for fault in faults)
    edits = tuple(Edit(_with_its_blanks(fault.span), "") for fault in faults)
    return Problem(
        first.span,
        f"{consequence}: {first.reason}",
        "remove it" if first.is_removable else "correct it",
        fix=Fix("remove the comments and trailing commas", edits) if is_mendable else None,
        related=tuple(Related(fault.span, fault.reason) for fault in faults[1:10]),
        subject="void",
    )


def _with_its_blanks(span: Span) -> Span:
    """A comment takes the spaces before it along, and its line if it has that to itself."""
    if span.text == ",":
        return span
    text, start = span.source.text, span.start
    while text[start - 1 : start] in (" ", "\t"):
        start -= 1
    has_own_line = text[start - 1 : start] in ("", "\n") and text.startswith(span.source.newline, span.end)
    return span.source.span(start, span.end + (len(span.source.newline) if has_own_line else 0))
