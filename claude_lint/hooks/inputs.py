"""Variables, arguments and fields that a script takes for the hook's input, and that Claude Code never supplies."""

import re

from claude_lint.client.hook_protocol import EVENT_FIELDS, FILE_TOOLS, PLUGIN_ROOT, SET_FOR_HOOKS
from claude_lint.hooks.injection import MissingInput
from claude_lint.hooks.trace import Trace
from claude_lint.regexes import deferred

Field = tuple[str, ...]
"""The keys that lead to a value in the input."""

MAX_GUESSES = 8
FILE_PATH: Field = ("tool_input", "file_path")
# Names in lower case, without underscores. A name that is not here may be the user's own, or new.
GUESSES: dict[Field, re.Pattern[str]] = {
    FILE_PATH: deferred(r"(?:tool(?:input|args?|params?)?|edited|changed|modified|target)?(?:file(?:path)?|path)s?"),
    ("tool_input", "command"): deferred(r"(?:tool(?:input|args?|params?)?|bash)?(?:command|cmd)"),
    ("tool_input",): deferred(r"tool(?:input|arg|param|call)\w*|(?:hook)?input|args|arguments|params|parameters"),
    ("tool_name",): deferred(r"tool(?:name)?"),
    ("tool_response",): deferred(r"(?:tool)?(?:output|result|response)|(?:tool)?(?:stdout|stderr|exitcode)"),
    ("prompt",): deferred(r"(?:user)?(?:prompt|message|input)(?:text)?"),
    ("agent_type",): deferred(r"(?:sub)?agentname|subagenttype"),
}
PLAIN_VARIABLE = deferred(r"(?i)(?:tool|user)_\w+|file(?:_?paths?)?|(?:edited|changed|modified)_files?|prompt")
WHOLE_INPUT = deferred(r"(?:hook|event)?(?:input|payload|json)(?:json|data)?")
FOLDER_VARIABLE = deferred(r"""(?:^|[\s"'])\$\{?(\w+)\}?"?/""")
NAMED_LIKE_A_ROOT = deferred(
    r"CLAUDE_\w+|(?:PROJECT|WORKSPACE|PLUGIN|REPO|SKILL)_?(?:DIR|ROOT|PATH|FOLDER)|workspace\w+"
)


def find_missing(trace: Trace) -> tuple[MissingInput, ...]:
    if folder := _missing_folder(trace):
        return (folder,)
    missing: dict[str, MissingInput] = {}
    for asked, place in trace.asked.items():
        meant = _meant(trace, asked)
        if meant is None or _is_a_fallback(trace, asked, meant):
            continue
        name = "an argument" if asked.startswith("argument") else asked
        remedy = f"read `.{'.'.join(meant)}` from the JSON on stdin" if meant else "read the JSON on stdin"
        missing.setdefault(name, MissingInput(name, remedy, FILE_TOOLS if name == ".tool_input.path" else (), place))
    return tuple(missing.values())[:MAX_GUESSES]


def _meant(trace: Trace, asked: str) -> Field | None:
    """The part of the input that a name was a guess at."""
    offered = EVENT_FIELDS.get(trace.invocation.event, ())
    if asked[0] == ".":
        is_guess = asked[1:] not in offered and bool(re.fullmatch(r"\.\w+|\.tool_input\.(?:file[pP]ath|path)", asked))
    else:
        is_guess = asked.startswith(("$CLAUDE_", "argument ")) or bool(PLAIN_VARIABLE.fullmatch(asked[1:]))
    if not is_guess:
        return None
    word = re.split(r"[. $]", asked)[-1].removeprefix("CLAUDE_").replace("_", "").lower()
    guesses = (field for field, pattern in GUESSES.items() if field[0] in offered and pattern.fullmatch(word))
    return next(guesses, () if asked[0] != "." and WHOLE_INPUT.fullmatch(word) else None)


def _is_a_fallback(trace: Trace, asked: str, meant: Field) -> bool:
    """A guess does no harm where the script also looks in the right place."""
    if asked[0] == ".":
        return all(trace.mentions(_as_key(key)) for key in meant)
    if "stdin" not in trace.asked:
        return bool(trace.doubt) and not asked.startswith("$CLAUDE_")
    return not asked.startswith("$CLAUDE_") or trace.mentions(_as_key("|".join((*FILE_PATH, *meant))))


def _as_key(pattern: str) -> str:
    return rf"""["'.{{] ?(?:{pattern})\b"""


def _missing_folder(trace: Trace) -> MissingInput | None:
    invocation = trace.invocation
    line = " ".join([invocation.command, *(invocation.args or ())])
    names = FOLDER_VARIABLE.findall(line)
    for name in names[:MAX_GUESSES]:
        is_unset = f"${name}" in trace.asked or (invocation.args and name == PLUGIN_ROOT and not invocation.plugin_root)
        if (
            is_unset
            and NAMED_LIKE_A_ROOT.fullmatch(name)
            and name not in SET_FOR_HOOKS
            and line.count(name) == names.count(name)
        ):
            meant = PLUGIN_ROOT if invocation.plugin_root else "CLAUDE_PROJECT_DIR"
            return MissingInput(f"${name}", f"start the path at `${{{meant}}}`")
    return None
