"""Parameter values in the making, with the reason for each one that is not estimated."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.errors import listing
from ergmx_core.interfaces import Parameter


@dataclass(eq=False)
class Estimate:
    """
    Attributes:
        theta: Values that define the fitted distribution, so never NaN.
        free: The parameters still to be estimated.
        shown: What to report instead of `theta`, for the parameters that have no ordinary estimate.
        notes: Explanations for the summary.
        alerts: Those that also deserve a warning, because the numbers alone could mislead.
    """

    parameters: Sequence[Parameter]
    theta: Floats
    free: Mask
    shown: dict[int, float] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    alerts: list[str] = field(default_factory=list)

    @classmethod
    def initial(cls, parameters: Sequence[Parameter], offsets: Floats) -> Self:
        theta = np.array([parameter.start for parameter in parameters], float)
        free = np.array([not parameter.offset for parameter in parameters], bool)
        theta[~free] = offsets
        return cls(parameters, theta, free)

    def copy(self) -> "Estimate":
        return Estimate(
            self.parameters,
            self.theta.copy(),
            self.free.copy(),
            dict(self.shown),
            list(self.notes),
            list(self.alerts),
        )

    @property
    def linear(self) -> Mask:
        """The parameters that are coefficients, as opposed to decays."""
        return np.array([parameter.reach == np.inf for parameter in self.parameters], bool)

    def names(self, chosen: Sequence[int] | np.ndarray) -> str:
        return listing((self.parameters[at].name for at in chosen), limit=12)

    def fix(self, at: int, value: float, shown: float) -> None:
        self.theta[at], self.free[at], self.shown[at] = value, False, shown

    def fix_at_bound(self, chosen: Mask, sign: int) -> None:
        """Statistics at their smallest (-1) or largest (1) possible values."""
        for at in np.flatnonzero(chosen).tolist():
            self.fix(at, sign * np.inf, sign * np.inf)
        if chosen.any():
            reason = (
                "smallest possible value (for a count, no such tie or pattern was observed)"
                if sign < 0
                else "largest possible value"
            )
            self.notes.append(
                f"{self.names(np.flatnonzero(chosen))}: the statistic is at its {reason}, so the "
                f"estimate is {'minus' if sign < 0 else 'plus'} infinity, without a standard "
                "error. The other coefficients describe the networks in which it stays there."
            )

    def drop(self, dependent: dict[int, Floats], constrained: bool = False) -> None:
        """Statistics that are constant or combinations of others, perhaps only by constraint."""
        constant = [at for at, combination in dependent.items() if not combination.any()]
        where = "Under the constraints, " if constrained else ""
        fate = "fixed at 0" if constrained else "left out (NaN)"
        if constant:
            self.alerts.append(
                f"{where}{self.names(constant)} cannot be estimated: the statistic is constant, so "
                f"its coefficient is {fate}."
            )
        for at, combination in dependent.items():
            self.fix(at, 0.0 if self.linear[at] else self.theta[at], 0.0 if constrained else np.nan)
            if combination.any():
                self.alerts.append(
                    f"{where}{self.parameters[at].name} is redundant: up to a constant it equals "
                    f"{self.describe(combination)}. Its coefficient is {fate}."
                )

    def describe(self, combination: Floats) -> str:
        """A linear combination of the statistics, in words."""
        parts = [
            ("- " if weight < 0 else "+ ") + f"{abs(weight):.4g} * ".removeprefix("1 * ") + p.name
            for weight, p in zip(combination, self.parameters, strict=True)
            if weight
        ]
        return " ".join(parts[:12] + ["+ ..."] * (len(parts) > 12)).removeprefix("+ ")
