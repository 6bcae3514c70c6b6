"""Text that a hook means for the model, on a channel that does not reach it."""

from claude_lint.client.events import EVENTS
from claude_lint.hooks import tone
from claude_lint.hooks.delivery import Outcome
from claude_lint.hooks.facts import STDERR, STDOUT
from claude_lint.hooks.injection import Fault
from claude_lint.hooks.trace import Said, Trace
from claude_lint.hooks.values import known_part

REACHES_THE_MODEL = r"""additionalContext|["'](?:block|deny)["']|(?i:exit|return|code|status)\w{0,20}[ (=:]{1,9}2\b"""
SAMPLE_CHARS = 4_000
USE_JSON = "print it as JSON, in `hookSpecificOutput.additionalContext`"
PRINT_TO_STDERR = ("cargo", "go ", "make")
"""Checkers whose failure does reach the model on status 2."""


def find(trace: Trace, outcomes: list[Outcome]) -> Fault | None:
    # A script that gets it right once knows the protocol: the rest is for other tools, or for a person.
    if any(each.delivery.channel == "context" for each in outcomes):
        return None
    for each in outcomes:
        if loss := each.delivery.loss:
            printed = (said.place for said in trace.said if said.channel == STDOUT and "{" in said.text[-1])
            return loss._replace(evidence=next(printed, None))
    is_heard = any(each.delivery.text or each.ending.status == 2 for each in outcomes)
    if (trace.doubt or not is_heard) and trace.mentions(REACHES_THE_MODEL):
        return None
    heard = [each.ending for each in outcomes if each.delivery.text or each.delivery.accepted]
    lost = []
    for index, said in trace.stranded(heard):
        statuses = {each.ending.status or 0 for each in outcomes if index in each.ending.said}
        status = 2 if 2 in statuses else min(statuses, default=0)
        if statuses and (said.channel == STDOUT or status != 2):
            lost.append(_results(trace, said, is_heard) or _words(trace, said, status))
    return max(filter(None, lost), key=lambda loss: loss.is_certain, default=None)


def _results(trace: Trace, said: Said, can_exit_2: bool) -> Fault | None:
    """A test run or a linter after an edit is there to tell the model what it broke."""
    gap = next((gap for gap in trace.gaps_in("".join(said.text)) if gap.checker), None)
    if gap is None or trace.invocation.event not in ("PostToolUse", "SubagentStop"):
        return None
    if gap.checker.startswith(PRINT_TO_STDERR if can_exit_2 else "make"):
        return None
    remedy = USE_JSON if trace.invocation.is_async else "on failure, print them to stderr and exit with status 2"
    return Fault(f"the results of `{gap.checker}` are printed where the model does not look", remedy, gap.place)


def _words(trace: Trace, said: Said, status: int) -> Fault | None:
    name, is_async = trace.invocation.event, trace.invocation.is_async
    event, text = EVENTS[name], known_part(said.text[-1][:SAMPLE_CHARS])
    reminds = tone.reminds(text) and not text.lstrip().startswith("{")
    if name == "PostCompact" and reminds and said.channel == STDOUT:
        return Fault(
            "PostCompact adds nothing to the context", "print it from SessionStart, matching `compact`", said.place
        )
    if not event.takes_context or not (reminds or (said.channel == STDOUT and tone.is_prose(text))):
        return None
    # When the turn is over or the session has yet to start, a reminder may well be for a person.
    is_certain = reminds and (event.is_tool_event or name in ("SubagentStop", "SubagentStart", "UserPromptSubmit"))
    if said.channel == STDERR:
        remedy = "print it to stdout" if event.takes_stdout and not is_async else USE_JSON
        fault = Fault(f"stderr does not reach the model on status {status}", remedy, said.place, is_certain)
        return None if name == "SessionStart" else fault
    if is_async:
        return Fault("plain stdout of an async hook never reaches the model", USE_JSON, said.place, is_certain)
    if status == 2:
        return (
            Fault("on exit 2 the model gets stderr, not stdout", "print it to stderr", said.place)
            if event.takes_stderr
            else None
        )
    if event.takes_stdout:
        return Fault(
            f"stdout is dropped, because the hook exits with status {status}", "exit with status 0", said.place, False
        )
    return Fault(f"plain stdout of a {name} hook never reaches the model", USE_JSON, said.place, is_certain)
