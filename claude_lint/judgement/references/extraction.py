"""The paths, commands and names that a Markdown body holds. Nothing here knows what exists, or what is in a fence."""

import re
from collections.abc import Iterator

from claude_lint.judgement.references.drawings import drawn_paths
from claude_lint.judgement.references.reference import Form, Reference
from claude_lint.regexes import deferred

_LINE_WITH_SLASH = deferred(r"/[^\n]*+")
# What touches a path on either side tells an address, an import, a variable or a pattern from a plain name.
_PATH = deferred(
    r"(?<![\w./@~$*{}<>)\]\\%:+#-])(?P<root>[@/]|\$\{?CLAUDE_(?:PROJECT|SKILL)_DIR\}?/)?"
    r"(?P<path>[\w.-]++(?:/[\w.@+-]*+)++)(?![*{<\[$~\\])",
    re.ASCII,
)
_RUNNER = deferred(r"\b(?:(?:ba|z)?sh|source|python3?|node|tsx|bun|ruby|php|run|\w*test|jest|rspec)(?: --?\w*+)*+ \Z")
_SCRIPT = deferred(r"\./.*\.(?:sh|py|ps1|rb)")
_COMMAND_START = deferred(r"(?:^|[`$&;|]) *+\Z")
_FILE_NAME = deferred(r"(?:`|\]\()(\.?\w[\w./-]{0,200}\.[a-z]{1,6})(?::[\d,-]+)?(?=[`#)])")
_RUN_FILE = deferred(r"(?:(?:ba)?sh|python3?|node) (\w[\w-]*+\.[a-z]{2,3})(?![\w./])", re.ASCII)
_TASK = deferred(
    r"(?:^[ \t]*+(?:[$>] )?|&& |`)(?:(?P<tool>make|just)|p?npm run|(?P<loose>pnpm|yarn(?: run)?|bun run)) ++"
    r"(?P<name>[A-Za-z][\w:.-]*+)(?=[ \t\r`]|$)(?P<rest>[^\n#&|`]*+)",
    re.MULTILINE,
)
# After some commands, a name may as well be a subcommand, a package's program or a file.
_PLAINLY_A_SCRIPT = deferred(r".*:.*|build|dev|lint|test|format|check|type-?check|check-types")
_SENTENCE = deferred(r"(?:sure|it|the|an?|changes?)\s|[a-z]++(?: [a-z]++){2}")
_ELSEWHERE = deferred(r"(?:^| )(?:-[Cf]\b|--(?:directory|file|justfile|prefix|cwd|dir|if-present))")
_NAME = deferred(
    r"[ `*\"|(](?:/(?P<typed>[a-z][\w:-]*+)(?![/.]\w)"
    r"|@?(?P<called>[a-z][\w:-]*+)(?=[`*\"]*+ (?:skill|(?:sub-?)?agent)\b)"
    r"|(?<!\w )@?(?P<name>[a-z][a-z\d]*+(?:[:-][a-z\d]++)++)(?=[`*\")]| ++[|—–-]))",
    re.ASCII,
)
_BUNDLED = deferred(r"\$\{CLAUDE_PLUGIN_ROOT\}\"?/([\w./-]*\w\.\w++)(?![\w/*{<\[$-])", re.ASCII)
_SERVER = deferred(r"mcp__([A-Za-z0-9][\w-]*?)__")


def references_in(body: str) -> Iterator[Reference]:
    drawn = {each.start: each for each in drawn_paths(body)}
    yield from drawn.values()
    yield from (each for each in _paths(body) if each.start not in drawn)
    # Only quotes tell where a bare name begins, or a path in a script without spaces.
    quoted = (match for match in _FILE_NAME.finditer(body) if "/" not in match[1] or not match[1].isascii())
    yield from (Reference(match[1], *match.span(1), Form.QUOTED) for match in quoted)
    yield from (
        Reference(match[1].rstrip("."), *match.span(), Form.RUN, "bundled") for match in _BUNDLED.finditer(body)
    )
    yield from (Reference(match[1], *match.span(1), Form.RUN) for match in _RUN_FILE.finditer(body))
    yield from (Reference(match[1], *match.span(1), Form.RUN, "server") for match in _SERVER.finditer(body))
    yield from _tasks(body)
    for match in _NAME.finditer(body):
        group = match.lastgroup or ""
        start, kind = match.start(group) - (group == "typed"), "name" if group == "name" else "skill"
        yield Reference(match[group], start, match.end(), Form.QUOTED, kind)


def _paths(body: str) -> Iterator[Reference]:
    for line in _LINE_WITH_SLASH.finditer(body):
        line_start = body.rfind("\n", 0, line.start()) + 1
        for match in _PATH.finditer(body, line_start, line.end()):
            path, start = match["path"].rstrip("."), match.start()
            before = body[max(line_start, start - 40) : start]
            if body.startswith(("](", "`]("), match.end()):
                continue  # a link's target is what counts
            if _RUNNER.search(before) or (_SCRIPT.fullmatch(path) and _COMMAND_START.search(before)):
                form = Form.RUN
            elif before.endswith(("`", "](")) and body.startswith(("`", ")", ":", "#"), match.end()):
                form = Form.QUOTED
            else:
                form = Form.PROSE
            yield Reference(f"/{path}" if match["root"] else path, start, match.start("path") + len(path), form)


def _tasks(body: str) -> Iterator[Reference]:
    for match in _TASK.finditer(body):
        if match["tool"] and _SENTENCE.match(body, match.start("name")):
            continue
        if not _ELSEWHERE.search(match["rest"]) and (not match["loose"] or _PLAINLY_A_SCRIPT.fullmatch(match["name"])):
            yield Reference(match["name"], *match.span("name"), Form.RUN, match["tool"] or "script")
