"""Fitting a covariate whose values lie far from 0, such as a date, as if they lay near it.

Such a statistic is a multiple of the number of ties but for its last digits. Taking that multiple
away gives the same model, with another coefficient for the ties, and loses no digits.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.folding import independent_changes
from ergmx_core.interfaces import Term
from ergmx_core.model import Model
from ergmx_data.outline import Outline
from ergmx_mle.fit import Fit
from ergmx_terms.covariates import edges
from ergmx_terms.operators.arithmetic import linear

# In ranges of the values. They stay a little way from 0, so that none changes its sign.
_FAR, _NEAR = 1000, 10
_ROUNDING = 1e-14
_DYADS = 2000


@dataclass(frozen=True, eq=False)
class Centring:
    """
    Attributes:
        anchor: A parameter whose statistic changes alike for every dyad, as that of edges does.
        multiples: For each parameter, how many times the anchor's statistic is taken from its own.
    """

    original: Model
    original_target: Floats | None
    model: Model
    anchor: int
    multiples: Floats

    @classmethod
    def of(cls, model: Model, target: Floats | None) -> Self | None:
        """None unless some covariate needs it."""
        plain = [term.independent and not (term.curve or term.offsets) for term in model.terms]
        rows = model.typical_rows
        filled = np.bincount(rows.indices, minlength=rows.shape[1]) == rows.shape[0]
        if model.law is not None or filled.sum() < 2:
            return None
        terms = [term for term, chosen in zip(model.terms, plain, strict=True) if chosen]
        low, high = _extremes(model, terms)
        width, size = high - low, np.minimum(np.abs(low), np.abs(high))
        constant = (width <= _ROUNDING * size) & (size > 0)
        far = (size > _FAR * width) & ~constant
        if not (far.any() and constant.any()):
            return None
        anchor = int(constant.argmax())
        shift = np.where(far, low - np.sign(low) * _NEAR * width, 0)
        shifts = iter(np.split(shift, np.cumsum([len(term.names) for term in terms])))
        centred = [
            _shifted(model, term, next(shifts)) if chosen else term
            for term, chosen in zip(model.terms, plain, strict=True)
        ]
        position, multiples = (
            np.flatnonzero(model.parameters_of(plain)),
            np.zeros(len(model.parameters)),
        )
        multiples[position] = shift / low[anchor]
        return cls(
            model, target, replace(model, terms=tuple(centred)), int(position[anchor]), multiples
        )

    def centred_theta(self, theta: Floats) -> Floats:
        return self._moved(theta, 1)

    @property
    def target(self) -> Floats | None:
        given = self.original_target
        return None if given is None else given - self.multiples * given[self.anchor]

    def _moved(self, theta: Floats, sign: int) -> Floats:
        moved, used = theta.copy(), (self.multiples != 0) & np.isfinite(theta)
        moved[self.anchor] += sign * self.multiples[used] @ theta[used]
        return moved

    def restore(self, fit: Fit) -> Fit:
        """The fit in terms of the statistics that the user asked for."""
        anchor, known, target = self.anchor, fit.estimated, self.original_target
        weights = np.where(known, -self.multiples, 0)
        weights[anchor] = 1
        covariance, mc_variance = fit.covariance.copy(), fit.mc_variance.copy()
        if known[anchor]:
            row = weights[known] @ covariance[known]
            row[anchor] = weights[known] @ row[known]
            covariance[anchor] = covariance[:, anchor] = row
            mc_variance[anchor] = weights[known] ** 2 @ mc_variance[known]
        estimates = self._moved(fit.estimates, -1)
        model = self.original if target is None else self.original.with_ties(fit.model.network.ties)
        return replace(
            fit,
            outline=Outline.of(model),
            target=target,
            theta=self._moved(fit.theta, -1),
            estimates=estimates,
            covariance=covariance,
            mc_variance=mc_variance,
            draws=None,
        )


def _extremes(model: Model, terms: list[Term]) -> tuple[Floats, Floats]:
    """The least and greatest changes, among dyads that are spread over the cells."""
    space, at = model.folding.space, np.arange(_DYADS)
    cells = at * len(space.cells) // _DYADS
    dyads = space.dyads_at(cells, (space.cell_sizes[cells] * (at * 0.618034 % 1)).astype(int))
    dyads = np.concatenate([dyads, model.network.ties[:_DYADS]])
    changes = independent_changes(model.network, terms, dyads)
    return changes.min(axis=0).toarray().ravel(), changes.max(axis=0).toarray().ravel()


def _shifted(model: Model, term: Term, shift: Floats) -> Term:
    if not shift.any():
        return term
    weights = np.column_stack([np.eye(len(shift)), -shift])
    shifted = linear(model.network, term.names, [term, edges(model.network)], weights)
    return replace(shifted, source=term.source)
