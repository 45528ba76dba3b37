"""The usual figures of any set of chains: of statistics, of parameters, or of properties."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats, Mask
from ergmx_core.mixing import is_varying
from ergmx_diagnostics.spectra import JointTest, drift_test, long_run_variances

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_QUANTILES = {"2.5%": 0.025, "25%": 0.25, "50%": 0.5, "75%": 0.75, "97.5%": 0.975}
_GEWEKE_FIRST, _GEWEKE_LAST = 0.1, 0.5


def ratio(top: Floats, bottom: Floats) -> Floats:
    """NaN where there is nothing to divide by."""
    return top / np.where(bottom > 0, bottom, np.nan)


@dataclass(frozen=True, eq=False)
class Traces:
    """`values` is indexed by chain, draw and name. The figures are those of R's coda."""

    values: Floats
    names: list[str]

    @property
    def rows(self) -> Floats:
        return self.values.reshape(-1, len(self.names))

    @cached_property
    def varies(self) -> Mask:
        return is_varying(self.rows)

    @cached_property
    def _spectra(self) -> Floats:
        return long_run_variances(self.values)

    @cached_property
    def moments(self) -> pd.DataFrame:
        """Means and deviations, and the mean's error without and with the autocorrelation."""
        deviation, count = self.rows.std(axis=0, ddof=1) * self.varies, len(self.rows)
        columns = {
            "mean": self.rows.mean(axis=0),
            "sd": deviation,
            "naive_se": deviation / math.sqrt(count),
            "time_series_se": np.sqrt(self._spectra.mean(axis=0) / count),
        }
        return pd.DataFrame(columns, self.names)

    @cached_property
    def quantiles(self) -> pd.DataFrame:
        values = np.quantile(self.rows, list(_QUANTILES.values()), axis=0)
        return pd.DataFrame(values.T, self.names, list(_QUANTILES))

    @cached_property
    def effective_size(self) -> "pd.Series[float]":
        each = ratio(self.values.shape[1] * self.values.var(axis=1, ddof=1), self._spectra)
        return pd.Series(np.where(self.varies, np.nansum(each, axis=0), np.nan), self.names)

    @cached_property
    def r_hat(self) -> "pd.Series[float]":
        """Gelman and Rubin's (1992) scale reduction, with Brooks and Gelman's (1998) correction."""
        m, n, _ = self.values.shape
        if m < 2:
            return pd.Series(np.nan, self.names)
        means, variances = self.values.mean(axis=1), self.values.var(axis=1, ddof=1) * self.varies
        within, between = variances.mean(axis=0), means.var(axis=0, ddof=1) * self.varies
        keep, grow = (n - 1) / n, (m + 1) / m
        pooled = keep * within + grow * between
        squares = (means - means.mean(axis=0)) ** 2
        joint = ((variances - within) * squares).sum(axis=0) / (m - 1)
        noise = (
            keep**2 * variances.var(axis=0, ddof=1) / m
            + 2 * (grow * between) ** 2 / (m - 1)
            + 2 * keep * grow * joint / m
        )
        correction = 1 + ratio(2 * noise, 2 * pooled**2 + noise)
        factor = np.sqrt(correction * ratio(pooled, within))
        return pd.Series(np.where(self.varies & (within == 0), np.inf, factor), self.names)

    @cached_property
    def cross_correlation(self) -> pd.DataFrame:
        centred = (self.rows - self.rows.mean(axis=0)) * self.varies
        unit = ratio(centred, np.linalg.norm(centred, axis=0))
        return pd.DataFrame(unit.T @ unit, self.names, self.names)

    def autocorrelation(self, max_lag: int = 5) -> pd.DataFrame:
        """A row for each lag, in draws, averaged over the chains."""
        length = self.values.shape[1]
        centred = (self.values - self.values.mean(axis=1, keepdims=True)) * self.varies
        lags = range(min(max_lag, length - 1) + 1)
        sums = np.array(
            [(centred[:, lag:] * centred[:, : length - lag]).sum(axis=1) for lag in lags]
        )
        return pd.DataFrame(
            ratio(sums, sums[0]).mean(axis=1), pd.Index(lags, name="lag"), self.names
        )

    def _windows(self, outwards: bool) -> tuple[Floats, Floats]:
        """coda rounds the two stretches outwards, and ergm inwards."""
        last = self.values.shape[1] - 1
        stop, start = _GEWEKE_FIRST * last, last - _GEWEKE_LAST * last
        stop, start = (
            (math.ceil(stop), math.floor(start))
            if outwards
            else (math.floor(stop), math.ceil(start))
        )
        return self.values[:, : stop + 1], self.values[:, start:]

    @cached_property
    def geweke(self) -> pd.DataFrame:
        """Geweke's (1992) z values, of each chain's first tenth against its last half."""
        early, late = self._windows(outwards=True)
        variance = sum(long_run_variances(part) / part.shape[1] for part in (early, late))
        z = ratio(early.mean(axis=1) - late.mean(axis=1), np.sqrt(variance))
        return pd.DataFrame(z.T, self.names, [f"chain {at + 1}" for at in range(len(z))])

    @cached_property
    def joint_geweke(self) -> JointTest:
        return drift_test(*self._windows(outwards=False))

    def plot(
        self,
        names: Sequence[str] | str | None = None,
        *,
        panels: Sequence[str] = ("trace", "density"),
        reference: float | None = None,
        title: str = "",
    ) -> "Figure":
        """A row of `panels` for each name: ``"trace"``, ``"density"``, ``"autocorrelation"``."""
        from ergmx_diagnostics.plots.traces import plot_traces

        return plot_traces(self, names, panels, reference, title)
