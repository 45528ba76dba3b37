"""Traces, densities and autocorrelations of chains."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import ndimage

from ergmx_core.arrays import Floats
from ergmx_core.checks import one_of
from ergmx_core.errors import ArgumentError
from ergmx_diagnostics.plots.canvas import COLORS, new_figure, plain, tidy
from ergmx_diagnostics.traces import Traces

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_NAMES = 60
_ONE_COLUMN = 8
_MAX_POINTS, _MAX_LAG = 1000, 30
_WIDTHS = {"trace": 2.9, "density": 1.7, "autocorrelation": 1.7}


def chosen_columns(known: Sequence[str], names: Sequence[str] | str | None) -> list[int]:
    wanted = [names] if isinstance(names, str) else names
    chosen = list(range(len(known)))
    if wanted is not None:
        chosen = [list(known).index(one_of("name", name, known)) for name in wanted]
    if not 0 < len(chosen) <= _MAX_NAMES:
        raise ArgumentError(
            f"A figure holds 1 to {_MAX_NAMES} of the {len(known)} names. List them."
        )
    return chosen


def plot_traces(
    traces: Traces,
    names: Sequence[str] | str | None,
    panels: Sequence[str],
    reference: float | None,
    title: str,
) -> "Figure":
    chosen = chosen_columns(traces.names, names)
    blocks = 1 if len(chosen) <= _ONE_COLUMN else 2
    n_rows = math.ceil(len(chosen) / blocks)
    widths = [_WIDTHS[one_of("panel", panel, list(_WIDTHS))] for panel in panels] * blocks
    figure = new_figure(
        sum(widths) * (1.5 if blocks == 1 else 1.1), (1.7 if blocks == 1 else 1.2) * n_rows + 0.6
    )
    grid = figure.subplots(n_rows, len(widths), squeeze=False, width_ratios=widths)
    strips = [row[at * len(panels) :][: len(panels)] for at in range(blocks) for row in grid]
    correlations = (
        traces.autocorrelation(_MAX_LAG).to_numpy() if "autocorrelation" in panels else None
    )
    for place, (strip, at) in enumerate(zip(strips, chosen, strict=False)):
        strip[0].set_title(plain(traces.names[at], 45), loc="left", fontsize=9)
        for axes, panel in zip(strip, panels, strict=True):
            tidy(axes)
            if panel == "autocorrelation" and correlations is not None:
                axes.bar(range(len(correlations)), correlations[:, at], color=COLORS[0], width=0.7)
                axes.set_ylim(-0.25, 1.05)
            else:
                (draw_trace if panel == "trace" else draw_density)(axes, traces.values[:, :, at])
                if reference is not None:
                    line = axes.axhline if panel == "trace" else axes.axvline
                    line(reference, color="black", linewidth=0.9, linestyle="--")
            if place % n_rows == n_rows - 1 or place == len(chosen) - 1:
                label = {"trace": "draw", "autocorrelation": "autocorrelation by lag"}.get(
                    panel, panel
                )
                axes.set_xlabel(label, fontsize=9)
    for strip in strips[len(chosen) :]:
        for axes in strip:
            axes.set_visible(False)
    if title:
        figure.suptitle(plain(title, 110), fontsize=10)
    return figure


def draw_trace(axes: Any, chains: Floats) -> None:
    shown = np.arange(0, chains.shape[1], math.ceil(chains.shape[1] / _MAX_POINTS))
    for at, chain in enumerate(chains):
        axes.plot(shown, chain[shown], color=COLORS[at % 6], linewidth=0.4, alpha=0.75)
    axes.margins(x=0)


def draw_density(
    axes: Any, values: Floats, color: str = COLORS[0], label: str = "", bars: bool = True
) -> None:
    """A Gaussian kernel estimate, or `bars` where there are only a few distinct values."""
    distinct, counts = np.unique(
        values.round(9) if np.ptp(values) > 1e-6 else values, return_counts=True
    )
    gap = np.diff(distinct).min() if len(distinct) > 1 else 1.0
    if bars and len(distinct) <= 12 and gap > np.ptp(distinct) / 50:
        axes.bar(
            distinct, counts / values.size / gap, 0.8 * gap, color=color, alpha=0.5, label=label
        )
    else:
        width = max(0.9 * values.std() * values.size**-0.2, 0.6 * gap)
        heights, edges = np.histogram(
            values, 512, (distinct[0] - 3 * width, distinct[-1] + 3 * width), density=True
        )
        smooth = ndimage.gaussian_filter1d(heights, width / (edges[1] - edges[0]), mode="constant")
        centres = (edges[1:] + edges[:-1]) / 2
        axes.fill_between(centres, smooth, color=color, alpha=0.25, linewidth=0)
        axes.plot(centres, smooth, color=color, linewidth=1.1, label=label)
    axes.set_ylim(bottom=0)
    axes.set_yticks([])
    axes.spines["left"].set_visible(False)
