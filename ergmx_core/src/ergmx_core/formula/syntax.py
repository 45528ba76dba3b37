"""From text to a syntax tree and back. Nothing here evaluates anything."""

import re
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from ergmx_core.errors import ArgumentTypeError, FormulaError
from ergmx_core.formula.values import label_of

MAX_LENGTH = 100_000
MAX_DEPTH = 100


@dataclass(frozen=True)
class Constant:
    value: str | float
    column: int = field(default=1, compare=False)


@dataclass(frozen=True)
class Name:
    name: str
    column: int = field(default=1, compare=False)


@dataclass(frozen=True, eq=False)
class Call:
    """A call of a function or of an operator. Parentheses are the operator "("."""

    name: str
    arguments: tuple[tuple[str | None, "Node"], ...]
    column: int = 1
    depth: int = field(init=False)

    def __post_init__(self) -> None:
        depths = [node.depth for _, node in self.arguments if isinstance(node, Call)]
        object.__setattr__(self, "depth", 1 + max(depths, default=0))

    @property
    def operands(self) -> list["Node"]:
        return [node for _, node in self.arguments]


Node = Constant | Name | Call


def _column(token: Token) -> int:
    return token.column or 1


def _operator(name: str, token: Token, *operands: Node) -> Call:
    return Call(name, tuple((None, node) for node in operands), _column(token))


def _unquote(token: str) -> str:
    if token[0] not in "\"'`":
        return str(token)
    escapes = {"n": "\n", "t": "\t"}
    return re.sub(r"\\(.)", lambda match: escapes.get(match[1], match[1]), token[1:-1])


@v_args(inline=True)
class _TreeBuilder(Transformer[Token, Node]):
    def number(self, token: Token) -> Node:
        return Constant(float(token.removesuffix("L")), _column(token))

    def string(self, token: Token) -> Node:
        return Constant(_unquote(token), _column(token))

    def name(self, token: Token) -> Node:
        return Name(_unquote(token), _column(token))

    def unary(self, operator: Token, operand: Node) -> Node:
        return _operator(str(operator), operator, operand)

    def binary(self, left: Node, operator: Token, right: Node) -> Node:
        return _operator("^" if operator == "**" else str(operator), operator, left, right)

    def call(self, name: Token, arguments: Any) -> Node:
        return Call(_unquote(name), arguments, _column(name))

    def vector(self, _: Token, arguments: Any) -> Node:
        rows = arguments and all(isinstance(x, Call) and x.name == "c" for _, x in arguments)
        return Call("rbind" if rows else "c", arguments)

    def pair(self, _: Token, first: Node, rest: Any) -> Node:
        return Call("c", ((None, first), *rest))

    def index(self, indexed: Node, _: Token, arguments: Any) -> Node:
        return Call("[", ((None, indexed), *arguments))

    def function(self, token: Token, _: Any, body: Node) -> Node:
        return _operator("function", token, body)

    def arguments(self, *arguments: Any) -> Any:
        return arguments

    def argument(self, name: Token | None, value: Node) -> Any:
        return name and _unquote(name), value


@cache
def _parser() -> Lark:
    return Lark.open("grammar.lark", rel_to=__file__, parser="lalr", transformer=_TreeBuilder())


def parse(text: str) -> Node:
    if not isinstance(text, str):
        raise ArgumentTypeError(
            f'A formula is a string such as "edges + triangle", not {type(text).__name__}.'
        )
    if len(text) > MAX_LENGTH:
        raise FormulaError(f"The formula has {len(text)} characters; the limit is {MAX_LENGTH}.")
    try:
        tree: Any = _parser().parse(text)
    except UnexpectedInput as error:
        ended = getattr(getattr(error, "token", None), "type", None) == "$END"
        at = len(text.rstrip()) if ended else error.pos_in_stream or 0
        before = text[:at].rpartition("\n")[2]
        after = text[at : at + 30].partition("\n")[0]
        problem = "ends too early" if ended else "cannot be read"
        raise FormulaError(
            f"The formula {problem} at column {len(before) + 1}:\n"
            f"    {before[-50:]}{after}\n    {' ' * len(before[-50:])}^"
        ) from None
    return tree


def summands(formula: Node) -> list[Node]:
    """The parts that a formula's right side adds up. As in R, the left side names the network."""
    if isinstance(formula, Call) and formula.name == "~":
        formula = formula.operands[-1]
    parts, waiting = [], [formula]
    while waiting:
        node = waiting.pop()
        if isinstance(node, Call) and node.name in ("+", "("):
            waiting.extend(reversed(node.operands))
        elif isinstance(node, Call) and node.depth > MAX_DEPTH:
            raise FormulaError(
                f"The formula is nested more than {MAX_DEPTH} deep at column {node.column}."
            )
        else:
            parts.append(node)
    return parts


def deparse(node: Node) -> str:
    """The expression as R writes it in a statistic's name: without spaces."""
    if isinstance(node, Constant):
        return f'"{node.value}"' if isinstance(node.value, str) else label_of(node.value)
    if isinstance(node, Name):
        return node.name
    parts = [(f"{name}=" if name else "") + deparse(value) for name, value in node.arguments]
    if node.name == "(":
        return f"({parts[0]})"
    if node.name == "[":
        return f"{parts[0]}[{','.join(parts[1:])}]"
    if re.fullmatch(r"[\w.]+", node.name):
        return f"{node.name}({','.join(parts)})"
    return node.name + parts[0] if len(parts) == 1 else node.name.join(parts)
