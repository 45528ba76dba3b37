"""What `sample_ccm` returns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from ergmx_ccm.enumeration import ClassList
from ergmx_ccm.target import Target
from ergmx_core.arrays import Floats
from ergmx_core.convert import as_network
from ergmx_core.errors import ArgumentError
from ergmx_core.mixing import autocorrelation_time
from ergmx_core.model import build_model
from ergmx_core.runner import Runner
from ergmx_diagnostics.display import Summary, bullets, noted, paragraphs
from ergmx_diagnostics.gof import check_networks
from ergmx_diagnostics.goodness import Goodness
from ergmx_diagnostics.measures import choose_measures
from ergmx_diagnostics.traces import Traces

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_METHODS = {
    "direct": "independent, each a class and then a graph of it",
    "enumerate": "independent, from a list of every graph",
    "chain": "from a Markov chain",
}


@dataclass(frozen=True, eq=False, repr=False)
class CcmSample:
    """
    Attributes:
        g: The igraph graphs; with ``stats_only``, only the last.
        groups: The labels of groups 1, 2 and so on.
        counts: The statistics by chain and draw, in the target's order and units.
        reference: Independent draws of the target, and `theoretical` those that were asked for.
    """

    g: list[Any]
    method: str
    seed: int
    network_stats: list[str]
    prob_distr: list[str]
    groups: list[Any]
    notes: tuple[str, ...]
    target: Target
    classes: ClassList | None
    counts: Floats
    reference: Floats
    theoretical: Floats | None = None

    @property
    def population(self) -> int:
        """The number of vertices."""
        return self.target.network.n

    @cached_property
    def _order(self) -> list[int]:
        parts = sorted(self.target.parts, key=lambda part: part.place)
        return [at for part in parts for at in range(part.columns.start, part.columns.stop)]

    def _as_stated(self, rows: Floats) -> Floats:
        return (rows * self.target.units)[..., self._order]

    @cached_property
    def traces(self) -> Traces:
        """Autocorrelations, R-hat and Geweke's tests are its attributes."""
        return Traces(self._as_stated(self.counts), [self.target.names[at] for at in self._order])

    def _frame(self, rows: Floats) -> pd.DataFrame:
        frame = pd.DataFrame(self._as_stated(rows), columns=self.traces.names)
        counted = (self._as_stated(self.reference) % 1 == 0).all(axis=0) & (frame % 1 == 0).all()
        return frame.astype(dict.fromkeys(frame.columns[counted], int))

    @property
    def mcmc_stats(self) -> pd.DataFrame:
        """A row for each graph that was drawn, counted from that graph."""
        return self._frame(self.counts.reshape(-1, self.counts.shape[2]))

    @property
    def theoretical_stats(self) -> pd.DataFrame | None:
        """The draws that `sample_theoretical` added."""
        return None if self.theoretical is None else self._frame(self.theoretical)

    def summary(self) -> pd.DataFrame:
        """Each statistic's quartiles, mean and deviation, beside the target's."""
        rows, wanted = self.traces.rows, self._as_stated(self.reference)
        low, first, median, third, high = np.quantile(rows, [0, 0.25, 0.5, 0.75, 1], axis=0)
        columns = {
            "min": low,
            "25%": first,
            "median": median,
            "mean": rows.mean(axis=0),
            "75%": third,
            "max": high,
            "sd": rows.std(axis=0),
        }
        columns |= {"target_mean": wanted.mean(axis=0), "target_sd": wanted.std(axis=0)}
        slow = self.method == "chain" and self.counts.shape[1] > 3
        columns["effective_size"] = (
            len(rows) / (autocorrelation_time(self.traces.values) if slow else np.ones(len(low)))
        ).round()
        return noted(pd.DataFrame(columns, self.traces.names), self.notes)

    def _overview(self) -> Summary:
        lines = [
            "Congruence class model",
            f"Statistics: {', '.join(self.network_stats)}",
            f"Distributions: {', '.join(self.prob_distr)}",
            f"Population: {self.population}",
            *[f"Groups: {', '.join(f'{at + 1} = {x}' for at, x in enumerate(self.groups))}"]
            * bool(self.groups),
            f"Draws: {len(self.traces.rows)} rows by {len(self.traces.names)} columns, "
            f"{_METHODS[self.method]} (seed {self.seed})",
            f"Graphs kept: {len(self.g)}",
        ]
        return paragraphs("\n".join(lines), bullets(self.notes))

    def __repr__(self) -> str:
        return str(self._overview())

    def _repr_html_(self) -> str:
        return self._overview()._repr_html_()

    def plot(
        self,
        stats: Sequence[str] | str | None = None,
        type: str = "hist",
        include_theoretical: bool = False,
    ) -> "Figure":
        """Each statistic's ``"hist"``, ``"density"`` or ``"trace"``, with the target if asked."""
        from ergmx_ccm.plots import plot_sample

        wanted = self.reference if self.theoretical is None else self.theoretical
        return plot_sample(
            self.traces, self._as_stated(wanted) if include_theoretical else None, stats, type
        )

    def gof(self, observed: Any, stats: Any = ("degree", "esp", "distance")) -> Goodness:
        """Compare a network with the graphs that were kept. `stats` is as for `ergmx.gof`."""
        network = as_network(observed, directed=False, bipartite=False)
        if len(self.g) < 2 or network.n != self.population:
            raise ArgumentError(
                f"gof needs a sample with stats_only=False, and a network of {self.population} "
                "vertices."
            )
        model = build_model(network, "edges")
        drawn = [as_network(graph, bipartite=False).ties for graph in self.g]
        with Runner() as runner:
            checks = check_networks(
                choose_measures(stats, model, None), [network.ties], drawn, runner
            )
        return Goodness(
            checks, len(drawn), float(self.summary()["effective_size"].min()), self.seed
        )
