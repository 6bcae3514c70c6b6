"""Calls. A script's own function is followed. Any other is known, if at all, by its last name alone."""

import posixpath
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from claude_lint.hooks import facts, forms
from claude_lint.hooks.facts import STDERR, STDIN, STDOUT, fact
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.forms import FORMS
from claude_lint.hooks.launch import UNREAD
from claude_lint.hooks.values import Function, Gap, Outside, Value, either, has_gap, is_gap

PRINTS = {"print": STDOUT, "log": STDOUT, "info": STDOUT, "error": STDERR, "warn": STDERR}
WRITES = ("write", "dump", "write_text", "writeSync", "writeFile", "writeFileSync", "appendFileSync", "touch")
SHRINKS = ("pop", "clear", "remove", "shift", "splice", "reverse", "del")
RUNS = "run call check_call check_output Popen system execSync execFileSync spawnSync spawn"


def _file(flow: Flow, path: Any = STDIN, encoding: str = "") -> Any:
    text = forms.read(flow, path)
    if text is None:  # PowerShell goes on, and the others may have looked in another folder
        flow.rough = "a file that is not there"
        flow.leave("raise", [None])
    return flow.computed(text) if isinstance(encoding, int) else text


def _joined(flow: Flow, first: Any, second: Any = ",") -> Any:
    items, glue = (first, second) if isinstance(first, list) else (second, first)
    flow.spend(len(items) * len(glue) // 1_000)
    return glue.join(map(flow.text, items)) if isinstance(items, list) else flow.computed(items)


LIBRARY: dict[str, Callable[..., Any]] = {
    "str String toString decode encode list tuple fileURLToPath expanduser all int": lambda flow, it, *_: it,
    "strip trim": lambda flow, text: text.strip(),
    "rstrip trimEnd": lambda flow, text: text.rstrip(),
    "enumerate": lambda flow, items, *_: [[flow.short(chars=3), item] for item in forms.words(flow, items)],
    "dedent": lambda flow, text: textwrap.dedent(text),
    "split splitlines": lambda flow, text, at="\n": text.split(at) if at == "\n" else [flow.computed(text)],
    "join": _joined,
    "concat": forms.words,
    "format": forms.formatted,
    "repeat": FORMS["repeated"],
    "slice substring": forms.cut,
    "len": FORMS["length"],
    "endswith endsWith": lambda flow, text, end: FORMS["matches"](flow, text, "*" + end),
    "sum any bool has isinstance includes startswith startsWith test count": FORMS["short"],
    "dumps stringify": forms.dumped,
    "loads parse": forms.parsed,
    "load json": lambda flow, path: forms.parsed(flow, _file(flow, path)),
    "read read_text readFile readFileSync text input": _file,
    "open": lambda flow, path, *_: path if isinstance(path, int) else flow.absolute(path),
    "Path joinpath resolve abspath realpath normpath": forms.path,
    "dirname": lambda flow, path: forms.path(flow, path, ".."),
    "with_name": lambda flow, file, name: forms.path(flow, file, "..", name),
    "URL": lambda flow, path, file: forms.path(flow, file, "..", path),
    "getcwd cwd": lambda flow: flow.absolute("."),
    "exists existsSync is_file isfile is_dir isdir": FORMS["exists"],
    "glob": lambda flow, *parts: forms.listed(flow, "/".join(parts)),
    "iterdir": lambda flow, path: forms.listed(flow, path + "/*"),
    "listdir readdirSync": lambda flow, path: [*map(posixpath.basename, forms.listed(flow, path + "/*"))],
    "flush close reconfigure setEncoding mkdir mkdirSync makedirs": lambda flow, *_: None,
    "walk rglob": lambda flow, *_: forms.listed(flow, "**"),
}
"""The names by which text passes through, is cut, or comes from a file. A method's owner is the first argument."""
BY_NAME = {name: forms.lifted(form) for names, form in LIBRARY.items() for name in names.split()}


def _spread(argument: Value) -> list[Value]:
    return [[item] for item in argument[0]] if len(argument) == 1 and type(argument[0]) is tuple else [argument]


def follow(flow: Flow, owner: Value, key: Value, keywords: Value, *given: Value) -> Value:
    last, name = owner[-1], flow.text(key[-1])
    arguments = [it for each in given for it in _spread(each)]
    named = {word: either(each.get(word) for each in keywords) for word in keywords[-1]}
    if isinstance(last, Outside):
        return keywords if last.name == "dict" else _outside(flow, f"{last.name}.{name}", arguments, named)
    if name and isinstance(last, dict) and (name in last or has_gap(name)):
        owner, named = forms.member(flow, owner, key), named | {"self": owner}
    elif name and not (is_gap(last) and flow.widest(last).cause.startswith(UNREAD)):
        return _by_name(flow, name, [owner, *arguments], named)
    if isinstance(callee := owner[-1], dict):  # a class, whose instance is a record that starts with its methods
        flow.set("the instance", [callee | keywords[-1]], True)
        if isinstance(start := callee.get("__init__") or callee.get("constructor"), Function):
            flow.call(start, arguments, named | {"self": flow.get("the instance") or []})
        return flow.get("the instance") or [None]
    if not isinstance(callee, Function) or len(owner) > 1:
        flow.doubt = (is_gap(callee) and flow.widest(callee).cause) or "a function chosen at run time"
    return flow.call(callee, arguments, named) if isinstance(callee, Function) else [flow.mark(Gap(flow.doubt))]


def _outside(flow: Flow, dotted: str, arguments: list[Value], named: Mapping[str, Value]) -> Value:
    module, _, name = dotted.rstrip(".").rpartition(".")
    if name in PRINTS and module == ("" if name == "print" else "console"):
        if module and arguments[1:] and "%s" in flow.text(arguments[0][-1]):
            arguments = [flow.apply("format", *arguments)]
        spaced = [part for each in arguments for part in (named.get("sep", [" "]), each)][1:]
        line = flow.apply("text", *spaced, named.get("end", ["\n"]))
        return _by_name(flow, "write", [[named.get("file", [None])[-1] or PRINTS[name]], line], {})
    if name in ("exit", "_exit", "SystemExit", "quit"):
        status = arguments[0] if arguments else [0]
        flow.write(STDERR, [each if isinstance(each, str) and not is_gap(each) else "" for each in status])
        return flow.visit(fact("exit", fact("known", status)))
    if name in RUNS.split() and module in ("subprocess", "os", "child_process") and arguments:
        flow.rough = "a command chosen at run time" if arguments[0][1:] else flow.rough
        with flow.within(is_conditional=True):  # so a missing script is the caller's to handle
            return _run(flow, name, [arguments[0][0], *(each[-1] for each in arguments[1:])], named)
    if name == "getenv" or module.endswith((".environ", ".env")):
        return _by_name(flow, "get", [[Outside("os.environ")], *arguments], named)
    if name == "dump" and arguments[1:]:
        arguments = [arguments[1], BY_NAME["dumps"](flow, arguments[0])]
    if name in WRITES and not arguments[1:]:  # so it is a method
        arguments = [[Outside(module)], *arguments]
    return _by_name(flow, "joinpath" if name == "join" else name, arguments, named)


def _by_name(flow: Flow, name: str, arguments: list[Value], named: Mapping[str, Value]) -> Value:
    given = [each[-1] for each in (*arguments, *named.values())]
    if name in WRITES:
        if name in ("write", "dump") and (is_gap(given[0]) or isinstance(given[0], Outside)):
            flow.doubt = "a stream that is not known"
        flow.write(given[0], arguments[1] if arguments[1:] else [""])
    if name in ("sort", "sorted") and given:
        flow.may_be_less |= len(given) > 1  # in another order, a cut may keep shorter items
        return arguments[0]
    if callback := next((each for each in given if isinstance(each, Function)), None):
        return _called_back(flow, name, given, fact("known", (arguments or [[None]])[0]), callback)
    if name == "get" and arguments[1:]:
        found = fact("known", forms.member(flow, *arguments[:2]))
        return flow.visit(facts.binary(found, "||", fact("known", arguments[2])) if arguments[2:] else found)
    if name in BY_NAME or name in WRITES:
        return BY_NAME[name](flow, *arguments) if name in BY_NAME else [None]
    if any(each in ("/dev/stdout", Outside("console.log")) for each in given):
        flow.doubt = f"`{name}`"
    if any(isinstance(each, list | dict) for each in given[:1]):  # it may be changed in place
        flow.rough = f"`{name}`"
        flow.may_be_less |= name in SHRINKS
    return flow.apply("computed", *arguments)


def _called_back(flow: Flow, name: str, given: list[Any], owner: Any, callback: Function) -> Value:
    item = fact("name", "the item")
    result = facts.call(callback, [item, fact("computed")])
    if name in ("map", "forEach", "filter"):
        return flow.visit(facts.collect(item, owner, *(result, item) if name == "filter" else (True, result)))
    if name == "catch" or "error" in given:
        return flow.visit([fact("try", None, facts.call(callback, [fact("computed")])), owner])
    if name == "then":
        return flow.visit(facts.call(callback, [owner]))
    if given[0] == "/dev/stdin":
        return flow.visit([facts.call(callback, [_file(flow)]), owner])
    flow.visit(fact("loop", item, fact("computed", owner), result))
    return [_file(flow) if name == "Promise" and "stdin" in flow.asked else flow.computed(given)]


def _run(flow: Flow, name: str, arguments: list[Any], named: Mapping[str, Value]) -> Value:
    options = arguments[-1] if isinstance(arguments[-1], dict) else {key: it[-1] for key, it in named.items()}
    words = [each for each in arguments if isinstance(each, str | list)]
    argv = ["sh", "-c", words[0]] if len(words) == 1 and isinstance(words[0], str) else words
    lines = ["cd", options.get("cwd") or "."], forms.words(flow, *argv)
    steps = (fact("command", fact("known", [line])) for line in lines)
    command = fact("redirect", fact("subshell", *steps), STDIN, "")
    is_captured = name[:4] in ("exec", "spaw") or name == "check_output" or {"capture_output", "stdout"} & set(options)
    if not is_captured or "inherit" in str(options.get("stdio")):
        return [dict.fromkeys(("returncode", "status"), status) for status in flow.visit(command)]
    output = flow.visit(fact("captured", fact("redirect", command, STDERR, "/dev/null")))
    result = {"stderr": flow.computed(output[-1]), **dict.fromkeys(("returncode", "status"), flow.short())}
    return output if name.startswith(("exec", "check")) else [{"stdout": text, **result} for text in output]
