"""Shell scripts."""

import re
from functools import cache, reduce
from typing import Any

from claude_lint.hooks.facts import STDERR, STDIN, STDOUT, Fact, binary, choice, fact
from claude_lint.hooks.languages import Node, TreeReader, children
from claude_lint.hooks.values import unescaped

EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
SIGNS = {"-lt": "<", "-gt": ">", "-le": "<=", "-ge": ">="}
TESTS = {"!": "not", "-z": "not", "-n": "test"}
MISSED_EXPANSION = r"(?<!\\)(\$\w+|\$[({][^\n)}]{0,200}.|`[^`\n]{0,200}`)"
"""The grammar overlooks some in a here-document."""
SUCCESS = fact("test", True)


def _in_quotes(text: str, quote: str = '"') -> str:
    return re.sub(rf"\\(?:\n|([$`\\{quote}]))", r"\1", text) if "\\" in text else text


def _plain(word: str) -> str:
    return unescaped(word[2:-1]) if word.startswith("$'") else re.sub(r"\\(.)", r"\1", word)


def _piped(source: Any, reader: Any) -> Fact:
    return fact("redirect", reader, STDIN, fact("captured", source))


class Reader(TreeReader):
    SHAPES = {
        "do_group else_clause": "block",
        "subshell": "subshell",
        "process_substitution": "captured",
        "negated_command": "not",
        "while_statement c_style_for_statement": "repeat",
        "test_command": "test",
        "concatenation": "join",
        "simple_expansion parenthesized_expression": "first",
    }

    def _compound_statement(self, node: Node) -> Any:
        return self._arithmetic_expansion(node) if node.children[0].type == "((" else self.block(children(node))

    def _command(self, node: Node) -> Any:
        settings = [self._variable_assignment(child, True) for child in children(node, "variable_assignment")]
        words = [*children(node.child_by_field_name("name")), *node.children_by_field_name("argument")]
        command = fact("command", *map(self.word, words))
        return self.redirected(fact("scope", *settings, command) if settings else command, node)

    def word(self, node: Node) -> Any:
        parts = children(node) if node.type == "concatenation" else [node]
        bare = "".join(self.text(part) for part in parts if part.type == "word")
        if "," in bare.partition("{")[2]:  # it stands for several words
            return fact("computed")
        is_split = set(bare) & set("*?") or any(part.type in EXPANSIONS for part in parts)
        return fact("split", self.read(node)) if is_split else self.read(node)

    def _list(self, node: Node) -> Any:
        first, second = self.each(node)
        return binary(first, "&&" if any(child.type == "&&" for child in node.children) else "||", second)

    def _pipeline(self, node: Node) -> Any:
        return reduce(_piped, self.each(node))

    def _redirected_statement(self, node: Node) -> Any:
        return self.redirected(self.field(node, "body"), node)

    def redirected(self, body: Any, node: Node) -> Any:
        # The grammar hangs a redirection on a whole list or pipeline, where it belongs to the last command.
        if isinstance(body, Fact) and body.kind == "branch" and ... in body.parts:
            return fact("branch", body.parts[0], *(a if a is ... else self.redirected(a, node) for a in body.parts[1:]))
        heredocs = children(node, "heredoc_redirect")
        for each in reversed([inner for outer in (node, *heredocs) for inner in children(outer, *REDIRECTS)]):
            body = self.redirect(body, each)
        for each in heredocs:  # it also holds the rest of its line
            body = reduce(_piped, [stage for pipe in children(each, "pipeline") for stage in self.each(pipe)], body)
            if right := self.field(each, "right"):
                body = binary(body, self.text(each.child_by_field_name("operator")), right)
        return body

    def redirect(self, body: Any, node: Node) -> Any:
        if node.type != "file_redirect":
            text = self.heredoc(node) if node.type == "heredoc_redirect" else fact("join", self.each(node)[-1], "\n")
            return fact("redirect", body, STDIN, text)
        sign = next(child.type for child in node.children if not child.is_named)
        target, *rest = [*map(self.read, node.children_by_field_name("destination"))] or ["/dev/null"]
        if rest and getattr(body, "kind", "") == "command":  # as in `echo >&2 text`
            body = fact("command", *body.parts, *rest)
        if sign == "<":
            is_output = getattr(target, "kind", "") == "captured"
            return fact("redirect", body, STDIN, target) if is_output else _piped(fact("command", "cat", target), body)
        if sign.startswith("&"):
            return fact("redirect", fact("redirect", body, STDERR, STDOUT), STDOUT, target)
        channel = int(self.text(node.child_by_field_name("descriptor")) or STDOUT)
        return fact("redirect", body, channel, int(target) if sign == ">&" and str(target).isdecimal() else target)

    def heredoc(self, node: Node) -> Any:
        [word], [body], [end] = (children(node, f"heredoc_{part}") for part in ("start", "body", "end"))

        def literal(text: str) -> Any:
            text = re.sub(r"(?m)^\t+", "", text) if node.children[0].type == "<<-" else text
            if set(self.text(word)) & set("'\"\\"):
                return text
            pieces = re.split(MISSED_EXPANSION, text)
            return fact("join", *(fact("computed") if n % 2 else _in_quotes(it, "") for n, it in enumerate(pieces)))

        # The grammar leaves out the indentation of the first line.
        start, stop = (self.data.rfind(b"\n", 0, each.start_byte) + 1 for each in (body, end))
        return self.string("join", start, stop, children(body, *EXPANSIONS), literal)

    def _if_statement(self, node: Node) -> Any:
        arms = []
        for clause in (node, *children(node, "elif_clause")):
            then = next((child.start_byte for child in clause.children if child.type == "then"), 0)
            own = [child for child in children(clause) if not child.type.endswith("_clause")]
            test = self.block(child for child in own if child.start_byte < then)
            arms.append((test, self.block(own[len(test) :])))
        return choice(arms, [SUCCESS, *map(self.read, children(node, "else_clause"))])

    def _case_statement(self, node: Node) -> Any:
        arms, subject = [], fact("name", "case")
        for item in children(node, "case_item"):
            patterns = [*map(self.read, item.children_by_field_name("value"))]
            arms.append((fact("matches", subject, *patterns), [SUCCESS, *self.block(children(item)[len(patterns) :])]))
        falls_through = [fact("perhaps")] * (";&" in self.text(node))
        return [*falls_through, fact("declare", subject, self.field(node, "value")), choice(arms, SUCCESS)]

    def _for_statement(self, node: Node) -> Any:
        over = [*map(self.word, node.children_by_field_name("value"))] or [fact("name", "$@")]
        return fact("loop", self.field(node, "variable"), fact("words", *over), self.field(node, "body"))

    def _function_definition(self, node: Node) -> Any:
        body = cache(lambda: self.redirected([self.field(node, "body")], node))
        name = fact("name", self.text(node.child_by_field_name("name")) + "()")
        return fact("declare", name, fact("define", [(fact("name", "$@"), None)], body), False)

    def _variable_assignment(self, node: Node, is_local: bool = False) -> Any:
        target, value = self.field(node, "name"), self.field(node, "value") or ""
        value = fact("add", target, value) if node.children[1].type == "+=" else value
        return [fact("declare", target, value, is_local), fact("name", "$?") if "$(" in self.text(node) else SUCCESS]

    def _declaration_command(self, node: Node) -> Any:
        is_local = node.children[0].type == "local"
        emptied = children(node, "variable_name") if node.children[0].type in ("local", "unset") else []
        bare = [fact("declare", self.read(name), "", is_local) for name in emptied]
        return [*bare, *(self._variable_assignment(each, is_local) for each in children(node, "variable_assignment"))]

    _unset_command = _declaration_command

    def _unary_expression(self, node: Node) -> Any:
        sign, operand = self.text(node.children[0]), self.each(node)[-1]
        return fact(TESTS[sign], operand) if sign in TESTS else fact("exists", operand, sign)

    def _binary_expression(self, node: Node) -> Any:
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = self.text(node.child_by_field_name("operator"))
        if sign in ("=", "==", "-eq", "!=", "-ne"):
            kind = "equals" if node.children[-1].type.endswith("string") else "matches"
            return fact("not" if sign in ("!=", "-ne") else "test", fact(kind, left, right))
        return binary(left, SIGNS.get(sign, sign), right)

    def _word(self, node: Node) -> Any:
        text = _plain(self.text(node))
        return fact("join", fact("name", "$HOME"), text[1:]) if text.startswith("~/") else text

    _number = _extglob_pattern = _regex = _test_operator = _ansi_c_string = _word

    def _raw_string(self, node: Node) -> Any:
        return self.text(node)[1:-1]

    def _string(self, node: Node) -> Any:
        return self.string("join", node.start_byte + 1, node.end_byte - 1, children(node, *EXPANSIONS), _in_quotes)

    def _array(self, node: Node) -> Any:
        return fact("words", *map(self.word, children(node)))

    def _command_substitution(self, node: Node) -> Any:
        body = self.redirected(fact("command", "cat"), node) if children(node, "file_redirect") else self.each(node)
        return fact("trim", fact("captured", body))

    def _arithmetic_expansion(self, node: Node) -> Any:
        changed = re.findall(r"(\w+) ?(?:\+\+|--|[-+]?=(?!=))", self.text(node))
        return [*(fact("declare", fact("name", f"${name}"), fact("short"), False) for name in changed), fact("short")]

    def _variable_name(self, node: Node) -> Any:
        name = self.text(node).replace("*", "@")
        is_argument = name.isdecimal() and name != "0"
        return fact("member", fact("name", "$@"), int(name) - 1) if is_argument else fact("name", f"${name}")

    _special_variable_name = _variable_name

    def _subscript(self, node: Node) -> Any:
        name, index = self.field(node, "name"), self.field(node, "index")
        return name if index in ("@", "*") or name == fact("name", "$BASH_SOURCE") else fact("member", name, index)

    def _expansion(self, node: Node) -> Any:
        name, *rest = self.each(node) or [None]
        signs = [sign.type for sign in node.children_by_field_name("operator")]
        if not signs or signs[0] in (":?", ",,", "^^"):
            return name
        if signs[0] in (":-", "-", ":="):
            value = binary(name, "||", fact("join", *rest))
            return fact("declare", name, value, False) if signs[0] == ":=" else value
        if signs == [":", ":"] and len(rest) == 2:
            return fact("cut", fact("cut", name, rest[0]), 0, rest[1])
        if swap := re.fullmatch(r"\$\{\w+//(\\.|\$'\\.'|[\w\"])/([^$/]{0,9})\}", self.text(node)):  # for JSON
            return fact("escape", name, _plain(swap[1]), _plain(swap[2]))
        if self.text(node).endswith("%/*}"):
            return fact("path", name, "..")
        return fact("length" if node.children[1].type == "#" else "computed", name)
