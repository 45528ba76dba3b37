"""The time of a step with each family of kernels, on a small and a large network.

The term's coefficients are 0, so that every engine samples the same random graphs. A two-star term
is always there too, or the independent terms would be drawn without any steps.
"""

import igraph
import numpy as np
import pandas as pd

import engines
import ergmx
import jobs

TERMS = {
    "undirected": [
        "nodecov('x')",
        "nodefactor('group')",
        "nodemix('group')",
        "absdiff('x')",
        "hamming",
        "gwdegree(0.5, fixed=TRUE)",
        "nodefactordistinct('group')",
        "nodecovrange('x')",
        "gwdsp(0.5, fixed=TRUE)",
        "gwesp(0.5, fixed=TRUE)",
        "triangle",
        "cycle(4)",
        "threetrail",
        "isolatededges",
        "nodecov('x'):nodematch('group')",
        "Log(~triangle)",
        "F(~triangle, ~nodematch('group'))",
    ],
    "directed": ["mutual", "twopath", "triadcensus", "Symmetrize(~triangle)"],
    "bipartite": ["b1nodematch('group')", "b1twostar('group')", "Proj1(~nonzero)"],
}
SIZES = {"small": 50, "large": 2000}
MEAN_DEGREE = 5
STEPS = 1_000_000


def random_network(kind, n):
    rng = np.random.default_rng(n)
    pairs = rng.integers(n, size=(MEAN_DEGREE * n // 2, 2))
    if kind == "bipartite":
        pairs = pairs // 2 + [0, n // 2]
    graph = igraph.Graph(n, pairs.tolist(), directed=kind == "directed").simplify()
    graph.vs["x"], graph.vs["group"] = (
        rng.normal(size=n).tolist(),
        [f"g{at % 4}" for at in range(n)],
    )
    if kind == "bipartite":
        graph.vs["type"] = [at >= n // 2 for at in range(n)]
    record = {
        "n": n,
        "directed": kind == "directed",
        "bipartite": n // 2 if kind == "bipartite" else None,
        "edges": graph.get_edgelist(),
        "missing": [],
        "vertex_attrs": {name: graph.vs[name] for name in ("x", "group")},
        "graph_attrs": {},
    }
    return graph, record


def report(rivals, options):
    rows = {}
    for kind, terms in TERMS.items():
        for size, n in SIZES.items():
            graph, record = random_network(kind, n)
            edges = float(ergmx.ergm(graph, "edges").coef.iloc[0])
            for term in terms:
                formula = f"edges + {'istar' if kind == 'directed' else 'kstar'}(2) + {term}"
                coef = [edges] + [0] * (len(ergmx.summary_stats(graph, formula)) - 1)
                job = jobs.steps_job("g4", formula, coef, STEPS) | {"network": record}
                longer = job | {"interval": 4 * job["interval"]}
                row = {rival.name: jobs.ns_per_step(job, rival.run(job)) for rival in rivals}
                ours = jobs.ns_per_step(longer, engines.ours().run(longer))
                rows[term, size] = row | {
                    "ours": ours,
                    "times faster": np.nanmin([*row.values()]) / ours,
                }
    table = pd.DataFrame(rows).T.sort_index()
    print(f"\nNanoseconds per step\n{table.round(1).to_string(na_rep='')}")
    print(
        f"Geometric mean: {np.exp(np.log(table['times faster']).mean()):.1f} times faster",
        flush=True,
    )
