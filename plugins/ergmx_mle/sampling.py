"""The chains behind a Monte Carlo fit: of whole networks, and of the missing dyads alone."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains
from ergmx_core.independent import MAX_TIES
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_mle.control import Control


@dataclass(frozen=True, eq=False)
class Sources:
    """Where the two sides of the likelihood come from.

    Attributes:
        models: The model, and if it has missing dyads the one in which only they may change.
        chains: A set for each of the models.
        target: Statistics that replace the observed ones.
    """

    models: list[Model]
    chains: list[Chains]
    seeds: np.random.SeedSequence
    target: Floats | None

    @classmethod
    def start(
        cls,
        model: Model,
        target: Floats | None,
        seeds: np.random.SeedSequence,
        runner: Runner,
        control: Control,
    ) -> Self:
        models = [model, *filter(None, [model.missing_part()])]
        limit = tie_limit(model)
        chains = [
            Chains(each, stream, runner, control.n_chains, limit, control.min_interval)
            for each, stream in zip(models, seeds.spawn(len(models)), strict=True)
        ]
        return cls(models, chains, seeds, target)

    def branch(self) -> "Sources":
        """A copy whose chains go their own way."""
        chains = [each.branch(self.seeds.spawn(1)[0]) for each in self.chains]
        return Sources(self.models, chains, self.seeds, self.target)

    def observed(self, local: Model) -> Floats:
        """The statistics to match, when no dyad is missing."""
        return local.statistics() if self.target is None else self.target


def tie_limit(model: Model) -> int:
    """More ties than any network could have that is at all like the observed one."""
    network, free = model.network, model.free_dyads
    n_free_ties = int(free.contains(network.ties).sum())
    n_observed = max(len(free.without(network.missing)), 1)
    expected = n_free_ties * len(free) / n_observed
    room = max(min(3 * expected, 0.7 * (len(free) - expected)), 60 * len(free) / n_observed)
    return int(min(len(network.ties) - n_free_ties + expected + room, MAX_TIES))
