"""Sums over ties of a number: constants, vertex covariates and pair covariates."""

from functools import partial

import numpy as np

from ergmx_core.arrays import Floats, Ints
from ergmx_core.errors import DataError, FormulaError
from ergmx_core.formula.arguments import Attribute, Number, Pairs, Text
from ergmx_core.formula.values import label_of
from ergmx_core.interfaces import RECIPROCITY, Term
from ergmx_core.network import Network
from ergmx_terms._dyadic import Distance, EndSum, PairMatrix
from ergmx_terms.declare import BIPARTITE, DIRECTED, Catalog

TERMS = Catalog()


def _distinct(rows: Floats) -> Ints:
    return np.unique(rows, axis=0, return_inverse=True)[1].ravel()


def _per_tie(net: Network, name: str, value: float) -> Term:
    kernel = partial(EndSum, np.full((net.n, 1), value), np.zeros((net.n, 1)))
    return Term([name], kernel, independent=True, classes=np.zeros(net.n, int))


@TERMS()
def edges(net: Network) -> Term:
    """The number of ties."""
    return _per_tie(net, "edges", 1.0)


@TERMS()
def density(net: Network) -> Term:
    """The number of ties over the number of possible ties."""
    return _per_tie(net, "density", 1 / max(net.n_dyads, 1))


def _covariate(
    name: str, attr: Attribute, tail: int = 1, head: int = 1, mode: int | None = None
) -> Term:
    x = attr.numbers(mode)
    names = [f"{name}.{column}" for column in attr.names]
    return Term(names, partial(EndSum, tail * x, head * x), independent=True, classes=_distinct(x))


@TERMS(aliases=["nodemain"], family="cov")
def nodecov(net: Network, attr: Attribute) -> Term:
    """The sum over ties of x[i] + x[j], for each column of x."""
    return _covariate("nodecov", attr)


@TERMS(DIRECTED, family="cov")
def nodeocov(net: Network, attr: Attribute) -> Term:
    """The sum over ties of the sender's x."""
    return _covariate("nodeocov", attr, head=0)


@TERMS(DIRECTED, family="cov")
def nodeicov(net: Network, attr: Attribute) -> Term:
    """The sum over ties of the receiver's x."""
    return _covariate("nodeicov", attr, tail=0)


@TERMS(BIPARTITE, family="cov")
def b1cov(net: Network, attr: Attribute) -> Term:
    """The sum over ties of the first-mode end's x."""
    return _covariate("b1cov", attr, mode=1)


@TERMS(BIPARTITE, family="cov")
def b2cov(net: Network, attr: Attribute) -> Term:
    """The sum over ties of the second-mode end's x."""
    return _covariate("b2cov", attr, mode=2)


@TERMS()
def absdiff(net: Network, attr: Attribute, pow: Number = 1) -> Term:
    """The sum over ties of |x[i] - x[j]| ^ pow."""
    x = attr.numbers()
    if x.shape[1] != 1:
        raise FormulaError(f"attr must be one attribute, not {x.shape[1]}. Use a term for each.")
    classes = _distinct(x)
    if pow < 0 and classes.max(initial=-1) + 1 < net.n:
        raise DataError(f"pow is negative, so equal values of '{attr.name}' would divide by 0.")
    name = f"absdiff{'' if pow == 1 else label_of(pow)}.{attr.name}"
    return Term([name], partial(Distance, x.ravel(), pow), independent=True, classes=classes)


@TERMS()
def edgecov(net: Network, x: Pairs, attrname: Text | None = None) -> Term:
    """The sum over ties of x[i, j]: a matrix, a graph, or the name of a graph attribute.

    A graph gives 1 for each of its ties, or the edge attribute `attrname`.
    """
    matrix, name = x.matrix(attrname), f"edgecov.{attrname or x.name}"
    minimum = 0 if (matrix.data >= 0).all() else -np.inf
    return Term([name], partial(PairMatrix, matrix), minimum=minimum, independent=True)


@TERMS()
def dyadcov(net: Network, x: Pairs, attrname: Text | None = None) -> Term:
    """Without direction, `edgecov`. With it, x[i, j] summed over pairs i < j in each state.

    The states are mutual, i -> j only (``utri``) and j -> i only (``ltri``).
    """
    name = f"dyadcov.{attrname or x.name}"
    kernel = partial(PairMatrix, x.matrix(attrname), by_state=net.directed)
    if not net.directed:
        return Term([name], kernel, independent=True)
    names = [f"{name}.{state}" for state in ("mutual", "utri", "ltri")]
    return Term(names, kernel, hints=[RECIPROCITY])
