"""The result of a tapered fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_diagnostics.display import Summary, frame_text, paragraphs, wrapped
from ergmx_mle.fit import Fit

LEAST_FLATNESS, MOST_FLATNESS = 2.0, 8.0  # see peaks.py
# Within this of 1, the sandwich leaves almost no variance in one direction.
_COLLAPSE = 0.1


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TaperedFit(Fit):
    """A `Fit` of a tapered model. All that it simulates or predicts keeps the taper.

    Attributes:
        r: The scale of the taper, unless tau or beta was given.
        strength: The largest eigenvalue of 2TS, with T the diagonal of tau and S the statistics'
            covariance. Near 0 the taper hardly acts. Above 1 it is all that holds the model.
        bridge: If a statistic has two peaks, what helps chains across. `Taper()` takes it.
        trials: If r was chosen, each r tried with its least flatness and any objection.
    """

    saved_as = "tapered fit"

    taper_names: list[str]
    taus: Floats
    centres: Floats
    centred_on_data: bool
    r: float | None
    kurtoses: Floats
    flatnesses: Floats
    strength: float
    bridge: Floats | None = None
    trials: Sequence[list[Any]] = ()

    @property
    def tau(self) -> "pd.Series[float]":
        """The weight of each statistic's squared distance from its centre."""
        return pd.Series(self.taus, self.taper_names, name="tau", copy=True)

    @property
    def tapering_centers(self) -> "pd.Series[float]":
        """The value that each statistic is held near."""
        return pd.Series(self.centres, self.taper_names, name="center", copy=True)

    @property
    def kurtosis(self) -> "pd.Series[float]":
        """Of each statistic under the fitted model: 3 if it is normal, and lower with two peaks."""
        return self.series(self.kurtoses, "kurtosis")

    @property
    def search(self) -> pd.DataFrame:
        """The tapers that ``fixed=False`` tried."""
        columns = ["r", "kurtosis - skewness^2", "objection"]
        return pd.DataFrame(sorted(self.trials), columns=columns).set_index("r")

    @property
    def _scale(self) -> str:
        return "with the given tau" if self.r is None else f"with r = {self.r:.3g}"

    @property
    def conditions(self) -> list[str]:
        return [*super().conditions, f"Tapered {self._scale}, which also raises the likelihood."]

    def to_dict(self) -> dict[str, Any]:
        taper = {
            "r": self.r,
            "tau": self.tau.to_dict(),
            "tapering_centers": self.tapering_centers.to_dict(),
        }
        return super().to_dict() | taper

    def summary(self) -> Summary:
        table = pd.DataFrame({"center": self.centres, "tau": self.taus}, self.taper_names)
        by_name = dict(zip(self.outline.parameter_names, self.kurtoses, strict=True))
        table["kurtosis"] = [by_name[name] for name in self.taper_names]
        return paragraphs(
            super().summary(),
            f"Tapered {self._scale}: the log weight loses tau * (statistic - center)^2.\n"
            + frame_text(table),
            wrapped(self._reading()),
            self._choice(),
        )

    def _reading(self) -> str:
        text = "The standard errors take the centers as given."
        if self.centred_on_data:
            text = "The standard errors allow for centers that come from the data."
        if np.nanmin(self.flatnesses, initial=3) < LEAST_FLATNESS:
            name = self.outline.parameter_names[np.nanargmin(self.flatnesses)]
            text = (
                f"Under this taper {name} has two peaks, so few simulated networks are like the "
                "data, "
                f"although their average is. fixed=False finds a taper that gives one. {text}"
            )
        if math.isnan(self.strength):
            return text
        text += f" The taper's strength, the largest eigenvalue of 2TS, is {self.strength:.2f}."
        if abs(self.strength - 1) < _COLLAPSE and self.centred_on_data:
            return text + " So near 1, one combination of coefficients gets almost no error."
        return text + " Above 1, no untapered model is like this one." * (self.strength > 1)

    def _choice(self) -> str:
        if not self.trials:
            return ""
        reason = "the weakest taper tried under which every statistic has one peak"
        if self.r == self.search.index.max():
            reason = "the weakest taper that is tried, so the model may need none"
        return (
            wrapped(f"r = {self.r:.3g} was chosen as {reason}.") + "\n" + frame_text(self.search, 3)
        )
