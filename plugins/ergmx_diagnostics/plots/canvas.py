"""What all the figures share."""

import math
import textwrap
from typing import TYPE_CHECKING, Any

from ergmx_core.errors import import_extra

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which people with any common colour blindness can tell apart.
COLORS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#000000")
OBSERVED = "#B2182B"
GREY = "#666666"


def new_figure(width: float, height: float) -> "Figure":
    pyplot = import_extra("matplotlib.pyplot", "plot")
    return pyplot.figure(figsize=(width, height), layout="constrained")


def plain(text: object, width: int = 60) -> str:
    """A label that is wrapped, and not read as mathematics."""
    return "\n".join(textwrap.wrap(str(text), width)).replace("$", r"\$")


def tidy(axes: Any) -> Any:
    axes.spines[["top", "right"]].set_visible(False)
    axes.tick_params(labelsize=8)
    return axes


def every(count: int, room: int) -> int:
    """A round step at which no more than `room` of `count` labels are shown."""
    least = max(count / room, 1)
    power = 10 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)
