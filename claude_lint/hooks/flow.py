"""Follows what reaches an output, in one pass over the facts of any language.

Both arms of a branch are visited and then merged. A function is visited wherever it is called. What a channel has been
sent is a variable like any other.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any

from claude_lint.hooks import values
from claude_lint.hooks.facts import ELSEWHERE, SELF, STDERR, STDIN, STDOUT, Fact, call, fact
from claude_lint.hooks.trace import CHARS_PER_STEP, Ending, Said, Trace
from claude_lint.hooks.values import Function, Odds, Status, Value, combined, either, is_gap, is_object, size
from claude_lint.source import Source, Span

STREAMS, ENVIRONMENT = 0, 1
"""The two scopes that belong to no script."""
RESULT = (ENVIRONMENT, "the result")
JUMPS = ("exit", "return", "break", "continue", "raise")
CHANNELS: dict[Any, int] = {"/dev/stdout": STDOUT, "/dev/stderr": STDERR}
MAX_DEPTH, MAX_TURNS = 24, 40


@dataclass
class State:
    variables: dict[tuple[int, str], Value]
    """By scope and name."""
    said: frozenset[int] = frozenset()
    is_usual: bool = True
    is_live: bool = True


@dataclass(repr=False)
class Child:
    """A script that has ended. If its parent then exits with its status, its endings are the parent's."""

    endings: list[Ending]
    outputs_so_far: int


class Flow(Trace):
    def __init__(self, *trace: Any, meanings: Mapping[str, Callable[..., Value]]) -> None:
        super().__init__(*trace)
        self.meanings, self.state = meanings, State({})
        self.numbers = count(STDERR + 1)
        self.scopes: tuple[int, ...] = (ENVIRONMENT,)
        self.routes = {STDOUT: STDOUT, STDERR: STDERR}
        self.keeps_routes = False  # set by a bare `exec`, whose redirections last
        self.stdin: Value | None = None  # None for the hook's own input
        self.script: Source | None = None
        self.line: tuple[Source, int] | None = None  # None in the hook's own command
        self.jumps: dict[str, list[State]] = {kind: [] for kind in JUMPS}
        self.modules: dict[str, Value] = {}
        self.calling: tuple[Function, ...] = ()
        self.open_tests = 0  # how many could have gone either way
        self.is_conditional = self.is_tested = self.lacks_a_file = False

    @property
    def place(self) -> Span | None:
        """The line being visited, without its indentation."""
        if self.line is None:
            return None
        source, number = self.line
        line = source.line_at(source.lines(number, number).start)
        self.spend(len(line.text) // 2_000)
        return line._replace(start=line.end - len(line.text.lstrip()))

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(before)

    def visit(self, node: Any) -> Value:
        if isinstance(node, list):
            value: Value = [None]
            for each in node:
                value = self.visit(each) if self.state.is_live else value
            return value
        if not isinstance(node, Fact):
            return [node]
        self.spend(1 + len(node.parts) // 4)
        if meaning := self.meanings.get(node.kind):
            value = meaning(self, *map(self.visit, node.parts))
        elif node.kind in JUMPS:
            value = self.leave(node.kind, self.visit([*node.parts]))
        else:
            value = getattr(self, "_" + node.kind)(*node.parts)
        if isinstance(value[-1], Status):
            self.state.variables[ENVIRONMENT, "$?"] = value
        return value

    def apply(self, meaning: str, *parts: Value) -> Value:
        return self.meanings[meaning](self, *parts)

    # Variables

    def key(self, name: str) -> tuple[int, str]:
        for scope in self.scopes:
            if (scope, name) in self.state.variables:
                return scope, name
        return ENVIRONMENT, name

    def get(self, name: str) -> Value | None:
        return self.state.variables.get(self.key(name))

    def set(self, name: str, value: Value, is_local: bool = False) -> None:
        self.note_argument(name.lstrip("$"), value)
        self.state.variables[(self.scopes[0], name) if is_local else self.key(name)] = value

    def note_argument(self, name: str, value: Value) -> None:
        if any(is_gap(option) and self.widest(option).cause == values.ARGUMENT for option in value):
            self.asked.setdefault(f"argument {name}", self.place)

    def bind(self, target: Any, value: Value, is_local: bool = True) -> None:
        match target:
            case Fact("name", [name]):
                self.set(name, value, is_local)
            case Fact("member", [owner, key]):
                self._change(owner, fact("with_member", owner, key, fact("known", value)))
            case Fact("list" | "record" as kind, parts):
                for key, part in enumerate(parts) if kind == "list" else zip(parts[::2], parts[1::2], strict=True):
                    self.bind(part, self.apply("member", value, [key]))
            case Fact():
                self.rough = "an assignment"

    def absolute(self, path: str) -> str:
        folder = (self.get("$PWD") or self.get("$CLAUDE_PROJECT_DIR") or [""])[-1]
        return posixpath.normpath(posixpath.join(folder, path))

    # Outputs and exits

    def channel_of(self, target: Any) -> int:
        """For a channel's number or a path."""
        if isinstance(target, int) or (isinstance(target, str) and target in CHANNELS):
            return self.routes.get(CHANNELS.get(target) or int(target), ELSEWHERE)
        if isinstance(target, str) and not target.startswith("/dev/"):
            self.written.add(self.absolute(target))
        return ELSEWHERE

    def stream(self, number: int) -> Value:
        return self.state.variables.get((STREAMS, str(number)), [""])

    def write(self, target: Any, value: Value) -> None:
        if (number := self.channel_of(target)) == ELSEWHERE or not self.state.is_live:
            return
        texts = either(map(self.text, value))
        self.state.variables[STREAMS, str(number)] = _appended(self.stream(number), texts)
        self.spend(sum(map(size, self.stream(number))) // 5_000 + len(self.state.said) // 100)
        if number in (STDOUT, STDERR):
            self.state.said |= {len(self.said)}
            self.said.append(Said(number, texts, self.place))

    def leave(self, kind: str, value: Value, is_explicit: bool = True) -> Value:
        state = self.state
        for status in map(values.status_of, value if state.is_live and kind == "exit" else ()):
            streams = self.stream(STDOUT), self.stream(STDERR)
            ending = Ending(status.code, *streams, state.said, state.is_usual, self.place, is_explicit, status.checker)
            if not status.child:
                self.endings.append(ending)
                self.statuses.setdefault(status.code, ending.exit)
            elif status.child.outputs_so_far == len(self.said):  # each status still goes with its own output
                self.endings += status.child.endings
            else:
                self.endings += [ending._replace(status=each.status, exit=each.exit) for each in status.child.endings]
            self.spend(len(self.endings) // 20)
        state.variables[RESULT] = [None] if kind == "exit" else value
        self.jumps[kind].append(self.copy(state))
        state.is_live = False
        return [None]

    def process(self, body: Any, variables: Mapping[str, Value]) -> Value:
        """Visit a subshell or a script. Only its output and its status outlast it."""
        before, scope = self.copy(self.state), next(self.numbers)
        self.state.variables |= {(scope, name): value for name, value in variables.items()}
        jumps: dict[str, list[State]] = {kind: [] for kind in JUMPS}
        with self.within(scopes=(scope, *self.scopes), jumps=jumps, endings=[], routes=self.routes, line=self.line):
            statuses = [each if isinstance(each, Status) else 0 for each in self.until("return", body)]
            code = self.state.variables.get((scope, "exit code"), [0])
            self.leave("exit", statuses if code == [0] else code, is_explicit=False)
            child = Child(self.endings, len(self.said))
        self.merge(jumps["exit"])
        before.variables |= {key: value for key, value in self.state.variables.items() if key[0] == STREAMS}
        self.state = replace(before, said=self.state.said)
        codes = {each.status for each in child.endings} or {1}  # with no ending, it raises
        status = codes.pop() if len(codes) == 1 else None
        return [Status(Odds.NO if status else Odds.MAYBE, status, child=child if child.endings else None)]

    # Control

    def copy(self, state: State) -> State:
        self.spend(len(state.variables) // 50)
        return State(dict(state.variables), state.said, state.is_usual, state.is_live)

    def merge(self, states: Sequence[State]) -> Value:
        """Go on from all of these, and give their results. An unusual run empties nothing."""
        live = sorted((state for state in states if state.is_live), key=lambda state: not state.is_usual)
        self.state = merged = live[0] if live else replace(self.state, is_live=False)
        for other in live[1:]:
            self.spend(len(other.variables) // 20)
            ours, theirs = dict(merged.variables), other.variables
            joined: dict[tuple[int, int], Value] = {}  # so that two names for one list stay so
            for key in [key for key in ours | theirs if ours.get(key) is not theirs.get(key)]:
                unset = [""] if key[0] == STREAMS else [self.short(usual="")] if key[1].startswith("$") else []
                added = theirs.get(key, unset)
                if merged.is_usual and not other.is_usual and key in ours:
                    added = [option for option in added if option not in ("", None, [], {})]
                value = either([*ours.get(key, unset), *added])
                merged.variables[key] = joined.setdefault((id(ours.get(key)), id(theirs.get(key))), value)
                self.spend(1 + size(value[-1]) // CHARS_PER_STEP)
            merged.said |= other.said
        return merged.variables.pop(RESULT, [None])

    def until(self, kind: str, *body: Any) -> Value:
        was_usual = self.state.is_usual
        with self.within(jumps=self.jumps | {kind: []}):
            self.leave(kind, self.visit([*body]))
            result = self.merge(self.jumps[kind])
        self.state.is_usual &= was_usual
        return result

    _until = until

    def call(self, function: Function, arguments: Sequence[Value], named: Mapping[str, Value]) -> Value:
        if function in self.calling or len(self.calling) > MAX_DEPTH:
            self.rough = "a recursive function"
            return [self.computed()]
        bound = [fact("declare", SELF, fact("known", named["self"]))] if "self" in named else []
        for index, (target, default) in enumerate(function.parameters):
            given = arguments[index] if index < len(arguments) else named.get(str(target.parts[:1] and target.parts[0]))
            if target.kind == "spread":
                target, given = target.parts[0], self.apply("list", *arguments[index:])
            bound.append(fact("declare", target, fact("known", given) if given else default))
        calling = (*self.calling, function)
        with self.within(scopes=function.scopes, script=function.source, line=self.line, calling=calling):
            return self._scope(*bound, fact("until", "return", function.body()))

    # The kinds of fact that decide when their parts are visited

    def _scope(self, *body: Any) -> Value:
        with self.within(scopes=(scope := next(self.numbers), *self.scopes)):
            value = self.visit([*body])
        self.spend(len(self.state.variables) // 20)
        self.state.variables = {key: held for key, held in self.state.variables.items() if key[0] != scope}
        return value

    def _line(self, number: int, body: Any) -> Value:
        self.line, self.keeps_routes = (self.script, number) if self.script else self.line, False
        value = self.visit(body)
        if isinstance(body, Fact) and body.kind in ("call", "computed") and is_gap(value[-1]):
            self.rough = "a statement that is not understood"  # nothing takes its value, so it is there to do something
        return value

    def _known(self, value: Value) -> Value:
        return value

    def _define(self, parameters: list[tuple[Any, Any]], body: Callable[[], Any]) -> Value:
        return [Function(parameters, body, self.scopes, self.script)]

    def _declare(self, target: Any, given: Any, is_local: bool = True) -> Value:
        self.bind(target, value := self.visit(given), is_local)
        return value

    def _change(self, target: Any, given: Any) -> Value:
        """A list or a record changes in place, so under each of its names."""
        before, value = self.visit(target), self.visit(given)
        self.spend(len(self.state.variables) // 20)
        self.state.variables |= {key: value for key, held in self.state.variables.items() if held is before}
        self.bind(target, value, is_local=False)
        return [None]

    def _branch(self, test: Any, then: Any, otherwise: Any = None) -> Value:
        """An arm that is `...` has the test's own value, as in `a or b`."""
        with self.within(is_tested=True):
            options = self.visit(test)
        each = [*map(self.holds, options)]
        holds = min(each) if min(each) > Odds.MAYBE else min(max(each), Odds.MAYBE)
        self.open_tests += holds == Odds.MAYBE
        before, arms = self.state, []
        for arm, sign in ((then, 1), (otherwise, -1)):
            if (odds := holds * sign) == Odds.NO:
                continue
            self.state = before if odds == Odds.YES else self.copy(before)
            self.state.is_usual &= odds >= Odds.MAYBE
            if arm is ...:
                kept = [option for option in options if self.holds(option) * sign != Odds.NO]
                arm = fact("known", [Status(o.holds) if sign > 0 and isinstance(o, Status) else o for o in kept])
            with self.within(is_conditional=self.is_conditional or odds < Odds.LIKELY):
                result = self.visit(arm)
            self.state.variables[RESULT] = result
            arms.append(self.state)
        has_default = then is ... and isinstance(result[-1], str) and result[-1].strip("{}")
        return self.merge(arms[1:] if has_default and holds == Odds.UNLIKELY else arms)  # nothing sets the variable

    def _try(self, body: Any, handler: Any = None, last: Any = None) -> Value:
        """The handler starts where the body did, and `last` is not reached by a jump."""
        raised = len(self.jumps["raise"])
        self._branch(Status(Odds.LIKELY), body, handler or fact("raise"))
        self.rough = "an exception" if last or len(self.jumps["raise"]) > raised else self.rough
        return self.visit([last])

    def _perhaps(self, *body: Any) -> Value:
        """Code that runs any number of times, or under rules that are not followed. It is visited once."""
        self.rough = "a loop, or code that may not run"
        return self._branch(Status(Odds.MAYBE), [*body])

    def _repeat(self, *body: Any) -> Value:
        return self._loop(None, None, [*body])

    def _loop(self, target: Any, over: Any, body: Any, otherwise: Any = None) -> Value:
        """Each literal or file reaches the body, until that picks among them. One rough visit stands for the rest."""

        def turn(item: Value) -> Fact:
            return fact("until", "continue", fact("declare", target, fact("known", item)), body)

        *others, longest = self.visit(over)
        if longest == "/dev/stdin":  # it comes in one piece
            return self.until("break", turn(self.visit(call(fact("name", "input"), []))))
        rest, open_tests = list(longest) if isinstance(longest, list) else [self.computed(longest)], self.open_tests
        with self.within(jumps=self.jumps | {"break": []}):
            for _ in range(0 if others else MAX_TURNS):
                if rest and not values.has_gap(rest[0]) and self.open_tests == open_tests:
                    self.visit([turn([rest.pop(0)])])
            self.visit([fact("perhaps", turn(either(rest[:MAX_TURNS])))] if rest else None)
            self.visit([otherwise])
            self.merge([self.state, *self.jumps["break"]])
        return [Status(Odds.YES)]

    def _redirect(self, body: Any, channel: int, target: Any) -> Value:
        """The target is the text for STDIN, and otherwise another channel's number or a path."""
        options, before = self.visit(target), self.routes
        if channel == STDIN:
            with self.within(stdin=either(map(self.text, options))):
                return self.visit(body)
        self.routes = before | {channel: self.channel_of(options[-1])}
        value = self.visit(body)
        self.routes = self.routes if self.keeps_routes else before
        return value

    def _subshell(self, *body: Any) -> Value:
        return self.process([*body], {})

    def _captured(self, *body: Any) -> Value:
        with self.within(routes=self.routes | {STDOUT: (number := next(self.numbers))}):
            self.visit(fact("subshell", *body))
        return self.state.variables.pop((STREAMS, str(number)), [""])


def _appended(sent: Value, texts: Value) -> Value:
    """A script means to print one JSON object and nothing else, so where it may have, it is taken to."""
    if len(sent) > 1 and is_object(texts[-1]) and not sent[0].strip():
        return either([*sent[1:], *texts])
    objects = [each for each in sent if is_object(each)]
    if objects and len(objects) < len(sent):
        return either([*objects, *_appended([each for each in sent if each not in objects], texts)])
    return combined(str.__add__, sent, texts)
