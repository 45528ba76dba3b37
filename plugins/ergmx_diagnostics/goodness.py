"""The result of a goodness-of-fit check."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.errors import ArgumentError, suggestion
from ergmx_diagnostics.display import Summarized, Summary, bullets, frame_text, paragraphs, wrapped
from ergmx_diagnostics.measures import ALIASES

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LEVEL = 0.05
_MISFITS, _MISFITS_PER_TABLE = 6, 2


class UnknownStatistic(ArgumentError, KeyError):
    __str__ = ArgumentError.__str__


@dataclass(frozen=True, eq=False)
class Check:
    """One measure, with a row per network. `observed` has several if missing ties were imputed."""

    title: str
    unit: str
    observed: pd.DataFrame
    simulated: pd.DataFrame

    @cached_property
    def table(self) -> pd.DataFrame:
        drawn = self.simulated
        pairs = zip(self.observed.to_numpy().T, drawn.to_numpy().T, strict=True)
        columns = {
            "observed": self.observed.mean(),
            "min": drawn.min(),
            "mean": drawn.mean(),
            "max": drawn.max(),
            "p_value": [_p_value(*pair) for pair in pairs],
        }
        return pd.DataFrame({name: np.asarray(x) for name, x in columns.items()}, drawn.columns)

    def misfits(self) -> list[tuple[float, str]]:
        """The rows that are far from the simulations, as their distance and a sentence."""
        table = self.table
        # A count that never varied in the simulations could still have been off by one.
        spread = np.hypot(self.simulated.std().to_numpy(), 0.5 if self.unit else 1e-9)
        distance = np.abs(table["observed"] - table["mean"]).to_numpy() / spread
        rows = np.flatnonzero(table["p_value"] < _LEVEL).tolist()
        return sorted(((distance[at], self._sentence(at)) for at in rows), reverse=True)

    def _sentence(self, at: int) -> str:
        label, (observed, least, mean, most, _) = self.table.index[at], self.table.iloc[at]
        short = mean < observed
        subject = f"too {'little' if short else 'much'} {label}"
        if self.unit:
            which = (
                "that cannot reach each other" if label == np.inf else f"with {self.title} {label}"
            )
            subject = f"too {'few' if short else 'many'} {self.unit} {which}"
        elif label != self.title and not self.title.startswith("model"):
            subject += f" ({self.title})"
        return (
            f"The model gives {subject}: {_figure(mean)} on average, from {_figure(least)} to "
            f"{_figure(most)}, against {_figure(observed)} observed."
        )


def _figure(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.4g}"


def _p_value(observed: Floats, simulated: Floats) -> float:
    """Twice the smaller tail. The data count as one of the draws, so it is never 0."""
    observed, simulated = observed[~np.isnan(observed)], np.sort(simulated[~np.isnan(simulated)])
    if not (len(observed) and len(simulated)):
        return np.nan
    rounding = 1e-9 * np.abs(np.nan_to_num(observed, posinf=0, neginf=0))
    at_most = np.searchsorted(simulated, observed + rounding, "right").mean()
    at_least = len(simulated) - np.searchsorted(simulated, observed - rounding, "left").mean()
    return min(2 * (min(at_most, at_least) + 1) / (len(simulated) + 1), 1.0)


@dataclass(frozen=True, eq=False, repr=False)
class Goodness(Summarized, Mapping[str, pd.DataFrame]):
    """A table for each statistic, by name: observed, min, mean, max and p_value.

    Attributes:
        effective_size: How many independent networks the simulated ones are worth.
    """

    checks: dict[str, Check]
    nsim: int
    effective_size: float
    seed: int
    notes: tuple[str, ...] = ()
    max_bins: Mapping[str, int] | None = None

    def _check(self, name: str) -> Check:
        if (check := self.checks.get(name) or self.checks.get(ALIASES.get(name, ""))) is None:
            raise UnknownStatistic(f"'{name}' was not checked. {suggestion(str(name), self)}")
        return check

    def __getitem__(self, name: str) -> pd.DataFrame:
        return self._check(name).table.copy()

    def __iter__(self) -> Iterator[str]:
        return iter(self.checks)

    def __len__(self) -> int:
        return len(self.checks)

    def simulated(self, name: str) -> pd.DataFrame:
        """The values behind a table, with a row per simulated network."""
        return self._check(name).simulated.copy()

    @property
    def misfits(self) -> list[str]:
        """The worst rows with a p-value below 0.05, in words, the worst first."""
        found = [x for check in self.checks.values() for x in check.misfits()[:_MISFITS_PER_TABLE]]
        return [sentence for _, sentence in sorted(found, reverse=True)[:_MISFITS]]

    def _overview(self) -> str:
        p_values = np.concatenate([check.table["p_value"] for check in self.checks.values()])
        text = (
            f"Goodness of fit, from {self.nsim} simulated networks (effective size "
            f"{self.effective_size:.0f}, seed {self.seed}). "
        )
        if 2 / (self.nsim + 1) >= _LEVEL:
            return text + "That is too few for any p-value to fall below 0.05: raise nsim."
        return text + (
            f"{(p_values < _LEVEL).sum()} of {len(p_values)} rows have a p-value below 0.05; a "
            "model that is right has up to one in twenty."
        )

    def summary(self) -> Summary:
        return paragraphs(
            wrapped(self._overview()),
            bullets(self.notes),
            bullets(self.misfits, "Worst misfits:"),
            *(f"{check.title}\n{frame_text(check.table)}" for check in self.checks.values()),
        )

    def plot(self, stats: Any = None, *, max_bins: Mapping[str, int] | None = None) -> "Figure":
        """Box plots of the simulations, with their 5% and 95% lines and the observed line.

        Args:
            stats: The names to draw; by default all.
            max_bins: For some of the names, the most bins to draw.
        """
        from ergmx_diagnostics.plots.gof import plot_checks

        names = [stats] if isinstance(stats, str) else self if stats is None else stats
        limits = {
            self._check(name): limit for name, limit in (max_bins or self.max_bins or {}).items()
        }
        return plot_checks([self._check(name) for name in names], limits)
