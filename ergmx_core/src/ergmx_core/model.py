"""A formula and its constraints, built for one network."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from itertools import accumulate, pairwise
from operator import and_
from typing import Any

import numpy as np
from scipy import sparse

from ergmx_core.arrays import Dyads, Floats, Ints, Mask, joined, ranges
from ergmx_core.convert import as_network
from ergmx_core.counting import count, per_statistic
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import ArgumentError, ArgumentTypeError, FormulaError, blame
from ergmx_core.folding import Folding, fold
from ergmx_core.formula.build import build_constraints, build_terms
from ergmx_core.formula.coding import Coding, LevelSet
from ergmx_core.formula.objects import Expression
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.syntax import parse
from ergmx_core.informed import informed_proposal
from ergmx_core.interfaces import Constraint, Distribution, Law, Parameter, Proposal, Term
from ergmx_core.network import Network
from ergmx_core.registry import Registry, default_registry
from ergmx_core.specification import Specification, WatchedData


@dataclass(frozen=True, eq=False)
class Model:
    """Terms, the map from parameters to their coefficients, and a sample space. It is immutable.

    Attributes:
        formula: The text of the terms.
        proposal: The untuned proposal that keeps the constraints.
        imputed: Missing dyads that chains start with as ties, to meet a constraint.
        objections: Reasons why the model can be counted and simulated, but not fitted.
        specification: What it was built from.
        coding: The levels that its attributes had.
    """

    network: Network
    terms: tuple[Term, ...]
    constraints: tuple[Constraint, ...] = ()
    formula: str = ""
    proposal: Proposal | None = None
    imputed: Dyads = field(default_factory=lambda: np.empty((0, 2), np.int32))
    objections: tuple[str, ...] = ()
    specification: Specification | None = None
    coding: tuple[LevelSet, ...] = ()

    @cached_property
    def names(self) -> list[str]:
        """The statistics' names."""
        return [
            name
            for term in self.terms
            for name in (term.names if term.curve else [p.name for p in term.parameters])
        ]

    @cached_property
    def parameters(self) -> list[Parameter]:
        return [parameter for term in self.terms for parameter in term.parameters]

    @cached_property
    def parameter_names(self) -> list[str]:
        return [parameter.name for parameter in self.parameters]

    @property
    def constraint_formula(self) -> str:
        return " + ".join(constraint.source for constraint in self.constraints if constraint.source)

    @property
    def has_free_toggles(self) -> bool:
        """Whether the constraints, if any, only fix some dyads."""
        return all(constraint.independent for constraint in self.constraints)

    @property
    def independent(self) -> bool:
        """Whether the dyads are independent of each other, so that no chain is needed."""
        return self.has_free_toggles and all(
            term.independent and not term.law for term in self.terms
        )

    @property
    def curved(self) -> bool:
        return any(term.curve for term in self.terms)

    def statistics(self, ties: Dyads | None = None) -> Floats:
        """The statistics of these ties, by default the observed ones."""
        return count(self.network, self.terms, ties)

    @cached_property
    def bounds(self) -> tuple[Floats, Floats]:
        return per_statistic(self.terms, "minimum"), per_statistic(self.terms, "maximum")

    def statistics_of(self, chosen: Sequence[bool]) -> Mask:
        """Spread a flag for each term over its statistics."""
        return np.repeat(np.array(chosen, bool), [len(term.names) for term in self.terms])

    def parameters_of(self, chosen: Sequence[bool]) -> Mask:
        """Spread a flag for each term over its parameters."""
        return np.repeat(np.array(chosen, bool), [len(term.parameters) for term in self.terms])

    # The sample space

    @cached_property
    def free_dyads(self) -> DyadSet:
        limits = [c.free for c in self.constraints if c.free is not None]
        return reduce(and_, limits, DyadSet.possible(self.network))

    def restricted(self, free: DyadSet) -> "Model":
        """The model in which only these dyads may change."""
        return replace(self, constraints=(*self.constraints, Constraint(free)))

    def with_ties(self, ties: Dyads) -> "Model":
        """The model for a fully observed network with these ties, which must be an allowed one."""
        return replace(self, network=self.network.with_ties(ties), imputed=ties[:0])

    def on_network(self, network: Network) -> "Model":
        """The model for another allowed network with the same vertices and missing dyads."""
        return replace(self, network=network)._sharing_cells(self)

    def without_missing(self) -> "Model":
        """The model for the network as a mere starting point, with no dyad unknown."""
        return self.with_ties(np.concatenate([self.network.ties, self.imputed]))

    def observed_part(self) -> "Model":
        """The model in which the missing dyads stay empty."""
        missing = self.network.missing
        return self.restricted(self.free_dyads.without(missing)) if len(missing) else self

    def missing_part(self) -> "Model | None":
        """The model in which only the missing dyads may change, if any of them may."""
        if not len(self.network.missing):
            return None
        part = self.restricted(DyadSet.listed(self.network, self.network.missing))
        return part if len(part.free_dyads) else None

    def independent_part(self) -> "Model":
        """The model without its dependent terms, and without any law."""
        return self._with_terms([replace(t, law=None) for t in self.terms if t.independent])

    def _with_terms(self, terms: Sequence[Term]) -> "Model":
        """A copy with other terms, of which the foldable ones must be the same."""
        return replace(self, terms=tuple(terms))._sharing_cells(self)

    def _sharing_cells(self, other: "Model") -> "Model":
        self.__dict__.update(free_dyads=other.free_dyads, folding=other.folding)
        return self

    @cached_property
    def folding(self) -> Folding:
        return fold(self.network, [t for t in self.terms if _foldable(t)], self.free_dyads)

    @cached_property
    def live_terms(self) -> list[Term]:
        """The terms that are not folded, whose kernels run at every step."""
        return [term for term, live in zip(self.terms, self._live, strict=True) if live]

    @property
    def holds_gil(self) -> bool:
        return any(term.holds_gil for term in self.live_terms)

    @cached_property
    def live_statistics(self) -> Ints:
        return np.flatnonzero(self.statistics_of(self._live)).astype(np.int32)

    @cached_property
    def _live(self) -> list[bool]:
        folded = iter(self.folding.folded)
        return [not (_foldable(term) and next(folded)) for term in self.terms]

    @cached_property
    def cell_rows(self) -> sparse.csr_array:
        """The folded terms' changes in each cell, with a column for each statistic."""
        return self._spread(self.folding.rows)

    @cached_property
    def typical_rows(self) -> sparse.csr_array:
        """Like `cell_rows`, with average changes for the independent terms that are live."""
        return self._spread(self.folding.typical)

    def folded_statistics(self, ties: Dyads) -> Floats:
        """The folded terms' statistics, and 0 for the others, if only free dyads have changed."""
        return self._folded_base + self._sum_over_cells(ties)

    @cached_property
    def _folded_base(self) -> Floats:
        fixed = self.network.ties[self.folding.space.cell_of(self.network.ties) < 0]
        base = np.zeros(len(self.names))
        folded = [term for term, live in zip(self.terms, self._live, strict=True) if not live]
        base[~self.statistics_of(self._live)] = count(self.network, folded, fixed)
        return base

    def _sum_over_cells(self, ties: Dyads) -> Floats:
        rows, cells = self.cell_rows, self.folding.space.cell_of(ties)
        first = rows.indptr[cells[cells >= 0]]
        tie, at = ranges(rows.indptr[cells[cells >= 0] + 1] - first)
        entries = first[tie] + at
        return np.bincount(rows.indices[entries], rows.data[entries], rows.shape[1]).astype(float)

    def _spread(self, rows: sparse.csr_array) -> sparse.csr_array:
        column = np.flatnonzero(self.statistics_of([_foldable(term) for term in self.terms]))
        parts = rows.data, column[rows.indices].astype(np.int32), rows.indptr.astype(np.int32)
        return sparse.csr_array(parts, shape=(rows.shape[0], len(self.names)))

    # The map from parameters to coefficients

    def _split(self, theta: Floats) -> list[tuple[Term, Floats]]:
        stops = accumulate((len(term.parameters) for term in self.terms), initial=0)
        return [(t, theta[a:b]) for t, (a, b) in zip(self.terms, pairwise(stops), strict=True)]

    def eta(self, theta: Floats) -> Floats:
        """The statistics' coefficients."""
        if not self.curved:
            return np.array(theta, float)
        return joined(t.curve.eta(part) if t.curve else part for t, part in self._split(theta))

    def distribution(self, theta: Floats) -> Distribution:
        """The law at these parameters, for a model that is `near` them."""
        return self.law.distribution(self.eta(theta)) if self.law else Distribution(self.eta(theta))

    @cached_property
    def law(self) -> Law | None:
        return next((term.law(self) for term in self.terms if term.law), None)

    def jacobian(self, theta: Floats) -> Floats:
        """The derivatives of `eta`, with a row per statistic and a column per parameter."""
        if not self.curved:
            return np.eye(len(theta))
        jacobian = np.zeros((len(self.names), len(theta)))
        row = column = 0
        for term, part in self._split(theta):
            block = term.curve.jacobian(part) if term.curve else np.eye(len(part))
            jacobian[row : row + len(block), column : column + len(part)] = block
            row, column = row + len(block), column + len(part)
        return jacobian

    @staticmethod
    def check_decays(parameters: Sequence[Parameter], values: Floats) -> None:
        for parameter, value in zip(parameters, values, strict=True):
            if parameter.reach < np.inf and not np.isfinite(value):
                raise ArgumentError(f"{parameter.name} must be finite.")

    def near(self, theta: Floats) -> "Model":
        """The model to sample with at these parameters. See `Curve.near`."""
        if not self.curved:
            return self
        terms = [
            replace(t.curve.near(part), offsets=t.offsets, source=t.source, law=t.law)
            if t.curve
            else t
            for t, part in self._split(theta)
        ]
        return self._with_terms(terms)


def _foldable(term: Term) -> bool:
    return term.independent and term.curve is None


def build_model(
    network: Any,
    formula: Any,
    *,
    constraints: Any = None,
    data: Mapping[str, Any] | None = None,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
    registry: Registry | None = None,
) -> Model:
    """Convert the network, read the formulas, and choose a proposal."""
    if not isinstance(data, Mapping | None):
        raise ArgumentTypeError(f"data must be a dict of named objects, not {type(data).__name__}.")
    objects = [part for part in (formula, constraints) if isinstance(part, Expression)]
    data = {name: value for part in objects for name, value in part.data.items()} | dict(data or {})
    formula, constraints = (
        x.text if isinstance(x, Expression) else x for x in (formula, constraints)
    )
    network = as_network(network, directed=directed, bipartite=bipartite)
    constraints = "" if constraints is None else constraints
    return build_specified(Specification(network, formula, constraints, data, registry))


def build_specified(specification: Specification, coding: Sequence[LevelSet] = ()) -> Model:
    """`coding` is that of a fitted model, whose levels are then kept."""
    formula, constraints = specification.formula, specification.constraints
    registry, data = specification.registry or default_registry(), WatchedData(specification.data)
    scope = Scope(specification.network, registry, data, coding=Coding(coding))
    try:
        terms = build_terms(parse(formula), scope)
    except RecursionError:
        raise FormulaError("The formula's operators are nested too deeply.") from None
    limits = [] if constraints == "" else build_constraints(parse(constraints), scope)
    model = Model(scope.network, tuple(terms), tuple(limits), " ".join(formula.split()))
    proposal = _choose_proposal(model, registry)
    return replace(
        model,
        proposal=proposal,
        imputed=_impute(model),
        objections=tuple(scope.objections),
        specification=replace(specification, data=data.used),
        coding=tuple(scope.coding.seen),
    )


def _impute(model: Model) -> Dyads:
    """No proposal serves two constraints that impute, so there is at most one."""
    missing = model.network.missing
    for constraint in model.constraints:
        if constraint.impute:
            with blame(f"In {constraint.source}"):
                return constraint.impute(missing[model.free_dyads.contains(missing)])
    return missing[:0]


def _choose_proposal(model: Model, registry: Registry) -> Proposal:
    declared = sorted(registry.proposals.values(), key=lambda d: (-d.priority, d.name))
    for build in [
        *(d.uncontested().build for d in declared if model.network.kind in d.kinds),
        informed_proposal,
    ]:
        if (proposal := build(model)) is not None:
            return proposal
    raise FormulaError(
        f"No proposal is known to reach every network that {model.constraint_formula} allows. "
        "Drop one of these constraints." + registry.failure_report()
    )
