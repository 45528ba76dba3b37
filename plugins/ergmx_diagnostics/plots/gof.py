"""Box plots of simulated statistics, with the observed ones."""

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.checks import whole_number
from ergmx_diagnostics.goodness import Check
from ergmx_diagnostics.plots.canvas import GREY, OBSERVED, every, new_figure, plain, tidy

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_WIDTH, _HEIGHT, _ROW = 4.6, 3.0, 0.19
_MAX_ROWS = 150


def plot_checks(checks: Sequence[Check], max_bins: Mapping[Check, int]) -> "Figure":
    columns = min(len(checks), 2)
    rows = [checks[at : at + columns] for at in range(0, len(checks), columns)]
    # A long list of named statistics gets a row to itself.
    long = [check for check in checks if _height(check) > 1.3 * _HEIGHT]
    if long:
        short = [check for check in checks if check not in long]
        rows = [short[at : at + columns] for at in range(0, len(short), columns)]
        rows += [[check] for check in long]
    heights = [max(map(_height, row)) for row in rows]
    figure = new_figure(_WIDTH * columns + (columns == 1), sum(heights) + 0.4)
    strips = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)[:, 0]
    for strip, row in zip(strips, rows, strict=True):
        for axes, check in zip(strip.subplots(1, len(row), squeeze=False)[0], row, strict=True):
            if check.unit:
                limit = whole_number("max_bins", max_bins[check], 1) if check in max_bins else None
                _histogram(tidy(axes), check, limit)
            else:
                _named(tidy(axes), check)
    entries = {
        label: x
        for axes in figure.axes
        for x, label in zip(*axes.get_legend_handles_labels(), strict=True)
    }
    figure.legend(
        entries.values(), entries, loc="outside lower center", ncols=3, frameon=False, fontsize=9
    )
    return figure


def _height(check: Check) -> float:
    return (
        _HEIGHT if check.unit else max(_ROW * min(check.simulated.shape[1], _MAX_ROWS) + 0.9, 1.6)
    )


def _boxes(axes: Any, values: Floats, positions: Any, orientation: str = "vertical") -> None:
    line = {"color": GREY, "linewidth": 0.7}
    axes.boxplot(
        [column[np.isfinite(column)] for column in values.T],
        positions=positions,
        orientation=orientation,
        widths=0.6,
        manage_ticks=False,
        patch_artist=True,
        showcaps=False,
        boxprops={"facecolor": "#D9E2EC", "edgecolor": GREY, "linewidth": 0.7},
        medianprops=line,
        whiskerprops=line,
        flierprops={"marker": ".", "markersize": 1.5, "markeredgecolor": GREY},
        label="simulated",
    )


def _histogram(axes: Any, check: Check, limit: int | None) -> None:
    labels, drawn = check.simulated.columns.to_numpy(float), check.simulated.to_numpy()
    observed = check.table["observed"].to_numpy()
    low, high = np.quantile(drawn, [0.05, 0.95], axis=0)
    finite = np.isfinite(labels)
    # The far tail, where next to nothing is seen or simulated, would only squeeze the rest.
    height = np.maximum(observed, high) * finite
    visible = np.flatnonzero(height > (0.001 * height.max() if not finite.all() else 0))
    shown = slice(min(limit or visible.max(initial=0) + 2, finite.sum()))
    x = labels[shown]
    if len(x):
        _boxes(axes, drawn[:, shown], x)
    axes.plot(x, low[shown], x, high[shown], color=GREY, linewidth=0.7, linestyle=":")
    axes.lines[-1].set_label("5% and 95% of simulations")
    axes.plot(
        x, observed[shown], "o-", color=OBSERVED, markersize=3, linewidth=1.4, label="observed"
    )
    if check.title.startswith("dyadwise") and height[0] > 20 * height[1:].max(initial=0):
        axes.set_yscale("symlog", linthresh=1)
    axes.set_xticks(x[x % every(len(x), 14) == 0])
    axes.set_xlabel(plain(check.title))
    axes.set_ylabel(check.unit)
    if not finite.all():
        axes.set_title(
            f"Unreachable: {observed[-1]:,.0f} observed, {low[-1]:,.0f} to {high[-1]:,.0f} "
            "in 90% of simulations",
            fontsize=8,
            color=GREY,
        )


def _named(axes: Any, check: Check) -> None:
    """Statistics in different units share an axis as deviations, each in its own spread."""
    drawn, observed = (
        check.simulated.iloc[:, :_MAX_ROWS],
        check.table["observed"].to_numpy()[:_MAX_ROWS],
    )
    rows, alone = np.arange(drawn.shape[1]), drawn.shape[1] == 1
    spread = drawn.std().to_numpy()
    values = drawn.to_numpy()
    if not alone:
        values = (values - observed) / np.where(spread > 1e-9 * np.abs(observed), spread, 1)
    _boxes(axes, values, rows, "horizontal")
    axes.axvline(observed[0] if alone else 0, color=OBSERVED, linewidth=1.4, label="observed")
    axes.set_yticks(rows, [plain(label, 40) * (not alone) for label in drawn.columns])
    axes.set_ylim(len(rows) - 0.4 + alone, -0.6 - alone)
    cut = f" (the first {_MAX_ROWS})" * (check.simulated.shape[1] > _MAX_ROWS)
    scale = "\nsimulated minus observed, in standard deviations"
    axes.set_xlabel(plain(drawn.columns[0]) if alone else plain(check.title + cut) + scale)
    if not alone and math.isfinite(extent := np.nanmax(np.abs(values), initial=0)) and extent < 3:
        axes.set_xlim(-3, 3)
