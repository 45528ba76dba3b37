"""The functions that users call."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import replace
from typing import Any

import numpy as np

from ergmx_ccm import enumeration
from ergmx_ccm.chain import ClassChain, Spacing
from ergmx_ccm.checking import restriction_notes
from ergmx_ccm.direct import Drawn, draw_directly
from ergmx_ccm.enumeration import ClassList, Enumeration
from ergmx_ccm.reading import as_list, read_population, read_target
from ergmx_ccm.result import CcmSample
from ergmx_ccm.target import Target
from ergmx_core.arrays import Dyads, unique_dyads
from ergmx_core.checks import Seed, one_of, resolve_seed, whole_number
from ergmx_core.convert import as_graph, as_network
from ergmx_core.errors import ArgumentError, ArgumentTypeError, DataError, listing
from ergmx_core.registry import Registry, default_registry
from ergmx_core.runner import ProgressOption, Runner

MAX_SAMPLE_SIZE = 10_000_000

_REFERENCE_SIZE = 4000


def sample_ccm(
    network_stats: Any,
    prob_distr: Any,
    prob_distr_params: Any = None,
    population: Any = None,
    cov_pattern: Any = None,
    *,
    sample_size: int = 1000,
    burnin: int | None = None,
    interval: int | None = None,
    initial_g: Any = None,
    use_initial_g: bool | None = None,
    stats_only: bool = True,
    method: str = "auto",
    seed: Seed = None,
    n_jobs: int | None = None,
    executor: Executor | None = None,
    progress: ProgressOption = None,
    data: Mapping[str, Any] | None = None,
    registry: Registry | None = None,
) -> CcmSample:
    """Draw undirected graphs whose properties follow given laws (Goyal et al. 2014).

    All graphs with the same properties are equally likely.

    Args:
        network_stats: A list of ``"edges"``, ``"density"``, ``"mixing"``, ``"degreedist"``,
            ``"degmixing"``, ``"triangles"``, or any formula.
        prob_distr: A law for each: ``"poisson"``, ``"uniform"``, ``"np"``, ``"normal"``,
            ``"beta"``, ``"dirmult"``, ``"mvn"``, or a frozen law of scipy.stats.
        prob_distr_params: A list of parameters for each law. A normal takes its *variance*.
        population: The number of vertices, or a graph that lends its vertices and their attributes.
        cov_pattern: Each vertex's group. Groups are numbered in the sorted order of their labels.
        burnin: A chain's steps before its first draw, and `interval` those between draws.
        initial_g: A graph from which a chain starts, unless `use_initial_g` is False.
        stats_only: Whether to keep only the last graph. Every row is counted from a graph anyway.
        method: ``"direct"`` draws a class and then a graph, ``"chain"`` runs a Markov chain, and
            ``"enumerate"`` lists every graph. By default the best that serves.

    Raises:
        EstimationError: If the draws cannot be brought to the target. It names the statistic.
    """
    if use_initial_g and initial_g is None:
        raise ArgumentError("use_initial_g is True, but no initial_g is given.")
    initial_g = None if use_initial_g is not None and not use_initial_g else initial_g
    if population is None and initial_g is None:
        raise ArgumentError("Give the number of vertices in population.")
    people, labels = read_population(initial_g if population is None else population, cov_pattern)
    target = read_target(
        network_stats, prob_distr, prob_distr_params, people, data, registry or default_registry()
    )
    spacing = Spacing(
        whole_number("sample_size", sample_size, 1, MAX_SAMPLE_SIZE),
        None if burnin is None else whole_number("burnin", burnin, 0),
        None if interval is None else whole_number("interval", interval, 1),
        keep_graphs=not stats_only,
    )
    start, seed = None if initial_g is None else _read_start(initial_g, target), resolve_seed(seed)
    with Runner(n_jobs, executor, progress) as runner:
        method = _choose_method(method, target, start is not None)
        drawn, classes = _draw(method, target, spacing, start, np.random.SeedSequence(seed), runner)
    return CcmSample(
        g=[as_graph(target.network, unique_dyads(ties)) for ties in drawn.graphs],
        method=drawn.method,
        seed=seed,
        network_stats=[str(getattr(x, "__name__", x)) for x in as_list(network_stats)],
        prob_distr=[
            x if isinstance(x, str) else getattr(getattr(x, "dist", None), "name", "scipy")
            for x in as_list(prob_distr)
        ],
        groups=labels,
        notes=(*restriction_notes(target, drawn.reference), *drawn.notes),
        target=target,
        classes=classes,
        counts=drawn.rows,
        reference=drawn.reference,
    )


def _read_start(graph: Any, target: Target) -> Dyads:
    network = as_network(graph, bipartite=False)
    if network.directed or network.n != target.network.n or len(network.missing):
        raise DataError(
            f"initial_g must be undirected, fully observed, and have {target.network.n} vertices."
        )
    too_busy = np.flatnonzero(np.bincount(network.ties.ravel(), minlength=1) > target.max_degree)
    if len(too_busy):
        raise DataError(
            f"In initial_g, {network.name_vertices(too_busy)} have a degree over "
            f"{target.max_degree}, the largest that the law covers."
        )
    row = target.statistics(network.ties)[None]
    if not np.isfinite(target.log_density(row)[0]):
        values = listing(
            f"{name} = {x:g}" for name, x in zip(target.names, row[0] * target.units, strict=True)
        )
        raise DataError(f"The law gives no probability to initial_g, with {values}. Leave it out.")
    return network.ties


def _choose_method(method: str, target: Target, has_start: bool) -> str:
    if (
        one_of("method", method, ("auto", "direct", "chain", "enumerate")) == "direct"
        and not target.can_build
    ):
        raise ArgumentError(
            f'No graph can be built directly for {listing(target.names)}. Use method="chain".'
        )
    if has_start and method not in ("auto", "chain"):
        raise ArgumentError(f'initial_g starts a chain, so it has no use with method="{method}".')
    if method != "auto" or has_start:
        return "chain" if has_start else method
    if target.network.n <= enumeration.MAX_VERTICES and not (
        target.can_build and target.base.size_is_exact
    ):
        return "enumerate"
    return "direct" if target.can_build else "chain"


def _draw(
    method: str,
    target: Target,
    spacing: Spacing,
    start: Dyads | None,
    seeds: np.random.SeedSequence,
    runner: Runner,
) -> tuple[Drawn, ClassList | None]:
    """Also the list of classes, where the method has one."""
    rng = np.random.default_rng(seeds.spawn(1)[0])
    if method == "chain":
        chain = ClassChain(target, start, seeds, runner)
        chain.learn(spacing.size)
        return chain.sample(spacing), chain.classes
    if method == "enumerate":
        everything = Enumeration(target)
        graphs, reference = (
            everything.graphs(spacing.size, rng),
            everything.classes.draw(_REFERENCE_SIZE, rng),
        )
        rows = np.array([[target.statistics(ties) for ties in graphs]])
        return Drawn(
            method, rows, graphs if spacing.keep_graphs else graphs[-1:], reference
        ), everything.classes
    reference = target.draw(min(max(spacing.size, 1000), _REFERENCE_SIZE), rng, runner)
    rows, graphs, failures = draw_directly(target, spacing.size, spacing.keep_graphs, seeds, runner)
    note = f"{failures} classes were taken to be empty, since no graph was found for them."
    return Drawn(method, rows[None], graphs, reference, (note,) * bool(failures)), None


def sample_theoretical(sample: CcmSample, n_sim: int = 1000, *, seed: Seed = None) -> CcmSample:
    """The sample with `theoretical_stats`: independent draws of its target, made without a chain.

    The target is the law restricted to the classes that exist. The seed is by default the sample's.
    """
    if not isinstance(sample, CcmSample):
        raise ArgumentTypeError(
            f"sample must come from sample_ccm, not be a {type(sample).__name__}."
        )
    n_sim, target = whole_number("n_sim", n_sim, 1, MAX_SAMPLE_SIZE), sample.target
    seeds = np.random.SeedSequence([resolve_seed(sample.seed if seed is None else seed), 1])
    rng = np.random.default_rng(seeds)
    with Runner(progress=False) as runner:
        if sample.classes is not None:
            rows = sample.classes.draw(n_sim, rng)
        elif target.can_build and not target.base.exists_is_exact:
            rows = draw_directly(target, n_sim, False, seeds, runner)[0]
        else:
            rows = target.draw(n_sim, rng, runner)
    return replace(sample, theoretical=rows)
