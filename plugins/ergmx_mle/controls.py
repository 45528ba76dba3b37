"""Control variates: quantities with mean 0 that move with a chain's statistics.

A dyad's residual, its chance of a tie given all the others less whether it is one, has mean 0. So
has its product with anything that ignores the dyad's own state (Georgii, Nguyen and Zessin). Sums
of these show where the chain is heading, and so how far it has strayed.
"""

from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np

from ergmx_core.arrays import Floats, Mask, as_dyads, unique_dyads
from ergmx_core.chains import Chains, Draws
from ergmx_core.folding import independent_changes, log_odds, probability
from ergmx_core.interfaces import CLOSURE, ShortRange
from ergmx_core.model import Model
from ergmx_core.sampler import Probe
from ergmx_mle._residuals import NearResiduals
from ergmx_mle.design import DyadDesign

_MAX_DEPENDENT = 5
_MAX_DYADS_PER_TIE = 500  # for a pass over all the dyads, as a continuous covariate needs


@dataclass(frozen=True, eq=False)
class Controls:
    """
    Attributes:
        cost: About how many steps take as long as one use of the probe.
        dependent: The live statistics that get a control of their own.
        along: The direction, for the independent statistics alone.
        expected: The means of the number of ties and of `along` without the dependent terms.
            Those leave far dyads alone, so the residuals of far dyads follow from these.
    """

    probe: Probe
    cost: float
    dependent: Mask
    along: Floats
    expected: Floats

    @classmethod
    def of(cls, chains: Chains, direction: Floats) -> Self | None:
        """None unless dyads can change alone, and the dependent terms see only near ones."""
        model, coef, space = chains.model, chains.distribution.coef, chains.model.folding.space
        hints, live = {hint for term in model.terms for hint in term.hints}, model.live_statistics
        plain = model.has_free_toggles and not model.law and np.isfinite(coef[live]).all()
        if not plain or space.grid is None or len(space.excluded):
            return None
        independent = model.statistics_of([term.independent for term in model.terms])
        if not _ignores_far_dyads(model, 1 + (CLOSURE in hints)):
            return None
        if (expected := _expected(chains, coef[independent], direction[independent])) is None:
            return None
        along = direction * independent
        probe = partial(
            NearResiduals,
            space,
            np.exp(np.minimum(log_odds(model.cell_rows, coef), 200)),
            model.cell_rows @ along,
            np.array(
                [coef[live] * ~independent[live], coef[live] * independent[live], along[live]]
            ),
            CLOSURE in hints,
        )
        pairs = unique_dyads(as_dyads(chains.densest, directed=False))
        degree = np.bincount(pairs.ravel(), minlength=model.network.n)
        near = degree @ (degree - 1) / (1 if model.network.directed else 2) * (CLOSURE in hints)
        chosen = ~independent[live] & (direction[live] != 0)
        chosen &= np.cumsum(chosen) <= _MAX_DEPENDENT
        return cls(probe, min(float(near), len(space)) + chains.sweep / 2, chosen, along, expected)

    def read(self, draws: Draws) -> Floats:
        """The controls, indexed by chain, draw and control."""
        sums = draws.probed
        near = [sums[:, :, :2], sums[:, :, 4:][:, :, self.dependent]]
        drawn = np.stack([draws.records[:, :, -1], draws.stats @ self.along], axis=2)
        return np.concatenate([*near, self.expected - drawn - sums[:, :, 2:4]], axis=2)


def _ignores_far_dyads(model: Model, horizon: int) -> bool:
    dependent = [term for term in model.terms if not term.independent]
    for kernel in (term.kernel for term in dependent):
        if not isinstance(kernel, ShortRange) or kernel.horizon > horizon:
            return False
        if kernel.degrees or kernel.classes is not None:
            return False
    return not independent_changes(model.network, dependent, np.array([[0, 1]], np.int32)).nnz


def _expected(chains: Chains, coef: Floats, direction: Floats) -> Floats | None:
    part = chains.model.independent_part()
    ties = part.network.ties
    fixed = ties[~part.free_dyads.contains(ties)]
    if part.live_terms and len(part.free_dyads) > _MAX_DYADS_PER_TIE * len(ties):
        return None
    design = DyadDesign(part.on_network(part.network.with_ties(fixed)), chains.runner)
    total = np.array([len(fixed), part.statistics(fixed) @ direction])
    for rows in design:
        count = rows.gaps * probability(log_odds(rows.changes, coef))
        total += count.sum(), count @ (rows.changes @ direction)
    return None if design.notes else total


def corrected(series: Floats, controls: Floats) -> Floats:
    """The series less what its controls predict of it. Its mean is unchanged, but varies less.

    Each chain's slopes are fitted to the others, so that they add no bias.
    """
    both = np.concatenate([controls, series[:, :, None]], axis=2)
    size = np.abs(controls).max(axis=(0, 1))
    result = series.copy()
    for chain in range(len(series)):
        others = np.delete(both, chain, axis=0).reshape(-1, both.shape[2])
        others = others - others.mean(axis=0)
        # A control that hardly ever varies could still do so in the chain that was held out.
        spread = others[:, :-1].std(axis=0)
        used = spread > 1e-4 * size + 1e-9
        scaled = others[:, :-1][:, used] / spread[used]
        slopes = np.linalg.lstsq(scaled, others[:, -1], rcond=0.02)[0] / spread[used]
        result[chain] -= controls[chain][:, used] @ slopes
    return result
