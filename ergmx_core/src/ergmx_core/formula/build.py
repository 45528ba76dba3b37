"""From a syntax tree to the terms and constraints that it names."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any

from ergmx_core.arrays import Floats
from ergmx_core.errors import FormulaError, blame, suggestion
from ergmx_core.formula.arguments import Argument, call_declaration
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import Constant, Name, Node, deparse, summands
from ergmx_core.formula.values import check_length, check_statistics
from ergmx_core.interfaces import Constraint, Declaration, Distribution, Term

if TYPE_CHECKING:
    from ergmx_core.model import Model

_MAX_TERMS = 10_000


def build_terms(formula: Node, scope: Scope) -> list[Term]:
    terms: list[Term] = []
    for node in summands(formula):
        check_length(next(scope.built), "terms", _MAX_TERMS)
        built = _build(node, scope, scope.registry.terms, "term", scope.network)
        for term in [built] if isinstance(built, Term) else built:
            if len(term.names):
                terms.append(replace(term, source=deparse(node)))
        with blame(_place(node)):
            check_statistics(sum(len(term.names) for term in terms))
    return terms


def build_inner_terms(formula: Node, scope: Scope) -> list[Term]:
    """The terms that an operator works on."""
    terms = build_terms(formula, scope)
    if outermost := [term.source for term in terms if term.law]:
        raise FormulaError(f"{outermost[0]} cannot stand inside an operator. Put it outermost.")
    return terms


def build_constraints(formula: Node, scope: Scope) -> list[Constraint]:
    return [
        replace(
            _build(node, scope, scope.registry.constraints, "constraint", scope.network),
            source=deparse(node),
        )
        for node in summands(formula)
        if node != Name(".")
    ]


def build_distribution(node: Node, scope: Scope, model: "Model", coef: Floats) -> Distribution:
    (call, *others) = summands(node)
    if others:
        raise FormulaError("A model has one distribution, so they cannot be joined with '+'.")
    return _build(call, scope, scope.registry.distributions, "distribution", model, coef)


def _terms(argument: Argument) -> list[Term]:
    return build_inner_terms(argument.node, argument.scope)


Terms = Annotated[Sequence[Term], _terms]
"""An argument that is itself a term or a one-sided formula, as operators take."""


def _place(node: Node) -> str:
    return f"In {deparse(node)} at column {node.column}"


def _build(
    node: Node, scope: Scope, declared: Mapping[str, Declaration], what: str, *leading: Any
) -> Any:
    if isinstance(node, Constant):
        raise FormulaError(
            f"{deparse(node)} at column {node.column} is not a {what}. "
            f"A {what}'s name takes no quotes."
        )
    if node.name not in declared:
        problem = f"There is no {what} '{node.name}' (column {node.column}). "
        problem += suggestion(node.name, declared)
        if not node.name[0].isalpha():
            problem = (
                f"'{node.name}' at column {node.column} cannot join {what}s. Join them with '+'."
            )
        raise FormulaError(problem + scope.registry.failure_report())
    declaration = declared[node.name].uncontested()
    n_objections = len(scope.objections)
    with blame(_place(node)):
        _check_kind(declaration, scope, declared)
        built = call_declaration(declaration.build, node, scope, *leading)
    scope.objections[n_objections:] = [
        f"In {deparse(node)}: {objection}" for objection in scope.objections[n_objections:]
    ]
    return built


def _check_kind(
    declaration: Declaration, scope: Scope, declared: Mapping[str, Declaration]
) -> None:
    kind = scope.network.kind
    if kind in declaration.kinds:
        return
    relatives = [
        name
        for name, other in declared.items()
        if declaration.family and other.family == declaration.family and kind in other.kinds
    ]
    raise FormulaError(
        f"{declaration.name} is for {' and '.join(declaration.kinds)} networks, and this one is "
        f"{kind}." + (f" Use {' or '.join(relatives)}." if relatives else "")
    )
