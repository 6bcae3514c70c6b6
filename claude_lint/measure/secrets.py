"""Keeping secrets out of the terminal and the record, by leaving out more than the secret itself."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from urllib.parse import quote, unquote

from claude_lint.measure.launch import Launch
from claude_lint.regexes import deferred

_SHORTEST_SECRET = 4
_SHORTEST_VALUE = 8
"""A shorter value counts only if something marks it as secret, since it also occurs by chance."""
_SECRET_NAME = (
    r"(?i:token|secret|pass(?:w|phrase|\b|_)|[-_]pwd?\b|\bpwd(?==[^/])|[-_]pat\b|key|auth(?!or(?!i))|credential|cookie"
    r"|signature)"
)
_SECRET_FLAG = re.compile(rf"(?=--?[\w-]{{1,60}}$).*{_SECRET_NAME}[\w-]*")
_SCRIPT_FLAG = re.compile(r"-l?c|/c|-Command", re.IGNORECASE)
_BEFORE_A_SECRET = (
    r"(?:://\S*?[?&][\w.-]{1,60}="
    r"|\b(?i:bearer|basic) +"
    rf"""|{_SECRET_NAME}[\w-]{{0,40}}["']?(?:=|:-?+) *+(?!["']?(?i:bearer|basic) |//)"""
    rf"|(?<!\S)--?[\w-]{{0,40}}{_SECRET_NAME}[\w-]{{0,40}} ++(?!-))"
    r"""(?!["']?\$\{\w+\}(?:["'&;\s]|$))"""
)
_IN_AN_ARGUMENT = deferred(rf"{_BEFORE_A_SECRET}(.+)", re.DOTALL)
_IN_A_SCRIPT = deferred(rf"""{_BEFORE_A_SECRET}((?:"[^"`$]*"|'[^']*'|[^\s;|&`$"'])+)""")
"""It stops where a shell would go on to something else, so hiding it hides no command."""
_ISSUED = re.compile(
    r"\b((?:sk|pk|rk)[-_][\w-]{20,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{20,}|xox[a-z]-[\w-]{20,}"
    r"|AKIA[A-Z0-9]{16}|eyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,})"
)
_ANYWHERE = [
    _ISSUED,
    # In a web address, `/`, `?` and `#` end the host and port, which must stay in sight.
    re.compile(r"(?:https?://[^\s/:@?#]*:(?!\d*[/?#\\])|(?<!http)(?<!https)://[^\s/:@]*:)(?!\$\{\w+\}@)(\S+)@"),
    re.compile(r"://(?!\$\{)([^\s/:?#\\]+)@"),
    # Long runs of letters and digits mixed.
    re.compile(r"(?<![\w-])(?=(?:[\w-]{0,40}?[A-Za-z][0-9]{1,9}[A-Za-z]){2})([\w-]{16,})"),
    re.compile(r"(?<![^\W_])(?=[A-Za-z]{0,99}[0-9])([A-Za-z0-9]{20,})"),
    re.compile(r"(?i)([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})"),
]
_WORD = deferred(r"[^\W_]++(?!=|://)")
"""Not a key or a scheme."""
_ORDINARY = re.compile(r"[A-Za-z_ -]+|\d{1,5}")
_NO_SECRETS = ("true", "false", "none", "null", "bearer", "basic")


def shown(words: Sequence[str], *, is_script: bool = False) -> list[str]:
    """A command or address as it is written, with `***` from the start of a secret to the end of its word."""
    result = []
    for word, spans in _suspects(words, is_script=is_script):
        secret = {index for start, end in spans for index in range(start, end)}
        marked = "".join("\0" if index in secret else character for index, character in enumerate(word))
        result.append(re.sub("\0+", "***", marked))
    return result


def _suspects(words: Sequence[str], *, is_script: bool = False) -> Iterator[tuple[str, list[tuple[int, int]]]]:
    for before, word in zip(["", *words], words, strict=False):
        if _SECRET_FLAG.fullmatch(before) and not re.fullmatch(r"-.*|\$\{\w+\}", word):
            yield word, [(0, len(word))]
        else:
            patterns = [_IN_A_SCRIPT if is_script or _SCRIPT_FLAG.fullmatch(before) else _IN_AN_ARGUMENT, *_ANYWHERE]
            yield word, [match.span(1) for pattern in patterns for match in pattern.finditer(word)]


def _suspected(words: Sequence[str], *, is_script: bool = False) -> list[str]:
    return [word[start:end] for word, spans in _suspects(words, is_script=is_script) for start, end in spans]


class Secrets:
    """Everything that a server was given, and so could repeat in its answers, whole or in part."""

    def __init__(self, launch: Launch) -> None:
        given = [*launch.around.settings.items(), *launch.env.items(), *launch.headers.items()]
        values = [value for _, value in given]
        aimed = [*launch.taken.values(), *_named_secret(given), *_suspected(launch.target), *_suspected(values)]
        inherited = [*_named_secret([*os.environ.items()]), *_suspected([*os.environ.values()], is_script=True)]
        # A server may take a value apart in any way, so each of its words counts.
        words = (word for value in aimed if not os.path.exists(value) for word in _WORD.findall(unquote(value)))
        others = [*values, *(value for value in launch.around.environment.values() if not _ORDINARY.fullmatch(value))]
        secrets = {value for value in (*aimed, *inherited, *words) if len(value) >= _SHORTEST_SECRET}
        secrets |= {value for value in others if len(value) >= _SHORTEST_VALUE}
        forms = (form for value in secrets if value.lower() not in _NO_SECRETS for form in _forms_of(value))
        self._pattern = re.compile("|".join([*forms, _ISSUED.pattern]))

    def are_in(self, *texts: str) -> bool:
        return any(self._pattern.search(re.sub(r"\\[nrt]", " ", text)) or self._pattern.search(text) for text in texts)


def _named_secret(variables: list[tuple[str, str]]) -> list[str]:
    return [value for name, value in variables if name not in ("PWD", "OLDPWD") and re.search(_SECRET_NAME, f"_{name}")]


def _forms_of(value: str) -> Iterator[str]:
    """As patterns. An ordinary word counts only where it stands alone."""
    data = value.encode("utf-8", "replace")
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    for form in {value, unquote(value), quote(data, safe=""), escaped}:
        yield rf"\b{re.escape(form)}\b" if _ORDINARY.fullmatch(form) else re.escape(form)
    # Inside a longer text, base64 spells it in one of three ways.
    for shift in range(3):
        yield re.escape(b64encode(bytes(shift) + data).decode()[(4 * shift + 2) // 3 : 4 * (shift + len(data)) // 3])
