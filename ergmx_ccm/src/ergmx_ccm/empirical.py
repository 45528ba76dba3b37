"""Laws for `sample_ccm` that come from observed networks."""

import numbers
from collections.abc import Iterable
from typing import Any

import numpy as np
from scipy import stats

from ergmx_ccm.reading import as_list, read_population, read_properties
from ergmx_core.checks import whole_number
from ergmx_core.convert import as_network
from ergmx_core.counting import count
from ergmx_core.errors import ArgumentError, DataError
from ergmx_core.network import Network
from ergmx_core.registry import Registry, default_registry


def _undirected(network: Any) -> tuple[Network, int]:
    """Also its observed dyads."""
    net = as_network(network, directed=False, bipartite=False)
    if net.n_dyads == len(net.missing):
        raise DataError("A network has no observed pair of vertices, and so no density.")
    return net, net.n_dyads - len(net.missing)


def density_posterior(
    networks: Iterable[Any], prior_mean: float = 0.5, prior_sd: float = 1.0
) -> Any:
    """The normal posterior of the mean density of several whole networks, as a frozen law.

    Each is a network, whose directions are ignored, or its density. Their sample deviation is taken
    as known. This is the uncertainty of the mean; a new population's density varies more.
    """
    densities = []
    for item in networks:
        if not isinstance(item, numbers.Real):
            net, n_dyads = _undirected(item)
            item = len(net.ties) / n_dyads
        densities.append(float(item))
    if len(set(densities)) < 2 or not all(0 <= x <= 1 for x in densities) or not prior_sd > 0:
        raise ArgumentError(
            "Give two or more networks, or different densities from 0 to 1, and a positive "
            "prior_sd."
        )
    precision = len(densities) / np.var(densities, ddof=1)
    total = precision + prior_sd**-2
    return stats.norm(
        (precision * np.mean(densities) + prior_mean / prior_sd**2) / total, total**-0.5
    )


def sampled_density_posterior(
    sample: Any, population: int, prior: tuple[float, float] = (1, 1)
) -> Any:
    """The beta posterior of a network's density, given the ties among some of its vertices.

    Its variance is multiplied by the share of the population's pairs that were not seen. Like its
    prior, it takes ties to be equally likely everywhere, so uneven degrees make it too narrow.
    """
    net, seen = _undirected(sample)
    size = whole_number("population", population, net.n)
    if not min(prior) > 0:
        raise ArgumentError(f"prior must be two positive shapes, not {prior!r}.")
    total, n_dyads = prior[0] + prior[1] + seen, size * (size - 1) / 2
    mean = (prior[0] + len(net.ties)) / total
    unseen = max(1 - seen / n_dyads, 1 / n_dyads)
    strength = (total + 1) / unseen - 1
    return stats.beta(mean * strength, (1 - mean) * strength)


def ccm_target(
    network: Any, network_stats: Any, cov_pattern: Any = None, *, registry: Registry | None = None
) -> dict[str, Any]:
    """Arguments for `sample_ccm` with laws around a network's own properties, as a start to edit.

    Each statistic gets an independent normal with about a Poisson count's variance.
    """
    net, names = _undirected(network)[0], as_list(network_stats)
    if len(net.missing):
        raise DataError(f"{len(net.missing)} dyads are missing, so the properties are not known.")
    people, _ = read_population(net, cov_pattern)
    largest = int(np.bincount(net.ties.ravel(), minlength=1).max())
    sizes = [largest * (largest + 1) // 2 if name == "degmixing" else largest + 1 for name in names]
    params: list[Any] = [None] * len(names)
    for found, places in read_properties(
        names, sizes, people, None, registry or default_registry()
    ):
        values = count(people.network, found.terms, net.ties)
        for at, lattices in zip(places, found.lattices, strict=True):
            means = [(values[list(x.columns)] * x.unit).tolist() for x in lattices]
            variances = [
                ((np.abs(values[list(x.columns)]) + 0.1) * x.unit**2).tolist() for x in lattices
            ]
            params[at] = [means, variances] if len(lattices) > 1 else [means[0], variances[0]]
    return {
        "network_stats": names,
        "prob_distr": ["normal"] * len(names),
        "prob_distr_params": params,
        "population": network,
        "cov_pattern": cov_pattern,
    }
