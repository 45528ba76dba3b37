"""Ranking models of one network, and testing those that are nested."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from ergmx_core.errors import ArgumentError, ArgumentTypeError, warn
from ergmx_core.formula.syntax import deparse, parse, summands
from ergmx_diagnostics.display import noted
from ergmx_diagnostics.fitted import FittedModel
from ergmx_diagnostics.nesting import Family, is_nested
from ergmx_diagnostics.tables import by_name

_TEST = ["against", "statistic", "statistic_se", "test_df", "p_value"]


def compare(*fits: Any, names: Sequence[str] | None = None) -> pd.DataFrame:
    """Log-likelihoods, AIC and BIC with their Monte Carlo error, for models of the same network.

    Where a model and the one before it are nested, the row also has their likelihood-ratio test.
    Posteriors get their log evidence and Bayes factors instead.
    The fits may be given one by one, as a list, or as a dict by name.
    """
    named = _comparable(fits, names)
    if any(hasattr(fit, "log_evidence") for fit in named.values()):
        return _bayes_factors(named)
    table, notes = _likelihoods(named)
    tests = {}
    for first, second in pairwise(table.index[table["loglik"].notna()]):
        try:
            tests[second] = _test(named, first, second, notes)
        except ArgumentError as reason:
            notes.append(str(reason))
    for name in ("aic", "bic"):
        table[f"delta_{name}"] = table[name] - table[name].min()
    return noted(table.join(pd.DataFrame(tests.values(), list(tests), _TEST)), notes)


def anova(*fits: Any, names: Sequence[str] | None = None) -> pd.DataFrame:
    """The likelihood-ratio test of each model against the one before it. They must be nested."""
    named = _comparable(fits, names)
    table, notes = _likelihoods(named)
    if len(named) < 2 or table["loglik"].isna().any():
        raise ArgumentError(" ".join(["anova needs two or more log-likelihoods.", *notes]))
    tests = [_test(named, first, second, notes) for first, second in pairwise(named)]
    table = table[["df", "loglik", "loglik_se"]].assign(deviance=-2 * table["loglik"])
    return noted(table.join(pd.DataFrame(tests, table.index[1:], _TEST)), notes)


def _comparable(fits: Sequence[Any], names: Sequence[str] | None) -> dict[str, Any]:
    named = by_name(fits, names)
    (first, reference), *_ = named.items()
    for name, fit in named.items():
        if not isinstance(fit, FittedModel):
            raise ArgumentTypeError(f"{name} is a {type(fit).__name__}, which has no likelihood.")
        ours, theirs = fit.outline.specification.network, reference.outline.specification.network
        same_data = (ours.n, ours.kind) == (theirs.n, theirs.kind) and all(
            np.array_equal(getattr(ours, part), getattr(theirs, part))
            for part in ("ties", "missing")
        )
        if not same_data or (len(named) > 1 and fit.target is not None):
            raise ArgumentError(
                f"{first} and {name} were fitted to different networks or to targets, so their "
                "likelihoods cannot be compared. table() shows any models side by side."
            )
        if _sample_space(fit) != _sample_space(reference):
            limits = [x.outline.constraints or "none" for x in (reference, fit)]
            raise ArgumentError(
                f"{first} and {name} have different constraints ({limits[0]}, and {limits[1]}), so "
                "their likelihoods cannot be compared. Fit both under the same ones."
            )
    return named


def _sample_space(fit: FittedModel) -> tuple[set[str], int]:
    text = fit.outline.constraints
    return set(map(deparse, summands(parse(text)))) if text else set(), fit.outline.n_dyads


def _likelihoods(named: Mapping[str, Any]) -> tuple[pd.DataFrame, list[str]]:
    columns = ["method", "df", "loglik", "loglik_se", "aic", "bic"]
    rows = [[getattr(fit, column, math.nan) for column in columns] for fit in named.values()]
    table = pd.DataFrame(rows, list(named), columns)
    notes = [
        f"{name} is not ranked: {_why_no_likelihood(fit)}."
        for name, fit in named.items()
        if np.isnan(table["loglik"][name])
    ]
    penalties = [fit.outline.penalty for fit in named.values()]
    if any(
        x != penalties[0] and (None in (x, penalties[0]) or not math.isclose(x, penalties[0]))
        for x in penalties
    ):
        notes.append(
            "The models have different tapers, and a taper centred on the data raises the "
            "likelihood by itself. So these criteria and tests are only heuristic."
        )
        warn(notes[-1])
    ranked = table.sort_values("aic").dropna()[:2]
    if len(ranked) == 2 and np.ptp(ranked["aic"]) < 4 * math.hypot(*ranked["loglik_se"]):
        notes.append(
            f"The AICs of {' and '.join(ranked.index)} differ by less than twice their Monte Carlo "
            "error. To tell them apart, fit with a smaller control={'loglik_mcse': ...}."
        )
    return table, notes


def _bayes_factors(named: Mapping[str, Any]) -> pd.DataFrame:
    if others := [name for name, fit in named.items() if not hasattr(fit, "log_evidence")]:
        raise ArgumentError(
            f"{others[0]} is no posterior, so it has no evidence. Fit it with bergm."
        )
    rows = [
        (x.method, x.log_evidence if x.converged else math.nan, x.log_evidence_se)
        for x in named.values()
    ]
    table = pd.DataFrame(rows, list(named), ["method", "log_evidence", "log_evidence_se"])
    table["log_bayes_factor"] = table["log_evidence"] - table["log_evidence"].max()
    table["bayes_factor"] = np.exp(table["log_bayes_factor"])
    table["probability"] = table["bayes_factor"] / table["bayes_factor"].sum()
    notes = [
        "Bayes factors are against the best model, and the probabilities take the models as "
        "equally likely beforehand. Both depend on the priors' widths, however much data there is."
    ]
    for name in table.index[table["log_evidence"].isna()]:
        reason = "its evidence was not computed" if named[name].converged else "it did NOT CONVERGE"
        notes.append(f"{name} is not ranked: {reason}.")
    return noted(table, notes)


def _why_no_likelihood(fit: FittedModel) -> str:
    if not fit.converged:
        return "it did NOT CONVERGE"
    if hasattr(fit, "log_evidence"):
        return "it is a posterior, for which compare() gives Bayes factors"
    if fit.method in ("MPLE", "CD"):
        return f'{fit.method} gives no likelihood, so fit it with estimate="MLE"'
    return "its log-likelihood was not computed"


def _test(named: Mapping[str, Any], first: str, second: str, notes: list[str]) -> list[Any]:
    small, large = sorted((named[first], named[second]), key=_n_parameters)
    inner, outer = (Family(fit.model, fit.theta) for fit in (small, large))
    freedom = _n_parameters(large) - _n_parameters(small)
    if not freedom or not is_nested(inner, outer):
        raise ArgumentError(
            f"Neither of {first} and {second} is a special case of the other with fewer "
            "parameters, so they have no likelihood-ratio test. Go by AIC or BIC, in compare()."
        )
    statistic, error = (
        2 * (large.loglik - small.loglik),
        2 * math.hypot(large.loglik_se, small.loglik_se),
    )
    high, p_value, low = special.chdtrc(
        freedom, np.maximum(statistic + error * np.array([-2, 0, 2]), 0)
    )
    if low < 0.05 < high:
        notes.append(
            f"Within Monte Carlo error, the p-value of {second} is {low:.3g} to {high:.3g}."
        )
    if np.isinf(large.estimates[outer.free]).any() or outer.decays.sum() > inner.decays.sum():
        notes.append(
            f"The p-value of {second} is rough: the chi-squared law does not hold for infinite "
            "coefficients, nor for a decay whose term is absent from the smaller model."
        )
    return [first, statistic, error, freedom, p_value]


def _n_parameters(fit: Any) -> int:
    """Those that were estimated, also where the estimate is infinite."""
    estimated = np.isinf(fit.estimates) | (fit.covariance.diagonal() > 0)
    return int((estimated & ~np.array(fit.outline.offsets)).sum())
