"""JavaScript and TypeScript scripts."""

from functools import cache

from claude_lint.hooks import facts
from claude_lint.hooks.facts import Assign, Branch, Call, Define, Fact, Jump, Loop, Member, Name, form
from claude_lint.hooks.languages.grammar import Node, TreeReader, children
from claude_lint.hooks.values import unescaped

SPELLINGS = {
    "module.exports": Name("exports"),
    "process.exitCode": Name("exit code"),
    "import.meta.url": Name("__file__"),
    "import.meta.dirname": Name("__dirname"),
    "import.meta.dir": Name("__dirname"),
    "import.meta.main": form("equals", Name("__name__"), "__main__"),
}
CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None, "this": Name("self")}


class Reader(TreeReader):
    def block(self, nodes: Node) -> list[Fact]:
        """A function can be called above its declaration."""
        return super().block(sorted(nodes, key=lambda node: "function_declaration" not in _types(node)))

    def _statement_block(self, node: Node) -> Fact:
        return self.block(children(node))

    _lexical_declaration = _variable_declaration = _export_statement = _else_clause = _statement_block
    _expression_statement = _finally_clause = _sequence_expression = _statement_block

    def _parenthesized_expression(self, node: Node) -> Fact:
        return self.read(children(node)[0])

    _await_expression = _as_expression = _satisfies_expression = _non_null_expression = _parenthesized_expression
    _template_substitution = _spread_element = _computed_property_name = _parenthesized_expression

    def _identifier(self, node: Node) -> Fact:
        return CONSTANTS.get(self.text(node), Name(self.text(node)))

    _true = _false = _null = _undefined = _this = _shorthand_property_identifier_pattern = _import = _identifier

    def _property_identifier(self, node: Node) -> Fact:
        return self.text(node)

    def _number(self, node: Node) -> Fact:
        return int(digits) if (digits := self.text(node).replace("_", "")[:12]).isdecimal() else form("short")

    def _string(self, node: Node) -> Fact:
        return self.pieces(node.start_byte + 1, node.end_byte - 1, children(node, "template_substitution"), unescaped)

    _template_string = _string

    def _array(self, node: Node) -> Fact:
        return form("words" if children(node, "spread_element") else "list", *self.each(node))

    _array_pattern = _array

    def _object(self, node: Node) -> Fact:
        return form("record", *(part for child in children(node) for part in self.pair(child)))

    _object_pattern = _class_body = _object

    def pair(self, node: Node) -> tuple[Fact, Fact]:
        if node.type == "method_definition":
            return self.field(node, "name"), self._arrow_function(node)
        if node.type.startswith("shorthand"):
            return self.text(node), Name(self.text(node))
        if node.type == "object_assignment_pattern":
            return self.pair(node.child_by_field_name("left"))
        parts = self.each(node) or [None]
        return (parts[0], parts[-1]) if parts[1:] else (None, parts[0])

    def _member_expression(self, node: Node) -> Fact:
        if node.end_byte - node.start_byte < 20 and self.text(node) in SPELLINGS:
            return SPELLINGS[self.text(node)]
        return Member(self.field(node, "object"), self.field(node, "property") or self.field(node, "index"))

    _subscript_expression = _member_expression

    def _call_expression(self, node: Node) -> Fact:
        callee, arguments = self.read(node.named_children[0]), self.each(node.child_by_field_name("arguments"))
        is_import = callee in (Name("require"), Name("import"))
        return form("require", *arguments[:1]) if is_import else Call(callee, arguments)

    _new_expression = _call_expression

    def _binary_expression(self, node: Node) -> Fact:
        sign = node.child_by_field_name("operator").type[:2].replace("??", "||")
        if sign in ("==", "!=") and any(words in self.text(node) for words in ("require.main", "import.meta")):
            return facts.binary(Name("__name__"), sign, "__main__")
        return facts.binary(self.field(node, "left"), sign, self.field(node, "right"))

    def _unary_expression(self, node: Node) -> Fact:
        return form({"!": "not", "-": "negative"}.get(node.children[0].type, "short"), *self.each(node))

    def _variable_declarator(self, node: Node) -> Fact:
        return Assign(self.field(node, "name"), self.field(node, "value"), True)

    def _assignment_expression(self, node: Node) -> Fact:
        target, *rest = self.each(node)
        sign = next(child.type for child in node.children if not child.is_named)
        return Assign(target, rest[0] if sign == "=" else facts.binary(target, sign[:-1], (rest or [1])[0]))

    _augmented_assignment_expression = _update_expression = _assignment_expression

    def _if_statement(self, node: Node) -> Fact:
        return Branch(*(self.field(node, name) for name in ("condition", "consequence", "alternative")))

    _ternary_expression = _if_statement

    def _switch_statement(self, node: Node) -> Fact:
        arms, labels, body = [], [], node.child_by_field_name("body")
        for case in children(body, "switch_case"):
            labels.append(self.field(case, "value"))
            if statements := case.children_by_field_name("body"):
                arms.append((form("among", Name("case"), form("list", *labels)), self.block(statements)))
                labels = []
        otherwise = [self.block(children(case)) for case in children(body, "switch_default")]
        switch = Loop(None, form("list", ""), facts.choice(arms, otherwise))  # which `break` leaves
        return [Assign(Name("case"), self.field(node, "value"), True), switch]

    def _for_in_statement(self, node: Node) -> Fact:
        return Loop(self.field(node, "left"), self.field(node, "right"), self.field(node, "body"))

    def _while_statement(self, node: Node) -> Fact:
        return Loop(None, form("computed"), self.block(children(node)))

    _for_statement = _do_statement = _while_statement

    def _try_statement(self, node: Node) -> Fact:
        catch = node.child_by_field_name("handler")
        handler = self.field(catch, "body") if catch else Jump("raise")
        return [facts.attempt(self.field(node, "body"), handler), self.field(node, "finalizer")]

    def _return_statement(self, node: Node) -> Fact:
        kind = {"throw": "raise", "continue": "break"}.get(word := node.children[0].type, word)
        return Jump(kind, self.each(node))

    _throw_statement = _break_statement = _continue_statement = _return_statement

    def _arrow_function(self, node: Node) -> Fact:
        listed = children(node.child_by_field_name("parameters")) or node.children_by_field_name("parameter")
        body = node.child_by_field_name("body")
        read = cache(lambda: [self.read(body), None] if body.type == "statement_block" else self.read(body))
        return Define([*map(self.parameter, listed)], read)

    _function_expression = _arrow_function

    def parameter(self, node: Node) -> tuple[Fact, Fact]:
        if node.type == "rest_pattern":
            return Name(f"*{self.text(node)[3:]}"), None
        target = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        return self.read(target), self.field(node, "value") or self.field(node, "right")

    def _function_declaration(self, node: Node) -> Fact:
        value = self.field(node, "body") if node.type == "class_declaration" else self._arrow_function(node)
        return Assign(Name(self.text(node.child_by_field_name("name"))), value, True)

    _class_declaration = _function_declaration

    def _import_statement(self, node: Node) -> Fact:
        module, bound = form("require", self.field(node, "source")), []
        for part in (part for clause in children(node, "import_clause") for part in children(clause)):
            names = [children(each) for each in children(part, "import_specifier")]
            bound += [Assign(self.read(each[-1]), Member(module, self.text(each[0])), True) for each in names]
            bound += [] if names else [Assign(Name(self.text(part).split()[-1]), module, True)]
        return bound or module


def _types(node: Node) -> list[str]:
    return [node.type, *(child.type for child in children(node) if node.type == "export_statement")]
