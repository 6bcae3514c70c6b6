"""Calls. A script's own function is followed. Any other is known, if at all, by its last name alone."""

from collections.abc import Callable, Mapping
from posixpath import basename
from typing import TYPE_CHECKING, Any

from claude_lint.hooks import commands, forms, launch
from claude_lint.hooks.facts import STDERR, STDIN, STDOUT, Branch, Call, Known, Member, Name, Redirect, Subshell, form
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.trace import CHARS_PER_STEP
from claude_lint.hooks.values import Function, Outside, Value, combined, either, has_gap, is_gap, size

if TYPE_CHECKING:
    from claude_lint.hooks.flow import Flow

SPELLINGS = {
    "same": "str String open strip rstrip lstrip trim trimEnd toString decode encode dedent sorted sort reversed "
    "reverse list set tuple fileURLToPath expanduser freeze copy all int Number",
    "path": "Path joinpath resolve abspath realpath normpath",
    "file": "read read_text readFile readFileSync text",
    "exists": "exists existsSync is_file isfile is_dir isdir",
    "json": "dumps stringify",
    "parsed": "loads parse",
    "cut": "slice substring substr",
    "length": "len",
    "words": "concat",
    "format": "format",
    "repeat": "repeat",
    "replace": "replace replaceAll",
    "short": "sum any bool max min round has isinstance includes startswith endswith startsWith endsWith test count "
    "basename some every",
}
FORM_OF = {name: meaning for meaning, names in SPELLINGS.items() for name in names.split()}
PRINTS = {"print": STDOUT, "log": STDOUT, "info": STDOUT, "error": STDERR, "warn": STDERR}
WRITES = ("write", "write_text", "writeSync", "writeFile", "writeFileSync", "appendFileSync", "touch")
EXITS = ("exit", "_exit", "SystemExit", "quit")
RUNS = "run call check_call check_output Popen system execSync execFileSync spawnSync spawn"
FEW_CHARS = 1_000
GROWS = {"append": "list", "push": "list", "add": "list", "unshift": "list", "extend": "words"}


def _same(flow: "Flow", option: Any, *_: Any) -> Any:
    return option.strip() if isinstance(option, str) else option


def _joined(flow: "Flow", first: Any = "", second: Any = "", *_: Any) -> Any:
    items, glue = (first, second) if isinstance(first, list) else (second, first)
    if not isinstance(items, list):
        return forms.computed(flow, first, second)
    return forms.text_of(flow, glue)[:9].join(forms.text_of(flow, item) for item in items)


def _lines(flow: "Flow", text: Any = "", glue: Any = "\n", *_: Any) -> Any:
    return text.split(glue) if isinstance(text, str) and glue == "\n" else [forms.computed(flow, text)]


def _loaded(flow: "Flow", path: Any = STDIN, *_: Any) -> Any:
    return forms.parsed(flow, forms.read(flow, path))


def _glob(flow: "Flow", *parts: Any) -> Any:
    return forms.listed(flow, "/".join(forms.text_of(flow, part) for part in parts))


HELPERS: dict[str, Callable[..., Any]] = {
    "same": _same,
    **dict.fromkeys(("split", "splitlines"), _lines),
    **dict.fromkeys(("load", "json"), _loaded),
    **dict.fromkeys(("getcwd", "cwd"), lambda flow, *_: flow.absolute(".")),
    **dict.fromkeys(("walk", "rglob"), lambda flow, *_: forms.listed(flow, "**")),
    **dict.fromkeys(("listdir", "readdirSync"), lambda flow, path: [*map(basename, _glob(flow, path, "*"))]),
    "with_name": lambda flow, file, name: forms.FORMS["path"](flow, file, "..", name),
    "URL": lambda flow, path, file="": forms.FORMS["path"](flow, file, "..", path),
    "enumerate": lambda flow, items, *_: [[flow.mark(chars=2), item] for item in forms.FORMS["words"](flow, items)],
    "join": _joined,
    "glob": _glob,
    "iterdir": lambda flow, path=".", *_: _glob(flow, path, "*"),
    "dirname": lambda flow, path="", *_: forms.FORMS["path"](flow, path, ".."),
    "input": lambda flow, *_: forms.read(flow, STDIN),
}


def apply(flow: "Flow", name: str, parts: list[Value]) -> Value:
    if name in ("import", "require"):
        return launch.imported(flow, *(forms.text_of(flow, part[-1]) for part in parts or [[""]]))
    if name == "command":
        return commands.follow(flow, apply(flow, "words", parts))
    if name == "unread":
        flow.trace.doubt = parts[0][0]
        return [flow.mark(flow.trace.doubt, Bound.UNKNOWN)]
    if name == "shown":
        flow.write(STDOUT, [option + "\n" if isinstance(option, str) else "" for option in parts[0]])
        return [None]
    return _lifted(flow, forms.FORMS[name], parts)


def _lifted(flow: "Flow", function: Callable[..., Any], parts: list[Value]) -> Value:
    for part in parts:
        flow.trace.spend(len(part) * size(part[-1]) // CHARS_PER_STEP)
    try:
        return combined(lambda *options: function(flow, *options), *parts)
    except TypeError:  # a namesake that takes other arguments
        return [flow.mark("computed text", Bound.UNKNOWN)]


def follow(flow: "Flow", fact: Call) -> Value:
    is_method = isinstance(fact.callee, Member)
    owner = flow.visit(fact.callee.owner if is_method else fact.callee)
    key = flow.visit(fact.callee.key) if is_method else [""]
    arguments = [flow.visit(each) for each in fact.arguments]
    named = {name: flow.visit(each) for name, each in fact.keywords.items()}
    last, name = owner[-1], forms.text_of(flow, key[-1])
    if is_method and isinstance(last, dict) and (name in last or has_gap(name)):
        return _own(flow, fact, forms.member(flow, owner, key), arguments, named | {"self": owner})
    if isinstance(last, Outside):
        return _outside(flow, f"{last.name}.{name}".rstrip("."), arguments, named)
    if not is_method or (is_gap(last) and flow.trace.widest(last).cause.startswith(launch.UNREAD)):
        return _own(flow, fact, owner, arguments, named)
    if name in GROWS and isinstance(last, list):
        flow.bind(fact.callee.owner, apply(flow, "words", [owner, apply(flow, GROWS[name], arguments)]))
        return [None]
    return _by_name(flow, name, [owner, *arguments], named)


def _own(flow: "Flow", fact: Call, callees: Value, arguments: list[Value], named: Mapping[str, Value]) -> Value:
    callee = callees[-1]
    if isinstance(callee, dict):  # a class
        instance = apply(flow, "record", [[None], [callee], *(part for key in named for part in ([key], named[key]))])
        start = callee.get("__init__") or callee.get("constructor")
        after = flow.call(start, arguments, {**named, "self": instance})[1] if isinstance(start, Function) else []
        return after[0] if after else instance
    if not isinstance(callee, Function) or len(callees) > 1:
        flow.trace.doubt = (is_gap(callee) and flow.trace.widest(callee).cause) or "a function chosen at run time"
    if not isinstance(callee, Function):
        return [flow.mark(flow.trace.doubt, Bound.UNKNOWN)]
    result, after = flow.call(callee, arguments, named)
    passed = zip([getattr(fact.callee, "owner", None), *fact.arguments], [named.get("self"), *arguments], strict=True)
    for (target, before), value in zip(passed, after, strict=False):
        if before and before is not value and isinstance(before[-1], list | dict):  # it was changed in place
            flow.bind(target if isinstance(target, Name | Member) else None, value)
    return result


def _outside(flow: "Flow", dotted: str, arguments: list[Value], named: Mapping[str, Value]) -> Value:
    module, _, name = dotted.rpartition(".")
    if dotted == "print" or (module == "console" and name in PRINTS):
        spaced = [part for each in arguments for part in ([" "], each)][1:]
        line = apply(flow, "join", [*spaced, named.get("end", ["\n"])])
        flow.write(named.get("file", [None])[-1] or PRINTS[name], line)
    elif name in EXITS:
        status = arguments[0] if arguments else [0]
        flow.write(STDERR, [each if isinstance(each, str) and not is_gap(each) else "" for each in status])
        flow.exit(status)
    elif name in RUNS.split() and module in ("subprocess", "os", "child_process") and arguments:
        with flow.within(is_conditional=True):  # so a missing script is the caller's to handle
            return _run(flow, name, arguments, named)
    elif name == "getenv" or module.endswith((".environ", ".env")):
        return _by_name(flow, "get", [[Outside("os.environ")], *arguments], named)
    elif name == "dump" and arguments[1:]:
        flow.write(arguments[1][-1], apply(flow, "json", arguments[:1]))
    elif name == "dict":
        return apply(flow, "record", [part for key in named for part in ([key], named[key])])
    else:
        return _by_name(flow, "joinpath" if name == "join" else name, arguments, named)
    return [None]


def _by_name(flow: "Flow", name: str, arguments: list[Value], named: Mapping[str, Value]) -> Value:
    """A method's owner is the first of the arguments."""
    if name not in WRITES and (callbacks := [each[-1] for each in arguments if isinstance(each[-1], Function)]):
        return _called_back(flow, name, arguments, callbacks[0])
    if name == "get" and arguments[1:]:
        found = Known(forms.member(flow, *arguments[:2]))
        return flow.visit(Branch(found, ..., Known(arguments[2])) if arguments[2:] else found)
    if name in WRITES and arguments:
        flow.write(arguments[0][-1], arguments[1] if arguments[1:] else [""])
        return [None]
    meaning = FORM_OF.get(name, "")
    known = forms.FORMS.get(meaning) or HELPERS.get(meaning or name)
    if not known and any(each[-1] in ("/dev/stdout", Outside("console.log")) for each in (*arguments, *named.values())):
        flow.trace.doubt = f"`{name}`"
    return _lifted(flow, known or forms.computed, arguments)


def _called_back(flow: "Flow", name: str, arguments: list[Value], callback: Function) -> Value:
    owner = arguments[0]
    if name in ("catch", "setTimeout") or ["error"] in arguments:
        flow.visit(Branch(form("likely"), None, Call(Known([callback]), [form("short")])))
        return owner
    with flow.within(is_in_loop=True):
        item = owner if name == "then" else _lifted(flow, forms.item_of, [owner])
        result = flow.call(callback, [item, [flow.mark("computed text", Bound.UNKNOWN)]], {})[0]
    if name == "Promise" and "stdin" in flow.trace.asked:
        return [forms.read(flow, STDIN)]
    if name == "filter" and size(owner[-1]) < FEW_CHARS:  # such as the names in a folder
        return either([[], *owner])
    results = {"then": result, "map": apply(flow, "list", [result]), "on": owner, "sort": owner}
    return results.get(name) or [forms.computed(flow, owner[-1], result[-1])]


def _run(flow: "Flow", name: str, arguments: list[Value], named: Mapping[str, Value]) -> Value:
    options = {key: value[-1] for key, value in named.items()}
    options |= arguments[-1][-1] if isinstance(arguments[-1][-1], dict) else {}
    words = [each[-1] for each in arguments if isinstance(each[-1], str | list)]
    argv = ["sh", "-c", words[0]] if len(words) == 1 and isinstance(words[0], str) else words
    command = Redirect(Subshell(form("command", *(Known([word]) for word in argv))), STDIN, "")
    is_captured = name[:4] in ("exec", "spaw") or name == "check_output" or {"capture_output", "stdout"} & set(options)
    if not is_captured or "inherit" in str(options.get("stdio")):
        status = flow.visit(command)
        return apply(flow, "record", [["returncode"], status, ["status"], status])
    output = flow.visit(Subshell(Redirect(command, STDERR, "/dev/null"), is_captured=True))
    if name.startswith(("exec", "check")):
        return output
    status, errors = [flow.mark()], [forms.computed(flow, output[-1])]
    return apply(flow, "record", [["stdout"], output, ["stderr"], errors, ["returncode"], status, ["status"], status])
