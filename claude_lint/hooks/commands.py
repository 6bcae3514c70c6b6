"""Shell commands that print, pass on or cut text. A program is never evaluated: its output is a gap."""

import posixpath
import re
from collections.abc import Callable
from typing import Any

from claude_lint.hooks import forms, launch, values
from claude_lint.hooks.facts import STDIN, STDOUT, fact
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.languages import facts_of
from claude_lint.hooks.values import Gap, Odds, Status, Value, combined, either, has_gap, is_gap, status_of, unescaped
from claude_lint.regexes import deferred

CONSTANT = {"true": Odds.YES, ":": Odds.YES, "set": Odds.YES, "false": Odds.NO}
FILTERS = ("grep", "egrep", "sed", "awk", "yq", "perl", "cut", "tr", "sort", "uniq", "paste", "column", "nl", "base64")
OPTION = deferred(r"--?\w")
MAX_PROGRAM_CHARS = 8_000


def follow(flow: Flow, *parts: Value) -> Value:
    statuses = _status(flow, flow.apply("words", *parts))
    if flow.get("set -e") and not flow.is_tested:
        flow.may_be_less |= all(each.holds == Odds.NO for each in statuses)
    return statuses


def _status(flow: Flow, options: Value) -> Value:
    lines = [[*map(flow.text, argv)] for argv in options if argv] or [[":"]]
    name, *words = lines[-1]
    if function := flow.get(f"{name}()"):
        return either(map(status_of, flow.call(function[-1], [[argv[1:] for argv in lines]], {})))
    if name in ("exit", "return", "break", "continue"):
        status = either(argv[1] for argv in options if argv[1:]) or flow.get("$?") or [0]
        flow.leave(name, either(map(status_of, status)))
    elif name == "exec":
        flow.keeps_routes = not words
        if words:
            flow.leave("exit", _status(flow, [words]), is_explicit=False)
    elif name == "set" and re.search(r"(?:^| )-\w*e|errexit", " ".join(words)):
        flow.set("set -e", [True])
    elif name in PRINTERS:
        results = combined(lambda argv, stdin: _printed(flow, argv, stdin), lines, flow.stdin or [None])
        flow.write(STDOUT, [text for text, _ in results])
        return [forms.verdict(max(odds for _, odds in results))]
    elif name not in CONSTANT:
        flow.rough = "a command chosen at run time" if lines[1:] else flow.rough
        return _with_effect(flow, name, words)
    return [forms.verdict(CONSTANT.get(name, Odds.YES))]


def _printed(flow: Flow, argv: list[str], stdin: str | None) -> tuple[str, int]:
    odds = Odds.YES if argv[0] in ("echo", "printf", "pwd") else Odds.MAYBE
    with flow.within(stdin=None if stdin is None else [stdin], lacks_a_file=False):
        return PRINTERS[argv[0]](flow, *argv), Odds.NO if flow.lacks_a_file else odds


def _with_effect(flow: Flow, name: str, words: list[str]) -> Value:
    if name in ("cd", "pushd"):
        flow.set("$PWD", [folder := flow.absolute(words[-1] if words else flow.short())])
        launch.note_personal(flow, folder)
    elif name in ("read", "mapfile", "readarray", "getopts"):
        text = forms.read(flow, STDIN) or ""
        for variable in filter(str.isidentifier, words):
            flow.set(f"${variable}", [text.strip() if is_gap(text) or "" in words else flow.computed(text)])
    elif name == "shift":
        flow.set("$@", [arguments[1:] for arguments in flow.get("$@") or [[]]])
    elif name in ("source", ".") and words:
        return launch.sourced(flow, words[0])
    elif name in ("touch", "cp", "mv", "rm", "ln"):
        flow.written.update(map(flow.absolute, (word for word in words[-1 * (name == "cp") :] if word[:1] != "-")))
    elif name == "test" and len(words) == 2:
        return flow.apply("exists", [words[1]], [words[0]])
    elif name in ("which", "type", "hash") or [name, *words[:1]] == ["command", "-v"]:
        flow.write(STDOUT, [flow.short() + "".join(words[-1:]) + "\n"])
    else:
        return launch.start(flow, [name, *words])
    return [Status(Odds.MAYBE if name.startswith(("read", "getopts")) else Odds.YES if name == "cd" else Odds.LIKELY)]


def _input(flow: Flow, *words: str) -> str:
    paths = [word for word in words if not word.startswith(("-", "+")) and not word.isdecimal()]
    launch.expect(flow, paths)
    texts = [forms.read(flow, path) for path in paths or ["-"]]
    flow.lacks_a_file |= None in texts
    return "".join(filter(None, texts))


def _echo(flow: Flow, name: str, *words: str) -> str:
    flags = words[0] if words and re.fullmatch("-[neE]+", words[0]) else ""
    text = " ".join(words[bool(flags) :]) + "\n" * ("n" not in flags)
    return unescaped(text) if "e" in flags else text


def _printf(flow: Flow, name: str, *words: str) -> str:
    if words[:1] == ("-v",) and words[1:]:
        flow.set(f"${words[1]}", [_printf(flow, name, *words[2:])])
        return ""
    template, *given = words[words[:1] == ("--",) :] or [""]
    if "%b" in template:
        template, given = template.replace("%b", "%s"), [*map(unescaped, given)]
    holes = len(re.findall(forms.PLACEHOLDER, template.replace("%%", ""))) or len(given) or 1
    flow.spend(len(template) * len(given) // 1_000)
    rounds = (given[start : start + holes] for start in range(0, len(given) or 1, holes))
    return "".join(forms.formatted(flow, unescaped(template), each, pattern=forms.PLACEHOLDER) for each in rounds)


def _end(flow: Flow, name: str, *words: str) -> str:
    """`head` or `tail`."""
    text, flags = _input(flow, *words), re.fullmatch(r"(?:-(c?)n? ?(\d{1,9})\b ?)?(?:[^-+ ]\S*)?", " ".join(words))
    if flags is None:  # it has other options or several files, so it may cut much or little
        return flow.mark(Gap(name))
    count = int(flags[2] or 10)
    kept = slice(count) if name == "head" else slice(-count, None)
    if flags[1]:
        return str(forms.bounded(flow, text if has_gap(text) else text.encode()[kept].decode(errors="ignore"), count))
    return str(forms.bounded(flow, "".join(text.splitlines(True)[kept]), count * values.LINE_CHARS))


def _filtered(flow: Flow, name: str, *words: str) -> str:
    operands = [word for word in words if not word.startswith("-")]
    flags = set("".join(word for word in words if re.fullmatch(r"-\w+", word) and name.endswith("grep")))
    paths = [] if name == "tr" else operands[name in FILTERS[:6] :]  # those take a program first
    if flags & set("rR") and not flags & set("qcm") and paths:
        return flow.mark(Gap("grep -r", Bound.OPEN_ENDED, place=flow.place)) + "\n"
    text = _input(flow, *(path for path in paths if "/" in path or "." in path or has_gap(path)))
    if name == "sed" and operands and (lines := re.fullmatch(r"1,(\d{1,9})p|(\d{1,9})q", operands[0])):
        return _printed(flow, ["head", f"-{lines[1] or lines[2]}"], text)[0]
    if flags & set("qcm") or name in ("awk", "perl") or (name == "sed" and "-n" in words):  # it may only count or pick
        return "" if "q" in flags else flow.mark(Gap(name, checker=flow.widest(text).checker)) + "\n"
    return text if name == "sort" and not words else flow.computed(text) + "\n"


def _jq(flow: Flow, name: str, *words: str) -> str:
    """The object that a program builds is written as in JavaScript. Filters are not followed."""
    bound: dict[str, Any] = {"empty": ""}
    flags, operands, rest = "", [], iter(words)
    for word in rest:
        if word in ("--arg", "--argjson", "--rawfile", "--slurpfile"):
            variable, text = next(rest, ""), next(rest, "")
            text = _input(flow, text) if "file" in word else text
            bound[f"${variable}"] = forms.parsed(flow, text) if word in ("--argjson", "--slurpfile") else text
        elif re.fullmatch(r"-[-\w]+", word):
            flags += word[2:3] if word[1] == "-" else word
        else:
            operands.append(word)
    text = "" if "n" in flags else _input(flow, *operands[1:])
    bound["it"] = text if "R" in flags else forms.parsed(flow, text)
    program = re.sub(r"\\\(([^()]*)\)", r'" + (\1) + "', "".join(operands[:1])[:MAX_PROGRAM_CHARS] or ".")
    program = re.sub(r'("(?:[^"\\]|\\.)*")|(?<![\w\])])\.(\w?)|//|\?', _as_javascript, program)
    body = facts_of("javascript", f"({program})") or flow.computed(bound)
    declared = (fact("declare", fact("name", key), fact("known", [option])) for key, option in bound.items())
    with flow.within(script=None):
        result = flow.visit(fact("scope", *declared, body))[-1]
    return f"{result if isinstance(result, str) and ('r' in flags or is_gap(result)) else forms.dumped(flow, result)}\n"


def _as_javascript(token: re.Match[str]) -> str:
    return token[1] or {"//": "||", "?": "", ".": "it"}.get(token[0], f"it{token[0]}")


PRINTERS: dict[str, Callable[..., str]] = {
    "echo": _echo,
    "printf": _printf,
    "cat": lambda flow, name, *words: _input(flow, *words) + flow.computed() * any(map(OPTION.match, words)),
    "tee": lambda flow, *_: _input(flow),
    "head": _end,
    "tail": _end,
    "jq": _jq,
    **dict.fromkeys(FILTERS, _filtered),
    "wc": lambda flow, name, *words: flow.short(flow.widest(_input(flow, *words)).cause),
    "pwd": lambda flow, *_: flow.absolute(".") + "\n",
    "dirname": lambda flow, *words: (flow.short() if is_gap(words[-1]) else posixpath.dirname(words[-1]) or ".") + "\n",
    "basename": lambda flow, *words: flow.computed(words) + "\n",
    **dict.fromkeys(("realpath", "readlink"), lambda flow, *words: flow.absolute(words[-1]) + "\n"),
}
