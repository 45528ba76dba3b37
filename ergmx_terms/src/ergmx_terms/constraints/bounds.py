"""Bounds on degrees, as in fixed-choice surveys."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ergmx_core.arrays import Dyads, Floats, Ints, Mask
from ergmx_core.errors import DataError, FormulaError, blame, suggestion
from ergmx_core.formula.values import as_numbers, as_scalar, as_vector, is_text
from ergmx_core.interfaces import Constraint, Kernel
from ergmx_core.network import Network
from ergmx_terms.constraints._bounds import BoundsKernel
from ergmx_terms.declare import Catalog

CONSTRAINTS = Catalog()

LOWER_BOUNDS = "lower bounds on degrees"


@dataclass(frozen=True, eq=False)
class DegreeBounds:
    """Makes the veto's kernel. See `BoundsKernel` for the layout of the arrays."""

    network: Network
    member: Mask
    lower: Ints
    upper: Ints

    def __call__(self) -> Kernel:
        return BoundsKernel(self.member, self.lower, self.upper)

    @property
    def overlapping(self) -> bool:
        """Whether one tie can count against two bounds of the same vertex."""
        return bool((self.member.sum(axis=1) > 1).any())

    def incidence(self, dyads: Dyads) -> sparse.csr_array:
        """A row for each bound and a column for each dyad, with 1 where the dyad counts."""
        rows, columns = [], []
        for end in (0, 1):
            column, group = np.nonzero(self.member[dyads[:, 1 - end]])
            side = np.full(len(column), end * self.network.directed)
            rows.append(np.ravel_multi_index((side, dyads[column, end], group), self.lower.shape))
            columns.append(column)
        entries = np.concatenate(rows), np.concatenate(columns)
        return sparse.csr_array((np.ones(len(entries[0])), entries), (self.lower.size, len(dyads)))

    def counts(self, dyads: Dyads) -> Floats:
        return self.incidence(dyads).sum(axis=1).reshape(self.lower.shape)

    def refuse(self, broken: Mask, prefix: str, problem: str) -> None:
        for side, name in enumerate((f"{prefix}out", f"{prefix}in")):
            if len(vertices := np.flatnonzero(broken[side].any(axis=1))):
                raise DataError(
                    f"{len(vertices)} vertices have {problem} ties than {name} allows: "
                    f"{self.network.name_vertices(vertices)}. Correct the data or widen the bound."
                )

    def impute(self, candidates: Dyads) -> Dyads:
        """Missing dyads whose ties bring every degree within its bounds."""
        from scipy import optimize

        have, incidence = self.counts(self.network.ties), self.incidence(candidates)
        self.refuse(have + self.counts(candidates) < self.lower, "min", "fewer")
        limits = optimize.LinearConstraint(
            incidence, (self.lower - have).ravel(), (self.upper - have).ravel()
        )
        found = optimize.milp(
            np.zeros(len(candidates)),
            integrality=np.ones(len(candidates), int),
            bounds=optimize.Bounds(0, 1),
            constraints=limits,
            options={"time_limit": 30},
        )
        if found.x is None:
            raise DataError("no values of the missing dyads were found that meet all the bounds.")
        return candidates[found.x > 0.5]


def _per_vertex(net: Network, value: Any) -> Floats:
    """A matrix with a row per vertex, or one row, from numbers or an attribute's name."""
    if not isinstance(value, pd.Series | pd.DataFrame) and is_text(as_vector(value)):
        name, stored = as_scalar(value), {**net.vertex_attrs, **net.graph_attrs}
        if name not in stored:
            raise FormulaError(f"the network has no attribute '{name}'. {suggestion(name, stored)}")
        value = stored[name]
    if isinstance(value, pd.Series | pd.DataFrame):
        value = value.iloc[net.align(value.index)]
    numbers = as_numbers(value)
    if numbers.ndim > 2 or (len(numbers) != net.n and numbers.size != 1):
        raise FormulaError(
            f"expected one value or {net.n} rows, one per vertex, not {len(numbers)}."
        )
    return numbers.reshape(len(numbers), -1)


def _bound(net: Network, name: str, value: Any, n_classes: int, default: int) -> Ints:
    with blame(f"argument '{name}'"):
        numbers = _per_vertex(net, default if value is None else value)
        if numbers.shape[1] not in (1, n_classes):
            raise FormulaError(f"it has {numbers.shape[1]} columns, but attribs has {n_classes}.")
        numbers = np.minimum(np.where(np.isnan(numbers), default, numbers), net.n)
        if ((numbers < 0) | (numbers != np.round(numbers))).any():
            raise FormulaError("bounds are whole numbers from 0 up, or NA for none.")
    return np.broadcast_to(numbers, (net.n, n_classes)).astype(np.int32)


@CONSTRAINTS()
def bd(
    net: Network,
    attribs: Any = None,
    maxout: Any = None,
    maxin: Any = None,
    minout: Any = None,
    minin: Any = None,
) -> Constraint:
    """Keep degrees within bounds: one value, or one for each vertex, with NA for no bound.

    Without direction, use `minout` and `maxout`. `attribs` is a logical matrix with a row per
    vertex and a column per class; bounds of the same shape then limit each vertex's ties to each.
    """
    if all(bound is None for bound in (maxout, maxin, minout, minin)):
        raise FormulaError("give at least one of maxout, maxin, minout and minin, by name.")
    if not net.directed and (maxin is not None or minin is not None):
        raise FormulaError("without direction, bound degrees with minout and maxout.")
    with blame("argument 'attribs'"):
        classes = _per_vertex(net, True if attribs is None else attribs)
        if not np.isin(classes, (0, 1)).all():
            raise FormulaError("expected TRUE or FALSE for each vertex and class.")
    size = classes.shape[1]
    bounds = DegreeBounds(
        net,
        np.ascontiguousarray(np.broadcast_to(classes == 1, (net.n, size))),
        np.array([_bound(net, "minout", minout, size, 0), _bound(net, "minin", minin, size, 0)]),
        np.array(
            [_bound(net, "maxout", maxout, size, net.n), _bound(net, "maxin", maxin, size, net.n)]
        ),
    )
    have = bounds.counts(net.ties)
    bounds.refuse(have > bounds.upper, "max", "more")
    return Constraint(
        veto=bounds,
        keeps=[LOWER_BOUNDS] * bool(bounds.lower.any()),
        impute=bounds.impute if (have < bounds.lower).any() else None,
    )
