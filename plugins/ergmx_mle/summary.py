"""A fit as text, laid out as R lays out its summary."""

import math
import textwrap
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ergmx_mle.fit import Fit

_TITLES = {
    "MLE": "Maximum Likelihood",
    "MCMLE": "Monte Carlo Maximum Likelihood",
    "MPLE": "Maximum Pseudolikelihood",
    "CD": "Contrastive Divergence",
}
_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_LEGEND = "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def summarize(fit: "Fit") -> str:
    title = f"{_TITLES.get(fit.method, fit.method)} Results"
    title += ":" if fit.converged else " (NOT CONVERGED):"
    notes = [
        textwrap.fill(note, 96, initial_indent="* ", subsequent_indent="  ")
        for note in (*fit.alerts, *fit.notes)
    ]
    sections = [
        _heading(fit),
        title,
        f"{_table(fit)}\n{_LEGEND}",
        _measures(fit),
        _run(fit),
        "\n".join(["Notes:", *notes]) if notes else "",
    ]
    return "\n\n".join(filter(None, sections))


def _heading(fit: "Fit") -> str:
    model, network = fit.model, fit.model.network
    kind = network.kind.replace("bipartite", "two-mode")
    facts = [kind, f"{network.n} vertices", f"{len(network.ties)} ties"]
    facts += [f"{len(network.missing)} missing dyads"] * bool(len(network.missing))
    lines = [f"Formula: {model.formula}", f"Network: {', '.join(facts)}"]
    lines += [f"Constraints: {model.constraint_formula}"] * bool(model.constraint_formula)
    return "\n".join(lines)


def _number(value: float, beside: float = 0.0) -> str:
    """Four decimals, unless that would hide both the value and the one printed `beside` it."""
    if math.isnan(value):
        return "NA"
    if math.isinf(value):
        return "Inf" if value > 0 else "-Inf"
    size = max(abs(value), 0 if math.isnan(beside) else abs(beside))
    return f"{value:.4f}" if size == 0 or 0.005 <= size < 1e6 else f"{value:.3e}"


def _table(fit: "Fit") -> str:
    rows = [["", "Estimate", "Std. Error", "MCMC %", "z value", "Pr(>|z|)", ""]]
    frame = fit.to_frame()
    for name, (estimate, stderr, mcse, z, p) in zip(
        frame.index, frame.to_numpy()[:, :5], strict=True
    ):
        row = [name, "NA" if math.isnan(estimate) else _number(estimate, stderr), *[""] * 5]
        if stderr > 0:
            # As in R: the share of the standard error that a perfect sample would remove.
            share = 100 * (1 - math.sqrt(max(1 - (mcse / stderr) ** 2, 0)))
            stars = next((mark for level, mark in _STARS if p < level and fit.converged), "")
            p_text = "<1e-04" if p < 1e-4 else f"{p:.4f}"
            row[2:] = _number(stderr), f"{share:.0f}", f"{z:.3f}", p_text, stars
        rows.append(row)
    widths = [max(len(row[column]) for row in rows) for column in range(6)]
    return "\n".join(
        f"{name:<{widths[0]}}"
        + "".join(f"  {cell:>{width}}" for cell, width in zip(cells, widths[1:], strict=True))
        + f" {stars}"
        for name, *cells, stars in rows
    ).replace(" \n", "\n")


def _measures(fit: "Fit") -> str:
    if not math.isnan(fit.pseudo_loglik):
        return f"Log pseudo-likelihood: {fit.pseudo_loglik:.2f}  (not for AIC, BIC or tests)"
    if math.isnan(fit.loglik):
        return ""
    residual = fit.n_dyads - sum(
        not (parameter.offset or math.isnan(value))
        for parameter, value in zip(fit.model.parameters, fit.estimates, strict=True)
    )
    width = max(len(f"{value:.2f}") for value in (fit.null_deviance, fit.deviance))
    deviances = (
        f"    Null Deviance: {fit.null_deviance:{width}.2f}  on {fit.n_dyads} degrees of freedom\n"
        f"Residual Deviance: {fit.deviance:{width}.2f}  on {residual} degrees of freedom"
    )
    label = "Log-likelihood" + ", relative to the null model" * fit.loglik_is_relative
    error = f"  (MC Std. Err. = {fit.loglik_se:.2f})" if fit.loglik_se else ""
    return (
        f"{deviances}\n\n{label}: {fit.loglik:.2f}{error}\n"
        f"AIC: {fit.aic:.2f}  BIC: {fit.bic:.2f}  (Smaller is better.)"
    )


def _run(fit: "Fit") -> str:
    if not fit.converged:
        return textwrap.fill(f"NOT CONVERGED: {fit.problem}. Do not report these numbers.", 96)
    if fit.draws is None:
        return ""
    worst = (fit.mcse / fit.stderr).max()
    return (
        f"Converged after {fit.iterations} iterations, with seed {fit.seed}. "
        f"Monte Carlo errors are at most {worst:.3f} standard errors."
    )
