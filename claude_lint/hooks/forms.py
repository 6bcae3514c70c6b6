"""How a value is made from others: joined, cut, looked up or read from a file. Anything else is a gap."""

import json
import posixpath
import re
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from typing import TYPE_CHECKING, Any

from claude_lint.client.events import FRESH_START, OUTPUT_CAP
from claude_lint.hooks import conditions, values
from claude_lint.hooks.facts import STDIN, Name
from claude_lint.hooks.injection import Bound
from claude_lint.hooks.values import MARK, Odds, Outside, Status, Value, either, has_gap, is_gap, whole_number

if TYPE_CHECKING:
    from claude_lint.hooks.flow import Flow

LISTING = "a recursive listing"
SHORT_CHARS = 200
PLACEHOLDER = r"%[-\d.]{0,9}[sdbq]"


def text_of(flow: "Flow", option: Any) -> str:
    if isinstance(option, Status):
        return str(option.code) if option.holds in (Odds.NO, Odds.YES) else flow.mark()
    if isinstance(option, list):
        return " ".join(text_of(flow, each) for each in option)
    return "" if option is None else str(option) if isinstance(option, str | int) else computed(flow, option)


def appended(sent: Value, texts: Value) -> Value:
    """A script means to print one JSON object and nothing else, so where it may have, it is taken to."""
    if len(sent) > 1 and values.is_object(texts[-1]) and not sent[0].strip():
        return either([*sent[1:], *texts])
    objects = [each for each in sent if values.is_object(each)]
    if objects and len(objects) < len(sent):
        return either([*objects, *appended([each for each in sent if each not in objects], texts)])
    return values.combined(str.__add__, sent, texts)


def undefined(flow: "Flow", name: str) -> Value:
    if name == "$PWD":
        return [flow.absolute(".")]
    if name == "$#":
        return either(_length(flow, each) for each in flow.get("$@") or [[]])
    if name.startswith("$"):
        flow.trace.asked.setdefault(name, flow.place)
        return [flow.mark(usual=None if name.startswith("$CLAUDE") or not name[1:2].isalpha() else "")]
    if re.fullmatch(r"(?:sys|process|Bun)\.std(?:in|out|err)", name):
        return ["/dev/" + name.partition(".")[2]]
    if name in ("sys.argv", "process.argv"):
        return [[flow.mark()] * (1 + (name[0] == "p")) + arguments for arguments in flow.get("$@") or [[]]]
    return [Outside(name)]


def note_argument(flow: "Flow", name: str, value: Value) -> None:
    if any(is_gap(option) and flow.trace.widest(option).cause == values.ARGUMENT for option in value):
        flow.trace.asked.setdefault(f"argument {name.lstrip('$')}", flow.place)


def member(flow: "Flow", owners: Value, keys: Value) -> Value:
    return either(option for owner in owners for key in keys for option in _members(flow, owner, key))


def _members(flow: "Flow", owner: Any, key: Any) -> Value:
    index = whole_number(key)
    if isinstance(owner, Outside) and isinstance(key, str):
        is_variable = owner.name.endswith((".environ", ".env"))
        return flow.visit(Name(f"${key}")) if is_variable else undefined(flow, f"{owner.name}.{key}")
    if isinstance(owner, dict):
        found = [value for name, value in owner.items() if has_gap(key) or name == key]
        return found or [flow.mark(usual="")]
    if key == "length":
        return [_length(flow, owner)]
    if isinstance(owner, list) and index is not None:
        if -len(owner) <= index < len(owner):
            return [bounded(flow, owner[index], values.LINE_CHARS) if len(owner) == 1 else owner[index]]
        return [flow.mark(usual=None if any(map(has_gap, owner)) else "")]
    return [_part_of_text(flow, owner, key) if isinstance(owner, str) else computed(flow, owner)]


def _part_of_text(flow: "Flow", text: str, key: Any) -> Any:
    gap = flow.trace.widest(text)
    if is_gap(text) and gap.field is not None and isinstance(key, str):
        field = (*gap.field, key)
        flow.trace.asked.setdefault("." + ".".join(field), flow.place)
        known = {"hook_event_name": flow.trace.invocation.event, "cwd": flow.absolute(".")}
        return known.get(key) or flow.mark("the input", field=field, usual=FRESH_START if key == "source" else "?")
    if key in ("parent", "parents"):
        return _path(flow, text, "..") if key == "parent" else [_path(flow, text, "../" * n) for n in range(1, 7)]
    return flow.mark() if key in ("name", "stem") else computed(flow, text)


def with_member(owner: Any, key: Any, value: Any) -> Any:
    return {**owner, key: value} if isinstance(owner, dict) and isinstance(key, str | int) else owner


def item_of(flow: "Flow", items: Any) -> Any:
    """One value that stands for them all, so that the body of a loop needs one visit."""
    if items == "/dev/stdin":
        return read(flow, items)
    if not isinstance(items, list) or not items:
        return computed(flow, items)
    if all(isinstance(each, dict) for each in items):
        return {key: item_of(flow, [each[key] for each in items if key in each]) for key in items[0]}
    if all(isinstance(each, list) for each in items):
        return [item_of(flow, list(column)) for column in zip(*items, strict=False)]
    if len(items) == 1 and not has_gap(items[0]):
        return items[0]
    texts = tuple(text_of(flow, each) for each in items)
    return flow.mark(items=texts, chars=sum(map(len, texts))) if not any(map(is_gap, texts)) else computed(flow, texts)


def computed(flow: "Flow", *options: Any) -> str:
    """What is made of short values is short. What is made of endless output is endless, though it may be little."""
    text = json.dumps(options, ensure_ascii=False, default=bool)
    gap = flow.trace.widest(text)
    if gap.bound is Bound.AT_MOST and (len(text) > SHORT_CHARS or not options or gap.items):
        gap = gap._replace(cause="computed text", bound=Bound.UNKNOWN)
    return flow.trace.mark(gap._replace(is_large=gap.cause == LISTING, field=None, usual=None, items=()))


def bounded(flow: "Flow", option: Any, chars: int) -> Any:
    def narrow(mark: re.Match[str]) -> str:
        gap = flow.trace.gap(mark[0])
        if gap.bound is Bound.AT_MOST and gap.chars <= chars:
            return mark[0]
        return flow.trace.mark(gap._replace(bound=Bound.AT_MOST, chars=chars, is_large=False, items=()))

    if isinstance(option, list):
        return [bounded(flow, each, chars) for each in option]
    # A limit that Claude Code's own cap comes before is no limit.
    return MARK.sub(narrow, option) if isinstance(option, str) and chars <= OUTPUT_CAP else option


def cut(flow: "Flow", whole: Any, start: Any = None, end: Any = None, *_: Any) -> Any:
    first, last = whole_number(start or 0), whole_number(end)
    if not isinstance(whole, str | list) or first is None or (last is None and end is not None):
        return flow.mark("a part of some text", Bound.UNKNOWN)
    length = -first if first < 0 else last - first if last and last > 0 else None
    part = whole if is_gap(whole) or (isinstance(whole, list) and all(map(is_gap, whole))) else whole[first:last]
    return bounded(flow, part, length * (values.LINE_CHARS if isinstance(whole, list) else 1)) if length else part


def _length(flow: "Flow", option: Any, *_: Any) -> Any:
    text = text_of(flow, option)
    if text and not has_gap(text):
        return len(option if isinstance(option, list) else text)
    return flow.mark(flow.trace.widest(text).cause, chars=4)


def _path(flow: "Flow", *parts: Any) -> Any:
    if not all(isinstance(part, str) for part in parts):
        return computed(flow, *parts)
    return posixpath.normpath(posixpath.join("", *parts))


def _exists(flow: "Flow", path: Any, *_: Any) -> Status:
    trace = flow.trace
    found = trace.locate(flow.absolute(text_of(flow, path)))
    if found is None:
        return Status(Odds.LIKELY if any(gap.items for gap in trace.gaps_in(text_of(flow, path))) else Odds.MAYBE)
    return conditions.verdict(
        Odds.YES if path and trace.tree.kind(found) else Odds.MAYBE if trace.may_appear(found) else Odds.NO
    )


def read(flow: "Flow", path: Any, *_: Any) -> str | None:
    """None if there is certainly no such file."""
    trace = flow.trace
    if path in (STDIN, "-", "/dev/stdin"):
        trace.asked.setdefault("stdin" if flow.stdin is None else "a pipe", flow.place)
        return flow.stdin[-1] if flow.stdin else flow.mark("the input", chars=SHORT_CHARS, field=(), usual="?")
    path = text_of(flow, path)
    for mark in MARK.findall(path)[:1]:
        if (gap := trace.gap(mark)).items or gap.cause == LISTING:
            texts = [read(flow, path.replace(mark, item)) or "" for item in gap.items]
            texts = sorted(texts, key=len)[-1:] if trace.is_filtered else texts
            return flow.mark("a loop over files", Bound.UNKNOWN) + "\n".join(texts) if gap.items else mark
    found = trace.locate(flow.absolute(path))
    if found is None or trace.mounted(found) in trace.written or not trace.tree.is_file(found):
        is_absent = path == "/dev/null" or (found is not None and not trace.may_appear(found))
        return None if is_absent else flow.mark("a file that only a run would show", Bound.UNKNOWN)
    trace.printed_files.append(found)
    return MARK.sub("\ufffd", trace.source(found).text)


def listed(flow: "Flow", pattern: str) -> list[str]:
    if "**" in pattern:
        return [flow.mark(LISTING, Bound.OPEN_ENDED, is_large=True)]
    names = flow.trace.matching(flow.absolute(pattern))
    if names is None:
        return [flow.mark("a folder that only a run would show", Bound.UNKNOWN)]
    return [posixpath.join(posixpath.dirname(pattern), name) for name in names]


def _split(flow: "Flow", option: Any) -> list[str]:
    words = text_of(flow, option).split()
    return [name for word in words for name in ("*" in word and listed(flow, word)) or [word]]


def _add(flow: "Flow", left: Any, right: Any) -> Any:
    if isinstance(left, list):
        return _words(flow, left, right)
    return join(flow, left, right) if isinstance(left, str) or isinstance(right, str) else flow.mark()


def join(flow: "Flow", *parts: Any) -> Any:
    """One part alone stays what it is, as `"$@"` does."""
    is_kept = len(parts) == 1 and isinstance(parts[0], list | Status)
    return parts[0] if is_kept else "".join(text_of(flow, part) for part in parts)


def _words(flow: "Flow", *parts: Any) -> list[Any]:
    return [word for part in parts for word in (part if isinstance(part, list) else [part])]


def _record(flow: "Flow", *parts: Any) -> dict[Any, Any]:
    """A key of None spreads its value."""
    record: dict[Any, Any] = {}
    for key, value in zip(parts[::2], parts[1::2], strict=False):
        record |= (value if isinstance(value, dict) else {}) if key is None else {text_of(flow, key): value}
    return record


def formatted(flow: "Flow", template: Any, *given: Any, pattern: str = PLACEHOLDER + r"|\{\w*\}") -> str:
    rest = iter(_words(flow, *given))
    return re.sub(pattern, lambda _: text_of(flow, next(rest, flow.mark())), text_of(flow, template))


def parsed(flow: "Flow", text: Any, *_: Any) -> Any:
    note_argument(flow, "input", [text])
    if is_gap(text):
        return text.strip()[-1]
    with suppress(ValueError, TypeError):
        return json.loads(text)
    return computed(flow, text)


def _replace(flow: "Flow", text: Any, old: Any, new: Any, *_: Any) -> Any:
    is_plain = all(isinstance(each, str) for each in (text, old, new)) and not has_gap(old) and len(new) < 9
    return text.replace(old, new) if is_plain else computed(flow, text, new)


def _repeat(flow: "Flow", text: Any, times: Any) -> Any:
    is_plain = isinstance(text, str) and isinstance(times, int) and len(text) * times < values.MAX_CHARS
    return text * times if is_plain else flow.mark()


FORMS: dict[str, Callable[..., Any]] = {
    "join": join,
    "add": _add,
    "format": formatted,
    "repeat": _repeat,
    "replace": _replace,
    "cut": cut,
    "trim": lambda flow, text: text_of(flow, text).rstrip("\n"),
    "list": lambda flow, *items: list(items),
    "words": _words,
    "split": _split,
    "record": _record,
    "json": lambda flow, data=None, *_: json.dumps(data, ensure_ascii=False, default=lambda _: flow.mark()),
    "parsed": parsed,
    "path": _path,
    "file": read,
    "exists": _exists,
    "length": _length,
    "negative": lambda flow, number: -number if isinstance(number, int) else flow.mark(),
    "equals": lambda flow, *parts: conditions.equals(flow.trace, *parts),
    "among": lambda flow, item, of: conditions.equals(flow.trace, item, *of if isinstance(of, list) else ()),
    "matches": lambda flow, *parts: conditions.equals(flow.trace, *parts, fits=fnmatchcase),
    "exceeds": lambda flow, *parts: conditions.exceeds(flow.trace, *parts),
    "test": lambda flow, *parts: conditions.verdict(conditions.holds(flow.trace, *parts)),
    "not": lambda flow, *parts: conditions.verdict(-conditions.holds(flow.trace, *parts)),
    "likely": lambda flow: Status(Odds.LIKELY),
    "short": lambda flow, *_: flow.mark(),
    "computed": computed,
}
