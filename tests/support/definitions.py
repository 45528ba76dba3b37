"""Each term's definition, counted from scratch on an adjacency matrix ``y``."""

from itertools import combinations, permutations
from math import comb

import igraph
import numpy as np

from ergmx import Network


def group(n):
    return np.arange(n) * 2 % 5 % 3


def score(n):
    return np.sin(np.arange(n) + 1.0)


def cost(n, directed=False):
    matrix = np.add.outer(np.arange(n), 2 * np.arange(n)) % 4 - 1.0
    return matrix if directed else matrix + matrix.T


def second_mode(n):
    return np.arange(n) % 2 == 1


def make_network(n, kind, ties, missing=()):
    return Network(
        n,
        kind == "directed",
        ties,
        missing,
        second_mode=second_mode(n) if kind == "bipartite" else None,
        vertex_attrs={"group": group(n).tolist(), "score": score(n).tolist()},
        graph_attrs={"cost": cost(n, kind == "directed")},
    )


def possible_dyads(n, kind):
    if kind == "directed":
        return list(permutations(range(n), 2))
    return [(i, j) for i, j in combinations(range(n), 2) if kind == "undirected" or (i + j) % 2]


def adjacency(n, kind, ties):
    y = np.zeros((n, n), int)
    for i, j in ties:
        y[i, j] = 1
    return y if kind == "directed" else y + y.T


def alike(y, levels=(0, 1, 2)):
    g = group(len(y))
    return y * (g[:, None] == g) * np.isin(g, levels)


def gw(counts, decay):
    return (np.exp(decay) * (1 - (1 - np.exp(-decay)) ** np.asarray(counts))).sum()


def tally(values, wanted):
    return [(np.asarray(values) == k).sum() for k in wanted]


def partners(y, type="OTP"):
    both = y * y.T
    return {"OTP": y @ y, "ITP": (y @ y).T, "OSP": y @ y.T, "ISP": y.T @ y, "RTP": both @ both}[
        type
    ]


def over(y, where, type="OTP"):
    """Shared-partner counts of the ordered pairs that are ties, non-ties or either."""
    chosen = {"esp": y == 1, "nsp": y == 0, "dsp": y >= 0}[where]
    return partners(y, type)[chosen & ~np.eye(len(y), dtype=bool)]


def cycles(y, k):
    """Directed cycles; an undirected one is found in both directions."""
    return sum(
        all(y[path[at - 1], path[at]] for at in range(k))
        for path in permutations(range(len(y)), k)
        if path[0] == min(path)
    )


def census(y):
    counts = igraph.Graph.Adjacency(y.tolist()).triad_census()
    names = "003 012 102 021D 021U 021C 111D 111U 030T 030C 201 120D 120U 120C 210 300"
    return [counts[name] for name in names.split()]


def stars(degrees, sizes):
    return [sum(comb(d, k) for d in degrees) for k in sizes]


def by_group(values, function, levels=(0, 1, 2)):
    return np.ravel([function(values[group(len(values)) == level]) for level in levels])


def mixing(y):
    member = np.eye(3)[group(len(y))]
    return member.T @ y @ member


def mode(y, which):
    return second_mode(len(y)) == (which == 2)


def within_mode(y, which):
    return (y @ y)[np.triu(np.outer(mode(y, which), mode(y, which)), 1)]


UNDIRECTED = {
    "edges": lambda y: y.sum() / 2,
    "nodecov('score')": lambda y: y.sum(0) @ score(len(y)),
    "absdiff('score', 2)": lambda y: (y * np.subtract.outer(*[score(len(y))] * 2) ** 2).sum() / 2,
    "nodefactor('group')": lambda y: by_group(y.sum(0), np.sum, (1, 2)),
    "nodematch('group')": lambda y: alike(y).sum() / 2,
    "nodematch('group', diff=TRUE)": lambda y: mixing(y).diagonal() / 2,
    "edgecov('cost')": lambda y: (y * cost(len(y))).sum() / 2,
    "dyadcov('cost')": lambda y: (y * cost(len(y))).sum() / 2,
    "degree(c(0, 2, 3))": lambda y: tally(y.sum(0), (0, 2, 3)),
    "degree(0:1, by='group')": lambda y: by_group(y.sum(0), lambda d: tally(d, (0, 1))),
    "degree(0:2, 'group', TRUE, 1:2)": lambda y: tally(alike(y, (0, 1)).sum(0), (0, 1, 2)),
    "isolates": lambda y: (y.sum(0) == 0).sum(),
    "concurrent": lambda y: (y.sum(0) >= 2).sum(),
    "kstar(1:3)": lambda y: stars(y.sum(0), (1, 2, 3)),
    "kstar(2, 'group')": lambda y: stars(alike(y).sum(0), (2,)),
    "twopath": lambda y: stars(y.sum(0), (2,)),
    "altkstar(1.7, fixed=TRUE)": lambda y: np.dot(
        stars(y.sum(0), range(2, 9)), (-1 / 1.7) ** np.arange(7)
    ),
    "esp(0:3)": lambda y: np.divide(tally(over(y, "esp"), range(4)), 2),
    "dsp(0:3)": lambda y: np.divide(tally(over(y, "dsp"), range(4)), 2),
    "nsp(0:3)": lambda y: np.divide(tally(over(y, "nsp"), range(4)), 2),
    "gwesp(0.5, fixed=TRUE)": lambda y: gw(over(y, "esp"), 0.5) / 2,
    "gwdsp(0.5, fixed=TRUE)": lambda y: gw(over(y, "dsp"), 0.5) / 2,
    "gwnsp(0, fixed=TRUE)": lambda y: gw(over(y, "nsp"), 0) / 2,
    "transitiveties": lambda y: (over(y, "esp") > 0).sum() / 2,
    "cyclicalties('group')": lambda y: (over(alike(y), "esp") > 0).sum() / 2,
    "triangle": lambda y: cycles(y, 3) / 2,
    "triangle('group', diff=TRUE)": lambda y: [cycles(alike(y, [k]), 3) / 2 for k in range(3)],
    "triadcensus(0:3)": lambda y: tally(
        [y[a, b] + y[b, c] + y[a, c] for a, b, c in combinations(range(len(y)), 3)], range(4)
    ),
    "cycle(c(5, 3, 4))": lambda y: [cycles(y, k) / 2 for k in (5, 3, 4)],
}

BIPARTITE = UNDIRECTED | {
    "b1cov('score')": lambda y: y.sum(0) * mode(y, 1) @ score(len(y)),
    "b2cov('score')": lambda y: y.sum(0) * mode(y, 2) @ score(len(y)),
    "b1factor('group', levels=I(0:2))": lambda y: by_group(y.sum(0) * mode(y, 1), np.sum),
    "b2factor('group', levels=I(0:2))": lambda y: by_group(y.sum(0) * mode(y, 2), np.sum),
    "b1degree(0:2)": lambda y: tally(y.sum(0)[mode(y, 1)], range(3)),
    "b2degree(0:2)": lambda y: tally(y.sum(0)[mode(y, 2)], range(3)),
    "b1star(2)": lambda y: stars(y.sum(0)[mode(y, 1)], (2,)),
    "b2star(2, 'group')": lambda y: stars(alike(y).sum(0)[mode(y, 2)], (2,)),
    "gwb1degree(0.4, fixed=TRUE)": lambda y: gw(y.sum(0)[mode(y, 1)], 0.4),
    "gwb2degree(0.4, fixed=TRUE)": lambda y: gw(y.sum(0)[mode(y, 2)], 0.4),
    "b1nodematch('group')": lambda y: np.triu(alike(y @ y), 1)[mode(y, 1)].sum(),
    "b1nodematch('group', alpha=0.5)": lambda y: np.sqrt(
        np.triu(alike(y @ y), 1)[mode(y, 1)]
    ).sum(),
    "b2nodematch('group', beta=0.5)": lambda y: (
        (y * np.sqrt(alike(1 - np.eye(len(y))) @ y))[mode(y, 2)].sum() / 2
    ),
    "gwb1dsp(0.4, fixed=TRUE)": lambda y: gw(within_mode(y, 1), 0.4),
    "gwb2dsp(0.4, fixed=TRUE)": lambda y: gw(within_mode(y, 2), 0.4),
}

UNDIRECTED |= {
    "F(~triangle + isolates, ~edgecov('cost') >= 1)": lambda y: [
        cycles(y * (cost(len(y)) >= 1), 3) / 2,
        ((y * (cost(len(y)) >= 1)).sum(0) == 0).sum(),
    ],
    "F(~nodecov('score'), ~!nodematch('group'))": lambda y: (y - alike(y)).sum(0) @ score(len(y)),
    "Log(~edges + gwesp(0.5, TRUE), log0=-3)": lambda y: [
        np.log(x) if x > 1e-9 else -3 for x in (y.sum() / 2, gw(over(y, "esp"), 0.5) / 2)
    ],
    "density": lambda y: y.sum() / (len(y) * (len(y) - 1)),
    "gwdegree(0.8, fixed=TRUE)": lambda y: gw(y.sum(0), 0.8),
    "nodemix('group')": lambda y: (mixing(y) / (1 + np.eye(3)))[np.tril_indices(3)][1:],
    "mm(group ~ .)": lambda y: mixing(y).sum(0)[1:],
}

DIRECTED = {
    "edges": lambda y: y.sum(),
    "nodeocov('score')": lambda y: y.sum(1) @ score(len(y)),
    "nodeicov('score')": lambda y: y.sum(0) @ score(len(y)),
    "nodeofactor('group')": lambda y: mixing(y).sum(1)[1:],
    "nodeifactor('group')": lambda y: mixing(y).sum(0)[1:],
    "nodematch('group')": lambda y: alike(y).sum(),
    "nodemix('group')": lambda y: mixing(y).ravel("F")[1:],
    "mm('group')": lambda y: mixing(y).ravel("F")[1:],
    "sender": lambda y: y.sum(1)[1:],
    "receiver": lambda y: y.sum(0)[1:],
    "edgecov('cost')": lambda y: (y * cost(len(y), True)).sum(),
    "dyadcov('cost')": lambda y: [
        np.triu(state * cost(len(y), True), 1).sum() for state in (y * y.T, y > y.T, y < y.T)
    ],
    "mutual": lambda y: (y * y.T).sum() / 2,
    "mutual(same='group', diff=TRUE)": lambda y: mixing(y * y.T).diagonal() / 2,
    "mutual(by='group')": lambda y: mixing(y * y.T).sum(0),
    "idegree(0:2)": lambda y: tally(y.sum(0), range(3)),
    "odegree(0:2)": lambda y: tally(y.sum(1), range(3)),
    "odegree(1, 'group', homophily=TRUE)": lambda y: tally(alike(y).sum(1), (1,)),
    "isolates": lambda y: (y.sum(0) + y.sum(1) == 0).sum(),
    "istar(2:3)": lambda y: stars(y.sum(0), (2, 3)),
    "ostar(2, 'group')": lambda y: stars(alike(y).sum(1), (2,)),
    "gwidegree(0.3, fixed=TRUE)": lambda y: gw(y.sum(0), 0.3),
    "gwodegree(0.3, TRUE, 'group')": lambda y: by_group(y.sum(1), lambda d: gw(d, 0.3)),
    "twopath": lambda y: over(y, "dsp").sum(),
    "transitiveties": lambda y: (over(y, "esp") > 0).sum(),
    "transitiveties('group')": lambda y: (over(alike(y), "esp") > 0).sum(),
    "cyclicalties": lambda y: (over(y, "esp", "ITP") > 0).sum(),
    "ttriple": lambda y: over(y, "esp").sum(),
    "ctriple('group')": lambda y: cycles(alike(y), 3),
    "triangle": lambda y: over(y, "esp").sum() + cycles(y, 3),
    "triadcensus(0:15)": census,
    "F(~Log(~mutual, -1), ~nodematch('group'))": lambda y: np.log(
        (alike(y) * y.T).sum() / 2 or np.exp(-1)
    ),
    "cycle(2:5)": lambda y: [cycles(y, k) for k in range(2, 6)],
    "cycle(3:4, semi=TRUE)": lambda y: [cycles(y | y.T, k) / 2 for k in (3, 4)],
}
for where in ("esp", "dsp", "nsp"):
    for type in ("OTP", "ITP", "OSP", "ISP", "RTP"):
        DIRECTED[f"{where}(0:2, type='{type}')"] = lambda y, at=(where, type): tally(
            over(y, *at), range(3)
        )
    DIRECTED[f"gw{where}(0.6, fixed=TRUE)"] = lambda y, where=where: gw(over(y, where), 0.6)

DEFINITIONS = {"undirected": UNDIRECTED, "directed": DIRECTED, "bipartite": BIPARTITE}


def recount(kind, terms, y):
    return np.concatenate([np.ravel(DEFINITIONS[kind][term](y)) for term in terms]).astype(float)
