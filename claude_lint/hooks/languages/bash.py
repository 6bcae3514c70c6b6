"""Shell scripts."""

import re
from functools import cache, reduce

from claude_lint.hooks import facts
from claude_lint.hooks.facts import Assign, Branch, Fact, Form, Loop, Member, Name, Redirect, Subshell, binary, form
from claude_lint.hooks.languages.grammar import Node, TreeReader, children
from claude_lint.hooks.values import unescaped

EXPANSIONS = ("simple_expansion", "expansion", "command_substitution", "arithmetic_expansion")
REDIRECTS = ("file_redirect", "heredoc_redirect", "herestring_redirect")
SIGNS = {"-lt": "<", "-gt": ">", "-le": "<=", "-ge": ">="}
SUCCESS = form("test", True)
ONCE = form("list", "")


def _in_quotes(text: str) -> str:
    return _in_heredoc(text, quote='"')


def _in_heredoc(text: str, quote: str = "") -> str:
    return re.sub(rf"\\(?:\n|([$`\\{quote}]))", r"\1", text)


def _plain(word: str) -> str:
    return unescaped(word[2:-1]) if word.startswith("$'") else re.sub(r"\\(.)", r"\1", word)


class Reader(TreeReader):
    def _compound_statement(self, node: Node) -> Fact:
        return self._arithmetic_expansion(node) if node.children[0].type == "((" else self.block(children(node))

    _do_group = _else_clause = _compound_statement

    def _subshell(self, node: Node) -> Fact:
        return Subshell(self.block(children(node)))

    def _command(self, node: Node) -> Fact:
        settings = [self.read(child) for child in children(node, "variable_assignment")]
        words = [*children(node.child_by_field_name("name")), *node.children_by_field_name("argument")]
        return self.redirected([*settings, form("command", *map(self.word, words))], children(node, *REDIRECTS))

    def word(self, node: Node) -> Fact:
        parts = children(node) if node.type == "concatenation" else [node]
        is_split = any(part.type in EXPANSIONS or (part.type == "word" and "*" in self.text(part)) for part in parts)
        return form("split", self.read(node)) if is_split else self.read(node)

    def _list(self, node: Node) -> Fact:
        first, second = self.each(node)
        return binary(first, "&&" if any(child.type == "&&" for child in node.children) else "||", second)

    def _pipeline(self, node: Node) -> Fact:
        return reduce(_piped, self.each(node))

    def _negated_command(self, node: Node) -> Fact:
        return form("not", *self.each(node))

    def _redirected_statement(self, node: Node) -> Fact:
        return self.redirected(self.field(node, "body"), children(node, *REDIRECTS))

    def redirected(self, body: Fact, redirects: list[Node]) -> Fact:
        # The grammar hangs a redirection on a whole list or pipeline, where it belongs to the last command.
        if isinstance(body, Branch) and ... in body[1:]:
            arm = "then" if body.otherwise is ... else "otherwise"
            return body._replace(**{arm: self.redirected(getattr(body, arm), redirects)})
        heredocs = [each for each in redirects if each.type == "heredoc_redirect"]
        for each in reversed([*redirects, *(inner for outer in heredocs for inner in children(outer, *REDIRECTS))]):
            body = self.redirect(body, each)
        for each in heredocs:  # it also holds the rest of its line
            body = reduce(_piped, [stage for pipe in children(each, "pipeline") for stage in self.each(pipe)], body)
            if right := self.field(each, "right"):
                body = binary(body, self.text(each.child_by_field_name("operator")), right)
        return body

    def redirect(self, body: Fact, node: Node) -> Fact:
        if node.type != "file_redirect":
            text = self.heredoc(node) if node.type == "heredoc_redirect" else form("join", self.each(node)[-1], "\n")
            return Redirect(body, facts.STDIN, text)
        sign = next(child.type for child in node.children if not child.is_named)
        target, *rest = [*map(self.read, node.children_by_field_name("destination"))] or ["/dev/null"]
        if rest and isinstance(body, list) and isinstance(last := body[-1], Form):  # as in `echo >&2 text`
            body = [*body[:-1], form(last.name, *last.parts, *rest)]
        if sign == "<":
            return Redirect(body, facts.STDIN, target if isinstance(target, Subshell) else form("file", target))
        if sign.startswith("&"):
            return Redirect(Redirect(body, facts.STDERR, facts.STDOUT), facts.STDOUT, target)
        channel = int(self.text(node.child_by_field_name("descriptor")) or facts.STDOUT)
        return Redirect(body, channel, int(target) if sign == ">&" and str(target).isdecimal() else target)

    def heredoc(self, node: Node) -> Fact:
        [start], body = children(node, "heredoc_start"), next(iter(children(node, "heredoc_body")), None)
        if body is None or set(self.text(start)) & set("'\"\\"):
            return self.text(body)
        return self.pieces(body.start_byte, body.end_byte, children(body, *EXPANSIONS), _in_heredoc)

    def _if_statement(self, node: Node) -> Fact:
        arms = []
        for clause in (node, *children(node, "elif_clause")):
            then = next((child.start_byte for child in clause.children if child.type == "then"), 0)
            own = [child for child in children(clause) if not child.type.endswith("_clause")]
            test = self.block(child for child in own if child.start_byte < then)
            arms.append((test, self.block(child for child in own if child.start_byte > then)))
        return facts.choice(arms, [SUCCESS, *map(self.read, children(node, "else_clause"))])

    def _case_statement(self, node: Node) -> Fact:
        arms = []
        for item in children(node, "case_item"):
            patterns = item.children_by_field_name("value")
            test = form("matches", Name("case"), *map(self.read, patterns))
            arms.append((test, [SUCCESS, *self.block(children(item)[len(patterns) :])]))
        return [Assign(Name("case"), self.field(node, "value")), facts.choice(arms, SUCCESS)]

    def _for_statement(self, node: Node) -> Fact:
        over = form("words", *map(self.word, node.children_by_field_name("value")))
        return Loop(self.field(node, "variable"), over, self.field(node, "body"))

    def _while_statement(self, node: Node) -> Fact:
        *test, body = self.block(children(node))
        return Loop(None, ONCE, Branch(test if node.children[0].type == "while" else form("short"), body))

    _c_style_for_statement = _while_statement

    def _function_definition(self, node: Node) -> Fact:
        body = cache(lambda: self.redirected([self.field(node, "body")], children(node, *REDIRECTS)))
        return Assign(
            Name(self.text(node.child_by_field_name("name")) + "()"), facts.Define([(Name("$@"), None)], body)
        )

    def _variable_assignment(self, node: Node, is_local: bool = False) -> Fact:
        target, value = self.field(node, "name"), self.field(node, "value") or ""
        value = form("add", target, value) if node.children[1].type == "+=" else value
        return [Assign(target, value, is_local), Name("$?") if "$(" in self.text(node) else SUCCESS]

    def _declaration_command(self, node: Node) -> Fact:
        is_local = node.children[0].type == "local"
        bare = [Assign(self.read(name), "", True) for name in children(node, "variable_name") if is_local]
        return [*bare, *(self._variable_assignment(each, is_local) for each in children(node, "variable_assignment"))]

    def _test_command(self, node: Node) -> Fact:
        return form("test", *self.each(node)[:1])

    def _unary_expression(self, node: Node) -> Fact:
        sign, operand = self.text(node.children[0]), self.each(node)[-1]
        if sign in ("-e", "-f", "-s", "-r", "-x", "-d"):
            return form("exists", operand)
        return form({"!": "not", "-z": "not", "-n": "test"}.get(sign, "computed"), operand)

    def _binary_expression(self, node: Node) -> Fact:
        left, right = self.field(node, "left"), self.field(node, "right")
        sign = self.text(node.child_by_field_name("operator"))
        if sign in ("=", "==", "-eq", "!=", "-ne"):
            return form("not" if sign in ("!=", "-ne") else "test", form("matches", left, right))
        return binary(left, SIGNS.get(sign, sign), right)

    def _word(self, node: Node) -> Fact:
        text = re.sub(r"\\(.)", r"\1", self.text(node))
        return form("join", Name("$HOME"), text[1:]) if text.startswith("~/") else text

    _number = _extglob_pattern = _regex = _test_operator = _word

    def _raw_string(self, node: Node) -> Fact:
        return self.text(node)[1:-1]

    def _ansi_c_string(self, node: Node) -> Fact:
        return _plain(self.text(node))

    def _string(self, node: Node) -> Fact:
        return self.pieces(node.start_byte + 1, node.end_byte - 1, children(node, *EXPANSIONS), _in_quotes)

    def _concatenation(self, node: Node) -> Fact:
        return form("join", *self.each(node))

    def _array(self, node: Node) -> Fact:
        return form("words", *map(self.word, children(node)))

    def _command_substitution(self, node: Node) -> Fact:
        if redirects := children(node, "file_redirect"):
            return form("trim", form("file", self.field(redirects[0], "destination")))
        return form("trim", self._process_substitution(node))

    def _process_substitution(self, node: Node) -> Fact:
        return Subshell(self.each(node), is_captured=True)

    def _arithmetic_expansion(self, node: Node) -> Fact:
        changed = re.findall(r"(\w+) ?(?:\+\+|--|[-+]?=(?!=))", self.text(node))
        return [*(Assign(Name(f"${name}"), form("short")) for name in changed), form("short")]

    def _variable_name(self, node: Node) -> Fact:
        name = self.text(node).replace("*", "@")
        return Member(Name("$@"), int(name) - 1) if name.isdecimal() and name != "0" else Name(f"${name}")

    _special_variable_name = _variable_name

    def _simple_expansion(self, node: Node) -> Fact:
        return self.each(node)[0]

    def _subscript(self, node: Node) -> Fact:
        name, index = self.field(node, "name"), self.field(node, "index")
        return name if index in ("@", "*") or name == Name("$BASH_SOURCE") else Member(name, index)

    def _expansion(self, node: Node) -> Fact:
        name, *rest = self.each(node) or [None]
        signs = [sign.type for sign in node.children_by_field_name("operator")]
        if not signs or signs[0] in (":?", ",,", "^^"):
            return name
        if signs[0] in (":-", "-", ":="):
            value = Branch(name, ..., form("join", *rest))
            return [Assign(name, value), name] if signs[0] == ":=" else value
        if signs == [":", ":"] and len(rest) == 2:
            return form("cut", name, *rest)
        if swap := re.fullmatch(r"\$\{\w+//(\\.|\$'\\.'|[\w\"])/([^$/]*)\}", self.text(node)):  # how JSON is escaped
            return form("replace", name, _plain(swap[1]), _plain(swap[2]))
        if self.text(node).endswith("%/*}"):
            return form("path", name, "..")
        return form("length" if node.children[1].type == "#" else "computed", name)


def _piped(source: Fact, reader: Fact) -> Fact:
    return Redirect(reader, facts.STDIN, Subshell(source, is_captured=True))
