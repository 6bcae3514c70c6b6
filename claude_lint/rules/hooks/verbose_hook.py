from collections.abc import Iterator

from claude_lint.client.events import EVENTS, OUTPUT_CAP
from claude_lint.finding import Problem, Severity
from claude_lint.hooks import Bound, Injection
from claude_lint.judgement.hook_causes import evidence, one_for_each_cause
from claude_lint.ledger import When
from claude_lint.ledger.entry import Basis
from claude_lint.ledger.sources.hooks import HookRun
from claude_lint.rule import Context, Rule, hook_settings
from claude_lint.wording import quoted

_TIMINGS = {When.STARTUP: ("to every session", "to a session"), When.PROMPT: ("with every prompt", "to a prompt")}
_NOTES = {"docs/notes.md": "- The tax service is half migrated.\n" * 100}


class VerboseHook(Rule):
    """A hook puts a lot of text in the context, or text with no bound.

    Plain stdout reaches the model on `SessionStart` and `UserPromptSubmit`, and `additionalContext` on tool
    events too. The text stays in the conversation, so a hook that repeats piles it up. The limit is 500
    tokens at session start and 300 on an event that repeats. Past 10,000 characters the model gets only a
    preview. The script is read, never run, unless `claude-lint measure --hooks` has recorded its size. Text that
    only some runs send is a note while it is under one and a half times the limit. The reason for a refusal or a
    failed check is no running cost, and is not reported.

    Output with no bound is a warning where it is commonly large (a diff, a log, an install), and otherwise
    a note. Print a pointer to the file instead, bound the output with `head`, or send it to `/dev/null`.
    """

    name = "verbose-hook"
    code = "HOK001"
    thresholds = {"session-hook-tokens": 500, "repeating-hook-tokens": 300}
    invalid = (
        {**hook_settings("SessionStart", "cat docs/notes.md"), **_NOTES},
        hook_settings("UserPromptSubmit", "git diff"),
        hook_settings("SessionStart", "git status"),
        {**hook_settings("UserPromptSubmit", "grep -q tax && cat docs/notes.md; true"), **_NOTES},
        {**hook_settings("UserPromptSubmit", "grep -q tax && head -n 30 docs/notes.md; true"), **_NOTES},
    )
    valid = (
        {**hook_settings("SessionStart", "head -n 5 docs/notes.md"), **_NOTES},
        hook_settings("SessionStart", "npm install > /dev/null"),
        {**hook_settings("PreToolUse", "grep -q tax && cat docs/notes.md >&2 && exit 2; true"), **_NOTES},
    )

    def check(self, context: Context) -> Iterator[Problem]:
        runs = (run for run in context.ledger.hooks if run.entry.when is not When.NEVER and not run.injection.is_rare)
        problems = list(filter(None, (_problem(context, run) for run in runs)))
        # Each hook that adds to the fixed cost has a saving of its own.
        yield from (problem for problem in problems if problem.saves)
        yield from one_for_each_cause(problem for problem in problems if not problem.saves)


def _problem(context: Context, run: HookRun) -> Problem | None:
    entry, injection, span = run.entry, run.injection, run.hook.command.span
    limit = context.thresholds["repeating-hook-tokens" if EVENTS[run.hook.event].repeats else "session-hook-tokens"]
    tokens, related = context.ledger.count(entry.text), evidence(injection.evidence, "printed here")
    if entry.basis is Basis.MEASURED:
        tokens, injection = entry.known_tokens, Injection()
    always, sometimes = _TIMINGS.get(entry.when, (f"on each {run.hook.event}", f"on one {run.hook.event}"))
    if tokens > limit or injection.uncapped_chars:
        is_certain = injection.certain == injection.text
        amount = f"{tokens:,} tokens" + (" or more" if entry.is_open else "")
        adds, timing = ("adds", always) if is_certain else ("can add", sometimes)
        message = f"this hook {adds} {amount} {timing} (limit {limit})"
        if injection.uncapped_chars:
            message += (
                f", and only as a preview: {injection.uncapped_chars:,} characters are past the cap of {OUTPUT_CAP:,}"
            )
        at_stake = min(tokens, entry.known_tokens) if entry.is_fixed else 0
        advice = "print a short summary and the path of the rest"
        is_usually_within = not is_certain and context.ledger.count(injection.certain) <= limit
        is_marginal = is_usually_within and tokens <= limit * 1.5 and not injection.uncapped_chars
        severity = Severity.NOTE if is_marginal else None
        return Problem(span, message, advice, severity=severity, related=related, cost=tokens, tokens=at_stake)
    if injection.bound is Bound.OPEN_ENDED:
        return Problem(
            span,
            f"this hook can add the output of {quoted(injection.cause)} {sometimes}, up to {OUTPUT_CAP:,} characters",
            "bound it with `| head -n 20`, or send it to `/dev/null` if Claude does not need it",
            severity=None if injection.is_commonly_large else Severity.NOTE,
            related=related,
        )
    return None
