"""Whether one model is a special case of another, judged by what their terms compute.

Names would not do: ``nodematch(x)`` is nested in ``nodematch(x, diff=TRUE)``, and two covariates
may share a name. The smaller model's change statistics must be combinations of the larger's.
"""

from dataclasses import dataclass

import numpy as np
from scipy import optimize

from ergmx_core.arrays import Dyads, Floats, Mask, as_dyads, unique_dyads
from ergmx_core.counting import track
from ergmx_core.model import Model

_MAX_DYADS = 3000
_TOLERANCE = 1e-6


@dataclass(frozen=True, eq=False)
class Family:
    """A model, with the values of its offsets in `theta`."""

    model: Model
    theta: Floats

    @property
    def free(self) -> Mask:
        return np.array([not parameter.offset for parameter in self.model.parameters], bool)

    @property
    def decays(self) -> Mask:
        return self.free & np.array([p.reach < np.inf for p in self.model.parameters], bool)

    def design(self, probes: list[tuple[Dyads, Dyads]], decays: Floats) -> tuple[Floats, Floats]:
        """The directions in which free parameters move the log odds, and what the offsets add."""
        theta = np.where(self.free, 1.0, self.theta)
        theta[self.decays] = decays
        local = self.model.near(theta)
        rows = np.vstack(
            [track(local.network, local.terms, ties)[0].changes(dyads)[0] for ties, dyads in probes]
        )
        fixed = local.eta(np.where(self.free & ~self.decays, 0, theta))
        slopes = np.nan_to_num(local.jacobian(theta), posinf=0, neginf=0)
        return rows @ slopes[:, self.free], rows @ np.nan_to_num(fixed, posinf=1e3, neginf=-1e3)


def is_nested(small: Family, large: Family) -> bool:
    probes = _probes(small.model, large.model)
    starts = [np.array([p.start for p in x.model.parameters])[x.decays] for x in (small, large)]
    inner, inner_offset = small.design(probes, starts[0])

    def leftover(decays: Floats) -> Floats:
        outer, offset = large.design(probes, decays)
        wanted = _unit(np.column_stack([inner, inner_offset - offset]))
        basis = _unit(outer)
        return (wanted - basis @ np.linalg.lstsq(basis, wanted, rcond=1e-10)[0]).ravel()

    if np.linalg.norm(leftover(starts[1])) < _TOLERANCE:
        return True
    if not large.decays.any():
        return False
    lower = np.array([parameter.lower for parameter in large.model.parameters])[large.decays]
    best = optimize.least_squares(
        leftover, starts[1] + 0.01, bounds=(lower, np.inf), max_nfev=40, gtol=1e-14
    )
    return bool(np.linalg.norm(best.fun) < 10 * _TOLERANCE)


def _unit(columns: Floats) -> Floats:
    size = np.linalg.norm(columns, axis=0)
    return columns / np.where(size > 1e-100, size, 1)


def _probes(*models: Model) -> list[tuple[Dyads, Dyads]]:
    """Two networks, and dyads to try in them: ties, dyads that close paths, one of each cell."""
    rng, network, free = np.random.default_rng(0), models[0].network, models[0].free_dyads

    def some(dyads: Dyads) -> Dyads:
        dyads = as_dyads(dyads[dyads[:, 0] != dyads[:, 1]], network.directed)
        return rng.permutation(dyads[free.contains(dyads)])[:_MAX_DYADS]

    cells = rng.choice(len(free.cells), _MAX_DYADS, p=free.cell_sizes / free.cell_sizes.sum())
    anywhere = free.dyads_at(cells, rng.integers(free.cell_sizes[cells]))
    by_tail = network.ties[np.argsort(network.ties[:, 0], kind="stable")]
    closing = np.stack([by_tail[:-1, 1], by_tail[1:, 1]], axis=1)
    typical = [model.folding.space.examples for model in models]
    groups = [network.ties, network.ties[:, ::-1], closing, anywhere, *typical]
    dyads = unique_dyads(np.concatenate([some(group) for group in groups]))
    denser = unique_dyads(np.concatenate([network.ties, dyads[rng.random(len(dyads)) < 0.3]]))
    return [(network.ties, dyads), (denser, dyads)]
