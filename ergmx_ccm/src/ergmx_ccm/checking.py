"""Comparing what a run reached with its target."""

from dataclasses import dataclass

import numpy as np

from ergmx_ccm.target import Target
from ergmx_core.arrays import Floats
from ergmx_core.errors import listing

# What may remain beyond noise, in standard deviations, as a ratio of them, and as a correlation.
_TOLERANCE = 0.05
_NOISE = 3.5
_MOVED = 0.05


@dataclass(frozen=True)
class Gap:
    """The worst difference: its size, how far it exceeds what is allowed, and what it is."""

    size: float
    excess: float
    words: str


def worst_gap(target: Target, rows: Floats, reference: Floats, effective_size: float) -> Gap:
    noise = np.sqrt(1 / effective_size + 1 / len(reference))
    centre, spread = reference.mean(axis=0), reference.std(axis=0)
    scale = np.maximum(spread, np.where((reference == reference.round()).all(axis=0), 0.3, 1e-9))
    own, wanted = (rows - centre) / scale, (reference - centre) / scale
    second = wanted.T @ wanted / len(wanted)
    # How much a product of two scores varies, which is more than a normal's for a rare count.
    wobble = np.sqrt(np.maximum((wanted**2).T @ wanted**2 / len(wanted) - second**2, 0.1))
    halved = 1 + np.eye(len(centre))  # a variance moves twice as far as a deviation
    shifts = np.abs(own.mean(axis=0))
    changes = np.abs(np.atleast_2d(np.cov(own.T, bias=True)) - second) / halved
    # Among many pairs some stand out by chance.
    many = np.sqrt(2 * np.log(len(centre) ** 2)) - 1 if len(centre) > 3 else 0
    beyond_shifts = shifts - _TOLERANCE - _NOISE * noise
    beyond_changes = changes - _TOLERANCE - max(_NOISE, _NOISE + many - 1) * noise * wobble / halved
    size, names, units = max(shifts.max(), changes.max()), target.names, target.units
    a, b = divmod(int(beyond_changes.argmax()), len(centre))
    if beyond_shifts.max() > min(beyond_changes[a, b], 0):
        at = int(beyond_shifts.argmax())
        found, goal = rows[:, at].mean() * units[at], centre[at] * units[at]
        words = f"the mean of {names[at]} is {found:.5g}, for a target of {goal:.5g}"
    elif a == b:
        found, goal = rows[:, a].std() * units[a], spread[a] * units[a]
        words = f"the standard deviation of {names[a]} is {found:.4g}, for a target of {goal:.4g}"
    else:
        words = f"the correlation of {names[a]} and {names[b]} is off by {changes[a, b]:.2f}"
    return Gap(float(size), float(max(beyond_shifts.max(), beyond_changes.max())), words)


def restriction_notes(target: Target, reference: Floats) -> list[str]:
    """Where keeping to the classes that exist has moved the law that the user stated."""
    moved, noise = [], _NOISE / np.sqrt(len(reference))
    for factor in (x for x in target.factors if hasattr(x.law, "stated")):
        for column, mean, deviation in zip(factor.columns, *factor.law.stated, strict=True):  # type: ignore[attr-defined]
            values, unit = reference[:, column], target.units[column]
            change = max(abs(values.mean() - mean), abs(values.std() - deviation))
            if change > (_MOVED + noise) * deviation + 0.01:
                moved.append(
                    f"{target.names[column]} has mean {values.mean() * unit:.4g} and deviation "
                    f"{values.std() * unit:.3g}, not {mean * unit:.4g} and {deviation * unit:.3g}"
                )
    if not moved:
        return []
    return [
        "The target is your law restricted to the classes that exist, which moves it: "
        f"{listing(moved, 4)}."
    ]
