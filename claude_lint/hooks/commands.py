"""Shell commands that print, pass on or cut text. A program is never evaluated: its output is a gap."""

import posixpath
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from claude_lint.hooks import forms, launch
from claude_lint.hooks.conditions import status_of
from claude_lint.hooks.facts import STDIN, STDOUT, Name
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.languages import facts_of
from claude_lint.hooks.values import LINE_CHARS, Odds, Status, Value, combined, either, has_gap, is_gap, unescaped

if TYPE_CHECKING:
    from claude_lint.hooks.flow import Flow

CONSTANT = {"true": Status(Odds.YES), ":": Status(Odds.YES), "false": Status(Odds.NO, 1), "set": Status(Odds.YES)}
FILTERS = ("grep", "egrep", "sed", "awk", "cut", "tr", "sort", "uniq", "paste", "column", "nl", "base64", "yq", "perl")
MAX_PROGRAM_CHARS = 8_000
JQ_BINDINGS = ("--arg", "--argjson", "--rawfile", "--slurpfile")


def follow(flow: "Flow", options: Value) -> Value:
    lines = [[forms.text_of(flow, word) for word in argv] for argv in options if argv] or [[":"]]
    name, *words = lines[-1]
    if function := flow.get(f"{name}()"):
        result = flow.call(function[-1], [[argv[1:] for argv in lines]], {})[0]
        return either(map(status_of, result))
    if name in ("exit", "return"):
        status = either(argv[1] for argv in options if argv[1:]) or flow.get("$?") or [0]
        flow.exit(status) if name == "exit" else flow.leave(name, either(map(status_of, status)))
    elif name == "exec":
        flow.keeps_routes = not words
        if words:
            flow.exit(follow(flow, [words]), is_explicit=False)
    elif name in CONSTANT:
        return [CONSTANT[name]]
    elif printer := PRINTERS.get(name):
        flow.write(STDOUT, combined(partial(_printed, flow, printer), lines, flow.stdin or [None]))
        return [Status(Odds.YES if name in ("echo", "printf", "pwd") else Odds.MAYBE)]
    else:
        return _with_effect(flow, name, words)
    return [Status(Odds.YES)]


def _printed(flow: "Flow", printer: Callable[..., str], argv: list[str], stdin: str | None) -> str:
    with flow.within(stdin=None if stdin is None else [stdin]):
        return printer(flow, *argv)


def _with_effect(flow: "Flow", name: str, words: list[str]) -> Value:
    if name in ("break", "continue"):
        flow.leave("break", [None])
    elif name in ("cd", "pushd"):
        flow.bind(Name("$PWD"), [folder := flow.absolute(words[-1] if words else flow.mark())])
        launch.note_personal(flow, folder)
    elif name in ("read", "mapfile", "readarray", "getopts"):
        text = forms.read(flow, STDIN) or ""
        for variable in filter(str.isidentifier, words):
            flow.bind(Name(f"${variable}"), [text if is_gap(text) or "-d" in words else forms.computed(flow, text)])
    elif name == "shift":
        flow.bind(Name("$@"), [arguments[1:] for arguments in flow.get("$@") or [[]]])
    elif name in ("source", ".") and words:
        return launch.sourced(flow, words[0])
    elif name == "touch":
        flow.channel_of(words[-1] if words else None)
    elif name == "test" and words[1:] and words[0] in ("-e", "-f", "-s", "-x", "-d"):
        return [forms.FORMS["exists"](flow, words[1])]
    elif name in ("which", "type", "hash") or [name, *words[:1]] == ["command", "-v"]:
        flow.write(STDOUT, [words[-1] + "\n" if words else ""])
    else:
        return launch.start(flow, [name, *words])
    return [Status(Odds.MAYBE if name.startswith(("read", "getopts")) else Odds.YES if name == "cd" else Odds.LIKELY)]


def _input(flow: "Flow", paths: list[str]) -> str:
    launch.expect(flow, paths)
    return "".join(forms.read(flow, path) or "" for path in paths or ["-"])


def _operands(words: tuple[str, ...]) -> list[str]:
    return [word for word in words if not word.startswith(("-", "+")) and not word.isdecimal()]


def _echo(flow: "Flow", name: str, *words: str) -> str:
    flags = words[0] if words and re.fullmatch("-[neE]+", words[0]) else ""
    text = " ".join(words[bool(flags) :]) + "\n" * ("n" not in flags)
    return unescaped(text) if "e" in flags else text


def _printf(flow: "Flow", name: str, *words: str) -> str:
    if words[:1] == ("-v",) and words[1:]:
        flow.bind(Name(f"${words[1]}"), [_printf(flow, name, *words[2:])])
        return ""
    template, *values = words[words[:1] == ("--",) :] or [""]
    holes = len(re.findall(forms.PLACEHOLDER, template)) or len(values) or 1
    flow.trace.spend(len(template) * len(values) // 1_000)
    rounds = (values[start : start + holes] for start in range(0, len(values) or 1, holes))
    return "".join(forms.formatted(flow, unescaped(template), each, pattern=forms.PLACEHOLDER) for each in rounds)


def _end(flow: "Flow", name: str, *words: str) -> str:
    """`head` or `tail`."""
    text, flags = _input(flow, _operands(words)), re.search(r"-(c?)n?\s*(\+?)(\d{1,9})", " ".join(words))
    count = int(flags[3]) if flags else 10
    if flags and flags[2]:
        return text
    start, end = (0, count) if name == "head" else (-count, None)
    if flags and flags[1]:
        return str(forms.cut(flow, text, start, end))
    return _lines(flow, text, slice(start, end), count)


def _lines(flow: "Flow", text: str, kept: slice, count: int) -> str:
    return str(forms.bounded(flow, "".join(text.splitlines(True)[kept]), count * LINE_CHARS))


def _filtered(flow: "Flow", name: str, *words: str) -> str:
    operands, flags = _operands(words), "".join(word for word in words if re.fullmatch(r"-\w+", word))
    paths = [] if name == "tr" else operands[name in ("grep", "egrep", "sed", "awk", "yq", "perl") :]
    if name == "grep" and set(flags) & set("rR") and not set(flags) & set("qcm") and paths:
        return flow.mark("grep -r", Bound.OPEN_ENDED) + "\n"
    text = _input(flow, [path for path in paths if "/" in path or "." in path or has_gap(path)])
    if name.endswith("grep") and set(flags) & set("qcm"):
        return "" if "q" in flags else flow.mark()
    if name == "sed" and operands and (lines := re.fullmatch(r"(\d{1,9})(?:,(\d{1,9}))?[pq]", operands[0])):
        first, last = int(lines[1]), int(lines[2] or lines[1])
        return _lines(flow, text, slice(first - 1, last), last - first + 1)
    if name in ("awk", "perl") and flow.trace.widest(text).bound is Bound.OPEN_ENDED:  # it may only count
        return flow.mark(name, Bound.UNKNOWN) + "\n"
    return text if name == "sort" else forms.computed(flow, text) + "\n"


def _jq(flow: "Flow", name: str, *words: str) -> str:
    """The object that a program builds is written as in JavaScript. Filters are not followed."""
    bound: dict[str, Any] = {}
    flags, operands, rest = "", [], iter(words)
    for word in rest:
        if word in JQ_BINDINGS:
            variable, text = next(rest, ""), next(rest, "")
            text = _input(flow, [text]) if "file" in word else text
            bound[f"${variable}"] = forms.parsed(flow, text) if word in ("--argjson", "--slurpfile") else text
        elif re.fullmatch(r"-[-\w]+", word):
            flags += word[2:3] if word[1] == "-" else word
        else:
            operands.append(word)
    text = "" if "n" in flags else _input(flow, operands[1:])
    bound["it"] = text if "R" in flags else forms.parsed(flow, text)
    program = re.sub(r"\\\(([^()]*)\)", r'" + (\1) + "', "".join(operands[:1])[:MAX_PROGRAM_CHARS] or ".")
    program = re.sub(r'("(?:[^"\\]|\\.)*")|(?<![\w\])])\.(\w?)|//|\?', _as_javascript, program)
    with flow.within(scopes=(next(flow.numbers), *flow.scopes), source=None):
        for variable, option in (bound | {"empty": ""}).items():
            flow.bind(Name(variable), [option], True)
        facts = facts_of("javascript", f"({program})")
        result = flow.visit(facts)[-1] if isinstance(facts, list) else forms.computed(flow, *bound.values())
    is_raw = isinstance(result, str) and ("r" in flags or is_gap(result))
    return f"{result if is_raw else forms.FORMS['json'](flow, result)}\n"


def _as_javascript(token: re.Match[str]) -> str:
    return token[1] or {"//": "||", "?": "", ".": "it"}.get(token[0], f"it{token[0]}")


PRINTERS: dict[str, Callable[..., str]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": lambda flow, name, *words: _input(flow, _operands(words)),
    "tee": lambda flow, *_: _input(flow, []),
    "head": _end,
    "tail": _end,
    "jq": _jq,
    **dict.fromkeys(FILTERS, _filtered),
    "wc": lambda flow, name, *words: flow.mark(flow.trace.widest(_input(flow, _operands(words))).cause, chars=4),
    "pwd": lambda flow, *_: flow.absolute(".") + "\n",
    "dirname": lambda flow, *words: (flow.mark() if is_gap(words[-1]) else posixpath.dirname(words[-1]) or ".") + "\n",
    "basename": lambda flow, *words: (flow.mark() if has_gap(words[-1]) else posixpath.basename(words[-1])) + "\n",
    **dict.fromkeys(("realpath", "readlink"), lambda flow, *words: flow.absolute(words[-1]) + "\n"),
}
