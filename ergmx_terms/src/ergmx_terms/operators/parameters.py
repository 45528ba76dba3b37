"""Operators that change a term's parameters, and leave its statistics as they are."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ergmx_core.arrays import Floats, Mask
from ergmx_core.counting import per_statistic
from ergmx_core.errors import FormulaError, suggestion
from ergmx_core.folding import log_odds
from ergmx_core.formula.arguments import Levels
from ergmx_core.formula.build import Terms
from ergmx_core.formula.values import as_numbers, as_text, as_vector, is_text
from ergmx_core.interfaces import Parameter, Term
from ergmx_core.network import Network
from ergmx_terms.declare import Catalog
from ergmx_terms.operators.arithmetic import linear
from ergmx_terms.operators.wrapping import plain_names

TERMS = Catalog()

_REACH = 0.5  # of a parameter of a user's own map


def _chosen(terms: Sequence[Term], which: Levels | None) -> list[tuple[int, int]]:
    """The term and the position in it of each chosen parameter."""
    places = [(t, at) for t, term in enumerate(terms) for at in range(len(term.parameters))]
    names = [terms[t].parameters[at].name for t, at in places]
    if which is None:
        return places
    if not is_text(as_vector(which.value)):
        return [
            places[at]
            for at in replace(which, scope=None).choose(range(len(places)))
            if at in range(len(places))
        ]
    if unknown := [name for name in as_vector(which.value).flat if name not in names]:
        raise FormulaError(
            f"there is no parameter '{unknown[0]}'. {suggestion(str(unknown[0]), names)}"
        )
    return [places[names.index(name)] for name in as_vector(which.value).flat]


@TERMS()
def offset(net: Network, term: Terms, which: Levels | None = None) -> list[Term]:
    """The term with its coefficients, or those chosen by `which`, given in ``offset_coef``."""
    chosen = _chosen(term, which)
    return [
        replace(part, offsets=[*part.offsets, *(at for owner, at in chosen if owner == t)])
        for t, part in enumerate(term)
    ]


@dataclass(frozen=True, eq=False)
class _Fixing:
    """The curve of a term some of whose parameters, those not `free`, are held at `values`."""

    term: Term
    free: Mask
    values: Floats

    @property
    def parameters(self) -> Sequence[Parameter]:
        return [p for p, free in zip(self.term.parameters, self.free, strict=True) if free]

    def _whole(self, theta: Floats) -> Floats:
        whole = self.values.copy()
        whole[self.free] = theta
        return whole

    def eta(self, theta: Floats) -> Floats:
        return self.term.curve.eta(self._whole(theta)) if self.term.curve else self._whole(theta)

    def jacobian(self, theta: Floats) -> Floats:
        curve = self.term.curve
        return (curve.jacobian(self._whole(theta)) if curve else np.eye(len(self.free)))[
            :, self.free
        ]

    def near(self, theta: Floats) -> Term:
        term = self.term.curve.near(self._whole(theta)) if self.term.curve else self.term
        return replace(term, curve=replace(self, term=term))


@TERMS()
def Offset(net: Network, formula: Terms, coef: Any = 0, which: Levels | None = None) -> list[Term]:
    """The terms with their parameters, or those chosen by `which`, held at `coef`."""
    chosen, given = _chosen(formula, which), as_numbers(coef).ravel()
    if len(given) not in (1, len(chosen)) or np.isnan(given).any():
        raise FormulaError(f"coef must be one number, or {len(chosen)}.")
    if any(term.offsets for term in formula):
        raise FormulaError("put offset() around Offset(), not inside it.")
    held, terms = dict(zip(chosen, np.resize(given, len(chosen)), strict=True)), []
    for t, term in enumerate(formula):
        values = np.array([held.get((t, at), np.nan) for at in range(len(term.parameters))])
        free = np.isnan(values)
        terms.append(term if free.all() else replace(term, curve=_Fixing(term, free, values)))
    return terms


@dataclass(frozen=True, eq=False)
class _Mapping:
    """Coefficients that are ``constant + slopes @ theta``, or else a function of theta."""

    term: Term
    parameters: Sequence[Parameter]
    constant: Floats
    slopes: Floats
    function: Callable[[Floats, int], Any] | None = None

    def eta(self, theta: Floats) -> Floats:
        if self.function is None:
            return self.constant + log_odds(self.slopes, theta)
        eta = np.array(self.function(theta.copy(), len(self.constant)), float).ravel()
        if eta.shape != self.constant.shape:
            raise FormulaError(
                f"Curve's map gives {len(eta)} coefficients, not {len(self.constant)}."
            )
        return eta

    def jacobian(self, theta: Floats) -> Floats:
        if self.function is None:
            return self.slopes
        steps = 1e-4 * np.eye(len(theta))
        return (
            np.transpose([self.eta(theta + step) - self.eta(theta - step) for step in steps]) / 2e-4
        )

    def near(self, theta: Floats) -> Term:
        return replace(self.term, curve=self)


@TERMS(aliases=["Parametrise", "Parametrize"])
def Curve(
    net: Network,
    formula: Terms,
    params: Any,
    map: Any,
    gradient: Any = None,
    minpar: Any = -np.inf,
    maxpar: Any = np.inf,
) -> Term:
    """The terms' statistics with new parameters, named in `params`, or in a list with their starts.

    `map` gives the coefficients: constants, ``"rep"`` to recycle the parameters, or a Python
    function of the parameters and the number of statistics. `gradient` is found numerically.
    """
    if np.isfinite(as_numbers(maxpar)).any():
        raise FormulaError("maxpar is not available. Let the map keep its parameters in range.")
    names = plain_names(formula)
    starts = params if isinstance(params, dict) else dict.fromkeys(as_text(as_vector(params)).flat)
    lower = np.resize(np.nan_to_num(as_numbers(minpar), nan=-np.inf, neginf=-np.inf), len(starts))
    parameters = [
        Parameter(
            str(name),
            False,
            max(low, 0.0 if start is None else as_numbers(start).flat[0]),
            low,
            _REACH if callable(map) else np.inf,
        )
        for (name, start), low in zip(starts.items(), lower, strict=True)
    ]
    constant, slopes = np.zeros(len(names)), np.zeros((len(names), len(parameters)))
    if not callable(map) and as_vector(map).tolist() == ["rep"] and parameters:
        slopes[np.arange(len(names)), np.arange(len(names)) % len(parameters)] = 1
    elif not callable(map):
        if len(given := as_numbers(map).ravel()) not in (1, len(names)) or np.isnan(given).any():
            raise FormulaError(f'map must be "rep", a Python function, or {len(names)} numbers.')
        constant += given
    least, most = per_statistic(formula, "minimum"), per_statistic(formula, "maximum")
    term = replace(linear(net, names, formula, np.eye(len(names))), minimum=least, maximum=most)
    curve = _Mapping(term, parameters, constant, slopes, map if callable(map) else None)
    return replace(term, curve=curve)
