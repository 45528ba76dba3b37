"""Sums over ties of a number: constants, vertex covariates and pair covariates."""

from dataclasses import replace
from functools import partial

import numpy as np
from scipy import sparse

from ergmx_core.errors import FormulaError
from ergmx_core.formula.arguments import Attribute, Number, Pairs, Text
from ergmx_core.formula.pairs import PairValues
from ergmx_core.interfaces import RECIPROCITY, ShortRange, Term
from ergmx_core.network import Network
from ergmx_terms._dyadic import EndSum, PairMatrix
from ergmx_terms.declare import BIPARTITE, DIRECTED, Catalog, distinct
from ergmx_terms.operators.arithmetic import linear

TERMS = Catalog()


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
    return Term(names, partial(EndSum, tail * x, head * x), independent=True, classes=distinct(x))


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
def meandeg(net: Network) -> Term:
    """The mean degree: ties over vertices, and twice that without direction."""
    return _per_tie(net, "meandeg", (1 if net.directed else 2) / max(net.n, 1))


@TERMS()
def edgecov(net: Network, x: Pairs, attrname: Text | None = None) -> Term:
    """The sum over ties of x[i, j]: a matrix, a graph, or the name of a graph attribute.

    A graph gives 1 for each of its ties, or the edge attribute `attrname`.
    """
    return pair_term(f"edgecov.{attrname or x.name}", x.matrix(attrname))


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
    return Term(names, kernel, hints=[RECIPROCITY], pairwise=True)


def indicator(matrix: sparse.csr_array) -> sparse.csr_array:
    return matrix.astype(bool).astype(float)


def pair_term(name: str, matrix: sparse.csr_array) -> Term:
    matrix = sparse.csr_array(matrix.astype(float))
    matrix.sum_duplicates()
    minimum = 0 if (matrix.data >= 0).all() else -np.inf
    kernel = ShortRange(partial(PairMatrix, matrix), 1, support=matrix)
    return Term([name], kernel, minimum=minimum, independent=True)


@TERMS()
def hamming(
    net: Network,
    x: Pairs | None = None,
    cov: Pairs | None = None,
    attrname: Text | None = None,
    defaultweight: Number | None = None,
) -> Term:
    """The number of dyads that differ from the network `x`; by default from the observed one.

    With `cov`, each is weighted by it, and by `defaultweight`, then 0, where `cov` has no tie.
    """
    if attrname and not cov:
        raise FormulaError("attrname names an edge attribute of cov, which is not given.")
    reference = (x or PairValues(net, "", replace(net, missing=net.missing[:0]))).matrix()
    default = float(cov is None) if defaultweight is None else defaultweight
    tied = indicator(reference)
    # Each dyad's weight is the default plus its entry here.
    extra = cov.matrix(attrname) - default * indicator(cov.matrix()) if cov else 0 * tied
    on_reference = default * tied + extra.multiply(tied)
    name = "hamming" + (f".{x.name}" if x else "") + (f".wt.{attrname or cov.name}" if cov else "")
    parts = [edges(net), pair_term("", extra - 2 * on_reference)]
    distance = linear(net, [name], parts, [[default, 1]])
    return replace(distance, empty=on_reference.sum() / (1 if net.directed else 2))
