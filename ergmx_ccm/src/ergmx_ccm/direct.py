"""Drawing the class first and then a graph of it, which gives independent graphs."""

from dataclasses import dataclass
from functools import partial

import numpy as np

from ergmx_ccm.target import Target
from ergmx_core.arrays import Dyads, Floats
from ergmx_core.errors import EstimationError, listing
from ergmx_core.runner import Runner, Tick

_BATCH_VERTICES = 100_000
_MAX_FAILURES = 0.5


@dataclass(frozen=True, eq=False)
class Drawn:
    """
    Attributes:
        rows: The statistics, counted from the graphs and indexed by chain, draw and statistic.
        graphs: All of them, or only the last.
        reference: Independent classes of the target.
    """

    method: str
    rows: Floats
    graphs: list[Dyads]
    reference: Floats
    notes: tuple[str, ...] = ()


def _build(
    target: Target, classes: Floats, keep: bool, seed: np.random.SeedSequence, tick: Tick
) -> tuple[Floats, list[Dyads]]:
    """The statistics of the graphs that were found, and the graphs."""
    assert target.base.build is not None
    built = target.base.build(classes, np.random.default_rng(seed))
    found = [ties is not None for ties in built]
    graphs = [ties for ties in built if ties is not None]
    rows = np.reshape([target.statistics(ties) for ties in graphs], (len(graphs), classes.shape[1]))
    if (wrong := ~np.isclose(rows, classes[found]).all(axis=0)).any():
        raise EstimationError(
            f"Graphs were built with the wrong {listing(np.array(target.names)[wrong])}."
        )
    tick(len(classes))
    return rows, graphs if keep else graphs[-1:]


def draw_directly(
    target: Target, size: int, keep: bool, seeds: np.random.SeedSequence, runner: Runner
) -> tuple[Floats, list[Dyads], int]:
    """Rows and graphs, and how many classes gave no graph and were drawn again."""
    rng, batch = (
        np.random.default_rng(seeds.spawn(1)[0]),
        _BATCH_VERTICES // target.network.n // 4 + 1,
    )
    rows, graphs, failures = np.empty((0, len(target.names))), [], 0
    while len(rows) < size:
        classes = target.draw(size - len(rows), rng, runner)
        runner.begin("Building graphs")
        target.refuse_if_huge(classes)
        parts = [classes[at : at + batch] for at in range(0, len(classes), batch)]
        jobs = [
            partial(_build, target, part, keep, seed)
            for part, seed in zip(parts, seeds.spawn(len(parts)), strict=True)
        ]
        results = runner.run(jobs, len(classes), threads=False)
        rows = np.concatenate([rows, *(found for found, _ in results)])
        graphs += [ties for _, found in results for ties in found]
        failures += size - len(rows)
        if failures and (target.base.exists_is_exact or failures > _MAX_FAILURES * size + 200):
            raise EstimationError(
                f"No graph was found for some classes of {listing(target.names)}, which are nearly "
                'or quite impossible. Loosen the law, or use method="chain".'
            )
    return rows, graphs if keep else graphs[-1:], failures
