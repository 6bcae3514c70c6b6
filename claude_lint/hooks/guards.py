"""Whether a hook that means to block can do so, and whether one that blocks a stop ever lets go."""

from collections.abc import Iterator

from claude_lint.client.hook_protocol import GUARD_DECISIONS
from claude_lint.hooks import tone
from claude_lint.hooks.delivery import Outcome
from claude_lint.hooks.facts import STDERR
from claude_lint.hooks.injection import Fault, Invocation
from claude_lint.hooks.trace import Ending, Trace
from claude_lint.hooks.values import is_object, known_part
from claude_lint.regexes import deferred
from claude_lint.source import Span

DECISION = deferred(
    r"""["'](?:(?:\w*[dD]ecision|permission|action|behavior)["']\s*:\s*["'](?:deny|block|reject|ask)"""
    r"""|(?:block|blocked|deny)["']\s*:\s*[tT]rue|(?:allow|allowed|approve)["']\s*:\s*[fF]alse)"""
)
KNOWS_HOW = (
    r"""(?i:exit|return|code|status|block)\w{0,20}[ (=:]{1,9}2\b|hookEventName|["']block["']|(?i:non-?blocking)"""
)
OWN_TROUBLE_IN_CODE = deferred(r"\b(?:cd|source|except|catch|which|command -v)\b|-z |! -[a-z] |if not |if \(!")
CAN_FAIL_WITH_2 = ("make", "tsc")


def _blocks(invocation: Invocation, outcome: Outcome) -> bool:
    if outcome.ending.status == 2 and invocation.event != "PermissionRequest":
        return True
    output = outcome.delivery.accepted
    specific = output.get("hookSpecificOutput") or {}
    decisions = [output.get("decision")]
    if invocation.event == "PreToolUse":
        decisions.append(specific.get("permissionDecision"))
    elif invocation.event == "PermissionRequest" and isinstance(specific.get("decision"), dict):
        decisions.append(specific["decision"].get("behavior"))
    is_halted = output.get("continue") is False and "Stop" not in invocation.event
    return is_halted or any(each in ("block", "deny", "ask") for each in decisions)


def means_to_block(outcome: Outcome) -> bool:
    return bool(
        outcome.ending.status
        or DECISION.search(outcome.stdout)
        or tone.refuses(outcome.stdout + outcome.ending.stderr[-1])
    )


def find_loop(trace: Trace, outcomes: list[Outcome]) -> Fault | None:
    """A script that keeps a file of its own may be counting its turns there."""
    invocation = trace.invocation
    if invocation.event not in ("Stop", "SubagentStop") or invocation.is_async or trace.doubt:
        return None
    blocking = [each for each in outcomes if _blocks(invocation, each) and _has_own_reason(trace, each)]
    keeps_state = any(not path.endswith((".log", ".jsonl")) for path in trace.written)
    if not blocking or trace.mentions("(?i)stop_?hook_?active") or (keeps_state and len(blocking) < len(outcomes)):
        return None
    reason = "it blocks every stop" if len(blocking) == len(outcomes) else "it blocks for as long as its check fails"
    return Fault(reason, "exit with status 0 when `stop_hook_active` is true in the input", blocking[0].ending.exit)


def _has_own_reason(trace: Trace, outcome: Outcome) -> bool:
    """Otherwise it relays the decisions of a file or a program, which may well know when to let go."""
    text = outcome.delivery.text
    return tone.is_message(known_part(text)) or all(gap.checker for gap in trace.gaps_in(text))


def find_toothless(trace: Trace, outcomes: list[Outcome]) -> Fault | None:
    invocation = trace.invocation
    if invocation.event not in GUARD_DECISIONS or invocation.has_own_failure_policy:
        return None
    blocking = [each.ending for each in outcomes if _blocks(invocation, each)]
    if blocking and invocation.is_async:
        return Fault("it is `async`, so Claude Code does not wait for its answer", "remove `async`")
    faults = [*_announced(trace, outcomes, blocking)]
    # A script that gets it right once knows how: the rest is for other tools, or for its own errors.
    if not blocking and not trace.doubt:
        faults += _misshapen(trace, outcomes)
        if not trace.mentions(KNOWS_HOW):
            faults += filter(None, (_implied(trace, ending) for ending in trace.endings))
    return next(iter(faults), None)


def _wrong_status(invocation: Invocation, status: int, evidence: Span | None) -> Fault:
    if invocation.event == "PermissionRequest":
        return Fault("no exit status denies a permission", f"print `{GUARD_DECISIONS[invocation.event]}`", evidence)
    remedy = "exit with status 2, and print the reason to stderr"
    return Fault(f"it exits with status {status}, and only status 2 blocks", remedy, evidence)


def _announced(trace: Trace, outcomes: list[Outcome], blocking: list[Ending]) -> Iterator[Fault]:
    """It says that it refuses, and nothing that blocks can follow."""
    heeded = blocking + [each.ending for each in outcomes if each.delivery.accepted or each.ending.status is None]
    for index, said in trace.stranded(heeded):
        if not tone.refuses(text := known_part(said.text[-1])):
            continue
        after = [ending for ending in trace.endings if index in ending.said]
        if all(ending.status and ending.is_explicit for ending in after):
            yield _wrong_status(trace.invocation, after[0].status or 1, after[0].exit)
        elif not blocking and not trace.doubt and trace.invocation.event == "PreToolUse":
            if 2 in trace.statuses:
                remedy = "let that status be the command's own: `|| true`, a later command or a subshell hides it"
                yield Fault("its status 2 never gets to Claude Code", remedy, trace.statuses[2])
            elif tone.says_blocked(text) and not trace.mentions(KNOWS_HOW):
                yield _wrong_status(trace.invocation, after[0].status or 0, said.place)


def _misshapen(trace: Trace, outcomes: list[Outcome]) -> Iterator[Fault]:
    """It prints a decision that Claude Code does not take."""
    remedy = f"print only `{GUARD_DECISIONS[trace.invocation.event]}` to stdout"
    for said in trace.said:
        for text in filter(DECISION.search, said.text):
            if said.channel == STDERR:
                yield Fault("its decision goes to stderr", remedy, said.place)
            for each in (each for each in outcomes if text in each.stdout and not each.delivery.is_undecided):
                if is_object(each.stdout):
                    yield Fault("Claude Code does not read a decision of this shape", remedy, said.place)
                elif known_part(each.stdout.replace(text, "")).strip():
                    yield Fault("other text surrounds its decision", remedy, said.place)


def _implied(trace: Trace, ending: Ending) -> Fault | None:
    """It fails on purpose, or hands on a checker's failure, and has no other way to block."""
    is_before_a_tool = trace.invocation.event == "PreToolUse"
    if is_before_a_tool and ending.checker and not ending.checker.startswith(CAN_FAIL_WITH_2):
        reason = f"it hands on the status of `{ending.checker}`, and only status 2 blocks"
        return Fault(reason, "add `>&2 || exit 2` to that command")
    if not (ending.status and ending.is_explicit and ending.is_usual):
        return None
    place, said = ending.exit, known_part(ending.stdout[-1] + ending.stderr[-1])
    if said.strip():
        is_refusal = tone.objects(said) and (is_before_a_tool or tone.demands(said))
    else:
        code = place.source.text[: place.end].rsplit("\n", 2)[-2:] if place else [trace.invocation.command]
        is_refusal = is_before_a_tool and not OWN_TROUBLE_IN_CODE.search(" ".join(code))
    return _wrong_status(trace.invocation, ending.status, place) if is_refusal else None
