"""Whether a Monte Carlo fit can be trusted, judged by new chains at its coefficients."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy import special

from ergmx_core.errors import ArgumentError
from ergmx_core.mixing import autocorrelation_time
from ergmx_diagnostics.display import Summarized, Summary, frame_text, paragraphs, wrapped
from ergmx_diagnostics.spectra import JointTest, joint_test
from ergmx_diagnostics.traces import Traces, ratio

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_R_HAT = 1.1
_MIN_EFFECTIVE_SIZE = 100
# A gap between simulated and observed means matters if it is both this large and this certain.
_MAX_GAP, _MAX_Z = 0.1, 4.0
_MAX_PRINTED_CORRELATIONS = 8

SIGN = "Deviations are simulated minus observed statistics."


@dataclass(frozen=True)
class Verdict:
    ok: bool
    finding: str
    next_step: str

    def __str__(self) -> str:
        return f"{'OK' if self.ok else 'DO NOT TRUST THIS FIT'}: {self.finding}"


@dataclass(frozen=True, eq=False, repr=False)
class Diagnostics(Summarized):
    """
    Attributes:
        chains: Simulated minus observed statistics. None if there is no chain to examine.
        imputations: If ties are missing, the deviations of the observed statistics themselves.
        inflation: How much the estimate's own Monte Carlo error adds to the tests' variances.
        known: A verdict that needs no examination of the chains.
        remedy: The next step if the chains miss the observed statistics.
    """

    chains: Traces | None
    imputations: Traces | None = None
    interval: int = 1
    inflation: float = 1.0
    known: Verdict | None = None
    remedy: str = ""

    @property
    def traces(self) -> Traces:
        """Quantiles, cross- and autocorrelations and Geweke's tests are its attributes."""
        if self.chains is None:
            raise ArgumentError(f"There are no draws to show. {self.verdict.finding}")
        return self.chains

    @property
    def ok(self) -> bool:
        return self.verdict.ok

    @cached_property
    def _table(self) -> pd.DataFrame:
        table = self.traces.moments.copy()
        samples = filter(None, (self.chains, self.imputations))
        variance = np.sum([sample.moments["time_series_se"] ** 2 for sample in samples], axis=0)
        table["z"] = ratio(table["mean"].to_numpy(), np.sqrt(variance * self.inflation))
        table["p_value"] = 2 * special.ndtr(-table["z"].abs())
        return table.assign(effective_size=self.traces.effective_size, r_hat=self.traces.r_hat)

    def to_frame(self) -> pd.DataFrame:
        """Each mean deviation with its errors and its test against 0, effective size and R-hat."""
        return self._table.copy()

    @cached_property
    def joint_test(self) -> JointTest:
        """Of all the simulated means against the observed statistics."""
        other = self.imputations.values if self.imputations else None
        return joint_test(self.traces.values, other, self.inflation)

    @cached_property
    def verdict(self) -> Verdict:
        return self.known or self._examine()

    def _examine(self) -> Verdict:
        table, traces = self._table, self.traces
        # Unlike the table's, this size also falls when chains drift or disagree.
        size = len(traces.rows) / autocorrelation_time(traces.values)
        r_hat = table["r_hat"].fillna(1).to_numpy()
        if r_hat.max() > _MAX_R_HAT or size.min() < _MIN_EFFECTIVE_SIZE:
            at = r_hat.argmax() if r_hat.max() > _MAX_R_HAT else size.argmin()
            return Verdict(
                False,
                f"The chains drift or disagree on {traces.names[at]} (R-hat {r_hat[at]:.2f}, "
                f"effective size {size[at]:.0f}), as they do in a nearly degenerate model.",
                "Look at plot(). Use terms with smaller decays, or fit with ergm_tapered.",
            )
        mean = table["mean"].to_numpy()
        stuck = ~traces.varies & (np.abs(mean) > 1e-6)
        gap = np.where(stuck, np.inf, np.nan_to_num(np.abs(ratio(mean, table["sd"].to_numpy()))))
        if (missed := stuck | ((gap > _MAX_GAP) & (table["z"].abs() > _MAX_Z))).any():
            at = np.where(missed, gap, 0).argmax()
            return Verdict(
                False,
                f"At these coefficients the model gives too {'much' if mean[at] > 0 else 'little'} "
                f"{traces.names[at]}, by {abs(mean[at]):.4g} or {gap[at]:.2f} standard deviations.",
                self.remedy,
            )
        return Verdict(
            True,
            "The chains agree, and at the reported coefficients they reproduce the observed "
            f"statistics to within {gap.max():.2f} standard deviations.",
            "Check with gof() that the model also reproduces what it was not fitted to.",
        )

    def summary(self) -> Summary:
        verdict = f"{wrapped(str(self.verdict))}\n{wrapped('Next: ' + self.verdict.next_step)}"
        if self.chains is None:
            return Summary(verdict)
        traces, (n_chains, length, width) = self.chains, self.chains.values.shape
        method = (
            f"{n_chains} new chains of {length} draws, {self.interval} steps apart, at the "
            f"reported coefficients. {SIGN}"
        )
        method += " The tests allow for the estimate's Monte Carlo error." * (self.inflation > 1)
        return paragraphs(
            verdict,
            wrapped(method),
            f"{frame_text(self._table)}\nJoint test: T^2 = {self.joint_test.statistic:.4g}, "
            f"p = {self.joint_test.p_value:.3g}",
            f"Quantiles\n{frame_text(traces.quantiles)}",
            f"Cross-correlations\n{traces.cross_correlation.round(2).to_string()}"
            if width <= _MAX_PRINTED_CORRELATIONS
            else "The cross-correlations are in traces.cross_correlation.",
            f"Autocorrelations\n{traces.autocorrelation().iloc[1:].T.round(2).to_string()}",
            "Geweke's z, the first tenth against the last "
            f"half\n{traces.geweke.round(2).to_string()}"
            f"\nJoint test: p = {traces.joint_geweke.p_value:.3g}",
        )

    def plot(self, names: Sequence[str] | str | None = None) -> "Figure":
        """Traces and densities of the deviations, for all the statistics or those named."""
        return self.traces.plot(names, reference=0.0, title=f"{SIGN} The dashed line is 0.")
