"""From a hook's command to its size and its faults."""

import re
import shlex
from collections.abc import Callable, Iterable

from claude_lint.client.events import EVENTS, OUTPUT_CAP
from claude_lint.client.hook_protocol import PLUGIN_ROOT
from claude_lint.hooks import calls, commands, forms, guards, inputs, launch, losses
from claude_lint.hooks.delivery import Delivery, Outcome, capped, outcomes_of
from claude_lint.hooks.facts import STDERR, STDOUT
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import Bound, Injection, Invocation
from claude_lint.hooks.trace import Trace
from claude_lint.hooks.values import Gap, LimitError, Value, known_part
from claude_lint.tree import Tree

STEPS_FOR_A_HOOK = 20_000
STEPS_FOR_A_PROJECT = 200_000
STEPS_FOR_THE_REST = 300
"""Enough for a plain command, once the project's are spent."""
MISUSE = (RecursionError, ValueError, LookupError, TypeError, AttributeError)
"""What a script can cause by its depth, or by giving a well-known name the wrong arguments."""
WINDOWS_VARIABLE = r"(?i)\$\{?env:(\w+)\}?|%(CLAUDE_\w+|USERPROFILE)%"
WINDOWS_FOLDER = r"\\{1,2}(?=(?:[\w.-]{1,99}\\{1,2}){0,20}[\w.-]{1,99}\.(?:py|[mc]?js|ts|sh|ps1|cmd|bat|exe)\b)"


def _show(flow: Flow, channel: Value, value: Value) -> Value:
    """PowerShell prints each value on a line, and nothing for none."""
    flow.write(channel[-1], ["" if option is None else flow.text(option) + "\n" for option in value])
    return [None]


MEANINGS: dict[str, Callable[..., Value]] = {
    **{kind: forms.lifted(form) for kind, form in forms.FORMS.items()},
    "name": forms.named,
    "member": forms.member,
    "call": calls.follow,
    "command": commands.follow,
    "import": launch.imported,
    "show": _show,
}


def analyse_all(invocations: Iterable[Invocation], tree: Tree) -> dict[Invocation, Injection]:
    """The project's steps go first to the hooks that make up its fixed cost."""
    steps_left, found = STEPS_FOR_A_PROJECT, {}
    for invocation in sorted(dict.fromkeys(invocations), key=lambda each: not EVENTS[each.event].takes_stdout):
        steps = max(STEPS_FOR_THE_REST, min(STEPS_FOR_A_HOOK, steps_left))
        trace = Flow(invocation, tree, steps, meanings=MEANINGS)
        found[invocation] = _injection(trace)._replace(
            scripts=tuple(dict.fromkeys(trace.scripts)),
            printed_files=tuple(dict.fromkeys(trace.printed_files)),
            broken_script=trace.broken_script,
            relative_paths=tuple(dict.fromkeys(trace.relative_paths)),
        )
        steps_left -= steps - trace.steps_left
    return found


def _injection(trace: Flow) -> Injection:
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


def _follow(flow: Flow) -> None:
    invocation, home = flow.invocation, flow.tree.home
    folders = {"CLAUDE_PROJECT_DIR": flow.mounted(invocation.folder)}
    if invocation.plugin_root is not None:
        folders[PLUGIN_ROOT] = flow.mounted(invocation.plugin_root)
    for name, text in {"HOME": home.path if home else "/~", **folders, **dict(invocation.env)}.items():
        flow.set(f"${name}", [text])
    command, language = invocation.command, "powershell" if invocation.is_powershell else "bash"
    if invocation.args is not None:
        words = (re.sub(r"\$\{(\w+)\}", lambda m: folders.get(m[1], m[0]), w) for w in (command, *invocation.args))
        command, language = shlex.join(words), "bash"
    if language == "bash":
        command = re.sub(WINDOWS_VARIABLE, lambda match: f"${{{match[1] or match[2]}}}", command)
    else:  # Claude Code fills these in itself
        command = re.sub(r"\$\{(CLAUDE_\w+)\}", r"${env:\1}", command)
    flow.leave("exit", launch.follow_text(flow, language, re.sub(WINDOWS_FOLDER, "/", command), []))


def _widest(trace: Trace, outcomes: list[Outcome], text: str) -> Gap:
    """The gap that says most about how far the known text may fall short."""
    gap, event = trace.widest(text), EVENTS[trace.invocation.event]
    if gap.bound is Bound.OPEN_ENDED and gap.cause in trace.measured:
        return Gap(gap.cause)
    doubts = [trace.doubt, *(trace.widest(each.stdout).cause for each in outcomes if each.delivery.is_undecided)]
    if text or event.takes_stdout:
        start = text[:OUTPUT_CAP]
        is_loose = trace.may_be_less or any(each in start for each in trace.serialised)
        doubts += [trace.rough, "computed text" if is_loose else ""]
    is_doubted = gap.bound is Bound.AT_MOST and any(doubts) and event.takes_context
    return Gap(next(filter(None, doubts))) if is_doubted else gap


def _sized(trace: Trace, outcomes: list[Outcome]) -> Injection:
    sent = [each.delivery for each in outcomes if each.delivery.text]
    sent = [each for each in sent if each.channel != "stderr"] or sent  # ordinary work comes before a refusal
    usual = [] if trace.may_be_less else [each for each in outcomes if each.ending.is_usual] or outcomes
    least = min((each.delivery for each in usual), key=lambda each: len(known_part(each.text)), default=Delivery())
    if trace.rough and trace.has_arguments:  # they may choose one of its jobs, in a way that was not followed
        sent = [least._replace(text=least.text + trace.computed(*(each.text for each in sent)))] * bool(sent)
    channels = {each.text: each.channel for each in sent} or {"": "stdout"}
    longest = max(channels, key=lambda text: len(known_part(text)))
    known, is_refusal = known_part(longest), channels[longest] == "stderr"
    certain = capped(known_part(least.text))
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
