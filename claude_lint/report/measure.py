"""What `measure` is about to start, and what it found."""

import shlex
from collections.abc import Iterator

from claude_lint.measure.hooks import name_of
from claude_lint.measure.run import HookMeasuring, Measured, Measurement, ServerMeasuring
from claude_lint.measure.secrets import shown
from claude_lint.report.json import VERSION, dump
from claude_lint.report.places import local_path
from claude_lint.report.summary import change_sentence
from claude_lint.report.terminal import Line
from claude_lint.wording import plural, shortened

_MAX_NAME_CHARS = 70


def intentions(run: ServerMeasuring | HookMeasuring) -> Iterator[str]:
    """Variables and headers are named, since they decide what runs and what leaves the machine. No value is."""
    if isinstance(run, HookMeasuring):
        yield f"To measure {plural(len(run.pending), 'hook')}, claude-lint will run this once in your environment:"
        for hook in run.pending:
            yield f"  {name_of(hook)}"
            yield from _names("sets", dict(hook.invocation.env))
        return
    yield f"To measure {plural(len(run.pending), 'MCP server')}, claude-lint will do this in your environment:"
    for launch in run.pending:
        server, words = launch.server, shown(launch.server.target)
        is_local = server.transport == "stdio"
        yield f"  {server.name}: run {shlex.join(words)}" if is_local else f"  {server.name}: connect to {words[0]}"
        yield from _names("sets", launch.around.settings | launch.env if is_local else {})
        yield from _names("sends the headers", launch.headers)
        yield from _names("fills in", launch.taken)


def _names(label: str, values: dict[str, str]) -> list[str]:
    return [f"    {label} {', '.join(values)}"] if values else []


def render_text(measurement: Measurement) -> Iterator[Line]:
    subject, results = measurement.subject, measurement.results
    if not results:
        return
    names = [shortened(each.name, _MAX_NAME_CHARS) for each in results]
    width = max(map(len, names))
    yield [(f"{'tokens':>7}  {subject}", "dim")]
    for name, each in zip(names, results, strict=True):
        amount = "unknown" if each.tokens is None else f"{each.tokens:,}"
        yield [(f"{amount:>7}  {name:<{width}}  ", ""), (_remark(each), "yellow" if each.failure else "dim")]
    yield []
    yield [(change_sentence(measurement.before.fixed_tokens, measurement.after.fixed_tokens), "bold")]
    if measurement.shared_file:
        path = local_path(measurement.after.tree, measurement.shared_file)
        yield [(f"Wrote {path}. Commit it, and `cost`, `diff` and budgets count these {subject}s for everyone.", "")]
    if any(each.is_personal and not each.failure for each in results):
        yield [(f"Personal {subject}s are recorded in your cache, and count only with --user.", "")]


def _remark(measured: Measured) -> str:
    if measured.failure:
        return f"not measured: {measured.failure}" + (". Its old record stays" if measured.keeps_old_record else "")
    remark = "" if measured.tools is None else plural(measured.tools, "tool")
    if measured.withheld:
        remark += f"; {plural(measured.withheld, 'text')} that could be secret recorded by size alone"
    return remark


def render_json(measurement: Measurement) -> str:
    subject, after = measurement.subject, measurement.after
    results = [
        {
            "name": each.name,
            "path": local_path(after.tree, each.path),
            "personal": each.is_personal,
            **({"tools": each.tools} if subject == "server" else {}),
            "tokens": each.tokens,
            "failure": each.failure or None,
        }
        for each in measurement.results
    ]
    return dump({"version": VERSION, f"{subject}s": results, "fixed_tokens": after.fixed_tokens})
