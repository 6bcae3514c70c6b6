"""When each hook fires, and what it then adds."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import NamedTuple

from claude_lint.client import events
from claude_lint.hooks import Bound, Injection, Invocation
from claude_lint.ledger.entry import Cause, Entry, Kind, When
from claude_lint.ledger.inputs import Inputs
from claude_lint.project import Project
from claude_lint.project.agents import Agent
from claude_lint.project.hooks import Hook, HookBlock, read_hooks
from claude_lint.project.origin import Origin, Scope
from claude_lint.project.skills import Skill
from claude_lint.syntax.matchers import PermissionRule, may_match

_HEADERS = {"stdout": events.PLAIN_HEADER, "context": events.CONTEXT_HEADER, "stderr": events.STDERR_HEADER}
_MAX_NAME_CHARS = 200


class HookRun(NamedTuple):
    hook: Hook
    injection: Injection
    """What it would add if it fired."""
    entry: Entry
    can_fire: bool
    owner: Skill | Agent | None = None
    """Whose frontmatter declares it. It then runs only while that is in use."""
    invocation: Invocation | None = None
    """None unless it is a command hook."""


class _Declared(NamedTuple):
    hook: Hook
    origin: Origin
    obstacle: str
    owner: Skill | Agent | None = None


def frontmatter_hooks(project: Project) -> Iterator[tuple[Skill | Agent, HookBlock]]:
    """The client ignores those of a plugin's agents."""
    agents = (agent for agent in project.agents if not agent.defect and agent.origin.scope is not Scope.PLUGIN)
    skills = (skill for skill in project.skills if not project.is_sample(skill.path))
    owners: list[Skill | Agent] = [*skills, *agents]
    for owner in {owner.document.path: owner for owner in owners}.values():
        if (node := owner.document.frontmatter.get("hooks")).members:
            yield owner, read_hooks(node)


def files_read(runs: Iterable[HookRun]) -> set[str]:
    return {path for run in runs for path in (*run.injection.scripts, *run.injection.printed_files)}


def hook_runs(inputs: Inputs, *, only_fixed: bool = False) -> Iterator[HookRun]:
    wanted = (events.SESSION_START, events.PROMPT_SUBMIT) if only_fixed else events.EVENTS
    declared = [each for each in _declared(inputs.project) if each.hook.event in wanted]
    invocations = [_invocation(inputs.project, each) for each in declared]
    injections = _injections(inputs.project, invocations)
    started: set[object] = set()
    namesakes: Counter[tuple[str, str]] = Counter()
    for (hook, origin, obstacle, owner), invocation in zip(declared, invocations, strict=True):
        injection = injections[invocation] if invocation else _without_a_command(hook)
        command = hook.command_line
        path, name = hook.handler.span.path, f"{hook.event}: {command[:_MAX_NAME_CHARS]}"
        namesakes[path, name] += 1
        entry = partial(Entry, Kind.HOOK, path=path, name=name, origin=origin, declared_at=hook.command.span)
        entry = partial(entry, variant=str(namesakes[path, name]))
        when = When.EVENT if owner or hook.asks_a_model else when_of(hook)
        matcher = hook.matcher.string if when is When.EVENT else when
        key = (hook.event, command, hook.condition.string, matcher, origin.name, owner and path)
        if obstacle := obstacle or ("the same command runs only once" if key in started else ""):
            yield HookRun(hook, injection, entry(When.NEVER, reason=obstacle, cause=Cause.CHOICE), False, owner)
            continue
        started.add(key)
        if _cannot_start(injection):
            added = entry(When.NEVER, reason="its script cannot start", cause=Cause.EMPTY)
        elif injection.bound is Bound.EXACT and not injection.text:
            added = entry(When.NEVER, reason="it prints nothing that reaches the model", cause=Cause.EMPTY)
        else:
            header = header_of(hook, injection.channel)
            condition = condition_of(hook, when) + (f", while {owner.name} is in use" if owner else "")
            added = entry(
                when,
                reason=f"it makes a model request {condition}"
                if hook.asks_a_model
                else _reason(when, condition, injection),
                condition=condition,
                text=injection.text,
                framed=header + injection.text,
                certain=injection.certain and header + injection.certain,
                count=inputs.count,
                bound=injection.bound,
                unseen_chars=injection.unseen_chars,
                trigger=None if owner else _read_trigger(inputs.project, hook),
            )
        yield HookRun(hook, injection, added, True, owner, invocation)


def _declared(project: Project) -> Iterator[_Declared]:
    for file in project.settings.files:
        for hook in file.hooks.hooks:
            yield _Declared(hook, file.origin, "its settings file is void" if file.faults else _obstacle(project, hook))
    for owner, block in frontmatter_hooks(project):
        for hook in block.hooks:
            event = events.IN_AN_AGENT.get(hook.event, hook.event) if isinstance(owner, Agent) else hook.event
            yield _Declared(hook._replace(event=event), owner.origin, _obstacle(project, hook), owner)


def _injections(project: Project, invocations: list[Invocation | None]) -> dict[Invocation, Injection]:
    if not any(invocations):
        return {}
    from claude_lint.hooks.analysis import analyse_all

    return analyse_all(filter(None, invocations), project.tree)


def _invocation(project: Project, declared: _Declared) -> Invocation | None:
    hook, origin, _, owner = declared
    if hook.type != "command":
        return None
    plugin_root = origin.folder if origin.scope is Scope.PLUGIN else None
    if plugin_root is None and isinstance(owner, Skill) and owner.kind == "skill":
        plugin_root = project.tree.parent(owner.path)
    folder = origin.folder if owner and project.is_nested(origin) else project.folder
    option = hook.handler.get
    return Invocation(
        hook.event,
        hook.command.string,
        hook.args,
        # A plugin's hook runs in its user's project, of which nothing is known.
        "/unknown-project" if project.is_bare else folder,
        plugin_root,
        is_async=option("async").value is True,
        env=tuple((name, node.as_text) for each in project.settings.each("env") for name, node in each.members.items()),
        is_powershell=option("shell").string == "powershell",
        has_own_failure_policy=option("onFailure").string == "block" or option("asyncRewake").value is True,
        is_in_plugin=origin.scope is Scope.PLUGIN,
    )


def _cannot_start(injection: Injection) -> bool:
    """A path on one person's machine does start there."""
    script = injection.broken_script
    if script is None or script.fault in ("absolute", "personal"):
        return False
    return script.path in injection.scripts or not injection.text


def _without_a_command(hook: Hook) -> Injection:
    if hook.type in ("http", "mcp_tool") and events.EVENTS[hook.event].takes_context:
        return Injection(Bound.UNKNOWN, cause="a server's answer")
    return Injection(Bound.UNKNOWN, cause="a model's answer") if hook.asks_a_model else Injection()


def _obstacle(project: Project, hook: Hook) -> str:
    event = events.EVENTS[hook.event]
    if project.settings.hooks_are_disabled:
        return "`disableAllHooks` is set"
    if hook.condition.string and not event.is_tool_event:
        return "a hook with `if` runs only on tool events"
    if event.matches and not any(may_match(hook.matcher.string, value) for value in event.matches):
        return "its matcher matches nothing"
    return ""


def when_of(hook: Hook) -> When:
    if hook.event == events.SESSION_START and may_match(hook.matcher.string, events.FRESH_START):
        return When.STARTUP
    return When.PROMPT if hook.event == events.PROMPT_SUBMIT else When.EVENT


def condition_of(hook: Hook, when: When) -> str:
    if when is When.EVENT:
        return f"on each {hook.event}" + (f" of {hook.matcher.string}" if hook.matcher.string.strip("*") else "")
    return "again with each prompt" if when is When.PROMPT else ""


def _reason(when: When, condition: str, injection: Injection) -> str:
    timing = {
        When.STARTUP: "its output is added at the start of each session",
        When.PROMPT: "its output is added again with each prompt, so it piles up",
    }.get(when, f"its output is added {condition}")
    if injection.bound is Bound.OPEN_ENDED:
        return f"{timing}; `{injection.cause}` has no bound"
    if injection.bound is Bound.UNKNOWN:
        return f"{timing}; only running it would show how much"
    return timing + (", cut to a preview" if injection.uncapped_chars else "")


def header_of(hook: Hook, channel: str) -> str:
    is_plain_start = hook.event == events.SESSION_START and channel == "stdout"
    suffix = ":startup" if is_plain_start else ":Read" if events.EVENTS[hook.event].is_tool_event else ""
    return _HEADERS[channel].format(event=hook.event + suffix, command=hook.command_line)


def _read_trigger(project: Project, hook: Hook) -> Callable[[str], bool] | None:
    if hook.event not in events.AROUND_A_TOOL_CALL:
        return None

    def fires_on_read_of(path: str) -> bool:
        rule = PermissionRule.parse(hook.condition.string or "Read")
        is_covered = rule is not None and rule.covers_read_of(project.tree.relative(path, project.folder) or path)
        return is_covered and may_match(hook.matcher.string, "Read")

    return fires_on_read_of
