"""What a result knows of its model, even where the model's terms are not installed."""

import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from ergmx_core.arrays import Dyads, Floats
from ergmx_core.convert import as_network
from ergmx_core.errors import DataError, blame, listing
from ergmx_core.model import Model, build_specified
from ergmx_core.network import Network
from ergmx_core.specification import Specification


@dataclass(frozen=True, eq=False)
class Outline:
    """
    Attributes:
        ties: Those that stand in for the network's own, as after annealing to targets.
        offsets: For each parameter, whether the user supplied it.
        decays: For each parameter, whether the coefficients depend on it non-linearly.
        statistics: The observed ones, by which a model that is built again is recognised.
        n_dyads: The observed dyads that the constraints leave free.
        readings: How to read the coefficients that are easily misread.
        penalty: Set if the model has a law. It is a fingerprint, the same for the same law.
    """

    specification: Specification
    ties: Dyads | None
    formula: str
    constraints: str
    parameter_names: list[str]
    offsets: list[bool]
    decays: list[bool]
    statistics: Floats
    n_dyads: int
    independent: bool
    readings: list[str]
    penalty: float | None = None

    @classmethod
    def of(cls, model: Model) -> Self:
        given = model.specification
        assert given is not None
        # The user may go on to change an array in place.
        data = {name: x if callable(x) else copy.deepcopy(x) for name, x in given.data.items()}
        outline = cls(
            replace(given, data=data),
            None if model.network is given.network else model.network.ties,
            model.formula,
            model.constraint_formula,
            model.parameter_names,
            [parameter.offset for parameter in model.parameters],
            [bool(parameter.reach < np.inf) for parameter in model.parameters],
            model.statistics(),
            len(model.free_dyads.without(model.network.missing)),
            model.independent,
            [f"{term.source}: {term.reading}" for term in model.terms if term.reading],
            _fingerprint(model),
        )
        outline.__dict__["model"] = model
        return outline

    @cached_property
    def network(self) -> Network:
        network = self.specification.network
        return network if self.ties is None else network.with_ties(self.ties)

    @cached_property
    def model(self) -> Model:
        with blame(
            "The saved model cannot be built. Define its own terms again, and pass what its "
            "formula refers to as load_fit(path, data=...)"
        ):
            model = build_specified(self.specification)
            model = model if self.ties is None else model.with_ties(self.ties)
            same = model.parameter_names == self.parameter_names and len(model.names) == len(
                self.statistics
            )
            if not (same and np.allclose(model.statistics(), self.statistics, 1e-8, 1e-8)):
                raise DataError(f"{self.formula} no longer gives the statistics that were fitted.")
        return replace(model, formula=self.formula)

    def model_on(self, network: Any, data: Any = None) -> Model:
        """The model for other vertices, with the same parameters and reference levels."""
        fitted, own = self.model, self.specification
        if fitted.law is not None:
            raise DataError(
                "A taper holds the statistics near those of the fitted network, so it does not "
                "carry over. Use ergmx.simulate with Taper() and centres for the new population."
            )
        two_mode = fitted.network.second_mode is not None
        other = as_network(network, directed=fitted.network.directed, bipartite=two_mode)
        given = replace(own, network=other, data={**own.data, **(data or {})})
        model = build_specified(given, fitted.coding)
        if model.parameter_names != self.parameter_names:
            differing = set(model.parameter_names) ^ set(self.parameter_names)
            raise DataError(
                f"This network calls for other coefficients than were fitted: "
                f"{listing(sorted(differing) or model.parameter_names)}. Recode or remove the "
                "vertices with levels that the fit has not seen."
            )
        return model


def _fingerprint(model: Model) -> float | None:
    """The law's weight at a fixed shift from the data. Names and order do not change it."""
    return None if model.law is None else float(model.law.log_weight(1.5 * model.statistics() + 1))
