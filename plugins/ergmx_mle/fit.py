"""The result of a likelihood-based fit."""

import html
import math
from concurrent.futures import Executor
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.chains import Draws
from ergmx_core.errors import ArgumentError
from ergmx_core.model import Model
from ergmx_core.runner import ProgressOption, Runner
from ergmx_core.simulation import simulate_model
from ergmx_mle.summary import summarize


class Summary(str):
    """Text that shows as it is at a prompt or in a notebook."""

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self)}</pre>"


@dataclass(frozen=True, eq=False, repr=False)
class Fit:
    """A fitted model.

    Attributes:
        method: ``"MLE"`` (exact), ``"MCMLE"``, ``"MPLE"`` or ``"CD"``.
        theta: Parameters that give the fitted distribution. They differ from `coef` only where
            that is NaN or where several coefficients run off to infinity together.
        df: The number of estimated parameters.
        nobs: The observed dyads that no constraint or infinite coefficient fixes.
        loglik: NaN if it was not computed, as for the MPLE.
        loglik_se: Its Monte Carlo error.
        loglik_is_relative: Whether it is relative to the uniform law on the allowed networks.
        problem: Why the fit did not converge; empty if it did.
        notes: Explanations of anything unusual.
        alerts: More notes, which were also raised as warnings.
        seed: The one given, or else the one drawn.
        draws: The last Monte Carlo sample.
    """

    model: Model
    method: str
    theta: Floats
    estimates: Floats
    covariance: Floats
    mc_variance: Floats
    df: int
    nobs: int
    seed: int
    loglik: float = math.nan
    loglik_se: float = math.nan
    loglik_is_relative: bool = False
    pseudo_loglik: float = math.nan
    problem: str = ""
    notes: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()
    iterations: int = 0
    draws: Draws | None = None

    def _series(self, values: Floats, name: str) -> "pd.Series[float]":
        name += "" if self.converged else " (NOT CONVERGED)"
        return pd.Series(values, index=self.model.parameter_names, name=name, copy=True)

    def _frame(self, columns: dict[str, Floats]) -> pd.DataFrame:
        frame = pd.DataFrame(columns, index=self.model.parameter_names, copy=True)
        return frame if self.converged else frame.assign(converged=False)

    @property
    def converged(self) -> bool:
        return not self.problem

    @property
    def coef(self) -> "pd.Series[float]":
        return self._series(self.estimates, "estimate")

    @property
    def stderr(self) -> "pd.Series[float]":
        """Standard errors, which include the Monte Carlo error. NaN where there is none."""
        return self._series(np.sqrt(self.covariance.diagonal()), "stderr")

    @property
    def mcse(self) -> "pd.Series[float]":
        """Each coefficient's Monte Carlo error: how much it would vary with the seed."""
        return self._series(np.sqrt(self.mc_variance), "mcse")

    @property
    def cov(self) -> pd.DataFrame:
        names = self.model.parameter_names
        return pd.DataFrame(self.covariance, index=names, columns=names, copy=True)

    @property
    def n_dyads(self) -> int:
        """The observed dyads that the constraints leave free."""
        return len(self.model.free_dyads.without(self.model.network.missing))

    @property
    def deviance(self) -> float:
        return -2 * self.loglik

    @property
    def null_deviance(self) -> float:
        """The deviance when all the allowed networks are equally likely."""
        return 0.0 if self.loglik_is_relative else 2 * math.log(2) * self.n_dyads

    @property
    def aic(self) -> float:
        return self.deviance + 2 * self.df

    @property
    def bic(self) -> float:
        return self.deviance + math.log(max(self.nobs, 1)) * self.df

    def to_frame(self) -> pd.DataFrame:
        """Estimates, standard errors, Monte Carlo errors, z values and two-sided p-values."""
        stderr = self.stderr.to_numpy()
        z = self.estimates / np.where(stderr > 0, stderr, np.nan)
        p_value = np.array([math.erfc(abs(value) / math.sqrt(2)) for value in z])
        columns = {"estimate": self.estimates, "stderr": stderr, "mcse": self.mcse.to_numpy()}
        return self._frame(columns | {"z": z, "p_value": p_value})

    def to_dict(self) -> dict[str, Any]:
        """The summary's content as plain Python values."""
        measures = "loglik", "loglik_se", "pseudo_loglik", "deviance", "null_deviance", "aic", "bic"
        return {
            "formula": self.model.formula,
            "constraints": self.model.constraint_formula,
            "method": self.method,
            "converged": self.converged,
            "seed": self.seed,
            "coefficients": self.to_frame().reset_index(names="name").to_dict("records"),
            **{name: float(getattr(self, name)) for name in measures},
            "loglik_is_relative": self.loglik_is_relative,
            "notes": [*filter(None, [self.problem]), *self.alerts, *self.notes],
        }

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Wald confidence intervals."""
        if not 0 < level < 1:
            raise ArgumentError(f"level must lie between 0 and 1, such as 0.95, not {level!r}.")
        margin = NormalDist().inv_cdf((1 + level) / 2) * self.stderr.to_numpy()
        return self._frame({"lower": self.estimates - margin, "upper": self.estimates + margin})

    def summary(self) -> Summary:
        """The table of coefficients and the measures of fit, laid out as in R."""
        return Summary(summarize(self))

    def __repr__(self) -> str:
        return self.summary()

    def _repr_html_(self) -> str:
        return self.summary()._repr_html_()

    def simulate(
        self,
        nsim: int = 1,
        *,
        output: str = "network",
        burnin: int | None = None,
        interval: int | None = None,
        seed: int | np.random.Generator | None = None,
        n_jobs: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> Any:
        """Draw from the fitted model, under its constraints. See `ergmx.simulate`."""
        with Runner(n_jobs, executor, progress) as runner:
            return simulate_model(
                self.model,
                self.theta,
                nsim,
                runner,
                output=output,
                burnin=burnin,
                interval=interval,
                seed=seed,
            )
