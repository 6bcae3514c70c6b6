"""Quotes and expansions inside one shell word or here-document.

These are read from the text, because tree-sitter-bash drops characters from `${...}` and from here-documents.
"""

import re
from collections.abc import Callable, Sequence

from claude_lint.hooks.library.strings import unescape
from claude_lint.hooks.program import Assign, Const, If, Node, logical, op, unsupported
from claude_lint.regexes import deferred

Parts = list[tuple[str, Node]]
"""Each is `quoted`, `bare` or `expanded`, which decides whether it is split and globbed."""

SLOT = "\0"
"""Surrounds the number of a substitution that is already lowered."""
EXPANSION = r"\0\d+\0|\$\w+|\$[@*#?$!]|\$[({]|`[^`]*+`"
IN_QUOTES = deferred(rf"\\.|{EXPANSION}|[^\\$`\"\0]++|.", re.S | re.A)
OUTSIDE_QUOTES = deferred(rf"\\.|\$'(?:\\.|[^'\\])*+'|'[^']*+'|{EXPANSION}|[^\\$`\"'\0]++|.", re.S | re.A)
BRACKET = deferred(r"\\.|[(){}]", re.S)
PARAMETER = deferred(r"([#!]?)(\w+|[@*#?$!])(?:\[([^\]]*+)\])?(:?[-=+?]|##?|%%?|//?|:|\^\^?|,,?|)(.*)", re.S | re.A)
UP_TO_SLASH = deferred(r"((?:\\.|[^/\\])*+)/?(.*)", re.S)


def joined(parts: Parts) -> Node:
    if all(isinstance(part, Const) for _, part in parts):
        return Const("".join(part.value for _, part in parts if isinstance(part, Const)))
    return op("%text", *(part if isinstance(part, Const) else op("%scalar", part) for _, part in parts))


def with_kinds(name: str, parts: Parts) -> Node:
    return op(name, *(node for kind, part in parts for node in (Const(kind), part)))


class Words:
    def __init__(self, slots: Sequence[Node], lower_code: Callable[[str], Node]) -> None:
        self._slots = slots
        self._lower_code = lower_code

    def parts(self, text: str, *, is_heredoc: bool = False) -> Parts:
        parts: Parts = []
        position, is_quoted = 0, is_heredoc
        if not is_heredoc and re.match("~(/|$)", text):
            text = "${HOME}" + text[1:]
        while match := (IN_QUOTES if is_quoted else OUTSIDE_QUOTES).match(text, position):
            position = _closing(text, match.end()) if match[0] in ("$(", "${") else match.end()
            token = text[match.start() : position]
            if token == '"' and not is_heredoc:
                is_quoted = not is_quoted
                parts += [("quoted", Const(""))] if is_quoted and text[position : position + 1] == '"' else []
            elif token[0] in "$`\0" and len(token) > 1 and token[1] != "'":
                parts.append(("quoted" if is_quoted else "expanded", self._expansion(token)))
            else:
                parts.append(_literal(token, is_quoted, is_heredoc))
        return parts

    def _expansion(self, token: str) -> Node:
        if token[0] == SLOT:
            return self._slots[int(token[1:-1])]
        if token.startswith("$(("):
            return self._lower_code(token)
        if token[0] == "`" or token[1] == "(":
            return self._lower_code(f"$({token[1 + (token[0] == '$') : -1]}\n)")
        match = PARAMETER.fullmatch(token[2:-1] if token[1] == "{" else token[1:])
        return self._parameter(*match.groups()) if match else unsupported(token)

    def _parameter(self, prefix: str, name: str, index: str | None, sign: str, rest: str) -> Node:
        value: Node = op("%variable", Const(name), Const(sign[-1:] in ("-", "=") and bool(rest.strip("\"'"))))
        if prefix == "!":
            return op(".keys", value) if index else op("%variable", value)
        if index:
            value = op("%subscript", value, joined(self.parts(index)))
        if prefix == "#":
            return op("len", value)
        if sign == ":":
            start, *size = (op("%number", joined(self.parts(part.strip("() ")))) for part in rest.split(":", 1))
            return op("%slice", op("%slice", value, start), Const(0), *size)
        if sign[-1:] in ("-", "=", "+"):
            other = joined(self.parts(rest))
            if sign[-1] == "+":
                return If(value, other, Const(""))
            return logical("||", op("%scalar", value), Assign(name, other, False) if sign[-1] == "=" else other)
        return self._edited(value, sign, rest)

    def _edited(self, value: Node, sign: str, rest: str) -> Node:
        if sign[:1] in ("#", "%"):
            return op("%trim", value, Const(sign), with_kinds("%glob", self.parts(rest)))
        if sign[:1] == "/" and (halves := UP_TO_SLASH.fullmatch(rest)):
            old, new = map(self.parts, halves.groups())
            return op("%replace", value, Const(sign), with_kinds("%glob", old), joined(new))
        return op({"^^": ".upper", ",,": ".lower"}[sign], value) if sign in ("^^", ",,") else value


def _literal(token: str, is_quoted: bool, is_heredoc: bool) -> tuple[str, Node]:
    if token[0] == "\\" and len(token) == 2:
        is_escape = not is_quoted or token[1] in "$`\\\n" or (token[1] == '"' and not is_heredoc)
        return "quoted", Const(token[1].strip("\n") if is_escape else token)
    if not is_quoted and token.endswith("'") and len(token) > 1:
        return "quoted", Const(unescape(token[2:-1]) if token[0] == "$" else token[1:-1])
    return "quoted" if is_quoted else "bare", Const(token)


def _closing(text: str, start: int) -> int:
    """The end of the bracket that opens just before `start`."""
    opener, depth = text[start - 1], 1
    for match in BRACKET.finditer(text, start):
        depth += (match[0] == opener) - (match[0] == {"(": ")", "{": "}"}[opener])
        if not depth:
            return match.end()
    raise SyntaxError
