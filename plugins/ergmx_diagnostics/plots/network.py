"""A drawing of a network."""

import math
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.checks import Seed, resolve_seed
from ergmx_core.convert import as_graph, as_network
from ergmx_core.errors import ArgumentError, import_extra
from ergmx_core.network import Network
from ergmx_diagnostics.description import MISSING, vertex_levels
from ergmx_diagnostics.plots.canvas import COLORS, new_figure, plain

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MAX_VERTICES = 20_000
_MAX_LEVELS = 20
# Kamada and Kawai's layout is clearer and has no random step, but its cost is quadratic.
_MAX_SPRING_VERTICES = 1500


def plot_network(
    network: Any,
    color: str | None = None,
    *,
    labels: bool = False,
    layout: Any = None,
    seed: Seed = 0,
    directed: bool | None = None,
    bipartite: bool | str | None = None,
) -> "Figure":
    """Draw a network. The second mode is drawn as squares, and missing dyads are left out.

    Args:
        color: A vertex attribute. Numbers with many values get a colour bar, and others a legend.
        labels: Whether to print the vertices' ids.
        layout: The vertices' coordinates. By default, components are laid out largest first.
    """
    net = as_network(network, directed=directed, bipartite=bipartite)
    if not 0 < net.n <= _MAX_VERTICES:
        raise ArgumentError(f"A drawing holds 1 to {_MAX_VERTICES:,} vertices, not {net.n:,}.")
    figure = new_figure(7.5, 6.5)
    axes = figure.subplots()
    xy = (
        _layout(net, np.random.default_rng(resolve_seed(seed)))
        if layout is None
        else np.array(layout, float)
    )
    if xy.shape != (net.n, 2):
        raise ArgumentError(f"layout must hold an x and a y for each of the {net.n} vertices.")
    size = min(max(9000 / net.n, 3), 130)
    _draw_ties(axes, net, xy, size)
    colors = np.array([COLORS[0]] * net.n) if color is None else _colors(figure, axes, net, color)
    two_mode = np.zeros(net.n, bool) if net.second_mode is None else net.second_mode
    for chosen, marker in ((~two_mode, "o"), (two_mode, "s")):
        axes.scatter(
            xy[chosen, 0],
            xy[chosen, 1],
            s=size,
            c=list(colors[chosen]),
            marker=marker,
            edgecolors="white",
            linewidths=size / 150,
            zorder=3,
        )
    for vertex in range(net.n * labels):
        axes.annotate(
            plain(net.label(vertex)),
            xy[vertex],
            (0, math.sqrt(size) / 2 + 1),
            textcoords="offset points",
            ha="center",
            va="bottom",
            fontsize=8,
        )
    axes.set_aspect("equal")
    axes.set_axis_off()
    return figure


def _draw_ties(axes: Any, net: Network, xy: Floats, size: float) -> None:
    start, end = xy[net.ties[:, 0]], xy[net.ties[:, 1]]
    style = {"color": "#8C8C8C", "alpha": 0.8 if len(net.ties) < 500 else 0.45}
    if not net.directed or not len(net.ties):
        lines = import_extra("matplotlib.collections", "plot").LineCollection
        axes.add_collection(
            lines(np.stack([start, end], axis=1), linewidths=0.4 + size / 200, **style)
        )
        return
    # Arrows stop at the edge of a vertex. The drawing is about 430 points across.
    radius = np.ptp(xy, axis=0).max() * math.sqrt(size) / 2 / 430
    length = np.maximum(np.linalg.norm(end - start, axis=1, keepdims=True), 1e-12)
    arrows = (end - start) * np.maximum(1 - 1.2 * radius / length, 0.1)
    axes.quiver(
        *start.T,
        *arrows.T,
        angles="xy",
        scale_units="xy",
        scale=1,
        width=0.0008 + size / 130_000,
        headwidth=6,
        headlength=8,
        headaxislength=7,
        **style,
    )


def _colors(figure: Any, axes: Any, net: Network, attribute: str) -> Any:
    matplotlib = import_extra("matplotlib", "plot")
    values = vertex_levels(replace(net, second_mode=None), attribute)
    levels = [level for level in values.categories if level != MISSING]
    gaps = [matplotlib.colors.to_rgba("#BBBBBB")] * (len(levels) < len(values.categories))
    if len(levels) > len(COLORS) and not any(isinstance(level, str) for level in levels):
        scale = matplotlib.cm.ScalarMappable(matplotlib.colors.Normalize(levels[0], levels[-1]))
        figure.colorbar(scale, ax=axes, shrink=0.5, label=plain(attribute))
        return np.array([*scale.to_rgba(np.array(levels, float)), *gaps])[values.codes]
    if len(levels) > _MAX_LEVELS:
        raise ArgumentError(
            f"'{attribute}' has {len(levels)} levels, and only {_MAX_LEVELS} colours differ."
        )
    palette = COLORS if len(levels) <= len(COLORS) else matplotlib.colormaps["tab20"].colors
    colors = np.array([*map(matplotlib.colors.to_rgba, palette[: len(levels)]), *gaps])
    marks = [axes.plot([], [], "o", color=color)[0] for color in colors]
    figure.legend(
        marks,
        map(plain, values.categories),
        title=plain(attribute),
        loc="outside right center",
        frameon=False,
    )
    return colors[values.codes]


def _layout(net: Network, rng: np.random.Generator) -> Floats:
    """Each component by itself, with ties about 1 long, and then in rows."""
    graph = as_graph(Network(net.n, net.directed, net.ties), net.ties)
    graph.to_undirected()
    parts = []
    for members in sorted(graph.connected_components(), key=len, reverse=True):
        part, xy = graph.induced_subgraph(members), rng.normal(size=(len(members), 2))
        if len(members) > _MAX_SPRING_VERTICES:
            xy = np.array(
                part.layout_fruchterman_reingold(seed=(xy * len(members) ** 0.5).tolist()).coords
            )
        elif len(members) > 1:
            # Scaling puts vertices with the same distances on one spot, from which springs blow up.
            start = 0.1 * xy + (part.layout_mds().coords if len(members) > 3 else xy)
            xy = np.array(part.layout_kamada_kawai(seed=start.tolist()).coords)
        ends = xy[np.array(part.get_edgelist(), int).reshape(-1, 2)]
        lengths = np.linalg.norm(ends[:, 0] - ends[:, 1], axis=1)
        parts.append((members, (xy - xy.min(axis=0)) / (np.median(lengths) if len(lengths) else 1)))
    boxes = np.array([xy.max(axis=0) + 0.8 for _, xy in parts])
    width, placed = (
        max(math.sqrt(1.2 * boxes.prod(axis=1).sum()), boxes[0, 0]),
        np.zeros((net.n, 2)),
    )
    x = y = row_height = 0.0
    for at in [0, *1 + np.argsort(-boxes[1:, 1], kind="stable")]:
        if x and (x + boxes[at, 0] > width or row_height > 3 * boxes[at, 1] > 0.5 * width / 3):
            x, y, row_height = 0.0, y + row_height, 0.0
        members, xy = parts[at]
        placed[members] = (xy + np.array([x, y])) * [1, -1]
        x, row_height = x + boxes[at, 0], max(row_height, boxes[at, 1])
    return placed
