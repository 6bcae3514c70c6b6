"""The sentences that several formats share."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from claude_lint.engine.check import Result
from claude_lint.finding import Finding, Severity, total_saving
from claude_lint.ledger import Entry, Kind, Survey, When
from claude_lint.wording import listed, plural

OCCASIONS = {
    When.STARTUP: "on every request",
    When.PROMPT: "with every prompt",
    When.TOUCH: "on demand",
    When.EVENT: "when the hook fires",
    When.INVOKE: "when invoked",
}
_UNKNOWN_NOUNS = {
    Kind.MCP: "MCP server",
    Kind.PLUGIN: "enabled plugin",
    Kind.HOOK: "hook",
    Kind.AGENT: "built-in prompt",
}


class Category(NamedTuple):
    code: str
    rule: str
    severity: Severity
    fix: str | None


class Tally(NamedTuple):
    """A project's `Result`, as plain figures."""

    project: str
    cost: str = ""
    """The sentence. Empty for a folder that holds no project."""
    kinds: Counter[Category] = Counter()
    fails: bool = False
    fixed_tokens: int = 0
    tokens_saved: int = 0
    fix_saves: int = 0
    fixed: int | None = None
    """How many problems were fixed. None if that was not asked for."""
    tokens_before: int = 0
    baselined: int = 0
    stale: int = 0
    crashes: Mapping[str, str] = {}
    failure: str = ""
    """Why it could not be checked."""

    @classmethod
    def of(cls, result: Result) -> "Tally":
        survey, findings, repair = result.survey, result.findings, result.repair
        return cls(
            result.project,
            "" if survey.is_empty or survey.repositories_below else cost_sentence(survey),
            Counter(Category(f.code, f.rule, f.severity, f.fix and f.fix.applicability) for f in findings),
            result.fails,
            survey.fixed_tokens,
            total_saving(findings),
            result.fix_saves,
            len(repair.applied) if repair else None,
            repair.before.fixed_tokens if repair else 0,
            result.baselined,
            result.stale,
            result.crashes,
        )


def left_out(fixed: Sequence[Entry]) -> str:
    """What a total leaves out, as in "2 hooks of unknown size". Empty if nothing is."""
    counts = Counter(_UNKNOWN_NOUNS.get(entry.kind, "linked file") for entry in fixed if entry.is_open)
    return listed([plural(count, noun) for noun, count in counts.items()], 9) + " of unknown size" if counts else ""


def cost_sentence(survey: Survey) -> str:
    sentence = f"Fixed cost: {survey.fixed_tokens:,} tokens on every request"
    if survey.is_plugin_folder:
        sentence += f" for whoever installs {'all of them' if survey.plugins[1:] else 'it'}"
    if parts := ", ".join(f"{group} {tokens:,}" for group, tokens in survey.fixed_by_group.items()):
        sentence += f" ({parts})"
    return f"{sentence}, plus {unknown}" if (unknown := left_out(survey.fixed)) else sentence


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


def closing_sentences(tallies: Sequence[Tally], *, with_costs: bool = True) -> Iterator[str]:
    for tally in tallies:
        place = f" in {tally.project}" if len(tallies) > 1 else ""
        if tally.cost and with_costs:
            yield tally.cost + place
        if tally.fixed is not None:
            change = change_sentence(tally.tokens_before, tally.fixed_tokens)
            yield f"Fixed {plural(tally.fixed, 'problem')}{place}. {change}"
    if any(tally.cost or tally.kinds or tally.failure for tally in tallies):
        yield " ".join(_verdict(tallies))


def count_by(field: str, tallies: Sequence[Tally]) -> Counter[Any]:
    """The findings of all, by one field of `Category`."""
    return Counter(getattr(kind, field) for tally in tallies for kind in tally.kinds.elements())


def change_sentence(before: int, after: int) -> str:
    return f"The fixed cost {change_phrase(before, after)}."


def change_phrase(before: int, after: int) -> str:
    if before == after:
        return f"stays at {after:,} tokens"
    share = f", {(after - before) / before:+.0%}" if before and abs(after - before) >= before / 100 else ""
    return f"goes from {before:,} to {after:,} tokens ({after - before:+,}{share})"


def _verdict(tallies: Sequence[Tally]) -> Iterator[str]:
    counts = count_by("severity", tallies)
    if failed := [tally.project for tally in tallies if tally.failure]:
        yield f"The check is incomplete: {listed(failed)} could not be checked."
    if crashed := {rule for tally in tallies for rule in tally.crashes}:
        yield f"The check is incomplete: {plural(len(crashed), 'rule')} stopped."
    if counts:
        yield f"Found {listed([plural(counts[severity], severity) for severity in Severity if counts[severity]])}."
    elif not (crashed or failed):
        yield "Found no problems."
    fixes, saved = count_by("fix", tallies), sum(tally.fix_saves for tally in tallies)
    if fixes["safe"]:
        effect = f"saves {plural(saved, 'token')}" if saved > 0 else f"loads {plural(-saved, 'more token')}"
        rest = f", and {fixes['unsafe']} more with --unsafe-fixes" if fixes["unsafe"] else ""
        yield f"{fixes['safe']} can be fixed with --fix{f' ({effect})' if saved else ''}{rest}."
    elif fixes["unsafe"]:
        yield f"{fixes['unsafe']} can be fixed with --fix --unsafe-fixes."
    if baselined := sum(tally.baselined for tally in tallies):
        yield f"The baseline hides {baselined:,}."
    if stale := sum(tally.stale for tally in tallies):
        yield f"--prune-baseline would drop {stale:,} that no longer occur{'s' * (stale == 1)}."
