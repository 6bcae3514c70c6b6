"""PowerShell scripts. Its names ignore case, and a value that nothing takes is printed."""

import re
from functools import cache, cached_property

from claude_lint.hooks import facts
from claude_lint.hooks.facts import STDERR, STDOUT, Assign, Call, Fact, Jump, Member, Name, Subshell, form
from claude_lint.hooks.languages.grammar import Node, TreeReader, children

VARIABLES = {"true": True, "false": False, "null": None, "psscriptroot": Name("__dirname"), "input": form("file", 0)}
CHANNELS = {"write-output": STDOUT, "write-host": STDOUT, "echo": STDOUT, "write-error": STDERR}
CALLS = {"convertto-json": "json.dumps", "convertfrom-json": "json.loads", "out-string": "str"}
FORMS = {"get-content": "file", "test-path": "exists", "join-path": "path"}
CONSOLE = {"in.readtoend": "input", "error.writeline": "console.error", "writeline": "console.log"}


def _unescaped(text: str) -> str:
    return re.sub(r'`(.)|"(")', lambda match: "\n" if match[1] == "n" else match[1] or match[2], text)


class Reader(TreeReader):
    @cached_property
    def functions(self) -> set[str]:
        return set(re.findall(r"function (\w+)", self.data.decode().lower()))

    def _statement_list(self, node: Node) -> Fact:
        lines = zip(children(node), self.block(children(node)), strict=True)
        return [line._replace(body=_shown(line.body)) if _is_shown(child) else line for child, line in lines]

    def _statement_block(self, node: Node) -> Fact:
        return self.each(node)

    _else_clause = _script_block = _script_block_body = _catch_clauses = _parenthesized_expression = _statement_block
    _catch_clause = _finally_clause = _statement_block

    def _sub_expression(self, node: Node) -> Fact:
        return form("words", *(fact for statements in children(node) for fact in self.each(statements)))

    _array_expression = _sub_expression

    def _array_literal_expression(self, node: Node) -> Fact:
        return form("list", *parts) if (parts := self.each(node))[1:] else parts[0]

    def _pipeline_chain(self, node: Node) -> Fact:
        piped: list[Fact] = []
        for stage in children(node):
            piped = [self._command(stage, *piped) if stage.type == "command" else self.read(stage)]
        return piped[0]

    def _command(self, node: Node, *piped: Fact) -> Fact:
        name = self.text(named := node.child_by_field_name("command_name")).lower()
        elements = [each for each in children(node.child_by_field_name("command_elements")) if self.text(each).strip()]
        words = [each for each in elements if not re.match(r"[\d*]?>", self.text(each))]
        values = [*piped, *(self.read(each) for each in words if each.type != "command_parameter")] or [""]
        if name in CHANNELS:
            return facts.Output(CHANNELS[name], form("join", values[0], "\n"))
        if name in CALLS:
            return Call(Name(CALLS[name]), values[:1])
        if name in FORMS:
            return form(FORMS[name], *values[: 1 + (name == "join-path")])
        if re.fullmatch(r"[a-z]+-\w+", name) or name in self.functions:  # a cmdlet, or one of the script's functions
            return Call(Name(name), values) if not name.startswith(("out-", "set-", "add-", "write-")) else None
        arguments = [self.text(each) if self.text(each)[0] == "-" else self.read(each) for each in words]
        return Subshell(form("command", self.read(named), *arguments), is_captured=True)

    def _assignment_expression(self, node: Node) -> Fact:
        target, sign, value = children(node)
        left, right = self.read(target), self.read(value)
        return Assign(left, right if self.text(sign) == "=" else form("add", left, right))

    def _if_statement(self, node: Node) -> Fact:
        clauses = [node, *children(node.child_by_field_name("elseif_clauses"))]
        arms = [(self.field(each, "condition"), self.read(children(each, "statement_block")[0])) for each in clauses]
        return facts.choice(arms, self.field(node, "else_clause"))

    def _foreach_statement(self, node: Node) -> Fact:
        return facts.Loop(*self.each(node)[-3:])

    def _switch_clause(self, node: Node) -> Fact:
        return facts.Branch(form("short"), self.each(node)[-1])

    def _try_statement(self, node: Node) -> Fact:
        return facts.attempt(*[*self.each(node), None][:2])

    def _flow_control_statement(self, node: Node) -> Fact:
        word = node.children[0].type.lower()
        return Jump({"throw": "raise", "continue": "break"}.get(word, word), self.each(node))

    def _function_statement(self, node: Node) -> Fact:
        head = self.text(node).partition(")")[0] if re.match(r"[^{]*(\(|\{\s*param)", self.text(node), re.I) else ""
        parameters = [(Name(name.lower()), None) for name in re.findall(r"\$(\w+)", head)]
        body = cache(lambda: [*map(self.read, children(node, "script_block")), None])
        return Assign(Name(self.text(children(node)[0]).lower()), facts.Define(parameters, body))

    def _variable(self, node: Node) -> Fact:
        scope, _, name = self.text(node).strip("${}").rpartition(":")
        return Name(f"${name}") if scope.lower() == "env" else VARIABLES.get(name.lower(), Name(name.lower()))

    def _member_access(self, node: Node) -> Fact:
        return Member(self.read(children(node)[0]), self.text(children(node)[-1]))

    def _invokation_expression(self, node: Node) -> Fact:
        arguments = [fact for each in children(children(node)[-1]) for fact in self.each(each)]
        if found := re.match(r"\[(?:system\.)?console\]::([\w.]+)", self.text(node).lower()):
            return Call(Name(CONSOLE.get(found[1].removeprefix("out."), "print")), arguments)
        return Call(Member(self.read(children(node)[0]), self.text(children(node)[1]).lower()), arguments)

    def _hash_literal_expression(self, node: Node) -> Fact:
        entries = [children(entry) for body in children(node) for entry in children(body)]
        return form(
            "record", *(part for key, value in entries for part in (self.text(key).strip("'\""), self.read(value)))
        )

    def _cast_expression(self, node: Node) -> Fact:
        return self.each(node)[-1]

    def _expression_with_unary_operator(self, node: Node) -> Fact:
        return form("not", *self.each(node)) if node.children[0].type in ("-not", "!") else self.each(node)[-1]

    def _additive_expression(self, node: Node) -> Fact:
        return form("add", *parts) if (parts := self.each(node))[1:] else parts[0]

    _additive_argument_expression = _additive_expression

    def _comparison_expression(self, node: Node) -> Fact:
        parts = self.each(node)
        if parts[1:] and self.text(children(node)[1]).lower() == "-join":
            return Call(Member(parts[0], "join"), parts[2:])
        return form("short", *parts) if parts[1:] else parts[0]

    def _expandable_string_literal(self, node: Node) -> Fact:
        edge = 3 if "here" in node.type else 1
        holes = children(node, "variable", "sub_expression")
        return self.pieces(node.start_byte + edge, node.end_byte - edge, holes, _unescaped)

    _expandable_here_string_literal = _expandable_string_literal

    def _generic_token(self, node: Node) -> Fact:
        return self.text(node).strip("@").strip("'")

    _verbatim_string_characters = _verbatim_here_string_characters = _command_name = _generic_token
    _command_parameter = _decimal_integer_literal = _generic_token


def _is_shown(statement: Node) -> bool:
    return statement.type == "pipeline" and not children(statement, "assignment_expression")


def _shown(value: Fact) -> Fact:
    return value.body if isinstance(value, Subshell) else form("shown", value)
