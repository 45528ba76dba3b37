"""The result of a likelihood-based fit."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass, field
from statistics import NormalDist
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats, Mask
from ergmx_core.chains import Draws
from ergmx_core.checks import Seed, probability_level
from ergmx_core.model import Model
from ergmx_core.runner import ProgressOption, Runner
from ergmx_core.simulation import simulate_model
from ergmx_diagnostics.display import Summary, noted
from ergmx_diagnostics.fitted import FittedModel
from ergmx_diagnostics.tables import Column, table
from ergmx_mle import prediction
from ergmx_mle.sandwich import with_sandwich_errors
from ergmx_mle.summary import summarize, table_column

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ergmx_diagnostics.mcmc import Diagnostics


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(FittedModel):
    """A model fitted by maximum likelihood, or by an approximation to it.

    Attributes:
        method: ``"MLE"`` (exact), ``"MCMLE"``, ``"MPLE"`` or ``"CD"``.
        theta: Parameters that give the fitted distribution. They differ from `coef` only where
            that is NaN or where several coefficients run off to infinity together.
        df: The number of estimated parameters.
        nobs: The observed dyads that no constraint or infinite coefficient fixes.
        loglik: NaN if it was not computed, as for the MPLE.
        loglik_se: Its Monte Carlo error.
        loglik_is_relative: Whether it is relative to the uniform law on the allowed networks.
        naive_errors: Whether the standard errors ignore the dependence between dyads.
        mixing_time: Steps per effective draw at the estimate, if the fit measured that.
        draws: The last Monte Carlo sample. It is not saved.
    """

    saved_as = "fit"

    theta: Floats
    estimates: Floats
    covariance: Floats
    mc_variance: Floats
    df: int
    nobs: int
    loglik: float = math.nan
    loglik_se: float = math.nan
    loglik_is_relative: bool = False
    pseudo_loglik: float = math.nan
    naive_errors: bool = False
    iterations: int = 0
    mixing_time: float | None = None
    draws: Draws | None = field(default=None, metadata={"saved": False})

    @property
    def estimated(self) -> Mask:
        """The parameters that have a standard error."""
        return self.covariance.diagonal() > 0

    @property
    def coef(self) -> "pd.Series[float]":
        """The estimates. Infinite at a bound, and NaN for a redundant statistic."""
        return self.series(self.estimates, "estimate")

    @property
    def stderr(self) -> "pd.Series[float]":
        """Standard errors, which include the Monte Carlo error. NaN where there is none."""
        return self.series(np.sqrt(self.covariance.diagonal()), "stderr")

    @property
    def mcse(self) -> "pd.Series[float]":
        """Each coefficient's Monte Carlo error: how much it would vary with the seed."""
        return self.series(np.sqrt(self.mc_variance), "mcse")

    @property
    def cov(self) -> pd.DataFrame:
        """The estimates' covariance."""
        names = self.outline.parameter_names
        return pd.DataFrame(self.covariance, index=names, columns=names, copy=True)

    @property
    def n_dyads(self) -> int:
        """The observed dyads that the constraints leave free."""
        return self.outline.n_dyads

    @property
    def deviance(self) -> float:
        """Minus twice the log-likelihood."""
        return -2 * self.loglik

    @property
    def null_deviance(self) -> float:
        """The deviance when all the allowed networks are equally likely."""
        return 0.0 if self.loglik_is_relative else 2 * math.log(2) * self.n_dyads

    @property
    def aic(self) -> float:
        """Akaike's criterion: the deviance plus twice `df`."""
        return self.deviance + 2 * self.df

    @property
    def bic(self) -> float:
        """Schwarz's criterion, with `nobs` dyads."""
        return self.deviance + math.log(max(self.nobs, 1)) * self.df

    @property
    def caveats(self) -> list[str]:
        """What must go with any table of these estimates."""
        naive = "The pseudo-likelihood's standard errors are not valid for dependent dyads."
        return [f"NOT CONVERGED: {self.problem}."] * bool(self.problem) + [
            naive
        ] * self.naive_errors

    @property
    def conditions(self) -> list[str]:
        """What sets this fit apart from a plain one, for the foot of a table."""
        applies = {
            f"Constraints: {self.outline.constraints}.": bool(self.outline.constraints),
            "Fitted to target statistics.": self.target is not None,
            "Sandwich standard errors.": self.method == "MPLE" and not self.naive_errors,
        }
        return [text for text, holds in applies.items() if holds]

    def to_frame(self) -> pd.DataFrame:
        """Estimates, standard errors, Monte Carlo errors, z values and two-sided p-values."""
        stderr = self.stderr.to_numpy()
        columns = {"estimate": self.estimates, "stderr": stderr, "mcse": self.mcse.to_numpy()}
        return self.frame(columns | prediction.wald_test(self.estimates, stderr))

    def to_dict(self) -> dict[str, Any]:
        """The summary's content as plain Python values."""
        measures = "loglik", "loglik_se", "pseudo_loglik", "deviance", "null_deviance", "aic", "bic"
        figures = {name: float(getattr(self, name)) for name in measures}
        return super().to_dict() | figures | {"loglik_is_relative": self.loglik_is_relative}

    def confint(self, level: float = 0.95) -> pd.DataFrame:
        """Wald confidence intervals."""
        margin = NormalDist().inv_cdf((1 + probability_level(level)) / 2) * self.stderr.to_numpy()
        limits = {"lower": self.estimates - margin, "upper": self.estimates + margin}
        return noted(self.frame(limits), self.caveats)

    def odds_ratios(self, level: float = 0.95) -> pd.DataFrame:
        """How a unit of each change statistic multiplies a tie's odds. Decays have no row."""
        limits, linear = self.confint(level), ~np.array(self.outline.decays, bool)
        logs = {"odds_ratio": self.estimates, "lower": limits["lower"], "upper": limits["upper"]}
        with np.errstate(over="ignore"):
            ratios = self.frame({name: np.exp(np.asarray(x)) for name, x in logs.items()})
        return noted(ratios[linear], prediction.reading_notes(self))

    def summary(self) -> Summary:
        """The table of coefficients and the measures of fit, laid out as in R."""
        return summarize(self)

    def column(self) -> Column:
        """Its part of a table of models."""
        return table_column(self)

    def plot(self) -> "Figure":
        """The coefficients with their 95% intervals."""
        return table(self, names=["Fit"]).plot()

    def draw(self, model: Model, nsim: int, runner: Runner, **options: Any) -> Any:
        known = self.mixing_time if model is self.model else None
        return simulate_model(model, self.theta, nsim, runner, mixing_time=known, **options)

    def predict(
        self,
        pairs: Any = None,
        *,
        conditional: bool = True,
        type: str = "response",
        output: str = "frame",
        nsim: int = 100,
        seed: Seed = None,
        n_jobs: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> pd.DataFrame:
        """The probability of a tie for each pair of vertices.

        Args:
            pairs: Pairs of vertex ids, or of numbers from 0 if there are no ids. By default, all.
            conditional: Whether to hold all the other ties as observed. If not, it is the share of
                `nsim` simulated networks that have the tie. With independent dyads both are exact.
            type: ``"link"`` for log odds.
            output: ``"frame"`` for the columns tail, head, p and observed, or ``"matrix"``.
        """
        with Runner(n_jobs, executor, progress) as runner:
            simulation = None if conditional else {"nsim": nsim, "seed": seed}
            return prediction.predict(self, pairs, type, output, simulation, runner)

    def marginal_effects(self, *, progress: ProgressOption = None) -> pd.DataFrame:
        """The slope of a tie's probability in each change statistic, averaged over the dyads.

        Standard errors are by the delta method. See Duxbury (2023).
        """
        with Runner(progress=progress) as runner:
            return prediction.marginal_effects(self, runner)

    def mcmc_diagnostics(
        self,
        *,
        seed: Seed = None,
        n_jobs: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> "Diagnostics":
        """A verdict on the fit, from new chains at its coefficients. `seed` defaults to its own."""
        from ergmx_mle.checking import diagnose

        with Runner(n_jobs, executor, progress) as runner:
            return diagnose(self, self.seed if seed is None else seed, runner)

    def with_sandwich_errors(
        self,
        nsim: int = 500,
        *,
        seed: Seed = None,
        n_jobs: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> Self:
        """This MPLE with standard errors that allow for dependence, from `nsim` simulations."""
        with Runner(n_jobs, executor, progress) as runner:
            return with_sandwich_errors(self, nsim, self.seed if seed is None else seed, runner)
