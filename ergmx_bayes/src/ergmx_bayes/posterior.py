"""The result of a Bayesian fit."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ergmx_bayes.predictive import draw_predictive
from ergmx_core.arrays import Floats, Mask
from ergmx_core.checks import probability_level
from ergmx_core.errors import import_extra
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_diagnostics.display import (
    Summary,
    bullets,
    distinct_names,
    frame_text,
    paragraphs,
    wrapped,
)
from ergmx_diagnostics.fitted import FittedModel
from ergmx_diagnostics.tables import Column
from ergmx_diagnostics.traces import Traces

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHODS = {
    "exact": "the exact likelihood",
    "pooled": "a likelihood learned from pooled simulations, and checked on fresh ones",
    "surrogate": "a pseudo-likelihood corrected by simulations, and checked on fresh ones",
    "exchange": "the exchange algorithm",
}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Posterior(FittedModel):
    """Draws from the posterior of an ERGM. Offsets are not among its parameters.

    Attributes:
        method: ``"exact"``, ``"pooled"``, ``"surrogate"`` or ``"exchange"``.
        samples: The draws, indexed by chain, draw and parameter.
        approximation_variance: What a learned likelihood adds to the variance of each mean.
        log_evidence: The log marginal likelihood; `log_evidence_se` is its Monte Carlo error.
        evidence_is_relative: Whether it is relative to the uniform law on the allowed networks.
    """

    saved_as = "posterior"

    samples: Floats
    offset_values: Floats
    prior: str
    acceptance_rate: float
    approximation_variance: Floats
    log_evidence: float
    log_evidence_se: float
    evidence_is_relative: bool
    mixing_time: float | None

    @property
    def _free(self) -> Mask:
        return ~np.array(self.outline.offsets, bool)

    @property
    def names(self) -> list[str]:
        return [
            name
            for name, free in zip(self.outline.parameter_names, self._free, strict=True)
            if free
        ]

    @cached_property
    def traces(self) -> Traces:
        """Correlations, autocorrelations and Geweke's tests are its attributes."""
        return Traces(self.samples, self.names)

    @property
    def draws(self) -> pd.DataFrame:
        """A column for each parameter, indexed by chain and draw."""
        index = pd.MultiIndex.from_product(
            [range(n) for n in self.samples.shape[:2]], names=["chain", "draw"]
        )
        return pd.DataFrame(self.traces.rows, index, self.names, copy=True)

    @property
    def coef(self) -> "pd.Series[float]":
        """The posterior means."""
        return self.series(self.traces.rows.mean(axis=0), "mean")

    @property
    def sd(self) -> "pd.Series[float]":
        """The posterior standard deviations."""
        return self.series(self.traces.moments["sd"].to_numpy(), "sd")

    @property
    def cov(self) -> pd.DataFrame:
        """The posterior covariance."""
        return self.draws.cov()

    @property
    def mcse(self) -> "pd.Series[float]":
        """How much each mean would vary with the seed, a learned likelihood's error included."""
        sampling = self.traces.moments["time_series_se"].to_numpy() ** 2
        return self.series(np.sqrt(sampling + self.approximation_variance), "mcse")

    @property
    def effective_size(self) -> "pd.Series[float]":
        """The number of independent draws that would give the means as precisely."""
        return self.series(((self.sd / self.mcse) ** 2).to_numpy(), "effective_size")

    def to_frame(self) -> pd.DataFrame:
        """Means, deviations, errors, quantiles, effective sizes and R-hat."""
        columns = {**self.traces.moments, "mcse": self.mcse, **self.traces.quantiles}
        columns |= {"effective_size": self.effective_size, "r_hat": self.traces.r_hat}
        return self.frame({str(name): np.asarray(values) for name, values in columns.items()})

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Credible intervals with equal tails."""
        tail = (1 - probability_level(level)) / 2
        lower, upper = np.quantile(self.traces.rows, [tail, 1 - tail], axis=0)
        return self.frame({"lower": lower, "upper": upper})

    def to_dict(self) -> dict[str, Any]:
        """The summary's content as plain Python values."""
        facts = (
            "prior",
            "acceptance_rate",
            "log_evidence",
            "log_evidence_se",
            "evidence_is_relative",
        )
        return super().to_dict() | {name: getattr(self, name) for name in facts}

    def summary(self) -> Summary:
        """Means, deviations, errors and quantiles, with the method and the evidence."""
        table, (n_chains, length, _) = self.to_frame(), self.samples.shape
        quantiles = list(self.traces.quantiles.columns)
        run = f"{n_chains} chains of {length} draws, with seed {self.seed}. "
        run += f"Acceptance rate: {self.acceptance_rate:.2f}."
        if "aux_iters" in self.settings:
            run += f" Auxiliary steps: {self.settings['aux_iters']}."
        if not math.isnan(self.log_evidence):
            label = "Log evidence" + ", relative to the null model" * self.evidence_is_relative
            run += (
                f"\n{label}: {self.log_evidence:.2f}  (MC Std. Err. = {self.log_evidence_se:.2f})"
            )
        return paragraphs(
            f"{self.heading()}\n{wrapped('Prior: ' + self.prior)}",
            wrapped(
                f"Posterior{' (NOT CONVERGED)' * (not self.converged)}, by {_METHODS[self.method]}:"
            ),
            frame_text(table.drop(columns=[*quantiles, "converged"], errors="ignore")),
            frame_text(table[quantiles]),
            run,
            wrapped(f"NOT CONVERGED: {self.problem}. Do not report these numbers.")
            * (not self.converged),
            bullets((*self.alerts, *self.notes, *self.outline.readings), "Notes:"),
        )

    def column(self) -> Column:
        coefficients = self.confint().assign(
            estimate=self.coef.to_numpy(), stderr=self.sd.to_numpy()
        )
        label = "Log evidence" + " (relative)" * self.evidence_is_relative
        measures = {label: self.log_evidence, "Log evidence MC error": self.log_evidence_se}
        caveats = [f"Posterior means and standard deviations. The prior is {self.prior}."]
        caveats += [f"NOT CONVERGED: {self.problem}."] * (not self.converged)
        caveats += [f"Constraints: {self.outline.constraints}."] * bool(self.outline.constraints)
        caveats += [note for note in self.notes if "mostly prior" in note]
        known = {} if math.isnan(self.log_evidence) else measures
        return Column(
            coefficients, f"Bayes ({self.method})", self.converged, known, [*caveats, *self.alerts]
        )

    def plot(self, names: Sequence[str] | str | None = None) -> "Figure":
        """Densities, traces and autocorrelations, for all the parameters or those named."""
        title = "NOT CONVERGED" * (not self.converged)
        return self.traces.plot(names, panels=("density", "trace", "autocorrelation"), title=title)

    def draw(self, model: Model, nsim: int, runner: Runner, **options: Any) -> Any:
        """Each network comes from its own draw of the parameters."""
        thetas = np.empty((len(self.traces.rows), len(self._free)))
        thetas[:, self._free], thetas[:, ~self._free] = self.traces.rows, self.offset_values
        known = self.mixing_time if model is self.model else None
        return draw_predictive(model, thetas, nsim, runner, mixing_time=known, **options)

    def to_arviz(self) -> Any:
        """The draws as an ``xarray.Dataset``, which every version of ArviZ reads."""
        import_extra("xarray", "bayes")
        draws = self.draws
        draws.columns = pd.Index([name.replace("/", "|") for name in distinct_names(self.names)])
        return draws.to_xarray().assign_attrs(inference_library="ergmx", method=self.method)
