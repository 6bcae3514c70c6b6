"""What `--diff` shows: each change with its saving and reason, then a unified diff."""

import os
from collections.abc import Iterable, Iterator, Sequence
from difflib import unified_diff

from claude_lint.engine.check import Result
from claude_lint.regexes import deferred
from claude_lint.report.places import local_path
from claude_lint.report.terminal import printable
from claude_lint.tree import Tree
from claude_lint.tree.memory import Texts

_LINES = deferred(r"[^\n]*\n|[^\n]+")


def render(results: Sequence[Result], *, is_for_terminal: bool) -> str:
    lines: list[str] = []
    patched: set[str] = set()  # where one project lies inside another, both can fix the same file
    for repair in (result.repair for result in results if result.repair):
        tree = repair.before.tree
        texts = {path: text for path, text in repair.texts.items() if tree.absolute(path) not in patched}
        patched.update(map(tree.absolute, texts))
        for finding, fix in repair.applied if texts else ():
            saving = f" ({-finding.tokens_saved:+,} tokens on every request)" if finding.tokens_saved else ""
            lines += comments([f"{local_path(tree, finding.path)}: {fix.title}{saving}"])
            lines += comments([f"  {finding.message}"])
        lines += differences(tree, texts)
    return joined(lines, is_for_terminal=is_for_terminal)


def joined(lines: Iterable[str], *, is_for_terminal: bool) -> str:
    """Into a file or pipe it is exact, so that `git apply` takes it."""
    return "".join(printable(line.rstrip("\r\n").expandtabs()) + "\n" if is_for_terminal else line for line in lines)


def comments(texts: Iterable[str]) -> list[str]:
    return [printable(f"# {text}") + "\n" for text in texts]


def differences(tree: Tree, texts: Texts) -> Iterator[str]:
    # Inside a repository git takes paths from its root, wherever it is run.
    is_inside = f"{os.getcwd().replace(os.sep, '/')}/".startswith(f"{tree.root}/")
    for path, text in sorted(texts.items()):
        name = printable(path if is_inside else local_path(tree, path))
        old = tree.source(path).text if tree.is_file(path) else None
        if old == text:
            continue
        yield f"diff --git a/{name} b/{name}\n"
        yield from ["new file mode 100644\n"] if old is None else ["deleted file mode 100644\n"] if text is None else []
        before, after = "/dev/null" if old is None else f"a/{name}", "/dev/null" if text is None else f"b/{name}"
        for line in unified_diff(_LINES.findall(old or ""), _LINES.findall(text or ""), before, after):
            yield from [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]
