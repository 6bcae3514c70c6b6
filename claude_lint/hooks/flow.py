"""Follows what reaches an output, in one pass over the facts of any language.

Both arms of a branch are visited and then merged, and the body of a loop is visited once. A function is visited
wherever it is called. What a channel has been sent is a variable like any other.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from typing import Any, NamedTuple

from claude_lint.hooks import calls, conditions, facts, forms
from claude_lint.hooks.facts import ELSEWHERE, STDERR, STDIN, STDOUT, Fact, Form, Member, Name
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.trace import CHARS_PER_STEP, Ending, Said, Trace
from claude_lint.hooks.values import Function, Gap, Odds, Status, Value, combined, either, size
from claude_lint.source import Source, Span

STREAMS, ENVIRONMENT = 0, 1
"""The two scopes that belong to no script."""
RESULT = (ENVIRONMENT, "the result")
EMPTY: tuple[Any, ...] = ("", None, [], {})
CHANNELS: dict[Any, int] = {"/dev/stdout": STDOUT, "/dev/stderr": STDERR}
MAX_DEPTH = 24


@dataclass
class State:
    variables: dict[tuple[int, str], Value]
    """By scope and name."""
    said: frozenset[int] = frozenset()
    is_usual: bool = True
    is_live: bool = True


class Child(NamedTuple):
    """A script that has ended. If its parent then exits with its status, its endings are the parent's."""

    endings: list[Ending]
    outputs_so_far: int

    def __repr__(self) -> str:
        return "a script"


class Flow:
    def __init__(self, trace: Trace, environment: Mapping[str, str]) -> None:
        self.trace = trace
        self.state = State({(ENVIRONMENT, f"${name}"): [text] for name, text in environment.items()})
        self.numbers = count(STDERR + 1)
        self.scopes: tuple[int, ...] = (ENVIRONMENT,)
        self.routes = {STDOUT: STDOUT, STDERR: STDERR}
        self.keeps_routes = False
        """Set by a bare `exec`, whose redirections last."""
        self.stdin: Value | None = None
        """None for the hook's own input."""
        self.source: Source | None = None
        self.line: tuple[Source, int] | None = None
        """None in the hook's own command."""
        self.jumps: dict[str, list[State]] = {"exit": [], "return": [], "break": [], "raise": []}
        self.endings: list[Ending] = []
        self.modules: dict[str, Value] = {}
        self.calling: tuple[Function, ...] = ()
        self.is_conditional = self.is_in_loop = False

    @property
    def place(self) -> Span | None:
        return self.line and self.trace.span_of(*self.line)

    @contextmanager
    def within(self, **changes: Any) -> Iterator[None]:
        before = {name: getattr(self, name) for name in changes}
        vars(self).update(changes)
        yield
        vars(self).update(before)

    def mark(self, cause: str = "", bound: Bound = Bound.AT_MOST, **fields: Any) -> str:
        return self.trace.mark(Gap(cause, bound, place=self.place if bound is Bound.OPEN_ENDED else None, **fields))

    # Variables and files

    def key(self, name: str) -> tuple[int, str]:
        variables = self.state.variables
        return next(((scope, name) for scope in self.scopes if (scope, name) in variables), (ENVIRONMENT, name))

    def get(self, name: str) -> Value | None:
        return self.state.variables.get(self.key(name))

    def bind(self, target: Fact, value: Value, is_local: bool = False) -> None:
        match target:
            case Name(name):
                forms.note_argument(self, name, value)
                self.state.variables[(self.scopes[0], name) if is_local else self.key(name)] = value
            case Member(owner, key):
                self.bind(owner, combined(forms.with_member, self.visit(owner), self.visit(key), value))
            case Form("list", parts):
                for index, part in enumerate(parts):
                    self.bind(part, forms.member(self, value, [index]), True)
            case Form("record", parts):
                for key, part in zip(parts[::2], parts[1::2], strict=True):
                    self.bind(part, forms.member(self, value, [key]), True)

    def absolute(self, path: str) -> str:
        folder = (self.get("$PWD") or self.get("$CLAUDE_PROJECT_DIR") or [""])[-1]
        return posixpath.normpath(posixpath.join(folder, path))

    # Outputs and exits

    def channel_of(self, target: Any) -> int:
        """For a channel's number or a path."""
        if isinstance(target, int) or (isinstance(target, str) and target in CHANNELS):
            return self.routes.get(CHANNELS.get(target) or int(target), ELSEWHERE)
        if isinstance(target, str) and not target.startswith("/dev/"):
            self.trace.written.add(self.absolute(target))
        return ELSEWHERE

    def stream(self, number: int) -> Value:
        return self.state.variables.get((STREAMS, str(number)), [""])

    def write(self, target: Any, value: Value) -> None:
        if (number := self.channel_of(target)) == ELSEWHERE or not self.state.is_live:
            return
        texts = either(forms.text_of(self, option) for option in value)
        self.state.variables[STREAMS, str(number)] = forms.appended(self.stream(number), texts)
        self.trace.spend(sum(map(size, self.stream(number))) // 5_000 + len(self.state.said) // 100)
        if number in (STDOUT, STDERR):
            self.state.said |= {len(self.trace.said)}
            self.trace.said.append(Said(number, texts, self.place))

    def exit(self, value: Value, is_explicit: bool = True) -> None:
        state = self.state
        for status in map(conditions.status_of, value if state.is_live else ()):
            streams = self.stream(STDOUT), self.stream(STDERR)
            ending = Ending(status.code, *streams, state.said, state.is_usual, self.place, is_explicit, status.checker)
            if not status.child:
                self.endings.append(ending)
                self.trace.statuses.setdefault(status.code, ending.exit)
            elif status.child.outputs_so_far == len(self.trace.said):  # each status still goes with its own output
                self.endings += status.child.endings
            else:
                self.endings += [ending._replace(status=each.status, exit=each.exit) for each in status.child.endings]
            self.trace.spend(len(self.endings) // 20)
        self.leave("exit", [None])

    def leave(self, kind: str, value: Value) -> None:
        self.state.variables[RESULT] = value
        self.jumps[kind].append(self.copy(self.state))
        self.state.is_live = False

    def process(self, body: Fact, variables: Mapping[str, Value]) -> Value:
        """Visit a subshell or a script. Only its output and its status outlast it."""
        before, scope = self.copy(self.state), next(self.numbers)
        self.state.variables |= {(scope, name): value for name, value in variables.items()}
        jumps: dict[str, list[State]] = {kind: [] for kind in self.jumps}
        with self.within(scopes=(scope, *self.scopes), jumps=jumps, endings=[], routes=self.routes, line=self.line):
            last = self.until("return", body)
            code = self.state.variables.get((scope, "exit code"), [0])
            statuses = [each if isinstance(each, Status) else 0 for each in last]
            self.exit(statuses if code == [0] else code, is_explicit=False)
            endings = self.endings
        self.merge(jumps["exit"])
        before.variables |= {key: value for key, value in self.state.variables.items() if key[0] == STREAMS}
        self.state = replace(before, said=self.state.said)
        if not endings:  # it raises
            return [Status(Odds.NO, 1)]
        codes = {each.status for each in endings}
        status = codes.pop() if len(codes) == 1 else None
        return [Status(Odds.NO if status else Odds.MAYBE, status, child=Child(endings, len(self.trace.said)))]

    # Control

    def copy(self, state: State) -> State:
        self.trace.spend(len(state.variables) // 50)
        return replace(state, variables=dict(state.variables))

    def merge(self, states: Sequence[State]) -> Value:
        """Go on from all of these, and give their results. An unusual run empties nothing."""
        live = sorted((state for state in states if state.is_live), key=lambda state: not state.is_usual)
        self.state = merged = live[0] if live else replace(self.state, is_live=False)
        for other in live[1:]:
            self.trace.spend(len(other.variables) // 20)
            ours, theirs = merged.variables, other.variables
            for key in [key for key in ours | theirs if ours.get(key) is not theirs.get(key)]:
                unset = [""] if key[0] == STREAMS else [self.mark(usual="")] if key[1].startswith("$") else []
                added = theirs.get(key, unset)
                if merged.is_usual and not other.is_usual:
                    added = [option for option in added if option not in EMPTY or key not in ours]
                ours[key] = either([*ours.get(key, unset), *added])
                self.trace.spend(1 + size(ours[key][-1]) // CHARS_PER_STEP)
            merged.said |= other.said
        return merged.variables.pop(RESULT, [None])

    def until(self, kind: str, body: Fact) -> Value:
        was_usual = self.state.is_usual
        with self.within(jumps=self.jumps | {kind: []}):
            self.leave(kind, self.visit(body))
            result = self.merge(self.jumps[kind])
        self.state.is_usual &= was_usual
        return result

    def call(self, function: Function, arguments: list[Value], named: Mapping[str, Value]) -> tuple[Value, list[Value]]:
        """Its result, and what became of `self` and of each argument."""
        if function in self.calling or len(self.calling) > MAX_DEPTH:
            return [self.mark("a recursive function", Bound.UNKNOWN)], []
        scope, parameters = next(self.numbers), function.define.parameters
        inside = {"scopes": (scope, *function.scopes), "source": function.source, "line": self.line}
        with self.within(**inside, calling=(*self.calling, function)):
            if "self" in named:
                self.bind(Name("self"), named["self"], True)
            for index, (target, default) in enumerate(parameters):
                name = target.name if isinstance(target, Name) else ""
                if name.startswith("*"):
                    self.bind(Name(name[1:]), combined(lambda *rest: list(rest), *arguments[index:]), True)
                else:
                    given = arguments[index] if index < len(arguments) else named.get(name)
                    self.bind(target, given or self.visit(default), True)
            result = self.until("return", function.define.body())
            names = ["self", *(getattr(target, "name", "") for target, _ in parameters)]
            after = [self.get(name) or [None] for name in names]
        self.trace.spend(len(self.state.variables) // 20)
        self.state.variables = {key: value for key, value in self.state.variables.items() if key[0] != scope}
        return result, after

    def visit(self, fact: Fact) -> Value:
        self.trace.spend(1)
        value: Value = [None]
        if isinstance(fact, list):
            for each in fact:
                value = self.visit(each) if self.state.is_live else value
            return value
        if not isinstance(fact, tuple):
            return [fact]
        visitor: Callable[[Fact], Value] = getattr(self, f"_{type(fact).__name__.lower()}")
        value = visitor(fact)
        if isinstance(value[-1], Status):
            self.state.variables[ENVIRONMENT, "$?"] = value
        return value

    def _line(self, fact: facts.Line) -> Value:
        self.line, self.keeps_routes = (self.source, fact.number) if self.source else self.line, False
        return self.visit(fact.body)

    def _known(self, fact: facts.Known) -> Value:
        return fact.value

    def _name(self, fact: Name) -> Value:
        return self.get(fact.name) or forms.undefined(self, fact.name)

    def _member(self, fact: Member) -> Value:
        return forms.member(self, self.visit(fact.owner), self.visit(fact.key))

    def _form(self, fact: Form) -> Value:
        return calls.apply(self, fact.name, [self.visit(part) for part in fact.parts])

    def _call(self, fact: facts.Call) -> Value:
        return calls.follow(self, fact)

    def _assign(self, fact: facts.Assign) -> Value:
        value = self.visit(fact.value)
        self.bind(fact.target, value, fact.is_local)
        return value

    def _define(self, fact: facts.Define) -> Value:
        return [Function(fact, self.scopes, self.source)]

    def _output(self, fact: facts.Output) -> Value:
        self.write(fact.channel, self.visit(fact.value))
        return [None]

    def _jump(self, fact: facts.Jump) -> Value:
        if fact.kind == "exit":
            self.exit(self.visit(fact.value))
        else:
            self.leave(fact.kind, self.visit(fact.value))
        return [None]

    def _branch(self, fact: facts.Branch) -> Value:
        test = self.visit(fact.test)
        holds = conditions.holds(self.trace, *test)
        if self.is_in_loop and not isinstance(test[-1], Status) and ... not in fact[1:]:  # a later turn may differ
            holds = max(Odds.UNLIKELY, min(holds, Odds.LIKELY))
        self.trace.is_filtered |= self.is_in_loop and holds == Odds.MAYBE
        before, arms = self.state, []
        for arm, odds, is_then in ((fact.then, holds, True), (fact.otherwise, -holds, False)):
            if odds != Odds.NO:
                self.state = before if odds == Odds.YES else self.copy(before)
                self.state.is_usual &= odds >= Odds.MAYBE
                with self.within(is_conditional=self.is_conditional or odds < Odds.LIKELY):
                    result = conditions.narrowed(self.trace, test, is_then) if arm is ... else self.visit(arm)
                self.state.variables[RESULT] = result
                arms.append(self.state)
        has_default = fact.then is ... and isinstance(result[-1], str) and result[-1].strip("{}")
        if has_default and holds == Odds.UNLIKELY:  # nothing sets the variable
            arms = arms[1:]
        return self.merge(arms)

    def _loop(self, fact: facts.Loop) -> Value:
        over = self.visit(fact.over)
        if over != [[]]:
            skipped = [self.copy(self.state)] if conditions.holds(self.trace, *over) < Odds.LIKELY else []
            self.bind(fact.target, either(forms.item_of(self, option) for option in over), True)
            sent = self.stream(self.routes[STDOUT])
            with self.within(is_in_loop=True):
                self.until("break", fact.body)
            turns = self.trace.widest(forms.text_of(self, (self.stdin or over if fact.target is None else over)[-1]))
            if turns.bound is not Bound.AT_MOST and self.stream(self.routes[STDOUT]) != sent:  # it prints on each
                turns = turns._replace(bound=Bound.UNKNOWN) if self.trace.is_filtered else turns
                self.write(STDOUT, [self.trace.mark(turns)])
            self.merge([self.state, *skipped])
        return [Status(Odds.YES)]

    def _redirect(self, fact: facts.Redirect) -> Value:
        target, before = self.visit(fact.target), self.routes
        if fact.channel == STDIN:
            with self.within(stdin=either(forms.text_of(self, option) for option in target)):
                return self.visit(fact.body)
        self.routes = before | {fact.channel: self.channel_of(target[-1])}
        value = self.visit(fact.body)
        self.routes = self.routes if self.keeps_routes else before
        return value

    def _subshell(self, fact: facts.Subshell) -> Value:
        if not fact.is_captured:
            return self.process(fact.body, {})
        number = next(self.numbers)
        with self.within(routes=self.routes | {STDOUT: number}):
            self.state.variables[ENVIRONMENT, "$?"] = self.process(fact.body, {})
        return self.state.variables.pop((STREAMS, str(number)), [""])
