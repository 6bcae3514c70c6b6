"""Parsing by precedence, for the two small languages that hooks embed in their commands."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from claude_lint.hooks.program import Node


class TokenParser(ABC):
    levels: Sequence[Sequence[str]]
    """Binary operators, loosest first."""

    def __init__(self, token: re.Pattern[str], text: str) -> None:
        self._tokens: list[str] = [found for found in token.findall(text) if found][::-1]

    def peek(self) -> str:
        return self._tokens[-1] if self._tokens else ""

    def take(self, expected: str | None = None) -> str:
        if not self._tokens or expected not in (None, self.peek()):
            raise SyntaxError
        return self._tokens.pop()

    def accept(self, token: str) -> bool:
        return self.peek() == token and bool(self.take())

    def expression(self, level: int = 0) -> Node:
        if level == len(self.levels):
            return self.operand()
        left = self.expression(level + 1)
        while self.peek() in self.levels[level]:
            left = self.combine(self.take(), left, self.expression(level + 1))
        return left

    def enclosed(self, closer: str) -> Node:
        inner = self.expression()
        self.take(closer)
        return inner

    @abstractmethod
    def operand(self) -> Node: ...

    @abstractmethod
    def combine(self, sign: str, left: Node, right: Node) -> Node: ...
