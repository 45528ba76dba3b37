"""A sample's statistics, beside its target's."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.checks import one_of
from ergmx_diagnostics.plots.canvas import COLORS, OBSERVED, new_figure, plain, tidy
from ergmx_diagnostics.plots.traces import chosen_columns, draw_density, draw_trace
from ergmx_diagnostics.traces import Traces

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_BINS = 40


def plot_sample(
    traces: Traces, target: Floats | None, stats: Sequence[str] | str | None, kind: str
) -> "Figure":
    draw = {"hist": _histogram, "density": _density, "trace": _trace}
    kind, chosen = one_of("type", kind, list(draw)), chosen_columns(traces.names, stats)
    columns = min(math.ceil(len(chosen) ** 0.5), 3 if kind == "trace" else 6)
    rows, shrink = math.ceil(len(chosen) / columns), 1 if len(chosen) > 1 else 1.7
    figure = new_figure(
        shrink * columns * (3.8 if kind == "trace" else 2.8), shrink * 2 * rows + 0.4
    )
    grid = figure.subplots(rows, columns, squeeze=False).ravel()
    for axes, at in zip(grid, chosen, strict=False):
        draw[kind](tidy(axes), traces.values[:, :, at], None if target is None else target[:, at])
        axes.set_title(plain(traces.names[at], 30), fontsize=10)
    for axes in grid[len(chosen) :]:
        axes.set_visible(False)
    if target is not None:
        figure.legend(
            *grid[0].get_legend_handles_labels(),
            loc="outside lower center",
            ncols=2,
            frameon=False,
            fontsize=9,
        )
    return figure


def _histogram(axes: Any, drawn: Floats, target: Floats | None) -> None:
    values = np.unique(np.append(drawn, [] if target is None else target).round(12))
    # Each bar holds the same number of the values that can occur.
    step = np.diff(values).min() if len(values) > 1 else 1.0
    width = step * math.ceil((np.ptp(values) + step) / step / _BINS)
    edges = np.arange(values[0] - step / 2, values[-1] + width, width)
    for sample, color, label in ((drawn, OBSERVED, "sampled"), (target, COLORS[0], "target")):
        if sample is not None:
            heights = np.histogram(sample, edges)[0] / sample.size
            axes.stairs(heights, edges, fill=True, color=color, alpha=0.45, label=label)
    axes.set_ylabel("share", fontsize=9)


def _density(axes: Any, drawn: Floats, target: Floats | None) -> None:
    draw_density(axes, drawn, OBSERVED, "sampled", bars=False)
    if target is not None:
        axes.autoscale(axis="y")
        draw_density(axes, target, COLORS[0], "target", bars=False)


def _trace(axes: Any, drawn: Floats, target: Floats | None) -> None:
    draw_trace(axes, drawn)
    axes.set_xlabel("draw", fontsize=9)
    if target is not None:
        low, high = np.quantile(target, [0.025, 0.975])
        axes.axhline(target.mean(), color="black", linestyle="--", linewidth=1, label="target mean")
        axes.axhline(low, color="black", linestyle=":", linewidth=1, label="2.5% and 97.5%")
        axes.axhline(high, color="black", linestyle=":", linewidth=1)
