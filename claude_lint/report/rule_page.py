"""A rule's page, from its own docstring and examples."""

from collections.abc import Sequence
from itertools import groupby

from claude_lint.rule import Example, Rule
from claude_lint.tree.memory import Content, Executable, Link

_MAX_LINES = 12
_MAX_LINE_CHARS = 150


def page_of(rule: Rule, heading: str = "#") -> str:
    thresholds = "".join(f" Threshold: `{key} = {value}`." for key, value in rule.thresholds.items())
    parts = [f"{heading} {rule.name}", f"Code `{rule.code}`, usually {_article(rule)}.{thresholds}", rule.explanation]
    for title, examples in (("Reported", rule.invalid), ("Not reported", rule.valid)):
        parts += [f"{title}:", _shown(examples[0])] if examples else []
    return "\n\n".join(parts) + "\n"


def index_of(rules: Sequence[Rule]) -> str:
    width = max(len(rule.name) for rule in rules)
    return "".join(f"{rule.code}  {rule.name:<{width}}  {rule.severity:<7}  {rule.summary}\n" for rule in rules)


def _article(rule: Rule) -> str:
    return f"{'an' if rule.severity == 'error' else 'a'} {rule.severity}"


def _shown(example: Example) -> str:
    files = (f"── {path}\n{_abridged(content)}".rstrip() for path, content in example.items())
    return "```text\n" + "\n".join(files) + "\n```"


def _abridged(content: Content) -> str:
    if isinstance(content, Link):
        return f"(a link to {content.target})"
    text = content.text if isinstance(content, Executable) else content
    lines = []
    for line, run in groupby((text if isinstance(text, str) else text.decode(errors="replace")).splitlines()):
        count = len(list(run))
        lines.append(line[:_MAX_LINE_CHARS] + ("…" if len(line) > _MAX_LINE_CHARS else ""))
        lines += [f"(and {count - 1} more like it)"] if count > 1 else []
    return "\n".join(lines if len(lines) <= _MAX_LINES else [*lines[:3], f"(and {len(lines) - 3} more lines)"])
