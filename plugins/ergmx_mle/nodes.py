"""One expectation on the path to the log-likelihood, and the making of it more precise."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains, Draws
from ergmx_core.mixing import standard_error
from ergmx_core.model import Model
from ergmx_mle.controls import Controls, corrected

# In effective draws: what controls need to be fitted, and the most that one reading may cost.
_CONTROLLED_SIZE, _MAX_PROBE_COST = 48, 3


def along(model: Model, stats: Floats, direction: Floats) -> Floats:
    """The derivative of the log weight along the path."""
    return stats @ direction + (model.law.log_weight(stats) if model.law else 0)


@dataclass(eq=False)
class Node:
    """The mean of `along`, and its weight in the integral."""

    chains: Chains
    draws: Draws
    direction: Floats
    weight: float
    controls: Controls | None = None

    def __post_init__(self) -> None:
        series = along(self.chains.model, self.draws.stats, self.direction)
        self.deviation = float(series.std())
        if self.controls:
            series = corrected(series, self.controls.read(self.draws))
        self.mean, self.error = float(series.mean()), float(standard_error(series[:, :, None])[0])

    @property
    def steps(self) -> float:
        """Its cost so far."""
        return self.draws.steps * (
            1 + (self.controls.cost if self.controls else 0) / self.draws.interval
        )

    def extended(self, factor: float) -> "Node":
        old = self.draws
        if self.controls is None:
            return replace(self, draws=self.chains.extend(old, factor))
        count = math.ceil(old.length * (factor - 1))
        new = self.chains.run(count, old.interval, probe=self.controls.probe)
        records = np.concatenate([old.records, new.records], axis=1)
        probed = np.concatenate([old.probed, new.probed], axis=1)
        return replace(self, draws=replace(new, records=records, probed=probed))

    def controlled(self) -> "Node":
        """The node on fresh draws with control variates, if it can have any that pay."""
        chains, time = self.chains, self.chains.steps_per_effective_draw
        controls = Controls.of(chains, self.direction) if len(chains.states) > 1 else None
        if controls is None or controls.cost > _MAX_PROBE_COST * time:
            return self
        interval = math.ceil(max(controls.cost, time / 2, chains.min_interval))
        count = math.ceil(_CONTROLLED_SIZE * max(time / interval, 1) / len(chains.states))
        draws = chains.run(count, interval, probe=controls.probe)
        return replace(self, draws=draws, controls=controls)


def sharper(nodes: list[Node], tolerance: float) -> list[Node]:
    """With control variates wherever a long run would otherwise be needed."""
    needed = growth(nodes, tolerance) * [node.draws.effective_size for node in nodes]
    return [
        node.controlled() if size > 3 * _CONTROLLED_SIZE else node
        for node, size in zip(nodes, needed, strict=True)
    ]


def least_error(nodes: list[Node], more_steps: float) -> float:
    """The integral's error if the nodes shared their steps and these in the best way."""
    steps = sum(node.steps for node in nodes) + more_steps
    return sum(abs(x.weight) * x.error * math.sqrt(x.steps / steps) for x in nodes)


def growth(nodes: list[Node], tolerance: float) -> Floats:
    """By what factor to lengthen each node's run, to reach the tolerance at least cost (Neyman)."""
    errors = np.array([abs(node.weight) * node.error for node in nodes])
    root = np.sqrt([node.steps for node in nodes])
    return 1.05 * errors / root * (errors @ root) / tolerance**2
