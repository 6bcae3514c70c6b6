"""Finding rules. A built-in module, an entry point and a file named on the command line are read the same way."""

import os
import sys
from collections.abc import Iterator, Sequence
from functools import cache
from glob import escape, glob
from importlib import import_module
from inspect import isabstract
from pathlib import Path
from pkgutil import iter_modules
from types import ModuleType

import claude_lint.rules
from claude_lint.errors import LintError
from claude_lint.rule import Rule

ENTRY_POINT_GROUP = "claude_lint.rules"


@cache
def built_in_rules() -> tuple[Rule, ...]:
    rules = (
        rule for family in _modules_in(claude_lint.rules) for each in _modules_in(family) for rule in _rules_in(each)
    )
    return tuple(sorted(rules, key=lambda rule: rule.code))


def load_rules(plugin_files: Sequence[str] = ()) -> list[Rule]:
    rules = [*built_in_rules(), *_installed_rules(), *(rule for path in plugin_files for rule in _file_rules(path))]
    taken: set[str] = set()
    for rule in rules:
        if clash := taken & {rule.name, rule.code}:
            raise LintError(f"the rule in {type(rule).__module__} takes `{clash.pop()}`, which another rule has")
        taken |= {rule.name, rule.code}
    return rules


def _modules_in(package: ModuleType) -> Iterator[ModuleType]:
    return (import_module(f"{package.__name__}.{found.name}") for found in iter_modules(package.__path__))


def _rules_in(found: ModuleType | type[Rule]) -> list[Rule]:
    if isinstance(found, ModuleType):
        own = (item for item in vars(found).values() if isinstance(item, type) and item.__module__ == found.__name__)
        classes = [item for item in own if issubclass(item, Rule) and not isabstract(item)]
    else:
        classes = [found]
    if not classes or not all(
        issubclass(item, Rule) and hasattr(item, "name") and hasattr(item, "code") for item in classes
    ):
        raise TypeError("it must hold a subclass of Rule with a `name`, a `code` and a `check` method")
    return [rule_class() for rule_class in classes]


def has_rule_plugins() -> bool:
    """A quick look, because importing `importlib.metadata` would take a tenth of a run."""
    files = (file for folder in sys.path for file in glob(os.path.join(escape(folder), "*-info", "entry_points.txt")))
    return any(f"[{ENTRY_POINT_GROUP}]".encode() in Path(file).read_bytes() for file in files)


def _installed_rules() -> Iterator[Rule]:
    if not has_rule_plugins():
        return
    from importlib.metadata import entry_points

    for entry_point in entry_points(group=ENTRY_POINT_GROUP):
        try:
            yield from _rules_in(entry_point.load())
        except Exception as error:
            raise LintError(f"the plugin `{entry_point.value}` did not load: {error}; fix or uninstall it") from error


def _file_rules(path: str) -> list[Rule]:
    from importlib.machinery import SourceFileLoader

    module = ModuleType(f"claude_lint_plugin_{os.path.splitext(os.path.basename(path))[0]}")
    module.__file__ = path
    sys.modules[module.__name__] = module
    try:
        SourceFileLoader(module.__name__, path).exec_module(module)
        return _rules_in(module)
    except Exception as error:
        raise LintError(f"the plugin {path} did not load: {error}") from error
