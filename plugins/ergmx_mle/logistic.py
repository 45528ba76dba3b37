"""Logistic regression, with the cases in which it has no finite maximum.

It gives the exact MLE of a dyad-independent model, the MPLE, and the contrastive divergence
estimate. They differ only in their designs.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.errors import ArgumentError
from ergmx_core.folding import log_odds, probability
from ergmx_core.model import Model
from ergmx_mle._logistic import weigh_rows
from ergmx_mle.design import Design, Rows
from ergmx_mle.estimate import Estimate
from ergmx_mle.newton import Local, Maximum, dependencies, in_parameters, maximize, slopes
from ergmx_mle.separation import separating_direction

# Newton's method leaves far fewer surprises than this to be expected in a row that is separated.
_CERTAIN = 1e-7
# A last step of a thousandth of a standard error is not worth a pass to check.
_CLOSE = 1e-6


@dataclass(frozen=True, eq=False)
class _Part:
    """Rows at some parameters. `slope` has the derivatives of `logit`."""

    rows: Rows
    logit: Floats
    slope: Any

    @property
    def open(self) -> Mask:
        """The rows that no infinite coefficient has decided."""
        return np.isfinite(self.logit)

    def gram(self, weight: Floats) -> Floats:
        if isinstance(self.slope, np.ndarray):
            return np.multiply(self.slope.T, weight, order="C") @ self.slope
        return (self.slope.T @ (self.slope * weight[:, None])).toarray()

    def overruled(self) -> Floats:
        """The part of the statistics in which the network departs from the decided rows."""
        rows = self.rows
        return self.slope.T @ (
            rows.ties * (self.logit == -np.inf) - rows.gaps * (self.logit == np.inf)
        )


class Logistic:
    """
    Args:
        design_of: Makes the design for a model. A curved one needs a new design at each decay.
        shift: Target statistics minus the network's own, to fit the targets instead.
        pilot: The same regression on a sample of the rows, which spares most passes over them all.
    """

    def __init__(
        self,
        model: Model,
        design_of: Callable[[Model], Design],
        shift: Floats | None = None,
        pilot: "Logistic | None" = None,
    ) -> None:
        self.pilot = pilot
        self._model, self._design_of, self._shift = model, design_of, shift
        self._decays = np.array([p.reach < np.inf for p in model.parameters], bool)
        self._built_at: Floats | None = None

    def design(self, theta: Floats) -> Design:
        if self._built_at is None or not np.array_equal(self._built_at, theta[self._decays]):
            self._local, self._built_at = self._model.near(theta), theta[self._decays]
            self._design = self._design_of(self._local)
        return self._design

    def _parts(self, theta: Floats, by_parameter: bool = True) -> Iterator[_Part]:
        design = self.design(theta)
        eta = self._local.eta(theta)
        jacobian = slopes(self._local, theta) if by_parameter and self._model.curved else None
        for rows in design:
            slope = rows.changes if jacobian is None else rows.changes @ jacobian
            yield _Part(rows, log_odds(rows.changes, eta) + rows.offset, slope)

    def _excess(self, theta: Floats) -> Floats:
        """What the target statistics ask of the open rows beyond the network's own ties."""
        if self._shift is None:
            return np.zeros(len(theta))
        return self._shift + sum(part.overruled() for part in self._parts(theta))

    def at(self, theta: Floats) -> Local:
        size = len(self._model.near(theta).names)
        value, information = 0.0, np.zeros((size, size))
        gradient: Floats = np.zeros(size)
        if self._shift is not None:
            gradient = self._excess(theta)
            value = float(gradient @ np.where(np.isfinite(theta), theta, 0))
        for part in self._parts(theta, by_parameter=False):
            share, residual, weight = weigh_rows(part.logit, part.rows.ties, part.rows.gaps)
            value += share
            gradient = gradient + residual @ part.slope
            information += part.gram(weight)
        return in_parameters(self._local, theta, value, gradient, information)

    def n_open(self, theta: Floats) -> int:
        """The number of dyads that the fit rests on."""
        count = len(self._model.free_dyads.without(self._model.network.missing))
        if np.isfinite(theta).all():
            return count
        decided = sum(float((p.rows.ties + p.rows.gaps) @ ~p.open) for p in self._parts(theta))
        return count - round(decided)

    def gram(self, theta: Floats, left_out: Callable[[_Part], Mask] | None = None) -> Floats:
        """The open rows' sums of squares and products."""
        gram = np.zeros((len(theta), len(theta)))
        for part in self._parts(theta):
            gram += part.gram(1.0 * (part.open & ~left_out(part) if left_out else part.open))
        return gram

    def fit(self, estimate: Estimate, constrained: bool = False) -> Maximum:
        """Update the estimate: bounds first, then redundancy, then the maximum over the rest."""
        if self.pilot is not None and self._start_from(self.pilot, estimate):
            found = maximize(
                self.at, estimate.theta, estimate.free, estimate.parameters, close=_CLOSE
            )
            estimate.theta = found.at.theta.copy()
            return found
        while self._fix_bounds(estimate):
            pass
        self._drop(estimate, estimate.linear, constrained)
        found = self._maximize(estimate, estimate.free & estimate.linear)
        if self._follow_to_infinity(estimate):
            found = self._maximize(estimate, estimate.free & estimate.linear)
        if (estimate.free & ~estimate.linear).any():
            # A decay has an effect only once its term's coefficient has left 0.
            self._drop(estimate, ~estimate.linear, constrained)
            found = self._maximize(estimate, estimate.free)
        return found

    def _start_from(self, pilot: "Logistic", estimate: Estimate) -> bool:
        """Take the pilot's estimate as a start, and say whether the checks can be skipped.

        Whatever has a single finite maximum on some rows has one on them all. That is not so for
        targets, which a sample may put within reach or out of it.
        """
        trial = estimate.copy()
        try:
            converged = pilot.fit(trial).converged
        except ArgumentError:
            return False
        if not (converged and np.isinf(trial.theta[estimate.free & ~trial.free]).all()):
            return False
        complete = np.array_equal(trial.free, estimate.free) and self._shift is None
        usable = trial.free & (trial.linear | complete)
        estimate.theta[usable] = trial.theta[usable]
        return complete

    def _drop(self, estimate: Estimate, among: Mask, constrained: bool) -> None:
        candidates = estimate.free & (among | estimate.linear)
        estimate.drop(dependencies(self.gram(estimate.theta), candidates), constrained)

    def _maximize(self, estimate: Estimate, free: Mask) -> Maximum:
        found = maximize(self.at, estimate.theta, free, estimate.parameters)
        if self._shift is not None and not found.converged:
            raise _impossible(estimate.names(np.flatnonzero(free)))
        estimate.theta = found.at.theta.copy()
        return found

    def _fix_bounds(self, estimate: Estimate) -> bool:
        """Find the statistics that no change of the open rows could lower, or raise."""
        excess = self._excess(estimate.theta)
        down, up, size = excess.copy(), -excess, np.zeros(len(excess))
        for part in self._parts(estimate.theta):
            ties, gaps = part.rows.ties * part.open, part.rows.gaps * part.open
            positive, negative = (
                (abs(part.slope) + part.slope).T / 2,
                (abs(part.slope) - part.slope).T / 2,
            )
            down += positive @ ties + negative @ gaps
            up += positive @ gaps + negative @ ties
            size += (positive + negative) @ (ties + gaps)
        # Sums that cancel a target's excess are not exact.
        slack = 1e-14 * size + 1e-12 * np.abs(excess)
        among = estimate.free & estimate.linear
        if (beyond := among & (np.minimum(down, up) < -slack)).any():
            raise _impossible(estimate.names(np.flatnonzero(beyond)))
        lowest, highest = among & (down <= slack), among & (up <= slack)
        estimate.fix_at_bound(lowest & ~highest, -1)
        estimate.fix_at_bound(highest & ~lowest, 1)
        return bool((lowest != highest).any())

    def _certain(self, part: _Part) -> Mask:
        """The open rows whose outcomes the fit predicts beyond doubt."""
        rows = part.rows
        surprises = (rows.ties + rows.gaps) * probability(-np.abs(part.logit))
        contrary = np.where(part.logit > 0, rows.gaps, rows.ties) * (self._shift is None)
        return part.open & (surprises < _CERTAIN) & (contrary == 0)

    def _separation(self, theta: Floats, among: Mask) -> Floats | None:
        """A direction that makes some certain rows more so, and leaves all the others alone."""
        loose = dependencies(self.gram(theta, self._certain), among)
        if not loose:
            return None
        basis = -np.column_stack(list(loose.values()))
        basis[list(loose), range(len(loose))] = 1
        gram = self.gram(theta)
        basis /= np.sqrt(np.einsum("ij,ik,kj->j", basis, gram, basis))
        basis /= np.max([np.abs(x.slope @ basis).max(0, initial=0) for x in self._parts(theta)], 0)

        def rows() -> Iterator[Floats]:
            for part in self._parts(theta):
                signed = np.sign(part.logit)[:, None] * (part.slope @ basis)
                yield signed[self._certain(part)].round(9)

        direction = separating_direction(rows, len(loose))
        return None if direction is None else basis @ direction

    def _follow_to_infinity(self, estimate: Estimate) -> bool:
        """Handle a combination of statistics that is at its bound.

        The coefficients go far enough to decide the rows concerned. Those that the other rows
        cannot tell apart are then fixed, so that their estimable combinations are still fitted.
        """
        among = estimate.free & estimate.linear
        if (step := self._separation(estimate.theta, among)) is None:
            return False
        loose = dependencies(self.gram(estimate.theta, lambda x: abs(x.slope @ step) > 0.5), among)
        if not loose:
            return False
        estimate.theta += 15 * step
        involved = np.any([combination != 0 for combination in loose.values()], axis=0)
        involved[list(loose)] = True
        estimate.free[list(loose)] = False
        direction = np.where(involved, step, 0) / np.abs(step[involved]).max()
        sizes = np.abs(direction) * np.sqrt(self.gram(estimate.theta).diagonal())
        direction[sizes < 1e-9 * sizes.max()] = 0
        for at in np.flatnonzero(involved).tolist():
            estimate.shown[at] = np.copysign(np.inf, step[at]) if direction[at] else np.nan
        estimate.alerts.append(
            f"{estimate.names(np.flatnonzero(involved))} have no finite estimates: together they "
            "predict some dyads perfectly, as when no tie crosses groups or a reference level has "
            f"none, and {estimate.describe(direction)} is as large as it can be."
            + _estimable(estimate, loose, involved)
        )
        return True


def _estimable(estimate: Estimate, loose: dict[int, Floats], involved: Mask) -> str:
    """The combinations of runaway coefficients that do have estimates."""
    sums = []
    for at in np.flatnonzero(involved & estimate.free)[:3]:
        weights = 1.0 * (np.arange(len(involved)) == at)
        weights[list(loose)] = [combination[at] for combination in loose.values()]
        value = weights[involved] @ estimate.theta[involved]
        sums.append(f"{estimate.describe(weights)} = {value:.4f}")
    return (
        f" Only combinations are estimable: in this regression {'; '.join(sums)}." if sums else ""
    )


def _impossible(names: str) -> ArgumentError:
    return ArgumentError(
        f"The target statistics are impossible: no network has these values of {names}."
    )
