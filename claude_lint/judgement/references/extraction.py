"""The paths that a Markdown body holds. Nothing here knows what exists, or what is in a fence."""

import re
from collections.abc import Iterator

from claude_lint.judgement.references.drawings import drawn_paths
from claude_lint.judgement.references.reference import Form, Reference, Scene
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
COMMAND_START = deferred(r"(?:^|[`$>&;]) *+\Z")
_FILE_NAME = deferred(r"[`(](?<![^\]]\()(\.?\w[\w./-]{0,200}\.[a-z]{1,6})(?::[\d,-]+)?(?=[`#)])")
_SCRIPT_END = deferred(r"\.(?:py|sh|m?js)(?![\w./])")


def paths_in(scene: Scene) -> Iterator[Reference]:
    """Most paths exist, so those in the text come as prose: `with_form` looks closer at the others."""
    body = scene.body
    drawn = {each.start: each for each in drawn_paths(body)} if scene.is_memory else {}
    yield from drawn.values()
    for line in _LINE_WITH_SLASH.finditer(body):
        margin = body.rfind("\n", 0, line.start()) + 1
        for match in _PATH.finditer(body, max(margin, body.rfind(" ", margin, line.start())), line.end()):
            path, start = match["path"].rstrip("."), match.start()
            if start not in drawn and not body.startswith(("](", "`]("), match.end()):  # a link's target is what counts
                yield Reference(f"/{path}" if match["root"] else path, start, match.start("path") + len(path))
    # Only quotes or a command tell where a bare name begins, or a path in a language without spaces.
    for match in _FILE_NAME.finditer(body) if scene.is_memory else ():
        is_new = ("/" not in match[1] or not match[1].isascii()) and match.start(1) not in drawn
        if is_new and not body.startswith("`](", match.end()):
            yield Reference(match[1], *match.span(1), Form.QUOTED)
    for match in _SCRIPT_END.finditer(body):
        command, space, name = line_before(body, match.end()).rpartition(" ")
        if "/" not in name and _RUNNER.search(command + space):
            yield Reference(name, match.end() - len(name), match.end(), Form.RUN)


def with_form(body: str, path: Reference) -> Reference:
    if path.form is not Form.PROSE:
        return path
    name, before = path.name, line_before(body, path.start)
    is_script = name.startswith("./") and name.endswith(_SCRIPTS) and COMMAND_START.search(before)
    if is_script or ("." in name and before.endswith(" ") and _RUNNER.search(before)):
        return path._replace(form=Form.RUN)
    is_quoted = before.endswith(("`", "](")) and body.startswith(("`", ")", ":", "#"), path.end)
    return path._replace(form=Form.QUOTED) if is_quoted else path


def line_before(body: str, offset: int) -> str:
    return body[max(0, offset - 60) : offset].rpartition("\n")[2]


def occurrences(word: str, body: str) -> Iterator[int]:
    start = -1
    while (start := body.find(word, start + 1)) >= 0:
        yield start
