"""The settings of a Monte Carlo fit."""

import numbers
from dataclasses import dataclass

from ergmx_core.chains import DEFAULT_CHAINS
from ergmx_core.checks import whole_number
from ergmx_core.errors import ArgumentError

# A Monte Carlo error is itself an estimate, so fits aim at this share of their tolerance.
MARGIN = 0.8


@dataclass(frozen=True)
class Control:
    """How precise a fit must be, and how long it may try. A dict of these fields serves too.

    Attributes:
        mcse: The largest Monte Carlo error of any coefficient, in its standard errors.
        loglik_mcse: The largest Monte Carlo error of the log-likelihood. By default 0.2, or on
            large networks 1.2% of the log-likelihood ratio's own sampling deviation, or what can be
            reached in less time than a long fit took.
        n_chains: The number of chains. It changes the random numbers, unlike ``n_jobs``.
        max_iterations: The most coefficients to try.
        max_sweeps: The most steps for one sample, as a multiple of the number of ties.
        min_interval: The fewest steps between draws. There is rarely a reason to raise it.
        time_limit: Seconds on the clock, after which the fit is returned unfinished.
    """

    mcse: float = 0.05
    loglik_mcse: float | None = None
    n_chains: int = DEFAULT_CHAINS
    max_iterations: int = 60
    max_sweeps: int = 2_000_000
    min_interval: int = 1
    time_limit: float | None = None

    def __post_init__(self) -> None:
        for name in ("mcse", "loglik_mcse", "time_limit"):
            value = getattr(self, name)
            optional = value is None and name != "mcse"
            if not (optional or (isinstance(value, numbers.Real) and float(value) > 0)):
                raise ArgumentError(f"{name} must be a positive number, not {value!r}.")
        object.__setattr__(self, "n_chains", whole_number("n_chains", self.n_chains, 1, 1024))
        for name in ("max_iterations", "max_sweeps", "min_interval"):
            object.__setattr__(self, name, whole_number(name, getattr(self, name), 1))
