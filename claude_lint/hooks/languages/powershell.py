"""PowerShell scripts. Its names ignore case, and a value that nothing takes is printed."""

import re
from functools import cache, cached_property
from typing import Any

from claude_lint.hooks.facts import STDERR, STDOUT, binary, call, choice, fact
from claude_lint.hooks.languages import Node, TreeReader, children

ARGUMENTS = fact("name", "$@")
VARIABLES = {"true": True, "false": False, "null": None, "args": ARGUMENTS, "psscriptroot": fact("name", "__dirname")}
VARIABLES["input"] = call(fact("name", "input"), [])
CHANNELS = {"write-output": STDOUT, "write-host": STDOUT, "echo": STDOUT, "write-error": STDERR}
CALLS = {"convertto-json": "dumps", "convertfrom-json": "loads", "out-string": "str", "get-content": "read"}
CALLS |= {"test-path": "exists", "join-path": "Path"}
CONSOLE = {"in.readtoend": "input", "error.writeline": "console.error", "writeline": "console.log"}


def _unescaped(text: str) -> str:
    return re.sub(r'`(.)|"(")', lambda match: "\n" if match[1] == "n" else match[1] or match[2], text)


class Reader(TreeReader):
    SHAPES = {
        "statement_block else_clause script_block script_block_body parenthesized_expression param_block": "block",
        "catch_clauses catch_clause finally_clause function_parameter_declaration": "block",
        "sub_expression array_expression": "words",
        "array_literal_expression": "list",
        "additive_expression additive_argument_expression": "add",
        "member_access element_access": "member",
        "foreach_statement": "loop",
        "switch_clause while_statement for_statement do_statement script_block_expression": "perhaps",
        "try_statement": "try",
        "command_name command_parameter generic_token decimal_integer_literal simple_name": "source",
    }

    @cached_property
    def functions(self) -> set[str]:
        return set(re.findall(r"function (\w+)", self.data.decode().lower()))

    def type_of(self, node: Node) -> str:
        """The grammar wraps a value in a node for each kind of operator that it might have had."""
        return "" if node.type.endswith("_expression") and self.is_wrapper(node) else str(node.type)

    def _statement_list(self, node: Node) -> Any:
        if node.parent.type in ("sub_expression", "array_expression"):
            return fact("words", *self.each(node))
        lines = []
        for child, (_, (number, body)) in zip(children(node), self.block(children(node)), strict=True):
            if child.type == "pipeline" and not children(child, "assignment_expression"):
                body = [*body.parts] if getattr(body, "kind", "") == "captured" else fact("show", STDOUT, body)
            lines.append(fact("line", number, body))
        return lines

    def _pipeline_chain(self, node: Node) -> Any:
        piped: list[Any] = []
        for stage in children(node):
            piped = [self._command(stage, *piped) if stage.type == "command" else self.read(stage)]
        return piped[0]

    def _command(self, node: Node, *piped: Any) -> Any:
        name = self.text(named := node.child_by_field_name("command_name")).lower()
        elements = children(node.child_by_field_name("command_elements"))
        words = [each for each in elements if not re.match(r"\s*$|[\d*]?>", self.text(each))]
        values = [*piped, *(self.read(each) for each in words if each.type != "command_parameter")] or [""]
        if name in CHANNELS:
            return fact("show", CHANNELS[name], values[0])
        if name in CALLS:
            return call(fact("name", CALLS[name]), values[: 1 + (name == "join-path")])
        if re.fullmatch(r"[a-z]+-\w+", name) or name in self.functions:  # a cmdlet, or one of the script's functions
            return None if name.startswith(("out-", "set-", "add-", "write-")) else call(fact("name", name), values)
        arguments = [self.text(each) if self.text(each)[0] == "-" else self.read(each) for each in words]
        return fact("captured", fact("command", self.read(named), *arguments))

    def _assignment_expression(self, node: Node) -> Any:
        left, _, right = self.each(node)
        return fact("declare", left, right if self.text(children(node)[1]) == "=" else fact("add", left, right), False)

    def _if_statement(self, node: Node) -> Any:
        clauses = [node, *children(node.child_by_field_name("elseif_clauses"))]
        arms = [(self.field(each, "condition"), self.read(children(each, "statement_block")[0])) for each in clauses]
        return choice(arms, self.field(node, "else_clause"))

    def _flow_control_statement(self, node: Node) -> Any:
        return fact(node.children[0].type.lower().replace("throw", "raise"), *self.each(node))

    def _function_statement(self, node: Node) -> Any:
        name, *rest = children(node)
        define = fact("define", [(fact("spread", ARGUMENTS), None)], cache(lambda: [*map(self.read, rest), None]))
        return fact("declare", fact("name", self.text(name).lower()), define)

    def _parameter_list(self, node: Node) -> Any:
        """Of a function, or of the script, which is then rough: they are taken in order, though they may be named."""
        declared = [fact("perhaps")] if node.parent.parent.type == "program" else []
        for index, each in enumerate(children(node)):
            default = [self.each(part) for part in children(each, "script_parameter_default")]
            value = binary(fact("member", ARGUMENTS, index), "||", default)
            declared.append(fact("declare", self.read(children(each, "variable")[0]), value))
        return declared

    def _variable(self, node: Node) -> Any:
        scope, _, name = self.text(node).strip().strip("${}").rpartition(":")
        name = f"${name}" if scope.lower() == "env" else name.lower()
        return VARIABLES.get(name, fact("name", name))

    def _invokation_expression(self, node: Node) -> Any:
        arguments = [part for each in children(children(node)[-1]) for part in self.each(each)]
        if found := re.match(r"\[(?:system\.)?console\]::([\w.]+)", self.text(node).lower()):
            return call(fact("name", CONSOLE.get(found[1].removeprefix("out."), "print")), arguments)
        return call(fact("member", self.read(children(node)[0]), self.text(children(node)[1]).lower()), arguments)

    def _hash_literal_expression(self, node: Node) -> Any:
        return fact("record", *(part for body in children(node) for each in children(body) for part in self.each(each)))

    def _expression_with_unary_operator(self, node: Node) -> Any:
        return fact("not", *self.each(node)) if node.children[0].type in ("-not", "!") else self.each(node)[-1]

    _cast_expression = _expression_with_unary_operator

    def _comparison_expression(self, node: Node) -> Any:
        left, _, right = self.each(node)
        is_join = self.text(children(node)[1]).lower() == "-join"
        return call(fact("member", left, "join"), [right]) if is_join else fact("short", left, right)

    def _expandable_string_literal(self, node: Node) -> Any:
        edge, holes = 3 if "here" in node.type else 1, children(node, "variable", "sub_expression")
        unescape = _unescaped if "expandable" in node.type else str
        return self.string("join", node.start_byte + edge, node.end_byte - edge, holes, unescape)

    _expandable_here_string_literal = _expandable_string_literal
    _verbatim_string_characters = _verbatim_here_string_characters = _expandable_string_literal
