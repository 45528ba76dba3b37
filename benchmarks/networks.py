"""Invented networks of many shapes, in the format of the bundled ones. No ERGM makes them."""

import numpy as np


def _record(n, ties, rng, attrs, directed=False, first_mode=None):
    ties = np.array(ties)
    ties = np.unique(ties if directed else np.sort(ties, axis=1), axis=0)
    attrs = attrs | {"sex": rng.integers(2, size=n)}
    return {
        "n": n,
        "directed": directed,
        "bipartite": first_mode,
        "edges": ties[ties[:, 0] != ties[:, 1]].tolist(),
        "missing": [],
        "vertex_attrs": {name: values.tolist() for name, values in attrs.items()},
        "edge_attrs": {},
        "graph_attrs": {},
    }


def clustered(n, mean_degree, groups=5, directed=False, hubs=False):
    """Ties that prefer their own group and a similar x, and then some closed two-paths."""
    rng = np.random.default_rng(n)
    group, x = rng.integers(groups, size=n), rng.normal(size=n).round(6)
    activity = rng.pareto(1.5, n) + 1 if hubs else np.ones(n)
    count = n * mean_degree // (1 if directed else 2)
    tails, heads = rng.choice(n, (2, 30 * count), p=activity / activity.sum())
    appeal = np.where(group[tails] == group[heads], 1, 0.25) * np.exp(
        -0.5 * abs(x[tails] - x[heads])
    )
    ties = np.stack([tails, heads], axis=1)[rng.random(len(tails)) < appeal][: int(0.85 * count)]
    ties, partners = ties.tolist(), [[] for _ in range(n)]
    for tail, head in ties:
        partners[tail].append(head)
        partners[head].append(tail)
    for tail, head in rng.permutation(ties)[: int(0.2 * count)].tolist():
        ties.append([tail, partners[head][rng.integers(len(partners[head]))]])
    if directed:
        ties += [[head, tail] for tail, head in rng.permutation(ties)[: count // 5].tolist()]
    return _record(n, ties, rng, {"group": group, "x": x}, directed)


def two_mode(n_first, n_second, count):
    rng, n = np.random.default_rng(count), n_first + n_second
    appeal = rng.gamma(6, size=n_second)
    heads = n_first + rng.choice(n_second, count, p=appeal / appeal.sum())
    ties = np.stack([rng.integers(n_first, size=count), heads], axis=1)
    attrs = {"group": rng.integers(3, size=n), "x": rng.normal(size=n).round(6)}
    return _record(n, ties, rng, attrs, first_mode=n_first)


INVENTED = {
    "small": lambda: clustered(60, 5),
    "dense": lambda: clustered(150, 40),
    "sparse": lambda: clustered(4000, 3),
    "directed": lambda: clustered(400, 3, directed=True),
    "hubs": lambda: clustered(2000, 6, hubs=True),
    "covariate": lambda: clustered(800, 4),
    "groups": lambda: clustered(500, 12, groups=14),
    "two-mode": lambda: two_mode(600, 120, 1500),
}
