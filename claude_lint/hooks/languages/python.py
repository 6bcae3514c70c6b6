"""Python scripts."""

import ast
import warnings
from functools import cache, reduce
from typing import Any

from claude_lint.hooks import facts
from claude_lint.hooks.facts import Assign, Branch, Call, Define, Fact, Jump, Line, Loop, Member, Name, form

Node = Any
WRAPPERS = (ast.Expr, ast.Await, ast.FormattedValue, ast.Starred)
ITEMS = Name("yielded items")
SIGNS: dict[type, str] = {ast.Add: "+", ast.Div: "/", ast.Mod: "%", ast.Mult: "*", ast.And: "&&", ast.Or: "||"}
SIGNS |= {ast.Eq: "==", ast.Is: "==", ast.NotEq: "!=", ast.IsNot: "!=", ast.In: "in", ast.NotIn: "not in"}
SIGNS |= {ast.Gt: ">", ast.GtE: ">=", ast.Lt: "<", ast.LtE: "<="}


class Reader:
    """A node of the class `X` is read by the method `_X`. Without one, it is computed from its children."""

    def __init__(self, text: str, language: str) -> None:
        with warnings.catch_warnings(action="ignore"):
            self.tree = ast.parse(text)
        self.globals: set[str] = set()

    def read_all(self) -> Fact:
        return self.read(self.tree.body)

    def read(self, node: Node) -> Fact:
        if isinstance(node, list):
            return [Line(each.lineno, self.read(each)) for each in node]
        if node is None:
            return None
        if method := getattr(self, f"_{type(node).__name__}", None):
            return method(node)
        parts = [self.read(child) for child in ast.iter_child_nodes(node) if isinstance(child, ast.expr)]
        return parts[0] if isinstance(node, WRAPPERS) else form("computed", *parts)

    def _Constant(self, node: Node) -> Fact:
        return node.value if isinstance(node.value, str | int | None) else form("short")

    def _Name(self, node: Node) -> Fact:
        return Name("self" if node.id == "cls" else node.id)

    def _Attribute(self, node: Node) -> Fact:
        return Member(self.read(node.value), node.attr)

    def _Subscript(self, node: Node) -> Fact:
        if isinstance(node.slice, ast.Slice):
            return form("cut", self.read(node.value), self.read(node.slice.lower), self.read(node.slice.upper))
        return Member(self.read(node.value), self.read(node.slice))

    def _JoinedStr(self, node: Node) -> Fact:
        return form("join", *map(self.read, node.values))

    def _List(self, node: Node) -> Fact:
        has_star = any(isinstance(each, ast.Starred) for each in node.elts)
        return form("words" if has_star else "list", *map(self.read, node.elts))

    _Tuple = _Set = _List

    def _Dict(self, node: Node) -> Fact:
        return form("record", *(self.read(part) for pair in zip(node.keys, node.values, strict=True) for part in pair))

    def _ListComp(self, node: Node) -> Fact:
        body: Fact = Call(Member(ITEMS, "append"), [self.read(node.elt)])
        for each in reversed(node.generators):
            body = Branch(self.read(each.ifs), body) if each.ifs else body
            body = Loop(self.read(each.target), self.read(each.iter), body)
        return Call(Define([(ITEMS, form("list"))], lambda: [body, Jump("return", ITEMS)]))

    _GeneratorExp = _SetComp = _ListComp

    def _Yield(self, node: Node) -> Fact:
        return Call(Member(ITEMS, "append"), [self.read(node.value)])

    def binary(self, operator: Node, *operands: Node) -> Fact:
        return reduce(lambda a, b: facts.binary(a, SIGNS.get(type(operator), ""), b), map(self.read, operands))

    def _BinOp(self, node: Node) -> Fact:
        return self.binary(node.op, node.left, node.right)

    def _BoolOp(self, node: Node) -> Fact:
        return self.binary(node.op, *node.values)

    def _UnaryOp(self, node: Node) -> Fact:
        return form("not" if isinstance(node.op, ast.Not) else "negative", self.read(node.operand))

    def _Compare(self, node: Node) -> Fact:
        return self.binary(node.ops[0], node.left, node.comparators[0])

    def _Call(self, node: Node) -> Fact:
        keywords = {each.arg: self.read(each.value) for each in node.keywords}
        return Call(self.read(node.func), [*map(self.read, node.args)], keywords)

    def _Assign(self, node: Node) -> Fact:
        target = self.read(node.targets[0] if isinstance(node, ast.Assign) else node.target)
        value = self.binary(node.op, node.target, node.value) if hasattr(node, "op") else self.read(node.value)
        return Assign(target, value, isinstance(target, Name) and target.name not in self.globals)

    _AnnAssign = _AugAssign = _NamedExpr = _Assign

    def _Global(self, node: Node) -> None:
        self.globals.update(node.names)

    _Nonlocal = _Global

    def _If(self, node: Node) -> Fact:
        return Branch(self.read(node.test), self.read(node.body), self.read(node.orelse))

    _IfExp = _If

    def _Match(self, node: Node) -> Fact:
        return [self.read(node.subject), facts.choice([(form("short"), self.read(each.body)) for each in node.cases])]

    def _For(self, node: Node) -> Fact:
        return Loop(self.read(node.target), self.read(node.iter), self.read(node.body))

    _AsyncFor = _For

    def _While(self, node: Node) -> Fact:
        return Loop(None, form("computed", self.read(node.test)), self.read(node.body))

    def _With(self, node: Node) -> Fact:
        opened = [Assign(self.read(each.optional_vars), self.read(each.context_expr), True) for each in node.items]
        return [*opened, self.read(node.body)]

    _AsyncWith = _With

    def _Try(self, node: Node) -> Fact:
        *others, last = [self.read(each.body) for each in node.handlers] or [Jump("raise")]
        handler = facts.choice([(form("short"), other) for other in others], last)
        return [facts.attempt(self.read(node.body + node.orelse), handler), self.read(node.finalbody)]

    def _Return(self, node: Node) -> Fact:
        return Jump("return", self.read(node.value))

    def _Break(self, node: Node) -> Fact:
        return Jump("break")

    _Continue = _Break

    def _Raise(self, node: Node) -> Fact:
        return [self.read(node.exc), Jump("raise")]

    def _Lambda(self, node: Node) -> Fact:
        names = [each.arg for each in node.args.posonlyargs + node.args.args + node.args.kwonlyargs]
        defaults = [*[None] * len(names), *node.args.defaults, *node.args.kw_defaults][-len(names) :] if names else []
        parameters = [(Name(n), self.read(d)) for n, d in zip(names, defaults, strict=True) if n not in ("self", "cls")]
        rest = [(Name(f"*{node.args.vararg.arg}"), None)] if node.args.vararg else []
        return Define(parameters + rest, cache(lambda: self.body(node)))

    def body(self, node: Node) -> Fact:
        if isinstance(node, ast.Lambda):
            return Jump("return", self.read(node.body))
        if any(isinstance(each, ast.Yield) for each in ast.walk(node)):
            return [Assign(ITEMS, form("list"), True), self.read(node.body), Jump("return", ITEMS)]
        return [self.read(node.body), None]

    def _FunctionDef(self, node: Node) -> Fact:
        return Assign(Name(node.name), self._Lambda(node), True)

    _AsyncFunctionDef = _FunctionDef

    def _ClassDef(self, node: Node) -> Fact:
        members = [fact for fact in map(self.read, node.body) if isinstance(fact, Assign) and fact.is_local]
        pairs = [(None, self.read(base)) for base in node.bases] + [(each.target.name, each.value) for each in members]
        return Assign(Name(node.name), form("record", *(part for pair in pairs for part in pair)), True)

    def _Import(self, node: Node) -> Fact:
        names = [(each.asname, each.name if each.asname else each.name.partition(".")[0]) for each in node.names]
        return [Assign(Name(alias or name), form("import", name, ""), True) for alias, name in names]

    def _ImportFrom(self, node: Node) -> Fact:
        return [Assign(Name(e.asname or e.name), form("import", node.module or "", e.name), True) for e in node.names]
