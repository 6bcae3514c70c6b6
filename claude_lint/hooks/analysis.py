"""From a hook's command to its size and its faults."""

import re
import shlex
from collections.abc import Iterable

from claude_lint.client.events import EVENTS, OUTPUT_CAP
from claude_lint.client.hook_protocol import PLUGIN_ROOT
from claude_lint.hooks import guards, inputs, launch, losses
from claude_lint.hooks.delivery import Outcome, capped, outcomes_of
from claude_lint.hooks.facts import STDERR, STDOUT
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import Bound, Injection, Invocation
from claude_lint.hooks.trace import CHARS_PER_STEP, Trace
from claude_lint.hooks.values import MARK, Gap, LimitError, known_part
from claude_lint.tree import Tree

STEPS_FOR_A_HOOK = 40_000
STEPS_FOR_A_PROJECT = 400_000
STEPS_FOR_THE_REST = 300
"""Enough for a plain command, once the project's are spent."""
MISUSE = (RecursionError, ValueError, LookupError, TypeError)
"""What a script can cause by its depth, or by giving a well-known name the wrong arguments."""
WINDOWS_VARIABLE = r"(?i)\$\{?env:(\w+)\}?|%(CLAUDE_\w+|USERPROFILE)%"
WINDOWS_FOLDER = r"\\{1,2}(?=(?:[\w.-]{1,99}\\{1,2}){0,20}[\w.-]{1,99}\.(?:py|[mc]?js|ts|sh|ps1|cmd|bat|exe)\b)"


def analyse_all(invocations: Iterable[Invocation], tree: Tree) -> dict[Invocation, Injection]:
    """The project's steps go first to the hooks that make up its fixed cost."""
    steps_left, found = STEPS_FOR_A_PROJECT, {}
    for invocation in sorted(dict.fromkeys(invocations), key=lambda each: not EVENTS[each.event].takes_stdout):
        steps = max(STEPS_FOR_THE_REST, min(STEPS_FOR_A_HOOK, steps_left))
        trace = Trace(invocation, tree, steps)
        found[invocation] = _injection(trace)._replace(
            scripts=tuple(dict.fromkeys(trace.scripts)),
            printed_files=tuple(dict.fromkeys(trace.printed_files)),
            broken_script=trace.broken_script,
            relative_paths=tuple(dict.fromkeys(trace.relative_paths)),
        )
        steps_left -= steps - trace.steps_left
    return found


def _injection(trace: Trace) -> Injection:
    try:
        _follow(trace)
        outcomes = outcomes_of(trace)
        toothless = guards.find_toothless(trace, outcomes)
        return _sized(trace, outcomes)._replace(
            loss=losses.find(trace, [each for each in outcomes if not (toothless and guards.means_to_block(each))]),
            toothless=toothless,
            loop=guards.find_loop(trace, outcomes),
            missing_inputs=inputs.find_missing(trace),
        )
    except (LimitError, *MISUSE) as error:
        cause = str(error) if isinstance(error, LimitError) else "a script that cannot be followed"
        return Injection(Bound.UNKNOWN if EVENTS[trace.invocation.event].takes_context else Bound.EXACT, cause=cause)


def _follow(trace: Trace) -> None:
    invocation, home = trace.invocation, trace.tree.home
    folders = {"CLAUDE_PROJECT_DIR": trace.mounted(invocation.folder)}
    if invocation.plugin_root is not None:
        folders[PLUGIN_ROOT] = trace.mounted(invocation.plugin_root)
    flow = Flow(trace, {"HOME": home.path if home else "/~", **folders, **dict(invocation.env)})
    command, language = invocation.command, "powershell" if invocation.is_powershell else "bash"
    if invocation.args is not None:
        words = (re.sub(r"\$\{(\w+)\}", lambda m: folders.get(m[1], m[0]), w) for w in (command, *invocation.args))
        command, language = shlex.join(words), "bash"
    if language == "bash":
        command = re.sub(WINDOWS_VARIABLE, lambda match: f"${{{match[1] or match[2]}}}", command)
    else:  # Claude Code fills these in itself
        command = re.sub(r"\$\{(CLAUDE_\w+)\}", r"${env:\1}", command)
    flow.exit(launch.follow_text(flow, language, re.sub(WINDOWS_FOLDER, "/", command), []))
    trace.endings = flow.endings


def _spelled(trace: Trace, text: str) -> str:
    """A loop's variable stands for all its items."""
    trace.spend(sum(gap.chars for gap in trace.gaps_in(text) if gap.items) // CHARS_PER_STEP)
    return text if trace.is_filtered else MARK.sub(lambda mark: "\n".join(trace.gap(mark[0]).items) or mark[0], text)


def _widest(trace: Trace, outcomes: list[Outcome], text: str) -> Gap:
    """The gap that says most about how far the known text may fall short."""
    gap = trace.widest(text)
    if gap.bound is Bound.OPEN_ENDED and gap.cause in trace.measured:
        return Gap(gap.cause, Bound.UNKNOWN)
    doubts = [trace.doubt, *(trace.widest(each.stdout).cause for each in outcomes if each.delivery.is_undecided)]
    if gap.bound is Bound.AT_MOST and any(doubts) and EVENTS[trace.invocation.event].takes_context:
        return Gap(next(filter(None, doubts)), Bound.UNKNOWN)
    return gap


def _sized(trace: Trace, outcomes: list[Outcome]) -> Injection:
    sent = [each.delivery for each in outcomes if each.delivery.text]
    sent = [each for each in sent if each.channel != "stderr"] or sent  # ordinary work comes before a refusal
    channels = {_spelled(trace, each.text): each.channel for each in sent} or {"": "stdout"}
    longest = max(channels, key=lambda text: len(known_part(text)))
    known, is_refusal = known_part(longest), channels[longest] == "stderr"
    usual = [each for each in outcomes if each.ending.is_usual] or outcomes
    certain = min((capped(known_part(_spelled(trace, each.delivery.text))) for each in usual), key=len, default="")
    unseen = max(sum(gap.chars for gap in trace.gaps_in(text) if gap.bound is Bound.AT_MOST) for text in channels)
    widest = _widest(trace, outcomes, "".join(channels))
    is_open = widest.bound is Bound.OPEN_ENDED
    outputs = [said for said in trace.said if said.channel == (STDERR if is_refusal else STDOUT)] or trace.said
    loudest = max(outputs, key=lambda said: len(said.text[-1])).place if outputs else None
    is_fixed_advice = trace.invocation.event == "PostToolUse" and list(channels) == [known]
    return Injection(
        Bound.EXACT if widest.bound is Bound.AT_MOST and not unseen and certain == capped(known) else widest.bound,
        capped(known),
        certain,
        unseen_chars=min(unseen, OUTPUT_CAP),
        channel=channels[longest],
        uncapped_chars=len(known) if len(known) > OUTPUT_CAP else 0,
        cause=known_part(widest.cause),
        is_commonly_large=is_open and widest.is_large,
        evidence=widest.place if is_open else loudest,
        is_rare=is_refusal and not certain and not is_fixed_advice,
    )
