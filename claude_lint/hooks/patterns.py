"""A script's regular expressions and globs, matched without backtracking.

The matcher carries every position that a pattern can have reached, each once. `re` sees only single characters,
classes and anchors. What this cannot match, such as a back-reference, raises ValueError.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from claude_lint.hooks.limits import CHARS_PER_STEP, MAX_PATTERN_CHARS
from claude_lint.hooks.state import Analysis
from claude_lint.regexes import deferred

TOKEN = deferred(r"\\u\w{4}|\\x\w\w|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?[:=!]|(?:\{\d+,?\d*\}|[*+?])\??|.", re.S)
GLOB_TOKEN = deferred(r"\\.|\[[!^]?(?:\[:\w+:\]|[^\]])+\]|.", re.S)
POSIX_CLASSES = {"space": r"\s", "blank": r" \t", "digit": "0-9", "alpha": "a-zA-Z", "alnum": "a-zA-Z0-9"}
FLAGS = {"i": re.I, "m": re.M, "s": re.S}
REPEATS = {"*": "0,", "+": "1,", "?": "0,1"}

Groups = tuple[tuple[int, int, int], ...]
Reached = dict[int, Groups]
"""Positions in the order of preference, each with the number, start and end of the groups on the way to it."""


class Term(NamedTuple):
    body: "re.Pattern[str] | list[list[Term]]"
    opener: str = ""
    group: int = 0
    least: int = 1
    most: float = 1
    is_lazy: bool = False


class Match(NamedTuple):
    start: int
    end: int
    groups: list[str]
    """The whole match comes first."""


def from_glob(glob: str) -> str:
    def translate(token: str) -> str:
        if token[0] == "[" and len(token) > 1:
            return token.replace("[!", "[^", 1)
        return {"*": ".*", "?": "."}.get(token) or re.escape(token[-1])

    return "(?s)" + "".join(map(translate, GLOB_TOKEN.findall(glob[: MAX_PATTERN_CHARS + 1])))


def from_basic(pattern: str) -> str:
    """In grep's and sed's default dialect, these operators are the escaped ones."""
    return re.sub(
        r"\\?[(){}|+?]|\\.", lambda m: m[0] if m[0][-1] not in "(){}|+?" else m[0][1:] or "\\" + m[0], pattern
    )


class Pattern:
    def __init__(self, analysis: Analysis, source: str, flags: str = "") -> None:
        if len(source) > MAX_PATTERN_CHARS:
            raise ValueError(source)
        if inline := re.match(r"\(\?([ims]+)\)", source):
            source, flags = source[inline.end() :], flags + inline[1]
        source = re.sub(r"\[:(\w+):\]", lambda match: POSIX_CLASSES[match[1]], source)
        analysis.spend(len(source))
        self._analysis = analysis
        self._flags = sum(value for letter, value in FLAGS.items() if letter in flags)
        self._group_count = 0
        self._options = self._parse(iter(TOKEN.findall(source)))
        self._found: dict[tuple[str, bool], list[Match]] = {}

    @staticmethod
    def of(analysis: Analysis, source: str, flags: str = "") -> "Pattern":
        key = ("pattern", source, flags)
        pattern: Pattern = analysis.cache.get(key) or Pattern(analysis, source, flags)
        analysis.cache[key] = pattern
        return pattern

    def ends(self, text: str, start: int = 0) -> list[int]:
        return list(self._advance(self._options, text, {start: ()}))

    def find(self, text: str, *, every: bool = False) -> list[Match]:
        if (text, every) not in self._found:
            self._found[text, every] = list(self._scan(text, every))
        return self._found[text, every]

    def _scan(self, text: str, every: bool) -> Iterator[Match]:
        first = self._options[0][0] if len(self._options) == 1 and self._options[0] else Term([])
        start = 0
        while start <= len(text):
            if isinstance(first.body, re.Pattern) and first.least:
                candidate = first.body.search(text, start)
                if candidate is None:
                    return
                start = candidate.start()
            end, groups = next(iter(self._advance(self._options, text, {start: ()}).items()), (-1, ()))
            if end >= 0:
                captured = {number: text[begin:stop] for number, begin, stop in ((0, start, end), *groups)}
                self._analysis.spend(sum(map(len, captured.values())) // CHARS_PER_STEP)
                yield Match(start, end, [captured.get(number, "") for number in range(self._group_count + 1)])
                if not every:
                    return
            start = max(end, start + 1)

    def _parse(self, tokens: Iterator[str]) -> list[list[Term]]:
        options: list[list[Term]] = [[]]
        for token in tokens:
            if token == ")":
                break
            if token == "|":
                options.append([])
            elif token[0] == "(":
                self._group_count += token == "("
                group = self._group_count if token == "(" else 0
                options[-1].append(Term(self._parse(tokens), token, group))
            elif token[0] in REPEATS or (token[0] == "{" and len(token) > 1):
                least, comma, most = REPEATS.get(token[0], token.strip("{}?")).partition(",")
                options[-1][-1] = options[-1][-1]._replace(
                    least=int(least), most=float(most or "inf" if comma else least), is_lazy=token[1:].endswith("?")
                )
            else:
                options[-1].append(Term(self._atom(token)))
        return options

    def _atom(self, token: str) -> re.Pattern[str]:
        try:
            return re.compile({"\\<": r"\b", "\\>": r"\b"}.get(token, token), self._flags)
        except re.error as error:
            raise ValueError(token) from error

    def _advance(self, options: list[list[Term]], text: str, starts: Reached) -> Reached:
        result: Reached = {}
        for terms in options:
            reached = starts
            for term in terms:
                if not (reached := self._repeat(term, text, reached)):
                    break
            result |= {position: groups for position, groups in reached.items() if position not in result}
        return result

    def _repeat(self, term: Term, text: str, reached: Reached) -> Reached:
        rounds: list[Reached] = []
        seen: set[int] = set()
        count = 0
        while reached:
            if count >= term.least:
                reached = {position: groups for position, groups in reached.items() if position not in seen}
                seen.update(reached)
                rounds.append(reached)
            if count >= term.most:
                break
            reached, count = self._once(term, text, reached), count + 1
        return {at: groups for found in (rounds if term.is_lazy else rounds[::-1]) for at, groups in found.items()}

    def _once(self, term: Term, text: str, starts: Reached) -> Reached:
        self._analysis.spend(1 + len(starts) // 4)
        if isinstance(term.body, re.Pattern):
            return {found.end(): groups for at, groups in starts.items() if (found := term.body.match(text, at))}
        result: Reached = {}
        for start, groups in starts.items():
            ends = self._advance(term.body, text, {start: groups})
            self._analysis.spend(1 + len(ends) // 4)
            if term.opener in ("(?=", "(?!"):
                ends = {start: groups} if bool(ends) == (term.opener == "(?=") else {}
            for end, inner in ends.items():
                others = tuple(group for group in inner if group[0] != term.group)
                result.setdefault(end, (*others, (term.group, start, end)) if term.group else inner)
        return result


def fits_glob(analysis: Analysis, glob: str, text: str) -> bool:
    if glob.startswith("*") and not set(glob[1:]) & set("*?[\\"):
        return text.endswith(glob[1:])  # by far the commonest form, and tried on whole folders
    return len(text) in Pattern.of(analysis, from_glob(glob)).ends(text)
