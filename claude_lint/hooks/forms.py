"""How a value is made from others: joined, cut, looked up or read from a file. Anything else is computed."""

import json
import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from claude_lint.client.events import FRESH_START, OUTPUT_CAP
from claude_lint.hooks import values
from claude_lint.hooks.facts import STDIN
from claude_lint.hooks.flow import Flow
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.trace import CHARS_PER_STEP
from claude_lint.hooks.values import MARK, Gap, Odds, Outside, Status, Value, has_gap, is_gap, whole_number

PLACEHOLDER = r"%[-\d.]{0,9}[a-z]"


def lifted(form: Callable[..., Any]) -> Callable[..., Value]:
    """A form takes one option of each part. Given parts that it was not written for, its value is computed."""

    def tried(flow: Flow, *options: Any) -> Any:
        flow.spend(sum(map(values.size, options)) // CHARS_PER_STEP)
        try:
            return form(flow, *options)
        except (TypeError, ValueError, AttributeError, LookupError):
            return flow.computed(*options)

    return lambda flow, *parts: values.combined(partial(tried, flow), *parts)


def named(flow: Flow, value: Value) -> Value:
    """A variable of the shell or the environment starts with `$`."""
    if held := flow.get(name := value[-1]):
        return held
    if name == "$PWD":
        return [flow.absolute(".")]
    if name.startswith("$"):
        flow.asked.setdefault(name, flow.place)
        return [flow.short(usual=None if name.startswith("$CLAUDE") or not name[1:2].isalpha() else "")]
    if re.fullmatch(r"(?:sys|process|Bun)\.std(?:in|out|err)", name):
        return ["/dev/" + name.partition(".")[2]]
    if name in ("sys.argv", "process.argv"):
        return [[flow.short()] * (1 + (name[0] == "p")) + arguments for arguments in flow.get("$@") or [[]]]
    return [Outside(name)]


def member(flow: Flow, owners: Value, keys: Value) -> Value:
    return values.either(option for owner in owners for key in keys for option in _members(flow, owner, key))


def _members(flow: Flow, owner: Any, key: Any) -> Value:
    if isinstance(owner, Outside):
        return named(flow, [f"${key}" if owner.name.endswith((".environ", ".env")) else f"{owner.name}.{key}"])
    if isinstance(owner, dict):
        found = [value for name, value in owner.items() if has_gap(key) or name == key]
        return found or [flow.mark(Gap("a missing key", usual=""))]
    if key == "length":
        return [_length(flow, owner)]
    if isinstance(owner, list) and (index := whole_number(key)) is not None:
        if -len(owner) <= index < len(owner):
            return [bounded(flow, owner[index], values.LINE_CHARS) if len(owner) == 1 else owner[index]]
        return [flow.computed(owner) if any(map(has_gap, owner)) else flow.short(usual="")]
    if is_gap(owner) and (field := flow.widest(owner).field) is not None and isinstance(key, str):
        flow.asked.setdefault("." + ".".join((*field, key)), flow.place)
        gap = Gap("the input", field=(*field, key), usual=FRESH_START if key == "source" else "?")
        return [{"hook_event_name": flow.invocation.event, "cwd": flow.absolute(".")}.get(key) or flow.mark(gap)]
    if isinstance(owner, str) and key in ("parent", "parents"):
        return [path(flow, owner, "..") if key == "parent" else [path(flow, owner, "../" * n) for n in range(1, 7)]]
    return [flow.computed(owner)]


def bounded(flow: Flow, option: Any, chars: int) -> Any:
    def narrow(mark: re.Match[str]) -> str:
        gap = flow.widest(mark[0])
        most = min(gap.chars, chars) if gap.bound is Bound.AT_MOST else chars
        return flow.mark(gap._replace(bound=Bound.AT_MOST, chars=most, is_large=False))

    if isinstance(option, list):
        return [bounded(flow, each, chars) for each in option]
    # A limit that Claude Code's own cap comes before is no limit.
    return MARK.sub(narrow, option) if isinstance(option, str) and chars <= OUTPUT_CAP else option


def cut(flow: Flow, whole: Any, start: Any = None, end: Any = None) -> Any:
    first, last = whole_number(start or 0), whole_number(end)
    if first is None or (last is None and end is not None):
        return flow.mark(Gap("a part of some text"))
    length = -first if first < 0 else last - first if last and last > 0 else None
    part = whole if all(map(is_gap, whole if isinstance(whole, list) else [whole])) else whole[first:last]
    return bounded(flow, part, length * (values.LINE_CHARS if isinstance(whole, list) else 1)) if length else part


def _length(flow: Flow, option: Any) -> Any:
    is_known = isinstance(option, str | list) and not has_gap(flow.text(option))
    return len(option) if is_known else flow.short(flow.widest(flow.text(option)).cause, chars=9)


def path(flow: Flow, *parts: Any) -> Any:
    return posixpath.normpath(posixpath.join("", *parts))


def _exists(flow: Flow, written: Any, test: str = "-e") -> Status:
    found = flow.locate(flow.absolute(flow.text(written))) if test in ("-e", "-f", "-s", "-r", "-x", "-d") else None
    if found and written and flow.tree.kind(found):
        is_file = flow.tree.is_file(found)
        fails = test == ("-d" if is_file else "-f") or (test == "-s" and is_file and not flow.source(found).text)
        return verdict(Odds.MAYBE if flow.mounted(found) in flow.written else Odds.NO if fails else Odds.YES)
    return verdict(Odds.MAYBE if found is None or flow.may_appear(found) else Odds.NO)


def read(flow: Flow, written: Any) -> str | None:
    """None if there is certainly no such file."""
    if written in (STDIN, "-", "/dev/stdin"):
        flow.asked.setdefault("stdin" if flow.stdin is None else "a pipe", flow.place)
        return flow.stdin[-1] if flow.stdin else flow.short("the input", chars=500, field=(), usual="?")
    if written == "/dev/null" or flow.widest(written).cause == values.LISTING:
        return "".join(MARK.findall(written))
    found = flow.locate(flow.absolute(written))
    if found is None or flow.mounted(found) in flow.written or not flow.tree.is_file(found):
        return None if found and not flow.may_appear(found) else flow.mark(Gap("a file that only a run would show"))
    flow.printed_files.append(found)
    return MARK.sub("\ufffd", flow.source(found).text)


def listed(flow: Flow, pattern: str) -> list[str]:
    if "**" in pattern:
        return [flow.mark(Gap(values.LISTING, Bound.OPEN_ENDED, is_large=True, place=flow.place))]
    folder, name = posixpath.split(pattern)
    found = None if "*" in folder or has_gap(name) else flow.locate(flow.absolute(folder))
    if found is None or (not flow.tree.is_folder(found) and flow.may_appear(found)):
        return [flow.mark(Gap("a folder that only a run would show"))]
    flow.spend(len(names := flow.tree.names(found)))
    return [posixpath.join(folder, each) for each in names if each[0] != "." and fnmatchcase(each, name)]


def _split(flow: Flow, option: Any) -> list[str]:
    flow.rough = "`IFS`" if flow.get("$IFS") else flow.rough
    parts = flow.text(option).split()
    return [name for word in parts for name in (set(word) & set("*?") and listed(flow, word)) or [word]]


def _join(flow: Flow, *parts: Any) -> Any:
    """In a shell, one part alone stays what it is, as `"$@"` does."""
    return parts[0] if len(parts) == 1 and isinstance(parts[0], list | Status) else "".join(map(flow.text, parts))


def _text(flow: Flow, *parts: Any) -> str:
    """Each other language has its own way to show a list."""
    return "".join(flow.computed(part) if isinstance(part, list) else flow.text(part) for part in parts)


def _add(flow: Flow, left: Any, right: Any) -> Any:
    if isinstance(left, list):
        return words(flow, left, right)
    return _text(flow, left, right) if isinstance(left, str) or isinstance(right, str) else flow.short()


def words(flow: Flow, *parts: Any, spread: type = list) -> list[Any]:
    return [word for part in parts for word in (part if type(part) is spread else [part])]  # type: ignore[attr-defined]


def _record(flow: Flow, *parts: Any) -> dict[Any, Any]:
    """A key of None spreads its value."""
    record: dict[Any, Any] = {}
    for key, value in zip(parts[::2], parts[1::2], strict=True):
        flow.rough = "a spread value" if key is None and not isinstance(value, dict) else flow.rough
        record |= (value if isinstance(value, dict) else {}) if key is None else {flow.text(key): value}
    return record


def _with_member(flow: Flow, owner: Any, key: Any, value: Any) -> Any:
    flow.rough = flow.rough if isinstance(owner, dict) else "an assignment"
    return {**owner, flow.text(key): value} if isinstance(owner, dict) else owner


def formatted(flow: Flow, template: str, *given: Any, pattern: str = PLACEHOLDER + r"|\{[^{}\"]{0,40}\}") -> str:
    def filled(hole: re.Match[str]) -> str:
        value = next(rest, flow.computed())
        return flow.text(value) if hole[0] in ("%s", "%d", "{}") else flow.computed(value)

    rest = iter(words(flow, *given))
    return "%".join(re.sub(pattern, filled, part) for part in template.split("%%"))


def dumped(flow: Flow, data: Any, *_: Any) -> str:
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"), default=lambda _: flow.computed())
    flow.serialised.update([text[:40]] if isinstance(data, list | dict) else [])
    return text


def parsed(flow: Flow, text: Any) -> Any:
    flow.note_argument("input", [text])
    try:
        return text.strip()[-1] if is_gap(text) else json.loads(text)
    except ValueError:
        return flow.computed(text)


def verdict(odds: int) -> Status:
    return Status(odds, int(odds == Odds.NO))


def equals(flow: Flow, left: Any, *others: Any, fits: Callable[[str, str], bool] = str.__eq__) -> Status:
    """This keeps apart the jobs of a script that several hooks share, and finds its switches."""

    def odds(right: Any) -> int:
        if right is None or right == "":
            return -flow.holds(left) if left is None or isinstance(left, str) else Odds.MAYBE
        if not (isinstance(left, str | int) and isinstance(right, str | int)) or has_gap(right):
            return Odds.MAYBE
        if not has_gap(left) or (right == "*" and fits("", "*")):
            return Odds.YES if fits(str(left), str(right)) else Odds.NO
        gap = flow.widest(str(left))
        if gap.cause == values.ARGUMENT and str(right).startswith("-"):  # an option for running it by hand
            return Odds.NO
        if gap.usual is None or gap.usual == "?" or not is_gap(left):
            return Odds.MAYBE
        return Odds.LIKELY if fits(gap.usual, str(right)) else Odds.UNLIKELY

    return verdict(max(map(odds, others), default=Odds.MAYBE))


def _exceeds(flow: Flow, larger: Any, smaller: Any) -> Status:
    a, b = whole_number(larger), whole_number(smaller)
    if not {a, b} & {0, 1}:  # which would only ask whether there is any
        flow.measured.update(flow.widest(each).cause for each in (larger, smaller) if is_gap(each))
    return verdict(Odds.MAYBE if a is None or b is None else Odds.YES if a > b else Odds.NO)


FORMS: dict[str, Callable[..., Any]] = {
    "join": _join,
    "text": _text,
    "add": _add,
    "format": formatted,
    "escape": lambda flow, text, old, new: flow.text(text).replace(old, new),
    "cut": cut,
    "trim": lambda flow, text: flow.text(text).rstrip("\n"),
    "spread": lambda flow, items: tuple(items) if isinstance(items, list) else flow.computed(items),
    "list": lambda flow, *items: words(flow, *items, spread=tuple),
    "words": words,
    "split": _split,
    "record": _record,
    "with_member": _with_member,
    "path": path,
    "exists": _exists,
    "length": _length,
    "repeated": lambda flow, it, times: (
        flow.computed(it) if has_gap(it) or len(it) * times > OUTPUT_CAP else it * times
    ),
    "negative": lambda flow, number: -number,
    "equals": equals,
    "among": lambda flow, item, of: equals(flow, item, *of if isinstance(of, list) else ()),
    "matches": lambda flow, *parts: equals(flow, *parts, fits=fnmatchcase),
    "exceeds": _exceeds,
    "test": lambda flow, option="": verdict(flow.holds(option)),
    "not": lambda flow, option: verdict(-flow.holds(option)),
    "short": lambda flow, *_: flow.short(),
    "computed": Flow.computed,
}
