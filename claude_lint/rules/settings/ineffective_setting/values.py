"""Values that are read another way than they were meant."""

import posixpath
import re
from collections.abc import Iterator

from claude_lint.client import settings as client
from claude_lint.client import variables
from claude_lint.client.extensions import BUILT_IN_STYLES
from claude_lint.client.memory import AGENTS_FILES, CLAUDE_FILES
from claude_lint.finding import Edit, Fix, Problem, Related, Severity
from claude_lint.project import Project
from claude_lint.project.edits import replace_string
from claude_lint.project.origin import Scope
from claude_lint.project.settings import SettingsFile, read_compact_variable
from claude_lint.regexes import deferred
from claude_lint.syntax.node import Node
from claude_lint.syntax.patterns import is_excluded
from claude_lint.tree import Tree
from claude_lint.wording import listed, near_miss, quoted

_WITH_UNIT = deferred(r"(\d{1,4}(?:\.\d{1,3})?) ?([km])", re.IGNORECASE)
_VARIABLE = deferred(r"(?<![\w$\\])\$(?:\{[A-Za-z_][^}]*\}|[A-Z_]{2}[A-Z0-9_]*\b|\(\w)")
_WORKTREES = (".claude/worktrees", ".worktrees")


def problems(project: Project, file: SettingsFile) -> Iterator[Problem]:
    yield from _milliseconds(file)
    if file.layer is not Scope.PLUGIN:
        yield from _unexpanded(file.root)
        yield from _excludes(project, file.root)
        yield from _compact_window(file.root)
        yield from _names(project, file.root)


def _corrected(node: Node, message: str, meant: str, *, is_safe: bool = False) -> Problem:
    advice = f"write `{meant}`"
    return Problem(node.span, message, advice, fix=Fix(advice, replace_string(node.span, meant), is_safe))


def _milliseconds(file: SettingsFile) -> Iterator[Problem]:
    timeouts = (hook.handler.get("timeout") for hook in file.hooks.hooks)
    # Whoever means a long time writes whole minutes, as in 1800 or 3600. Milliseconds come in 500s.
    suspects = {node.span: n for node in timeouts if (n := node.number or 0) >= 1_000 and n % 500 == 0}
    if suspects:
        (first, seconds), *others = suspects.items()
        edits = tuple(Edit(span, f"{number / 1_000:g}") for span, number in suspects.items())
        yield Problem(
            first,
            f"`timeout` is in seconds, so a hook that hangs gets {seconds / 60:,.0f} minutes",
            f"if milliseconds were meant, write `{edits[0].text}`",
            fix=Fix("give the timeouts in seconds", edits),
            related=tuple(Related(span, "in seconds too") for span, _ in others),
            subject="timeout",
        )


def _unexpanded(root: Node) -> Iterator[Problem]:
    """It points at names alone, since a value may be a secret."""
    if names := {name: node.anchor for name, node in root.get("env").members.items() if _VARIABLE.search(node.string)}:
        first, *others = names.values()
        yield Problem(
            first,
            f"values under `env` are not expanded, so the `$` stays as written in {listed([*map(quoted, names)])}",
            "write the value in full, or export it in the shell, or from a SessionStart hook to `$CLAUDE_ENV_FILE`",
            related=tuple(Related(span, "not expanded either") for span in others),
        )


def _excludes(project: Project, root: Node) -> Iterator[Problem]:
    patterns = [node for node in root.get("claudeMdExcludes").items if node.string]
    for node in patterns:
        if not re.match(r"\*\*|[/!{]|[A-Za-z]:", node.string):
            message = f"{quoted(node.string)} excludes nothing, because it is matched against absolute paths"
            meant = "**/" + node.string.removeprefix("./").removeprefix("~/")
            yield _corrected(node, message, meant + "**" if meant.endswith("/") else meant)
        elif node.string.endswith("/"):
            yield _corrected(node, f"{quoted(node.string)} excludes nothing: a folder needs `/**`", node.string + "**")
    if found := [node for node in patterns if _empties_worktrees(project.tree, node.string)]:
        message = f"{quoted(found[0].string)} takes the instructions away from a session that starts in a worktree"
        advice = "remove the patterns for worktrees: no second copy loads from under `.claude/worktrees`"
        yield Problem(found[0].span, message, advice)


def _empties_worktrees(tree: Tree, pattern: str) -> bool:
    """The folder of a checkout that is itself a worktree would match, so the paths are made up."""
    own = filter(tree.is_file, (*CLAUDE_FILES, *AGENTS_FILES, *tree.walk(".claude/rules")))
    kept = (path for path in own if not is_excluded(f"/main/{path}", [pattern]))
    return any(is_excluded(f"/main/{folder}/name/{path}", [pattern]) for path in kept for folder in _WORKTREES)


def _compact_window(root: Node) -> Iterator[Problem]:
    low, high = client.AUTO_COMPACT_MIN, client.AUTO_COMPACT_MAX
    advice = f"write a number from {low} to {high}, in digits alone"
    variable = root.get("env", variables.AUTO_COMPACT_WINDOW)
    reading = read_compact_variable(variable.as_text)
    if variable.as_text and not (reading and low <= reading[0] <= high):
        read_as = "is read as {:,}, then moved to {:,}".format(*reading) if reading else "is ignored"
        message = f"{quoted(variable.as_text)} {read_as}"
        unit = _WITH_UNIT.fullmatch(variable.as_text.strip())
        meant = int(float(unit[1]) * (1_000 if unit[2] in "kK" else 1_000_000)) if unit else 0
        if low <= meant <= high:
            yield _corrected(variable, message, str(meant), is_safe=True)
        else:
            yield Problem(variable.span, message, advice)
    setting = root.get("autoCompactWindow")
    if setting.value is not None and not low <= (setting.number or 0) <= high:
        yield Problem(setting.span, "`autoCompactWindow` is out of range or not a number, so it is ignored", advice)


def _names(project: Project, root: Node) -> Iterator[Problem]:
    style, names = root.get("outputStyle"), [*(style.name for style in project.styles), *BUILT_IN_STYLES[1:]]
    is_known = style.string in names or style.string.lower() in map(str.lower, BUILT_IN_STYLES)
    if style.string and not is_known and ":" not in style.string:
        message = f"no output style is named {quoted(style.string)}, so none is applied"
        by_file = {posixpath.basename(own.path).removesuffix(".md"): own.name for own in project.styles}
        if meant := by_file.get(style.string) or near_miss(style.string, names):
            yield _corrected(style, message, meant)
        else:
            advice = "add it under `.claude/output-styles`, unless everyone has it in their home directory"
            yield Problem(style.span, message, advice, severity=Severity.NOTE)
    folders = {skill.alias: skill.name for skill in project.skills if skill.alias}
    for key, node in root.get("skillOverrides").members.items():
        if key in folders and all(skill.name != key for skill in project.skills):
            message = f"overrides go by a skill's folder, not its `name`, so {quoted(key)} has no effect"
            yield _corrected(node._replace(span=node.anchor), message, folders[key])
