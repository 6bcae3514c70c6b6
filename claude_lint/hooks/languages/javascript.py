"""JavaScript and TypeScript scripts."""

from functools import cache
from typing import Any

from claude_lint.hooks import facts
from claude_lint.hooks.facts import fact
from claude_lint.hooks.languages import Node, TreeReader, children
from claude_lint.hooks.values import unescaped

CONSTANTS = {"true": True, "false": False, "null": None, "undefined": None, "this": facts.SELF}
NAMES = {"module.exports": "exports", "process.exitCode": "exit code", "import.meta.url": "__file__"}
NAMES |= {"import.meta.dirname": "__dirname", "import.meta.dir": "__dirname"}


class Reader(TreeReader):
    SHAPES = {
        "lexical_declaration variable_declaration export_statement expression_statement": "block",
        "parenthesized_expression await_expression as_expression satisfies_expression non_null_expression": "first",
        "template_substitution computed_property_name else_clause finally_clause": "first",
        "catch_clause": "first body",
        "property_identifier empty_statement hash_bang_line interface_declaration type_alias_declaration": "source",
        "array array_pattern": "list",
        "spread_element rest_pattern": "spread",
        "variable_declarator": "declare name value",
        "subscript_expression": "member object index",
        "if_statement ternary_expression": "branch condition consequence alternative",
        "for_in_statement": "loop left right body",
        "for_statement while_statement do_statement": "repeat",
        "try_statement": "try body handler finalizer",
        "return_statement": "return",
        "break_statement": "break",
        "continue_statement": "continue",
        "throw_statement": "raise",
    }

    def block(self, nodes: Node) -> list[Any]:
        """A function can be called above its declaration."""
        kinds = [(node, (node.child_by_field_name("declaration") or node).type) for node in nodes]
        return super().block(node for node, _ in sorted(kinds, key=lambda each: each[1] != "function_declaration"))

    def _statement_block(self, node: Node) -> Any:
        body = self.block(children(node))
        return fact("scope", *body) if children(node, "lexical_declaration") else body

    def _identifier(self, node: Node) -> Any:
        return CONSTANTS.get(self.text(node), fact("name", self.text(node)))

    _true = _false = _null = _undefined = _this = _import = _identifier

    def _number(self, node: Node) -> Any:
        return int(digits) if (digits := self.text(node).replace("_", "")[:12]).isdecimal() else fact("short")

    def _string(self, node: Node) -> Any:
        holes = children(node, "template_substitution")
        return self.string("text", node.start_byte + 1, node.end_byte - 1, holes, unescaped)

    _template_string = _string

    def _object(self, node: Node) -> Any:
        return fact("record", *(part for child in children(node) for part in self.pair(child)))

    _object_pattern = _class_body = _object

    def pair(self, node: Node) -> tuple[Any, Any]:
        if node.type == "method_definition":
            return self.field(node, "name"), self._arrow_function(node)
        if node.type.startswith("shorthand"):
            return self.text(node), fact("name", self.text(node))
        if node.type == "object_assignment_pattern":
            return self.pair(node.child_by_field_name("left"))
        *key, value = self.each(node) or [None]
        return key[0] if key else None, value

    def _member_expression(self, node: Node) -> Any:
        if node.end_byte - node.start_byte < 20 and self.text(node) in NAMES:
            return fact("name", NAMES[self.text(node)])
        return fact("member", self.field(node, "object"), self.field(node, "property"))

    def _call_expression(self, node: Node) -> Any:
        callee, arguments = self.read(node.named_children[0]), self.each(node.child_by_field_name("arguments"))
        is_import = callee in (fact("name", "require"), fact("name", "import"))
        return fact("import", *arguments[:1]) if is_import else facts.call(callee, arguments)

    _new_expression = _call_expression

    def _binary_expression(self, node: Node) -> Any:
        sign = node.child_by_field_name("operator").type[:2].replace("??", "||")
        if sign in ("==", "!=") and any(words in self.text(node) for words in ("require.main", "import.meta")):
            return facts.binary(fact("name", "__name__"), sign, "__main__")
        return facts.binary(self.field(node, "left"), sign, self.field(node, "right"))

    def _unary_expression(self, node: Node) -> Any:
        return fact({"!": "not", "-": "negative"}.get(node.children[0].type, "short"), *self.each(node))

    def _assignment_expression(self, node: Node) -> Any:
        target, value = [*self.each(node), 1][:2]
        sign = next(child.type for child in node.children if not child.is_named)
        return fact("declare", target, value if sign == "=" else facts.binary(target, sign[:-1], value), False)

    _augmented_assignment_expression = _update_expression = _assignment_expression

    def _switch_statement(self, node: Node) -> Any:
        arms, labels, body = [], [], node.child_by_field_name("body")
        for case in children(body, "switch_case"):
            labels.append(self.field(case, "value"))
            if statements := case.children_by_field_name("body"):
                body_then_next = [*self.block(statements), fact("perhaps")]  # without a `break`, it is rough
                arms.append((fact("equals", self.field(node, "value"), *labels), body_then_next))
                labels = []
        otherwise = [self.block(children(case)) for case in children(body, "switch_default")]
        return fact("until", "break", facts.choice(arms, otherwise))

    def _arrow_function(self, node: Node) -> Any:
        listed = children(node.child_by_field_name("parameters")) or node.children_by_field_name("parameter")
        body = node.child_by_field_name("body")
        read = cache(lambda: [self.block(children(body)), None] if body.type == "statement_block" else self.read(body))
        targets = [self.field(each, "pattern") or self.field(each, "left") or self.read(each) for each in listed]
        defaults = [self.field(each, "value") or self.field(each, "right") for each in listed]
        return fact("define", [*zip(targets, defaults, strict=True)], read)

    _function_expression = _arrow_function

    def _function_declaration(self, node: Node) -> Any:
        value = self.field(node, "body") if node.type == "class_declaration" else self._arrow_function(node)
        return fact("declare", fact("name", self.text(node.child_by_field_name("name"))), value)

    _class_declaration = _function_declaration

    def _import_statement(self, node: Node) -> Any:
        module, bound = fact("import", self.field(node, "source")), []
        for part in (part for clause in children(node, "import_clause") for part in children(clause)):
            names = [children(each) for each in children(part, "import_specifier")]
            picked = fact("record", *(it for each in names for it in (self.text(each[0]), self.read(each[-1]))))
            bound.append(fact("declare", picked if names else fact("name", self.text(part).split()[-1]), module))
        return bound or module
