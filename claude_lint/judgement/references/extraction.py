"""The paths, commands and names that a Markdown body holds. Nothing here knows what exists, or what is in a fence."""

import re
from collections.abc import Iterator
from itertools import chain

from claude_lint.judgement.references.drawings import drawn_paths
from claude_lint.judgement.references.reference import Form, Reference
from claude_lint.regexes import deferred

_SCRIPTS = (".sh", ".py", ".ps1", ".rb")
# Every body is searched with all of these, so each starts with a rare character, and looks back only from a match.
_LINE_WITH_SLASH = deferred(r"/[^\n]*+")
# What touches a path on either side tells an address, an import, a variable or a pattern from a plain name.
_PATH = deferred(
    r"(?<![\w./@~$*{}<>)\]\\%:+#-])(?P<root>[@/]|\$\{?CLAUDE_(?:PROJECT|SKILL)_DIR\}?/)?"
    r"(?P<path>[\w.-]++(?:/[\w.@+-]*+)++)(?![*{<\[$~\\])",
    re.ASCII,
)
_RUNNER = deferred(r"\b(?:(?:ba|z)?sh|source|python3?|node|tsx|bun|ruby|php|run|\w*test|jest|rspec)(?: --?\w*+)*+ \Z")
_COMMAND_START = deferred(r"(?:^|[`$>&;]) *+\Z")
_FILE_NAME = deferred(r"[`(](?<![^\]]\()(\.?\w[\w./-]{0,200}\.[a-z]{1,6})(?::[\d,-]+)?(?=[`#)])")
_SCRIPT_END = deferred(r"\.(?:py|sh|m?js)(?![\w./])")
_TASK = deferred(
    r"(make|just|npm run|pnpm run|pnpm|yarn run|yarn|bun run) ++(?P<name>[A-Za-z][\w:.-]*+)"
    r"(?![^\s`])(?=(?P<rest>[^\n#&|`]*+))"
)
# After some commands, a name may as well be a subcommand, a package's program or a file.
_PLAINLY_A_SCRIPT = deferred(r".*:.*|build|dev|lint|test|format|check|type-?check|check-types")
_SENTENCE = deferred(r"(?:sure|it|the|an?|changes?)\s|[a-z]++(?: [a-z]++){2}")
_ELSEWHERE = deferred(r"(?:^| )(?:-[Cf]\b|--(?:directory|file|justfile|prefix|cwd|dir|if-present))")
_TYPED = deferred(r"/(?<=[ `*\"|(]/)([a-z][\w:-]*+)(?![/.]\w)", re.ASCII)
_CALLED = deferred(r"(?:skill|agent)\b")
_NAME_BEFORE = deferred(r"[ `*\"@]([a-z][\w:-]*+)[`*\"]*+ (?:sub-?)?\Z", re.ASCII)
_LISTED = deferred(r"[`*\"|(] ?@?([a-z][a-z\d]*+(?:[:-][a-z\d]++)++)(?=[`*\")]| ++\|)")
_BUNDLED = deferred(r"\$\{CLAUDE_PLUGIN_ROOT\}\"?/([\w./-]*\w\.\w++)(?![\w/*{<\[$-])", re.ASCII)
_SERVER = deferred(r"mcp__([A-Za-z0-9][\w-]*?)__")


def references_in(body: str) -> Iterator[Reference]:
    drawn = {each.start: each for each in drawn_paths(body)}
    yield from drawn.values()
    yield from (each for each in chain(_paths(body), _file_names(body)) if each.start not in drawn)
    yield from (Reference(match[1], *match.span(), Form.RUN, "bundled") for match in _BUNDLED.finditer(body))
    yield from (Reference(match[1], *match.span(1), Form.RUN, "server") for match in _SERVER.finditer(body))
    yield from _tasks(body)
    yield from (Reference(match[1], *match.span(), Form.QUOTED, "skill") for match in _TYPED.finditer(body))
    before = (_NAME_BEFORE.search(body, max(0, word.start() - 60), word.start()) for word in _CALLED.finditer(body))
    names = {match.span(1): "name" for match in _LISTED.finditer(body)} | {m.span(1): "skill" for m in before if m}
    yield from (Reference(body[start:end], start, end, Form.QUOTED, kind) for (start, end), kind in names.items())


def _paths(body: str) -> Iterator[Reference]:
    for line in _LINE_WITH_SLASH.finditer(body):
        for match in _PATH.finditer(body, body.rfind("\n", 0, line.start()) + 1, line.end()):
            path, start = match["path"].rstrip("."), match.start()
            if body.startswith(("](", "`]("), match.end()):
                continue  # a link's target is what counts
            before = _before(body, start)
            is_script = path.startswith("./") and path.endswith(_SCRIPTS) and _COMMAND_START.search(before)
            if is_script or ("." in path and before.endswith(" ") and _RUNNER.search(before)):
                form = Form.RUN
            elif before.endswith(("`", "](")) and body.startswith(("`", ")", ":", "#"), match.end()):
                form = Form.QUOTED
            else:
                form = Form.PROSE
            yield Reference(f"/{path}" if match["root"] else path, start, match.start("path") + len(path), form)


def _file_names(body: str) -> Iterator[Reference]:
    """Only quotes or a command tell where a bare name begins, or a path in a language without spaces."""
    for match in _FILE_NAME.finditer(body):
        if ("/" not in match[1] or not match[1].isascii()) and not body.startswith("`](", match.end()):
            yield Reference(match[1], *match.span(1), Form.QUOTED)
    for match in _SCRIPT_END.finditer(body):
        command, space, name = _before(body, match.end()).rpartition(" ")
        if "/" not in name and _RUNNER.search(command + space):
            yield Reference(name, match.end() - len(name), match.end(), Form.RUN)


def _tasks(body: str) -> Iterator[Reference]:
    for match in _TASK.finditer(body):
        tool = match[1] if match[1] in ("make", "just") else "script"
        if not _COMMAND_START.search(_before(body, match.start())) or _ELSEWHERE.search(match["rest"]):
            continue
        is_sentence = tool != "script" and _SENTENCE.match(body, match.start("name"))
        is_vague = tool == "script" and "npm run" not in match[1] and not _PLAINLY_A_SCRIPT.fullmatch(match["name"])
        if not (is_sentence or is_vague):
            yield Reference(match["name"], *match.span("name"), Form.RUN, tool)


def _before(body: str, offset: int) -> str:
    return body[max(0, offset - 60) : offset].rpartition("\n")[2]
