"""Estimates with their intervals, for one model or several."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from ergmx_diagnostics.plots.canvas import COLORS, GREY, new_figure, plain, tidy

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_coefficients(frame: pd.DataFrame) -> "Figure":
    """`frame` is that of `Table.to_frame`."""
    models = list(dict.fromkeys(frame.columns.get_level_values(0)))
    figure = new_figure(7, len(frame) * (0.16 + 0.09 * len(models)) + 1.2 + 0.2 * len(models))
    axes = tidy(figure.subplots())
    axes.axvline(0, color=GREY, linewidth=0.8, linestyle="--")
    marks, labels, rows = [], [], np.arange(len(frame))
    for at, name in enumerate(models):
        model = pd.DataFrame(frame[name])
        y, color = rows + 0.7 * ((at + 0.5) / len(models) - 0.5), COLORS[at % len(COLORS)]
        converged, estimate = model["converged"].all(), model["estimate"].to_numpy(float)
        axes.hlines(y, model["lower"], model["upper"], color=color, linewidth=1.4)
        style = {
            "color": color,
            "markersize": 4.5,
            "markerfacecolor": color if converged else "white",
        }
        marks += axes.plot(estimate, y, "osD^v"[at % 5], **style)
        labels.append(
            plain(f"{name} ({model['method'].iloc[0]}{', NOT CONVERGED' * (not converged)})")
        )
        for row in np.flatnonzero(np.isinf(estimate)):
            side = int(estimate[row] > 0)
            axes.annotate(
                (
                    "\N{LEFTWARDS ARROW} \N{MINUS SIGN}\N{INFINITY}",
                    "\N{INFINITY} \N{RIGHTWARDS ARROW}",
                )[side],
                (0.005 + 0.99 * side, y[row]),
                xycoords=("axes fraction", "data"),
                ha=("left", "right")[side],
                va="center",
                color=color,
                fontsize=9,
            )
    for row in rows[::2]:
        axes.axhspan(row - 0.5, row + 0.5, color="#F3F3F3", zorder=0, linewidth=0)
    axes.set_yticks(rows, [plain(label, 45) for label in frame.index], fontsize=9)
    axes.set_ylim(len(frame) - 0.5, -0.5)
    axes.set_xlabel("estimate, with its 95% interval")
    figure.legend(
        marks,
        labels,
        loc="outside lower center",
        ncols=min(len(models), 2),
        frameon=False,
        fontsize=9,
    )
    return figure
