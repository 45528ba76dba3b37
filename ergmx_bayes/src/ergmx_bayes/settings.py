"""The options of a Bayesian fit."""

import numbers
from dataclasses import dataclass
from typing import Any

from ergmx_core.checks import whole_number
from ergmx_core.errors import ArgumentError

EXCHANGE_SETTINGS = ("burn_in", "main_iters", "aux_iters", "nchains", "gamma", "v_proposal")


@dataclass(frozen=True, eq=False)
class Settings:
    """The arguments of `bergm`. With ``ergm(estimate="bayes")``, `control` is a dict of them."""

    prior_mean: Any = 0
    prior_sd: Any = None
    prior_cov: Any = None
    prior: Any = None
    burn_in: int | None = None
    main_iters: int | None = None
    aux_iters: int | None = None
    nchains: int | None = None
    gamma: float | None = None
    v_proposal: Any = None

    def __post_init__(self) -> None:
        limits = {
            "burn_in": (0, 10**7),
            "main_iters": (20, 10**7),
            "aux_iters": (1, 10**12),
            "nchains": (4, 10**4),
        }
        for name, (least, most) in limits.items():
            if (value := getattr(self, name)) is not None:
                object.__setattr__(self, name, whole_number(name, value, least, most))
        if not (
            self.gamma is None or (isinstance(self.gamma, numbers.Real) and 0 <= self.gamma < 100)
        ):
            raise ArgumentError(f"gamma must be a number from 0, such as 0.5, not {self.gamma!r}.")

    @property
    def asks_for_exchange(self) -> bool:
        return any(getattr(self, name) is not None for name in EXCHANGE_SETTINGS)
