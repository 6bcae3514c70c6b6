"""The linter's own configuration: `.claude-lint.toml`, or `[tool.claude-lint]` in pyproject.toml."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from claude_lint.client.models import TOKENIZERS, Price
from claude_lint.errors import LintError
from claude_lint.source import BOM, Source, Span
from claude_lint.wording import did_you_mean, listed, near_miss

T = TypeVar("T")
Keys = dict[str, Any]

CONFIG_FILE = ".claude-lint.toml"
SEVERITIES = ("error", "warning", "note")
BUDGET_GROUPS = ("memory", "rules", "skills", "agents", "output-styles", "hooks", "settings", "mcp", "plugins")


class Config(NamedTuple):
    select: Sequence[str] = ("ALL",)
    ignore: Sequence[str] = ()
    exclude: Sequence[str] = ()
    per_file_ignores: Mapping[str, Sequence[str]] = {}
    severity: Mapping[str, str] = {}
    thresholds: Mapping[str, int] = {}
    fail_on: str = "warning"
    model: str | None = None
    tokenizer: str | None = None
    budget: Mapping[str, int] = {}
    """By group, and under "total" for the whole."""
    side_effects: Mapping[str, Sequence[str]] = {}
    prices: Mapping[str, Price] = {}
    source: Source | None = None
    """The file that it came from, over any that it extends. Patterns are relative to that file's folder."""
    folder_budgets: Mapping[str, Mapping[str, int]] = {}
    """For starting folders that have a budget of their own, by their path from that file's folder."""


def parse_config(source: Source) -> Config | None:
    """One file alone. None for a pyproject.toml without our table."""
    keys = read_keys(source)
    return None if keys is None else config_of([keys], source)


def read_keys(source: Source) -> Keys | None:
    """What one file sets, checked. None for a pyproject.toml without our table."""
    is_pyproject = source.path.rpartition("/")[2] == "pyproject.toml"
    if is_pyproject and "claude" not in source.text.lower():
        return None
    import tomllib

    try:
        table: Any = tomllib.loads(source.text.removeprefix(BOM))
        if is_pyproject and (table := _our_table(table)) is None:
            return None
        return {key: _READERS[key](value, key) for key, value in _table(table, "tool.claude-lint", _READERS).items()}
    except (ValueError, RecursionError) as error:
        raise LintError(f"{source.path}: {error if source.is_utf8 else 'the file is not UTF-8'}") from error


def config_of(layers: Iterable[Keys], source: Source | None) -> Config:
    """Each layer goes on top of those before it. Tables merge by key, and `ignore` and `exclude` add up."""
    merged: Keys = {}
    for layer in layers:
        if "select" in layer:  # as in ruff, it starts afresh
            merged.pop("ignore", None)
        for key, value in layer.items():
            if key in merged and isinstance(value, dict):
                value = merged[key] | value
            merged[key] = [*merged.get(key, ()), *value] if key in ("ignore", "exclude") else value
    return Config(**{key.replace("-", "_"): value for key, value in merged.items() if key != "extend"}, source=source)


def _our_table(pyproject: Keys) -> Any:
    tools = _table(pyproject.get("tool", {}), "tool")
    if name := next((name for name in ("claude-lint", "claude_lint") if name in tools), None):
        return tools[name]
    inner = (f"{name}.{key}" for name, table in pyproject.items() if isinstance(table, dict) for key in table)
    for name in (*pyproject, *inner):
        if name == "claude-lint" or near_miss(name, ["tool.claude-lint", "claude-lint"]):
            raise ValueError(f"[{name}] would not be read; name it [tool.claude-lint]")
    return None


def find_limit(source: Source, folder: str | None, group: str, limit: int) -> Span | None:
    """The digits that set a limit, under `folder-budgets` or else `budget`. None if the file does not set it so."""

    def stored_in(text: str) -> int | None:
        config = parse_config(Source(source.path, text)) or Config()
        return (config.budget if folder is None else config.folder_budgets.get(folder, {})).get(group)

    # TOML has many ways to write one key. The right number is the one whose change moves the limit.
    numbers = re.finditer(r"=[ \t]*\+?(\d+(?:_\d+)*)(?=[\s,}#]|$)", source.text)
    for number in (match for match in numbers if match[1].replace("_", "") == str(limit)):
        if stored_in(f"{source.text[: number.start(1)]}{limit + 1}{source.text[number.end(1) :]}") == limit + 1:
            return source.span(*number.span(1)) if stored_in(source.text) == limit else None
    return None


def _table(value: Any, name: str, keys: Collection[str] | None = None) -> Any:
    if not isinstance(value, dict):
        raise ValueError(f"`{name}` must be a table")
    for key in value:
        if keys is not None and key not in keys:
            raise ValueError(f"unknown key `{key}`{did_you_mean(key, keys) or '; use ' + listed([*keys], 20, 'or')}")
    return value


def _table_of(read: Callable[[Any, str], T], keys: Collection[str] | None = None) -> Callable[[Any, str], dict[str, T]]:
    return lambda value, name: {key: read(item, f"{name}.{key}") for key, item in _table(value, name, keys).items()}


def _one_of(choices: Sequence[str]) -> Callable[[Any, str], str]:
    def read(value: Any, name: str) -> str:
        if value not in choices:
            raise ValueError(f"`{name}` must be {listed(choices, 9, 'or')}")
        return str(value)

    return read


def _string(value: Any, name: str) -> str:
    if not isinstance(value, str):
        raise ValueError(f"`{name}` must be a string")
    return value


def _strings(value: Any, name: str) -> list[str]:
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"`{name}` must be a list of strings")
    return [item.strip() for item in value]


def _count(value: Any, name: str) -> int:
    if type(value) is not int or value < 0:
        raise ValueError(f"`{name}` must be a whole number, such as 12000")
    return value


def _budget(value: Any, name: str) -> dict[str, int]:
    if isinstance(value, dict):
        return _table_of(_count, ("total", *BUDGET_GROUPS))(value, name)
    return {"total": _count(value, name)}


def _folder_budgets(value: Any, name: str) -> dict[str, dict[str, int]]:
    budgets = {posixpath.normpath(folder): limits for folder, limits in _table_of(_budget)(value, name).items()}
    for folder in budgets:
        if folder.partition("/")[0] in ("", ".", ".."):
            raise ValueError(f"`{name}` names `{folder}`, which is not below this file's folder")
    return budgets


def _price(value: Any, name: str) -> Price:
    keys = ("input", "cache-read")
    dollars = [_table(value, name, keys).get(key) for key in keys]
    if not all(type(amount) in (int, float) and 0 <= amount < 1e6 for amount in dollars):
        raise ValueError(f"`{name}` needs `input` and `cache-read`, in dollars for a million tokens")
    return Price(*dollars)


_READERS: dict[str, Callable[[Any, str], Any]] = {
    "extend": _string,
    "select": _strings,
    "ignore": _strings,
    "exclude": _strings,
    "per-file-ignores": _table_of(_strings),
    "severity": _table_of(_one_of(SEVERITIES)),
    "thresholds": _table_of(_count),
    "fail-on": _one_of((*SEVERITIES, "never")),
    "model": _string,
    "tokenizer": _one_of(TOKENIZERS),
    "budget": _budget,
    "folder-budgets": _folder_budgets,
    "side-effects": _table_of(_strings, ("commands", "phrases", "harmless")),
    "prices": _table_of(_price),
}
