"""A fit as text, laid out as R lays out its summary, and as a column of a table."""

import math
from typing import TYPE_CHECKING

from ergmx_diagnostics.display import Summary, aligned, bullets, number, paragraphs, stars, wrapped
from ergmx_diagnostics.tables import Column

if TYPE_CHECKING:
    from ergmx_mle.fit import Fit

_TITLES = {
    "MLE": "Maximum Likelihood",
    "MCMLE": "Monte Carlo Maximum Likelihood",
    "Tapered MCMLE": "Tapered Monte Carlo Maximum Likelihood",
    "MPLE": "Maximum Pseudolikelihood",
    "CD": "Contrastive Divergence",
}
_LEGEND = "---\nSignif. codes:  0 '***' 0.001 '**' 0.01 '*' 0.05 '.' 0.1 ' ' 1"


def summarize(fit: "Fit") -> Summary:
    title = f"{_TITLES.get(fit.method, fit.method)} Results"
    return paragraphs(
        fit.heading(),
        title + (":" if fit.converged else " (NOT CONVERGED):"),
        f"{_table(fit)}\n{_LEGEND}",
        _measures(fit),
        _run(fit),
        bullets((*fit.alerts, *fit.notes, *fit.outline.readings), "Notes:"),
    )


def _table(fit: "Fit") -> str:
    rows, marks = [["", "Estimate", "Std. Error", "MCMC %", "z value", "Pr(>|z|)"]], [""]
    frame = fit.to_frame()
    for name, (estimate, stderr, mcse, z, p) in zip(
        frame.index, frame.to_numpy()[:, :5], strict=True
    ):
        row = [name, number(estimate, stderr), *[""] * 4]
        if stderr > 0:
            # As in R: the share of the standard error that a perfect sample would remove.
            share = 100 * (1 - math.sqrt(max(1 - (mcse / stderr) ** 2, 0)))
            row[2:] = (
                number(stderr),
                f"{share:.0f}",
                f"{z:.3f}",
                "<1e-04" if p < 1e-4 else f"{p:.4f}",
            )
        rows.append(row)
        marks.append((stars(p) or "." * bool(p < 0.1)) * fit.converged)
    lines = zip(aligned(rows), marks, strict=True)
    return "\n".join(f"{line} {mark}".rstrip() for line, mark in lines)


def table_column(fit: "Fit") -> Column:
    coefficients = fit.to_frame().assign(
        **{str(name): x.to_numpy() for name, x in fit.confint().items()}
    )
    if fit.naive_errors:
        coefficients["p_value"] = math.nan
    measures = {
        "Log-likelihood" + " (relative)" * fit.loglik_is_relative: fit.loglik,
        "Log-likelihood MC error": fit.loglik_se or math.nan,
        "AIC": fit.aic,
        "BIC": fit.bic,
        "Log pseudo-likelihood": fit.pseudo_loglik,
    }
    known = {label: value for label, value in measures.items() if not math.isnan(value)}
    return Column(
        coefficients, fit.method, fit.converged, known, [*fit.caveats, *fit.conditions, *fit.alerts]
    )


def _measures(fit: "Fit") -> str:
    if not math.isnan(fit.pseudo_loglik):
        return f"Log pseudo-likelihood: {fit.pseudo_loglik:.2f}  (not for AIC, BIC or tests)"
    if math.isnan(fit.loglik):
        return ""
    residual = fit.n_dyads - sum(
        not (offset or math.isnan(value))
        for offset, value in zip(fit.outline.offsets, fit.estimates, strict=True)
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
        return wrapped(f"NOT CONVERGED: {fit.problem}. Do not report these numbers.")
    if not fit.iterations:
        return ""
    worst = (fit.mcse / fit.stderr).max()
    return (
        f"Converged after {fit.iterations} iterations, with seed {fit.seed}. "
        f"Monte Carlo errors are at most {worst:.3f} standard errors."
    )
