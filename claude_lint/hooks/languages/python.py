"""Python scripts."""

import ast
import warnings
from functools import cache, reduce
from typing import Any

from claude_lint.hooks import facts
from claude_lint.hooks.facts import fact
from claude_lint.hooks.languages import Node, TreeReader

SIGNS: dict[type, str] = {ast.Add: "+", ast.Div: "/", ast.Mod: "%", ast.Mult: "*", ast.And: "&&", ast.Or: "||"}
SIGNS |= {ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=", ast.IsNot: "!=", ast.In: "in", ast.NotIn: "not in"}
SIGNS |= {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<="}


class Reader(TreeReader):
    SHAPES = {
        "Expr Await": "first",
        "Name": "name id",
        "Attribute": "member value attr",
        "JoinedStr": "text",
        "List Tuple Set Pass": "list",
        "Starred": "spread",
        "If IfExp": "branch test body orelse",
        "For AsyncFor": "loop target iter body orelse",
        "While": "repeat test body orelse",
        "Match": "computed subject cases",
        "match_case": "perhaps body",
        "withitem": "declare optional_vars context_expr",
        "Return": "return",
        "Break": "break",
        "Continue": "continue",
        "Raise": "raise",
    }

    def read_all(self, language: str) -> Any:
        self.globals: set[str] = set()
        with warnings.catch_warnings(action="ignore"):
            return self.field(ast.parse(self.data.decode()), "body")

    def type_of(self, node: Node) -> str:
        return type(node).__name__

    def is_wrapper(self, node: Node) -> bool:
        return isinstance(node, ast.FormattedValue) and node.conversion < 0 and not node.format_spec

    def field(self, node: Node, name: str) -> Any:
        if isinstance(held := getattr(node, name), list):
            return [fact("line", vars(each).get("pattern", each).lineno, self.read(each)) for each in held]
        return held if isinstance(held, str) else self.read(held)

    def each(self, node: Node) -> list[Any]:
        return [self.read(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]

    def _Constant(self, node: Node) -> Any:
        return node.value if isinstance(node.value, str | int | None) else fact("computed")

    def _Subscript(self, node: Node) -> Any:
        if isinstance(node.slice, ast.Slice) and not node.slice.step:
            return fact("cut", *map(self.read, (node.value, node.slice.lower, node.slice.upper)))
        return fact("member", *self.each(node))

    def _Dict(self, node: Node) -> Any:
        return fact("record", *(self.read(part) for pair in zip(node.keys, node.values, strict=True) for part in pair))

    def _ListComp(self, node: Node) -> Any:
        item = self.read(node.elt)
        for each in reversed(node.generators):
            test = self.read(ast.BoolOp(ast.And(), each.ifs)) if each.ifs else True
            item = fact("spread", facts.collect(self.read(each.target), self.read(each.iter), test, item))
        return item.parts[0]

    _GeneratorExp = _SetComp = _ListComp

    def _Yield(self, node: Node) -> Any:
        return fact("perhaps", fact("return", fact("list", *self.each(node))))

    def _BinOp(self, node: Node) -> Any:
        sign = SIGNS.get(type(node.ops[0] if isinstance(node, ast.Compare) else node.op), "")
        return reduce(lambda left, right: facts.binary(left, sign, right), self.each(node))

    _BoolOp = _Compare = _BinOp

    def _UnaryOp(self, node: Node) -> Any:
        return fact("not" if isinstance(node.op, ast.Not) else "negative", *self.each(node))

    def _Call(self, node: Node) -> Any:
        callee, *arguments = self.each(node)
        return facts.call(callee, arguments, [part for each in node.keywords for part in (each.arg, *self.each(each))])

    def _Assign(self, node: Node) -> Any:
        target = node.targets[0] if isinstance(node, ast.Assign) else node.target
        value = self._BinOp(node) if isinstance(node, ast.AugAssign) else self.read(node.value)
        return fact("declare", self.read(target), value, getattr(target, "id", "") not in self.globals)

    _AnnAssign = _AugAssign = _NamedExpr = _Assign

    def _Delete(self, node: Node) -> Any:
        return facts.call(fact("name", "del"), [fact("list", *self.each(node))])

    def _Global(self, node: Node) -> None:
        self.globals.update(node.names)

    _Nonlocal = _Global

    def _With(self, node: Node) -> Any:
        """One that gives nothing is there to change how its body runs."""
        body = [*map(self.read, node.items), self.field(node, "body")]
        return body if all(each.optional_vars for each in node.items) else fact("perhaps", *body)

    def _Try(self, node: Node) -> Any:
        *others, last = [self.field(each, "body") for each in node.handlers] or [None]
        body = self.field(node, "body") + self.field(node, "orelse")
        return fact(
            "try", body, facts.choice([(fact("short"), it) for it in others], last), self.field(node, "finalbody")
        )

    def _Lambda(self, node: Node) -> Any:
        plain, rest = node.args.posonlyargs + node.args.args, node.args.vararg
        defaults = [None] * (len(plain) - len(node.args.defaults)) + node.args.defaults + node.args.kw_defaults
        names = [fact("name", each.arg) for each in plain + node.args.kwonlyargs]
        parameters = [each for each in zip(names, map(self.read, defaults), strict=True) if each[0] != facts.SELF]
        parameters += [(fact("spread", fact("name", rest.arg)), None)] if rest else []
        end = [] if isinstance(node, ast.Lambda) else [None]
        return fact("define", parameters, cache(lambda: [self.field(node, "body"), *end]))

    def _FunctionDef(self, node: Node) -> Any:
        return [
            *(fact("perhaps") for _ in node.decorator_list),
            fact("declare", fact("name", node.name), self._Lambda(node)),
        ]

    _AsyncFunctionDef = _FunctionDef

    def _ClassDef(self, node: Node) -> Any:
        methods = [(each.name, self._Lambda(each)) for each in node.body if isinstance(each, ast.FunctionDef)]
        return fact("declare", fact("name", node.name), fact("record", *(part for pair in methods for part in pair)))

    def _Import(self, node: Node) -> Any:
        names = [(each.asname, each.name if each.asname else each.name.partition(".")[0]) for each in node.names]
        return [fact("declare", fact("name", alias or name), fact("import", name, "")) for alias, name in names]

    def _ImportFrom(self, node: Node) -> Any:
        names = [(fact("name", each.asname or each.name), each.name) for each in node.names]
        return [fact("declare", target, fact("import", node.module or "", name)) for target, name in names]
