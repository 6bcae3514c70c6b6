"""The hooks that a settings file or a plugin declares, and the entries that the client skips."""

from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.client.events import EVENTS, REQUIRED_HANDLER_FIELDS
from claude_lint.client.settings import HANDLER_SHAPES
from claude_lint.project.shapes import shape_faults
from claude_lint.source import Span
from claude_lint.syntax.node import Node
from claude_lint.wording import listed

GROUP_FORM = '{"matcher": "…", "hooks": [{"type": "command", "command": "…"}]}'


class Hook(NamedTuple):
    event: str
    matcher: Node
    handler: Node

    @property
    def command(self) -> Node:
        """The field that says what runs."""
        return self.handler.get(REQUIRED_HANDLER_FIELDS[self.type][0])

    @property
    def type(self) -> str:
        return self.handler.get("type").string

    @property
    def command_line(self) -> str:
        return " ".join([self.command.string, *(self.args or ())])

    @property
    def asks_a_model(self) -> bool:
        return self.type in ("prompt", "agent")

    @property
    def args(self) -> tuple[str, ...] | None:
        return tuple(arg.string for arg in self.handler.get("args").items) if "args" in self.handler.members else None

    @property
    def condition(self) -> Node:
        return self.handler.get("if")


class SkippedHook(NamedTuple):
    event: str
    span: Span
    reason: str
    remedy: str = ""


class HookBlock(NamedTuple):
    hooks: list[Hook]
    skipped: list[SkippedHook]
    unknown_events: dict[str, Node]


def read_hooks(node: Node) -> HookBlock:
    known = {event: groups for event, groups in node.members.items() if event in EVENTS}
    read = [item for event, groups in known.items() for item in _read_event(event, groups)]
    return HookBlock(
        [item for item in read if isinstance(item, Hook)],
        [item for item in read if isinstance(item, SkippedHook)],
        {event: groups for event, groups in node.members.items() if event not in EVENTS},
    )


def _read_event(event: str, groups: Node) -> Iterator[Hook | SkippedHook]:
    if groups.value is not None and not isinstance(groups.value, list):
        yield SkippedHook(event, groups.anchor, f"`{event}` must be a list", f"write it as `[{GROUP_FORM}]`")
    for group in groups.items:
        matcher = group.get("matcher")
        if not isinstance(group.get("hooks").value, list):
            yield SkippedHook(event, group.span, "the entry has no `hooks` list", f"write it as `{GROUP_FORM}`")
        elif "matcher" in group.members and not isinstance(matcher.value, str):
            yield SkippedHook(event, matcher.span, "`matcher` must be a string", 'join several names as "Edit|Write"')
        else:
            for handler in group.get("hooks").items:
                yield _fault_in(event, handler) or Hook(event, matcher, handler)


def _fault_in(event: str, handler: Node) -> SkippedHook | None:
    kind = handler.get("type")
    if kind.string not in REQUIRED_HANDLER_FIELDS:
        kinds = listed([f"`{name}`" for name in REQUIRED_HANDLER_FIELDS], 9, "or")
        return SkippedHook(event, kind.span, f"`type` must be {kinds}", 'to run a script, write `"type": "command"`')
    for field in REQUIRED_HANDLER_FIELDS[kind.string]:
        if field not in handler.members:
            return SkippedHook(event, kind.span, f"a `{kind.string}` hook needs `{field}`", f"add `{field}`")
    fault = next(shape_faults(handler, HANDLER_SHAPES), None)
    return SkippedHook(event, fault.span, fault.reason, "correct the value") if fault else None
