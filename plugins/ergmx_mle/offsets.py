"""Coefficients and statistics that the user supplies."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.checks import named_vector
from ergmx_core.counting import chunk_length, track
from ergmx_core.errors import ArgumentError, DataError, listing
from ergmx_core.folding import log_odds
from ergmx_core.interfaces import Term
from ergmx_core.model import Model


def read_offsets(model: Model, offset_coef: Any) -> Floats:
    """The offsets' values, given in order, or by name with or without ``offset()`` around it."""
    offsets = [parameter for parameter in model.parameters if parameter.offset]
    names = [parameter.name for parameter in offsets]
    if offset_coef is None:
        if names:
            raise ArgumentError(f"Give the coefficients of {listing(names)} in offset_coef.")
        return np.empty(0)
    if not names and np.size(offset_coef):
        raise ArgumentError("offset_coef is given, but no term is wrapped in offset().")
    if isinstance(offset_coef, Mapping | pd.Series):
        wrapped = {name.removeprefix("offset(")[:-1]: name for name in names}
        offset_coef = pd.Series(offset_coef).rename(wrapped)
    values = named_vector("offset_coef", offset_coef, names)
    model.check_decays(offsets, values)
    return values


def read_targets(model: Model, target_stats: Any) -> Floats:
    """A target for each statistic, and NaN for those of offsets, which take none."""
    offset = np.zeros(len(model.names), bool)
    if not model.curved:
        offset[:] = [parameter.offset for parameter in model.parameters]
    names = [name for name, skip in zip(model.names, offset, strict=True) if not skip]
    target = np.full(len(offset), np.nan)
    target[~offset] = named_vector("target_stats", target_stats, names)
    low, high = model.bounds
    if (odd := np.isinf(target) | (target < low) | (target > high)).any():
        culprits = listing(model.names[at] for at in np.flatnonzero(odd))
        raise ArgumentError(
            f"The target statistics are impossible: no network has that {culprits}."
        )
    return target


def check_infinite_offsets(model: Model, theta: Floats) -> None:
    """Refuse data to which an infinite offset gives no probability."""
    local = model.near(theta)
    eta = np.where(np.isinf(local.eta(theta)), local.eta(theta), 0)
    for term in local.terms:
        own = local.statistics_of([other is term for other in local.terms])
        if eta[own].any():
            if not term.independent:
                _check_bounds(local, term, eta[own])
            _check_dyads(local, term, eta[own])


def _check_dyads(model: Model, term: Term, eta: Floats) -> None:
    """No single toggle may take a statistic further in the direction of its infinity."""
    network, (tracker, _) = model.network, track(model.network, [term])
    ties = network.ties[model.free_dyads.contains(network.ties)]
    banned = ties[log_odds(tracker.changes(ties)[0], eta) == -np.inf]
    if len(banned):
        raise DataError(
            f"The infinite coefficient of {term.source} forbids {len(banned)} of the observed "
            f"ties: {network.name_dyads(banned)}. Remove them, or use a finite offset."
        )
    if (eta <= 0).all() and np.all(np.asarray(term.minimum) == 0):
        return  # a count at minus infinity demands no tie
    for _, dyads in model.observed_part().free_dyads.chunks(chunk_length([term])):
        changes, tied = tracker.changes(dyads)
        if len(absent := dyads[~tied & (log_odds(changes, eta) == np.inf)]):
            raise DataError(
                f"The infinite coefficient of {term.source} demands ties that are absent: "
                f"{network.name_dyads(absent)}. Add them, or use a finite offset."
            )


def _check_bounds(model: Model, term: Term, eta: Floats) -> None:
    network = model.network
    tracker, stats = track(network, [term])
    bound = np.where(eta < 0, np.asarray(term.minimum), np.asarray(term.maximum))
    off = np.isinf(eta) & np.isfinite(bound) & ~np.isclose(stats, bound, rtol=1e-12, atol=1e-9)
    if off.any():
        at = int(np.flatnonzero(off)[0])
        involved = network.ties[tracker.changes(np.array(network.ties))[0][:, at] != 0]
        where = f" The ties involved include {network.name_dyads(involved)}." * bool(len(involved))
        raise DataError(
            f"The infinite coefficient of {term.source} allows only networks in which "
            f"{term.names[at]} is {bound[at]:g}, but here it is {stats[at]:g}.{where} "
            "Correct the data, or use a finite offset."
        )
