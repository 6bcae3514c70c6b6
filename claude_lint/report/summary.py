"""The sentences that several formats share."""

from collections import Counter
from collections.abc import Iterator, Sequence

from claude_lint.engine.check import Result
from claude_lint.finding import Finding, Severity
from claude_lint.ledger import Entry, Survey
from claude_lint.wording import listed, plural

_UNKNOWN_NOUNS = {
    "mcp": "MCP server",
    "plugin": "enabled plugin",
    "hook": "hook",
    "agent": "built-in prompt",
}


def left_out(fixed: Sequence[Entry]) -> str:
    """What a total leaves out because its size cannot be known."""
    counts = Counter(_UNKNOWN_NOUNS.get(entry.kind, "linked file") for entry in fixed if entry.tokens is None)
    return listed([plural(count, noun) for noun, count in counts.items()], 9)


def cost_sentence(survey: Survey) -> str:
    parts = ", ".join(f"{group} {tokens:,}" for group, tokens in survey.fixed_by_group.items())
    whom = (
        " for whoever installs " + ("it" if len(survey.plugins) == 1 else "all of them")
        if survey.is_plugin_folder
        else ""
    )
    unknown = left_out(survey.fixed)
    return (
        f"Fixed cost: {survey.fixed_tokens:,} tokens on every request{whom}"
        + (f" ({parts})" if parts else "")
        + (f", plus {unknown} of unknown size" if unknown else "")
    )


def advice_of(finding: Finding) -> str:
    """The help, with the saving on its first line."""
    first, newline, rest = finding.help.partition("\n")
    if saved := finding.tokens_saved:
        saves = "saves" if finding.fix else "saves about"
        effect = f"{saves} {plural(saved, 'token')}" if saved > 0 else f"then loads {plural(-saved, 'more token')}"
        first += f" ({effect} on every request)"
    return first + newline + rest


def with_advice(finding: Finding) -> str:
    advice = advice_of(finding)
    return f"{finding.message}.\n{advice[:1].upper()}{advice[1:]}" if advice else finding.message


def summary_sentences(results: Sequence[Result]) -> Iterator[str]:
    for result in results:
        if _has_a_project(result):
            place = f" in {result.survey.tree.absolute(result.survey.folder)}" if len(results) > 1 else ""
            yield cost_sentence(result.survey) + place
        if result.repair:
            before, after = result.repair.before.fixed_tokens, result.repair.after.fixed_tokens
            yield f"Fixed {plural(len(result.repair.applied), 'problem')}. {change_sentence(before, after)}"
    if any(_has_a_project(result) or result.findings for result in results):
        yield " ".join(_verdict(results))


def _has_a_project(result: Result) -> bool:
    return not (result.survey.is_empty or result.survey.repositories_below)


def change_sentence(before: int, after: int) -> str:
    return f"The fixed cost {change_phrase(before, after)}."


def change_phrase(before: int, after: int) -> str:
    if before == after:
        return f"stays at {after:,} tokens"
    share = f", {(after - before) / before:+.0%}" if before and abs(after - before) >= before / 100 else ""
    return f"goes from {before:,} to {after:,} tokens ({after - before:+,}{share})"


def _verdict(results: Sequence[Result]) -> Iterator[str]:
    findings = [finding for result in results for finding in result.findings]
    counts = Counter(finding.severity for finding in findings)
    kinds = [plural(counts[severity], severity) for severity in Severity if counts[severity]]
    if crashed := {rule for result in results for rule in result.crashes}:
        yield f"The check is incomplete: {plural(len(crashed), 'rule')} stopped."
    if findings or not crashed:
        yield f"Found {listed(kinds)}." if findings else "Found no problems."
    yield from _remedies(results)
    if baselined := sum(result.baselined for result in results):
        yield f"The baseline hides {baselined:,}."
    if stale := sum(result.stale for result in results):
        yield f"--prune-baseline would drop {stale:,} that no longer occur{'s' * (stale == 1)}."


def _remedies(results: Sequence[Result]) -> Iterator[str]:
    """Only savings that were measured, each with the command that makes it."""
    safety = Counter(finding.fix.is_safe for result in results for finding in result.findings if finding.fix)
    saved = sum(result.fix_saves for result in results)
    effect = (
        f" (saves {plural(saved, 'token')})"
        if saved > 0
        else f" (loads {plural(-saved, 'more token')})"
        if saved
        else ""
    )
    if safety[True] and safety[False]:
        yield f"{safety[True]} can be fixed with --fix{effect}, and {safety[False]} more with --unsafe-fixes."
    elif safety[True]:
        yield f"{safety[True]} can be fixed with --fix{effect}."
    elif safety[False]:
        yield f"{safety[False]} can be fixed with --fix --unsafe-fixes."
