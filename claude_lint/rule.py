"""The interface that every rule implements, built in or not."""

import json
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterable, Mapping, Sequence
from inspect import cleandoc
from typing import ClassVar, NamedTuple

from claude_lint.config import Config
from claude_lint.finding import Problem, Severity
from claude_lint.ledger import Ledger, Survey
from claude_lint.project import Project
from claude_lint.project.suppressions import Suppression
from claude_lint.tree.memory import Content

Example = Mapping[str, Content]
"""A small project: each file's content by its path."""


class Context(NamedTuple):
    """What a rule may look at. Everything in it is already read and parsed."""

    ledger: Ledger
    config: Config
    thresholds: Mapping[str, int]
    """The rules' defaults, with the user's changes."""
    survey: Survey
    """The folder as a whole. A rule runs once for its project, and once for each plugin that it offers."""
    idle_suppressions: Sequence[tuple[Suppression, str, bool]] = ()
    """For a rule that runs last: each suppression that hid nothing, the name in it, and whether that is a rule."""

    @property
    def project(self) -> Project:
        return self.ledger.project


class Summary(NamedTuple):
    """A habit with words of its own, for the one finding that lists all of its places."""

    message: str
    """It may hold `{count}`, `{subjects}` and `{tokens}`."""
    help: str


class Rule(ABC):
    """A subclass's docstring is its page: a one-line summary, then Markdown on why it matters and what to do."""

    name: ClassVar[str]
    code: ClassVar[str]
    severity: ClassVar[Severity] = Severity.WARNING
    is_silent_failure: ClassVar[bool] = False
    """Its findings are configuration that does not do what it says. No fix may add one."""
    is_project_wide: ClassVar[bool] = False
    """Its findings are about the whole project, so no choice of files hides them."""
    offers_moves: ClassVar[bool] = False
    """`claude-lint slim` is the answer to its findings."""
    is_acceptable: ClassVar[bool] = True
    """A baseline may hide its findings."""
    holds_budget: ClassVar[bool] = False
    """`--budget` runs it, whatever is selected."""
    merges_by_advice: ClassVar[bool] = False
    """The same advice means the same cause, so a report shows such findings as one."""
    runs_last: ClassVar[bool] = False
    thresholds: ClassVar[Mapping[str, int]] = {}
    invalid: ClassVar[Sequence[Example]] = ()
    """Projects that it must report. They are its tests, and the first is shown on its page."""
    valid: ClassVar[Sequence[Example]] = ()
    """Projects about which it must say nothing."""

    @abstractmethod
    def check(self, context: Context) -> Iterable[Problem]: ...

    def habit_of(self, problem: Problem) -> Hashable:
        """What problems with one cause have in common, such as a `Summary`, or None for one that stands alone."""
        return problem.help if self.merges_by_advice else None

    @property
    def explanation(self) -> str:
        return cleandoc(self.__doc__ or self.name)

    @property
    def summary(self) -> str:
        return self.explanation.partition("\n")[0]


def selects(selector: str, name: str, code: str) -> bool:
    """A selector is a rule's name, its code, the start of codes, or ALL."""
    return selector in ("ALL", name) or (selector.isupper() and code.startswith(selector))


def hook_settings(event: str, command: str, *, matcher: str = "", condition: str = "") -> dict[str, str]:
    """The settings file for an example with one hook."""
    handler = {"type": "command", "command": command} | ({"if": condition} if condition else {})
    group = {"matcher": matcher, "hooks": [handler]} if matcher else {"hooks": [handler]}
    return {".claude/settings.json": f'{{"hooks": {{"{event}": [\n  {json.dumps(group)}\n]}}}}\n'}
