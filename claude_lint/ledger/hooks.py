"""When each hook fires, and what it then adds."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from claude_lint.client import events
from claude_lint.hooks import Allowance, Bound, Injection, Invocation, analyse
from claude_lint.ledger.entry import Cause, Entry, When, never
from claude_lint.project import Project
from claude_lint.project.hooks import Hook
from claude_lint.project.settings import SettingsFile
from claude_lint.syntax.matchers import PermissionRule, may_match
from claude_lint.tokens import Counter

_HEADERS = {"stdout": events.PLAIN_HEADER, "context": events.CONTEXT_HEADER, "stderr": events.STDERR_HEADER}
_MAX_NAME_CHARS = 200


class HookRun(NamedTuple):
    hook: Hook
    injection: Injection
    """What it would add if it fired."""
    entry: Entry
    can_fire: bool


def hook_runs(project: Project, count: Counter) -> Iterator[HookRun]:
    started: set[object] = set()
    allowance = Allowance()
    for file in project.settings.files:
        for hook in file.hooks.hooks:
            command = " ".join([hook.command.string, *(hook.args or ())])
            name = f"{hook.event}: {command[:_MAX_NAME_CHARS]}"
            injection, when = _injection(project, hook, allowance), _when(hook)
            key = (hook.event, command, hook.condition.string, hook.matcher.string if when is When.EVENT else when)
            if obstacle := _obstacle(project, file, hook) or (key in started and "the same command runs only once"):
                yield HookRun(hook, injection, never("hook", file.source.path, name, obstacle, Cause.CHOICE), False)
                continue
            started.add(key)
            if injection.bound in (Bound.EXACT, Bound.AT_MOST) and not (injection.text or injection.unseen_chars):
                entry = never("hook", file.source.path, name, "it prints nothing that reaches the model", Cause.EMPTY)
            else:
                entry = Entry("hook", when, file.source.path, name, _reason(hook, when, injection), injection.text)
                entry.framed = _header(hook, injection, command) + injection.text
                entry.count, entry.bound, entry.unseen_chars = count, injection.bound, injection.unseen_chars
                entry.trigger = _read_trigger(project, hook)
            yield HookRun(hook, injection, entry, can_fire=True)


def _injection(project: Project, hook: Hook, allowance: Allowance) -> Injection:
    if hook.type == "command":
        is_async = hook.handler.get("async").value is True
        plugin_root = project.folder if project.plugin_name else None
        # A plugin's hook runs in its user's project, of which nothing is known.
        folder = "/unknown-project" if plugin_root else project.folder
        env = tuple(
            (name, node.as_text) for each in project.settings.each("env") for name, node in each.members.items()
        )
        invocation = Invocation(hook.event, hook.command.string, hook.args, folder, plugin_root, is_async, env=env)
        return analyse(invocation, project.tree, allowance)
    if hook.type in ("http", "mcp_tool") and events.EVENTS[hook.event].takes_context:
        return Injection(Bound.UNKNOWN, cause="a server's answer")
    return Injection()


def _obstacle(project: Project, file: SettingsFile, hook: Hook) -> str:
    event = events.EVENTS[hook.event]
    if file.faults:
        return "its settings file is void"
    if project.settings.hooks_are_disabled:
        return "`disableAllHooks` is set"
    if hook.condition.string and not event.is_tool_event:
        return "a hook with `if` runs only on tool events"
    if event.matches and not any(may_match(hook.matcher.string, value) for value in event.matches):
        return "its matcher matches nothing"
    return ""


def _when(hook: Hook) -> When:
    if hook.event == "SessionStart" and may_match(hook.matcher.string, "startup"):
        return When.STARTUP
    return When.PROMPT if hook.event == "UserPromptSubmit" else When.EVENT


def _reason(hook: Hook, when: When, injection: Injection) -> str:
    matcher = hook.matcher.string
    timing = {
        When.STARTUP: "its output is added at the start of each session",
        When.PROMPT: "its output is added again with each prompt, so it piles up",
    }.get(when, f"its output is added on each {hook.event}" + (f" of {matcher}" if matcher.strip("*") else ""))
    if injection.bound is Bound.OPEN_ENDED:
        return f"{timing}; `{injection.cause}` has no bound"
    if injection.bound is Bound.UNKNOWN:
        return f"{timing}; only running it would show how much"
    return timing + (", cut to a preview" if injection.uncapped_chars else "")


def _header(hook: Hook, injection: Injection, command: str) -> str:
    is_plain_start = hook.event == "SessionStart" and injection.channel == "stdout"
    suffix = ":startup" if is_plain_start else ":Read" if events.EVENTS[hook.event].is_tool_event else ""
    return _HEADERS[injection.channel].format(event=hook.event + suffix, command=command)


def _read_trigger(project: Project, hook: Hook) -> Callable[[str], bool] | None:
    if hook.event not in ("PreToolUse", "PostToolUse"):
        return None

    def fires_on_read_of(path: str) -> bool:
        rule = PermissionRule.parse(hook.condition.string or "Read")
        is_covered = rule is not None and rule.covers_read_of(project.tree.relative(path, project.folder) or path)
        return is_covered and may_match(hook.matcher.string, "Read")

    return fires_on_read_of
