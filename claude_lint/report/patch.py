"""What `--diff` shows: each fix with its saving and reason, then a unified diff."""

from collections.abc import Iterator, Sequence
from difflib import unified_diff

from claude_lint.engine.check import Result
from claude_lint.regexes import deferred
from claude_lint.report.places import local_path
from claude_lint.report.terminal import printable

_LINES = deferred(r"[^\n]*\n|[^\n]+")


def render(results: Sequence[Result], *, is_for_terminal: bool) -> str:
    """Into a file or pipe it is exact, so that `git apply` takes it."""
    lines = [line for result in results for line in _lines(result)]
    return "".join(printable(line.rstrip("\r\n").expandtabs()) + "\n" if is_for_terminal else line for line in lines)


def _lines(result: Result) -> Iterator[str]:
    if not (repair := result.repair):
        return
    tree = repair.before.tree
    for finding, fix in repair.applied:
        saving = f" ({-finding.tokens_saved:+,} tokens on every request)" if finding.tokens_saved else ""
        yield printable(f"# {local_path(tree, finding.path)}: {fix.title}{saving}") + "\n"
        yield from (printable(f"#   {reason}") + "\n" for reason in (finding.message, *fix.steps))
    for path, text in sorted(repair.texts.items()):
        name, exists = printable(local_path(tree, path)), tree.is_file(path)
        old = _LINES.findall(tree.source(path).text) if exists else []
        for line in unified_diff(old, _LINES.findall(text), f"a/{name}" if exists else "/dev/null", f"b/{name}"):
            yield from [line] if line.endswith("\n") else [f"{line}\n", "\\ No newline at end of file\n"]
