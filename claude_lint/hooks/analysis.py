"""From a hook's command to its size and its faults."""

import re
import shlex
from collections.abc import Iterable

from claude_lint.client.events import EVENTS, OUTPUT_CAP
from claude_lint.client.hook_protocol import PLUGIN_ROOT
from claude_lint.hooks import guards, inputs, launch, losses
from claude_lint.hooks.delivery import Outcome, capped, outcomes_of
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import Bound, Injection, Invocation
from claude_lint.hooks.trace import Trace
from claude_lint.hooks.values import MARK, LimitError, known_part
from claude_lint.tree import Tree

STEPS_FOR_A_HOOK = 40_000
STEPS_FOR_A_PROJECT = 400_000
STEPS_FOR_THE_REST = 300
"""Enough for a plain command, once the project's are spent."""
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
    except (LimitError, RecursionError, ValueError) as error:  # Python refuses to print a very long number
        trace.doubt = str(error) if isinstance(error, LimitError) else "a script that cannot be followed"
        return _sized(trace, [])


def _follow(trace: Trace) -> None:
    invocation, home = trace.invocation, trace.tree.home
    folders = {"CLAUDE_PROJECT_DIR": trace.mounted(invocation.folder)}
    if invocation.plugin_root is not None:
        folders[PLUGIN_ROOT] = trace.mounted(invocation.plugin_root)
    flow = Flow(trace, {"HOME": home.path if home else "/~", **folders, **dict(invocation.env)})
    command, language = invocation.command, "powershell" if invocation.is_powershell else "bash"
    if invocation.args is not None:
        words = [
            re.sub(r"\$\{(\w+)\}", lambda m: folders.get(m[1], m[0]), word) for word in (command, *invocation.args)
        ]
        command, language = shlex.join(words), "bash"
    if language == "bash":
        command = re.sub(WINDOWS_VARIABLE, lambda match: f"${{{match[1] or match[2]}}}", command)
    else:  # Claude Code fills these in itself
        command = re.sub(r"\$\{(CLAUDE_\w+)\}", r"${env:\1}", command)
    flow.exit(launch.follow_text(flow, language, re.sub(WINDOWS_FOLDER, "/", command), []))
    trace.endings = flow.endings


def _spelled(trace: Trace, text: str) -> str:
    """A loop's variable stands for all its items."""
    return text if trace.is_filtered else MARK.sub(lambda mark: "\n".join(trace.gap(mark[0]).items) or mark[0], text)


def _sized(trace: Trace, outcomes: list[Outcome]) -> Injection:
    event = EVENTS[trace.invocation.event]
    sent = [each for each in outcomes if each.delivery.text]
    sent = [each for each in sent if each.delivery.channel != "stderr"] or sent  # ordinary work comes before a refusal
    texts = [_spelled(trace, each.delivery.text) for each in sent]
    text = max(texts, key=lambda text: len(known_part(text)), default="")
    usual = [each for each in outcomes if each.ending.is_usual] or outcomes
    certain = min((known_part(_spelled(trace, each.delivery.text)) for each in usual), key=len, default="")
    widest = trace.widest("".join(texts))
    doubt = trace.doubt or next(
        (trace.widest(each.stdout).cause for each in outcomes if each.delivery.is_undecided), ""
    )
    if widest.bound is Bound.OPEN_ENDED and widest.cause in trace.measured:
        widest = widest._replace(bound=Bound.UNKNOWN)
    elif widest.bound is Bound.AT_MOST and doubt and (event.takes_context or event.takes_stdout):
        widest = widest._replace(cause=doubt, bound=Bound.UNKNOWN)
    unseen = max(
        (sum(gap.chars for gap in trace.gaps_in(each) if gap.bound is Bound.AT_MOST) for each in texts), default=0
    )
    known, channel = known_part(text), sent[texts.index(text)].delivery.channel if sent else "stdout"
    loudest = max(
        trace.said, key=lambda said: (said.channel == 1 + (channel == "stderr"), len(said.text[-1])), default=None
    )
    is_fixed_advice = event.is_tool_event and trace.invocation.event != "PreToolUse" and set(texts) == {known}
    return Injection(
        Bound.EXACT if widest.bound is Bound.AT_MOST and not unseen and certain == known else widest.bound,
        capped(known),
        capped(certain)
        if len(certain) > OUTPUT_CAP or len(known) <= OUTPUT_CAP
        else min(certain, capped(known), key=len),
        min(unseen, OUTPUT_CAP),
        channel,
        len(known) * (len(known) > OUTPUT_CAP),
        known_part(widest.cause) if widest.bound is not Bound.AT_MOST else "",
        widest.is_large and widest.bound is Bound.OPEN_ENDED,
        widest.place if widest.bound is Bound.OPEN_ENDED else loudest and loudest.place,
        is_rare=channel == "stderr" and not certain and not is_fixed_advice,
    )
