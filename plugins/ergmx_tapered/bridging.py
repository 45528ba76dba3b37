"""Learning a `Bridge`, for a taper too weak to merge a statistic's two peaks.

The statistic's log density is found by flattening its histogram, as in multicanonical sampling
(Berg and Neuhaus 1992). The bridge is what fills that density up to its concave envelope, which
does not depend on the statistic's coefficient.
"""

import math
from dataclasses import replace

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_mle.penalty import Bridge, Penalty
from ergmx_mle.sampling import tie_limit

_KNOTS = 48
_REACH = 45  # the penalty at the ends of the range that is explored
_ROUNDS, _DRAWS, _SWEEPS_PER_DRAW = 40, 250, 3
_DEEPEST = 30.0
_LEAST_HEIGHT = 0.5


def learn_bridge(
    local: Model, theta: Floats, statistic: int, seed: np.random.SeedSequence, runner: Runner
) -> Bridge:
    penalty = local.law
    assert isinstance(penalty, Penalty)
    reach = math.sqrt(_REACH / penalty.weight[statistic])
    least, most = (bound[statistic] for bound in local.bounds)
    low, high = np.clip(penalty.centre[statistic] + np.array([-reach, reach]), least, most)
    bridge = Bridge(statistic, float(low), float(high - low) / (_KNOTS - 1), np.zeros(_KNOTS))
    chains = Chains(local, seed, runner, max_ties=5 * tie_limit(local))
    runner.begin("Bridging the peaks")
    for done in range(_ROUNDS):
        flattened = replace(penalty, bridge=bridge).distribution(local.eta(theta))
        chains.aim(local, replace(flattened, keep=None))
        chains.warm_up(10 * chains.sweep)
        values = chains.run(_DRAWS, _SWEEPS_PER_DRAW * chains.sweep).stats[:, :, statistic].ravel()
        # Each draw is shared between its two knots, so that gaps between counts leave none empty.
        visits = np.maximum(
            1 - np.abs(values[:, None] - bridge.knots) / max(bridge.step, 1), 0
        ).sum(0)
        gain = 0.6 * min(1, _ROUNDS / 2 / (done + 1)) ** 3
        heights = bridge.heights - gain * np.log(visits + 0.2 * visits.mean() + 1e-9)
        bridge = replace(bridge, heights=np.minimum(heights - heights.min(), _DEEPEST))
    # Where the learning stopped at its limit, the density is unknown and gets no help.
    known = np.flatnonzero(bridge.heights < _DEEPEST - 2)
    valley, inner = np.zeros(_KNOTS), slice(known[0], known[-1] + 1)
    valley[inner] = _below_envelope(-bridge.heights[inner])
    return replace(bridge, heights=np.maximum(valley - _LEAST_HEIGHT, 0))


def _below_envelope(values: Floats) -> Floats:
    from scipy import optimize

    slopes = optimize.isotonic_regression(np.diff(values), increasing=False).x
    return values[0] + np.append(0, np.cumsum(slopes)) - values
