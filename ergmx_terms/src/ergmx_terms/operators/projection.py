"""Terms of a two-mode network's projection: one mode's pairs, valued by their shared partners."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ergmx_core.arrays import Floats, Ints
from ergmx_core.counting import submodel
from ergmx_core.errors import FormulaError
from ergmx_core.formula.arguments import Argument, Number, call_declaration
from ergmx_core.formula.build import build_inner_terms
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import Call, Constant, Name, Node, deparse, summands
from ergmx_core.formula.values import label_of
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms.covariates import edges
from ergmx_terms.declare import BIPARTITE, Catalog
from ergmx_terms.operators._derived import Projected
from ergmx_terms.operators.derived import among
from ergmx_terms.operators.wrapping import Renaming, plain_names, wrapped

TERMS = Catalog()


def _sum(k: Floats, pow: Number = 1) -> tuple[str, Floats]:
    if pow <= 0:
        raise FormulaError("pow must be above 0.")
    return "sum" + ("" if pow == 1 else label_of(pow)), k**pow


def _threshold(
    name: str, test: Callable[[Floats, float], Floats]
) -> Callable[..., tuple[str, Floats]]:
    def count(k: Floats, threshold: Number = 0) -> tuple[str, Floats]:
        return f"{name}.{label_of(threshold)}", 1.0 * test(k, threshold)

    return count


# Each gives its statistic's name, and what a pair adds to it for every value k.
_OF_VALUES: dict[str, Callable[..., tuple[str, Floats]]] = {
    "sum": _sum,
    "nonzero": lambda k: ("nonzero", 1.0 * (k > 0)),
    "atleast": _threshold("atleast", np.greater_equal),
    "atmost": _threshold("atmost", np.less_equal),
    "greaterthan": _threshold("greaterthan", np.greater),
    "smallerthan": _threshold("smallerthan", np.less),
}


def _project(pairs: Network, index: Ints, steps: Floats | None, term: Term) -> Term:
    kernel = partial(Projected, partial(submodel, pairs, [term]), index, steps)
    projected = replace(term, kernel=kernel, independent=False, classes=None, hints=())
    return projected if steps is None else replace(projected, increasing=False, maximum=np.inf)


def _valued(node: Node, scope: Scope, k: Floats) -> list[tuple[Term, Floats | None]]:
    """Each term on the pairs, with the weight of a pair by its value, or None for B()."""
    if isinstance(node, Constant):
        raise FormulaError(f"{deparse(node)} is not a term.")
    if node.name in _OF_VALUES:
        name, values = call_declaration(_OF_VALUES[node.name], node, scope, k)
        term = replace(edges(scope.network), names=[name], minimum=0)
        return [(replace(term, empty=values[0] * scope.network.n_dyads), values)]
    arguments = list(node.arguments) if isinstance(node, Call) else []
    binary = node.name == "B"
    forms = [x for at, (name, x) in enumerate(arguments) if name == "form" or (binary and at == 1)]
    form = forms[0].value if forms and isinstance(forms[0], Constant) else None if forms else "sum"
    if form not in ("sum", "nonzero") or (binary and not (forms and arguments)):
        raise FormulaError('form must be "sum" or "nonzero", and B() needs it.')
    rest = tuple((name, x) for name, x in arguments if name != "form")
    terms = build_inner_terms(
        arguments[0][1] if binary else Call(node.name, rest) if rest else Name(node.name), scope
    )
    if binary and form == "nonzero":
        return [(wrapped(term, Renaming("B(nonzero)~")), None) for term in terms]
    if not all(term.independent and not np.any(term.empty) for term in terms):
        raise FormulaError(
            f'{deparse(node)} is no valued term. Write B(~{deparse(node)}, "nonzero").'
        )
    table = {
        name: f"B(sum)~{name}"
        if binary
        else ".".join([name.partition(".")[0], str(form), *name.split(".")[1:]])
        for name in plain_names(terms)
    }
    return [
        (wrapped(term, Renaming(table=table)), k if form == "sum" else 1.0 * (k > 0))
        for term in terms
    ]


@TERMS(BIPARTITE)
def Project(net: Network, formula: Argument, mode: Number) -> list[Term]:
    """Valued terms on the pairs of one mode, each valued by its number of shared partners.

    They are ``sum(pow)``, ``nonzero``, ``atleast``, ``atmost``, ``greaterthan``, ``smallerthan``,
    any dyad-independent term with ``form="sum"`` or ``"nonzero"``, and ``B(~terms, "nonzero")``.
    """
    if mode not in (1, 2):
        raise FormulaError("mode must be 1 or 2.")
    inside = net.mode(int(mode))
    pairs = among(net, np.flatnonzero(inside))
    index = np.where(inside, np.cumsum(inside) - 1, -1).astype(np.int32)
    scope, rename = replace(formula.scope, network=pairs), Renaming(f"Proj{int(mode)}~")
    return [
        wrapped(
            term,
            rename,
            partial(_project, pairs, index, None if values is None else np.diff(values)),
        )
        for node in summands(formula.node)
        for term, values in _valued(node, scope, np.arange(net.n + 1.0))
    ]


@TERMS(BIPARTITE)
def Proj1(net: Network, formula: Argument) -> list[Term]:
    """`Project` onto the first mode."""
    return Project(net, formula, 1)


@TERMS(BIPARTITE)
def Proj2(net: Network, formula: Argument) -> list[Term]:
    """`Project` onto the second mode."""
    return Project(net, formula, 2)
