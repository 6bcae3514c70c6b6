"""What Claude Code does with a finished hook's exit status, stdout and stderr."""

import json
import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from claude_lint.client.events import EVENTS, OUTPUT_CAP, PREVIEW, PREVIEW_CHARS, Event
from claude_lint.hooks.injection import Bound, Channel, Fault, Invocation
from claude_lint.hooks.trace import Ending, Trace
from claude_lint.hooks.values import MARK, has_gap, is_gap, is_object, known_part
from claude_lint.regexes import deferred

FIELD_TYPES = {
    "continue": bool,
    "suppressOutput": bool,
    "stopReason": str,
    "systemMessage": str,
    "decision": str,
    "reason": str,
    "hookSpecificOutput": dict,
}
SPECIFIC_FIELD_TYPES = {"additionalContext": str, "permissionDecision": str, "permissionDecisionReason": str}
NAMED_LIKE_CONTEXT = deferred(
    r"(?i)(?!initial|updated|display|permission)\w{0,20}"
    r"(?:message|context|text|content|output|feedback|warning|reminder|hint|note|instruction|suggestion|reason)s?"
)
"""A key that is not named so may be new."""
DECISIONS = {"decision": ("approve", "block"), "permissionDecision": ("allow", "deny", "ask", "defer")}
STRING_OR_MARK = deferred(rf'"(?:[^"\\]|\\.)*+"?|{MARK.pattern}', re.S)
EMBEDDED_JSON = deferred(r'(?:^|\})\{\s*+"[^{]{0,200}\{[^{]{0,200}"additionalContext"\s*:', re.M)
SAVED_PATH = "~/.claude/projects/PROJECT/SESSION/tool-results/hook-output.txt"


class Delivery(NamedTuple):
    text: str = ""
    """With its gaps, and before the cap."""
    channel: Channel = "stdout"
    loss: Fault | None = None
    is_undecided: bool = False
    """The output would arrive if its gaps turned out to make it JSON."""
    accepted: Mapping[str, Any] = {}
    """The JSON output, where Claude Code takes it."""


class Outcome(NamedTuple):
    ending: Ending
    stdout: str
    delivery: Delivery


def outcomes_of(trace: Trace) -> list[Outcome]:
    """One for each option of each ending's output. A status that another program decides is taken to be 0."""
    outcomes = []
    for ending in trace.endings:
        for turn in range(max(len(ending.stdout), len(ending.stderr) if ending.status == 2 else 1)):
            stdout, stderr = (texts[min(turn, len(texts) - 1)] for texts in (ending.stdout, ending.stderr))
            trace.spend(1 + len(stdout) // 2_000)
            delivery = deliver(trace.invocation, ending.status or 0, stdout, stderr)
            if delivery.is_undecided and trace.widest(stdout).bound is not Bound.UNKNOWN:
                delivery = delivery._replace(is_undecided=False)  # a known program prints no hook's JSON
            outcomes.append(Outcome(ending, stdout, delivery))
    return outcomes


def deliver(invocation: Invocation, status: int, stdout: str, stderr: str) -> Delivery:
    event = EVENTS.get(invocation.event, Event())
    stdout = stdout.strip().removeprefix("\ufeff")
    if status == 2 and invocation.event.startswith("UserPrompt") and not invocation.is_async:
        return Delivery()  # the prompt is blocked, and no request is made
    delivery = (
        _from_json(invocation, event, stdout) if is_object(stdout) else _from_plain(invocation, event, status, stdout)
    )
    if status == 2 and event.takes_stderr and not invocation.is_async and stderr.strip():
        return Delivery(delivery.text + stderr, "stderr")
    return delivery


def capped(text: str) -> str:
    if len(text) <= OUTPUT_CAP:
        return text
    start = text[:PREVIEW_CHARS]
    preview = start.rpartition("\n")[0] or start
    return PREVIEW.format(size=f"{len(text) / 1024:.1f}KB", path=SAVED_PATH, preview=preview)


def _from_plain(invocation: Invocation, event: Event, status: int, stdout: str) -> Delivery:
    arrives = event.takes_stdout and status == 0 and not invocation.is_async
    loss = None
    if embedded := EMBEDDED_JSON.search(stdout):
        if known_part(stdout[: embedded.start()] + stdout[stdout.rindex("{") :].rpartition("}")[2]).strip():
            fate = "is sent as raw text" if arrives else "is dropped"
            loss = Fault(f"the JSON is mixed with other text, so it {fate}", "send the other text to stderr")
        else:
            return _from_json(invocation, event, stdout[embedded.start() : stdout.rfind("}") + 1])
    could_be_json = event.takes_context and is_gap(stdout)
    return Delivery(stdout if arrives else "", "stdout", loss, could_be_json)


def _parsed(text: str) -> Any:
    """A gap outside quotes is taken to be one value. Raises ValueError."""
    if has_gap(text):
        text = STRING_OR_MARK.sub(lambda match: match[0] if match[0][0] == '"' else f'"{match[0]}"', text)
    return json.loads(text)


def _from_json(invocation: Invocation, event: Event, stdout: str) -> Delivery:
    try:
        # In `$(git describe || echo none)`, the program prints its line or fails, but does not do both.
        output = _parsed(re.sub(f"({MARK.pattern})\n", r"\1", stdout))
    except ValueError:
        if '"async"' in stdout.partition("\n")[0]:  # it goes to the background, and may print its answer later
            return Delivery(is_undecided=True)
        if any(has_gap(match[0][0]) for match in STRING_OR_MARK.finditer(stdout)):
            return Delivery(is_undecided=True)
        if not any(key in stdout for key in ("additionalContext", "hookSpecificOutput", "decision")):
            return Delivery()
        remedy = "print one object, built with `jq -n --arg` or a JSON library"
        return Delivery(loss=Fault("the output is not valid JSON, so it is dropped", remedy))
    specific = output.get("hookSpecificOutput")
    if has_gap(specific):
        return Delivery(is_undecided=True)
    if loss := _wrong_type(output, FIELD_TYPES) or _wrong_specific(invocation, event, specific):
        return Delivery(loss=loss)
    specific = specific or {}
    for fields, key in ((output, "decision"), (specific, "permissionDecision")):
        if fields.get(key) not in (None, *DECISIONS[key]) and not has_gap(fields[key]):
            loss = Fault(f"`{key}` has an unknown value, so the whole output is dropped", f"leave `{key}` out")
            return Delivery(loss=loss if _holds_context(output) else None)
    return _from_fields(invocation, event, output, specific)._replace(accepted=output)


def _from_fields(invocation: Invocation, event: Event, output: Any, specific: Any) -> Delivery:
    is_blocked = output.get("decision") == "block"
    if is_blocked and invocation.event.startswith("UserPrompt"):
        return Delivery()
    context = specific.get("additionalContext") or ""
    reason = output.get("reason") if is_blocked else None
    if specific.get("permissionDecision") == "deny":
        reason = specific.get("permissionDecisionReason")
    if invocation.is_async and event.takes_context:
        context = "\n".join(filter(None, [context, output.get("systemMessage")]))
    elif reason and event.takes_stderr:
        return Delivery("\n".join(filter(None, [context, reason])), "stderr")
    if not context and _holds_context(output):
        remedy = f'move it to `{{"hookSpecificOutput": {{"hookEventName": "{invocation.event}", ...}}}}`'
        return Delivery(loss=Fault("`additionalContext` is read only from `hookSpecificOutput`", remedy))
    misnamed = [key for key in specific if specific[key] and NAMED_LIKE_CONTEXT.fullmatch(key)]
    if misnamed and not context and event.takes_context:
        meant = "permissionDecisionReason" if "permissionDecision" in specific else "additionalContext"
        return Delivery(loss=Fault(f"`hookSpecificOutput` has no key `{misnamed[0]}`", f"rename it to `{meant}`"))
    return Delivery(context, "context" if context else "stdout")


def _holds_context(value: Any) -> bool:
    return isinstance(value, dict) and bool(value.get("additionalContext") or any(map(_holds_context, value.values())))


def _wrong_type(fields: Any, types: Mapping[str, type]) -> Fault | None:
    for key, expected in types.items():
        value = fields.get(key)
        if value is not None and not isinstance(value, expected) and not is_gap(value):
            kind = {bool: "true or false", str: "a string", dict: "an object"}[expected]
            return Fault(f"`{key}` has the wrong type, so the whole output is dropped", f"make `{key}` {kind}")
    return None


def _wrong_specific(invocation: Invocation, event: Event, specific: Any) -> Fault | None:
    if not isinstance(specific, dict) or not specific:
        return None
    if specific.get("additionalContext") and not event.takes_context:
        reason = f"{invocation.event} takes no `additionalContext`"
        return Fault(reason, "print it from an event that does, such as SessionStart")
    named = specific.get("hookEventName")
    if named != invocation.event and not has_gap(named):
        fault = f"is `{str(named)[:40]}`, not `{invocation.event}`" if named else "is missing"
        remedy = f'set `"hookEventName": "{invocation.event}"` in `hookSpecificOutput`'
        return Fault(f"`hookEventName` {fault}, so the output is dropped", remedy)
    return _wrong_type(specific, SPECIFIC_FIELD_TYPES)
