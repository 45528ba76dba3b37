"""Finding, by linear programming, a direction in which a logistic regression has no maximum.

Along such a direction some rows move towards the outcome that they have, and none moves away. See
Albert and Anderson (1984), and Konis (2007) for the program.
"""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from ergmx_core.arrays import Floats

# A program holds this many new rows at most. The rest are checked against its answer.
_BATCH = 1000
_MAX_ROUNDS = 50
STILL = 1e-6


def separating_direction(rows: Callable[[], Iterable[Floats]], size: int) -> Floats | None:
    """A direction d with ``row @ d`` at least 1 for as many rows as can be, and 0 for the others.

    `rows` gives them in parts, each time anew. Their columns should be of similar size.
    """
    direction: Floats = np.zeros(size)
    held, moved = np.empty((0, size)), -1
    for _ in range(_MAX_ROUNDS):
        lagging, moving = _least_moved(rows(), direction)
        margins = lagging @ direction
        settled = ((np.abs(margins) < STILL) | (margins > 0.5)).all()
        if not len(lagging) or (settled and moving <= moved):
            break
        held, moved = np.unique(np.concatenate([held, lagging]), axis=0), moving
        direction = _solve(held)
    return direction if direction.any() else None


def _least_moved(parts: Iterable[Floats], direction: Floats) -> tuple[Floats, int]:
    """The rows that lag most, and the number of those that do not lag."""
    worst, moving = np.empty((0, len(direction))), 0
    for part in parts:
        ahead = part @ direction > 0.5
        moving += int(ahead.sum())
        worst = np.unique(np.concatenate([worst, part[~ahead & part.any(axis=1)]]), axis=0)
        margin = worst @ direction
        # Rows that stand still come last, and are spread over all of their kind.
        rank = np.where(np.abs(margin) < STILL, 1 + np.arange(len(worst)) * 0.618034 % 1, margin)
        worst = worst[np.argsort(rank)[:_BATCH]]
    return worst, moving


def _solve(rows: Floats) -> Floats:
    """Maximise the sum of t, for 0 <= t <= 1 and t <= rows @ d."""
    from scipy import optimize, sparse

    count, size = rows.shape
    limits: Any = sparse.hstack([sparse.csr_array(-rows), sparse.eye_array(count)])
    found: Any = optimize.linprog(
        np.append(np.zeros(size), -np.ones(count)),
        A_ub=limits,
        b_ub=np.zeros(count),
        bounds=[(None, None)] * size + [(0, 1)] * count,
    )
    return found.x[:size] if found.success and found.fun < -0.5 else np.zeros(size)
