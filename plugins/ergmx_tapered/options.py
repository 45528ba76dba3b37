"""The user's choice of taper, checked and turned into numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats, Mask
from ergmx_core.errors import ArgumentError, DataError, suggestion
from ergmx_core.formula.objects import Expression
from ergmx_core.model import Model, build_specified
from ergmx_mle.offsets import read_targets
from ergmx_tapered import taper


@dataclass(frozen=True, eq=False)
class Tapering:
    """The arguments of `ergm_tapered`."""

    r: float = taper.DEFAULT_R
    beta: Any = None
    tau: Any = None
    centers: Any = None
    terms: Any = "all"
    fixed: bool = True

    @property
    def by_r(self) -> bool:
        return self.tau is None and self.beta is None

    def centres_for(self, model: Model, target_stats: Any) -> Floats:
        names = taper.names_of(model.terms)
        if self.centers is not None:
            return taper.read_values("tapering_centers", self.centers, names)
        if target_stats is not None and not model.curved:
            target = read_targets(model, target_stats)
            return target[~np.isnan(target)]
        if len(model.network.missing):
            raise DataError(
                f"{len(model.network.missing)} dyads are missing, so the observed statistics, on "
                "which the taper is centred, are unknown. Give tapering_centers, or use ergm."
            )
        return taper.observed(model.network, model.terms)

    def tau_for(self, model: Model, centres: Floats) -> Floats:
        """0 for the statistics that are left alone."""
        chosen, tau = self._chosen(model), np.zeros(len(centres))
        names = [name for name, ok in zip(taper.names_of(model.terms), chosen, strict=True) if ok]
        if self.tau is not None:
            tau[chosen] = taper.read_values("tau", _recycled(self.tau, names), names, 0)
        elif self.beta is not None:
            tau[chosen] = taper.read_values("beta", _recycled(self.beta, names), names, 1e-6) ** -2
        else:
            tau[chosen] = taper.default_tau(centres[chosen], taper.check_r(self.r))
        if not tau.any():
            raise ArgumentError(
                f"With these options nothing in {model.formula} is tapered. Use ergm."
            )
        return tau

    def _chosen(self, model: Model) -> Mask:
        text = self.terms.text if isinstance(self.terms, Expression) else self.terms
        text = " + ".join(text) if isinstance(text, list | tuple) else text
        if text in ("all", "dependent"):
            return taper.spread_over(
                model.terms, [text == "all" or not t.independent for t in model.terms]
            )
        assert model.specification is not None
        part = build_specified(replace(model.specification, formula=text, constraints=""))
        names, wanted = taper.names_of(model.terms), taper.names_of(part.terms)
        for name in wanted:
            if name not in names:
                raise ArgumentError(
                    f"taper_terms has {name}, which the model has not. {suggestion(name, names)}"
                )
        return np.isin(names, wanted)


def _recycled(value: Any, names: list[str]) -> Any:
    is_one = not isinstance(value, Mapping | pd.Series) and np.isscalar(value)
    return [value] * len(names) if is_one else value
