"""The log-likelihood, by integrating its slope along a line from a model where it is known.

With coefficients start + u * direction, the slope in u is direction . (observed - expected
statistics). A model's law, if it has one, is one more statistic with coefficient u.
Gauss-Legendre nodes get their own warm chains, and steps in proportion to the error
that each would otherwise contribute. See Gelman and Meng (1998) on path sampling.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.polynomial import legendre

from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains, Runaway
from ergmx_core.errors import EstimationError
from ergmx_core.interfaces import Distribution
from ergmx_core.sampler import ChainState
from ergmx_mle.control import MARGIN, Control
from ergmx_mle.failures import chains_disagree
from ergmx_mle.nodes import Node, along, growth, least_error, sharper
from ergmx_mle.sampling import Sources

_NODES = 8
_MAX_PANELS = 16
_LAST_STRETCH = 0.9
_PILOT_SIZE = 20
_PILOT_SWEEPS = 50_000
_ABSOLUTE_ERROR, _RELATIVE_ERROR = 0.2, 0.012
_CHEAP_STEPS = 600_000  # a few hundredths of a second, which are worth a smaller error
# Unless a precision is asked for, it may take this many steps, or this share of the fit's.
_LEAST_BUDGET, _SHARE_OF_FIT = 100_000_000, 0.7


class LostPath(EstimationError):
    """The chains left for networks unlike those that they were following."""

    def __init__(self, states: Sequence[ChainState] = ()) -> None:
        super().__init__("on the way to it, the chains left for networks unlike the observed one")
        self.networks = [state.ties for state in states]


@dataclass(eq=False)
class _Panel:
    low: float
    high: float
    nodes: list[Node]  # from high to low

    def truncation(self) -> float:
        """A rough bound on the quadrature's error, from how fast the Legendre series decays."""
        points, weights = legendre.leggauss(_NODES)
        series = (
            legendre.legvander(points, _NODES - 1).T * weights * (np.arange(_NODES) + 0.5)[:, None]
        )
        sizes = np.abs(series @ [node.mean for node in self.nodes])
        noise = np.sqrt(series**2 @ [node.error**2 for node in self.nodes])
        tail = np.maximum(sizes - 3 * noise, 0)[-2:].max()
        return float((self.high - self.low) * tail**2 / max(sizes[1:].max(), 1e-300) / 4)


def _default_tolerance(sides: list[list[_Panel]]) -> float:
    nodes = [[node for panel in side for node in panel.nodes] for side in sides]
    deviation = sum(abs(node.weight) * node.deviation for node in nodes[0])
    cheap = least_error([node for side in nodes for node in side], _CHEAP_STEPS) / MARGIN
    usual = max(_ABSOLUTE_ERROR, _RELATIVE_ERROR * deviation)
    return min(usual, max(cheap, _ABSOLUTE_ERROR / 2))


class Path:
    """The log-likelihood at `end` minus that at `start`, both coefficients of the statistics.

    `sources` must be warm and aimed at `end`, with any infinite dependent coefficient softened.
    """

    def __init__(self, sources: Sources, start: Floats, end: Floats, control: Control) -> None:
        self._sources, self._start, self._control = sources, start, control
        self._direction = np.subtract(end, start, out=np.zeros(len(end)), where=end != start)
        self._runner = runner = sources.chains[0].runner
        budget = np.inf if control.loglik_mcse else max(_LEAST_BUDGET, _SHARE_OF_FIT * runner.steps)
        self._last_step = runner.steps + budget

    def integrate(self) -> tuple[float, float]:
        """The difference and its Monte Carlo error."""
        sides = list(zip(self._sources.chains, (-1, 1), strict=False))
        # Where two peaks share the mass at the end, one of them vanishes just before it.
        spans = (
            [(_LAST_STRETCH, 1), (0, _LAST_STRETCH)] if sides[0][0].distribution.keep else [(0, 1)]
        )
        panels = [[self._panel(chains, sign, *span) for span in spans] for chains, sign in sides]
        tolerance = self._control.loglik_mcse or _default_tolerance(panels)
        for side, (_, sign) in zip(panels, sides, strict=True):
            self._subdivide(side, sign, tolerance / 4)
        nodes = [node for side in panels for panel in side for node in panel.nodes]
        nodes = sharper(nodes, max(MARGIN * tolerance, least_error(nodes, self._steps_left)))
        nodes = self._sharpen(nodes, MARGIN * tolerance)
        value = sum(node.weight * node.mean for node in nodes)
        if len(sides) == 1:
            model = self._sources.chains[0].model
            value += float(along(model, self._sources.observed(model), self._direction))
        return float(value), float(np.hypot.reduce([node.weight * node.error for node in nodes]))

    def _panel(self, chains: Chains, sign: int, low: float, high: float) -> _Panel:
        """Pilot runs, each starting where the one before it stopped."""
        nodes: list[Node] = []
        for point, weight in zip(*legendre.leggauss(_NODES), strict=True):
            u = high - (high - low) * (point + 1) / 2
            chains = chains.branch(self._sources.seeds.spawn(1)[0])
            coef, law = self._start + u * self._direction, chains.model.law
            chains.aim(chains.model, law.distribution(coef, u) if law else Distribution(coef))
            try:
                draws, settled = chains.settle(
                    _PILOT_SIZE, min(_PILOT_SWEEPS, self._control.max_sweeps)
                )
            except Runaway:
                raise LostPath(chains.states) from None
            node = Node(chains, draws, self._direction, sign * weight * (high - low) / 2)
            # The expectation falls with u, unless the chains have just found a heavier phase.
            rose = nodes and node.mean - nodes[-1].mean > 6 * (nodes[-1].deviation + node.error) + 1
            if rose or (not settled and chains_disagree(draws)):
                raise LostPath(chains.states)
            nodes.append(node)
        return _Panel(low, high, nodes)

    def _subdivide(self, panels: list[_Panel], sign: int, tolerance: float) -> None:
        while len(panels) < _MAX_PANELS and sum(p.truncation() for p in panels) > tolerance:
            worst = max(panels, key=_Panel.truncation)
            middle = (worst.low + worst.high) / 2
            upper = self._panel(worst.nodes[0].chains, sign, middle, worst.high)
            panels.remove(worst)
            panels += [upper, self._panel(upper.nodes[-1].chains, sign, worst.low, middle)]

    @property
    def _steps_left(self) -> float:
        return max(self._last_step - self._runner.steps, 0)

    def _sharpen(self, nodes: list[Node], tolerance: float) -> list[Node]:
        """In rounds, since a pilot's variance is only rough."""
        while True:
            errors = np.array([abs(node.weight) * node.error for node in nodes])
            if np.hypot.reduce(errors) <= tolerance:
                return nodes
            steps = np.array([node.steps for node in nodes], float)
            extra = np.maximum(growth(nodes, tolerance) - 1, 0)
            factors = 1 + extra * min(self._steps_left / (extra @ steps), 1)
            room = (
                np.array([self._control.max_sweeps * node.chains.sweep for node in nodes]) / steps
            )
            factors = np.minimum(np.where(factors > 4, np.minimum(factors / 2, 8), factors), room)
            if factors.max() <= 1.02:
                return nodes
            nodes = [
                node.extended(factor) if factor > 1.02 else node
                for node, factor in zip(nodes, factors, strict=True)
            ]
