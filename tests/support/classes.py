"""The laws of congruence class models, written out again from their definitions."""

import numpy as np
from scipy import special, stats

import ergmx
from support.reference import cases

CASES = {case["id"]: case for case in cases("ccm_cases")}
SIZES = cases("class_sizes")["n"]


def log_density(args, rows):
    """Of rows in the order of `sample_ccm`'s columns."""
    laws, params, n = args["prob_distr"], args["prob_distr_params"], args["population"]
    if args["network_stats"] == ["degreedist", "mixing"]:
        (means, covariances), (centre, variance) = params
        width, count = len(means[0]), len(means)
        larger, smaller = np.tril_indices(count)
        across = rows[:, count * width :][:, larger != smaller]
        total = stats.norm(centre, np.sqrt(variance)).logpdf(across).sum(axis=1)
        for at, law in enumerate(map(stats.multivariate_normal, means, covariances)):
            total += law.logpdf(rows[:, at * width : (at + 1) * width])
        return total
    if laws[0] == "mvn":
        total = stats.multivariate_normal(*params[0]).logpdf(rows[:, : len(params[0][0])])
        return total + (
            stats.norm(params[1][0], params[1][1] ** 0.5).logpdf(rows[:, -1]) if laws[1:] else 0
        )
    with np.errstate(divide="ignore"):
        return {
            "poisson": lambda mean: stats.poisson(mean).logpmf(rows).sum(axis=1),
            "uniform": lambda _: np.zeros(len(rows)),
            "np": lambda chances: np.log(chances)[rows[:, 0].astype(int)],
            "normal": lambda mean, variance: stats.norm(mean, variance**0.5).logpdf(rows[:, 0]),
            "dirmult": lambda alpha: stats.dirichlet_multinomial(alpha, n).logpmf(rows),
        }[laws[0]](*params[0])


def exact_classes(args):
    """The classes that the law covers, their sizes, and their probabilities."""
    names, first, n = args["network_stats"], args["prob_distr_params"][0][0], args["population"]
    table = np.array(SIZES[str(n)]["+".join(names)])
    rows, sizes, kept = table[:, :-1], table[:, -1], np.ones(table.shape[1] - 1, bool)
    if names[0] == "degreedist":
        groups = len(names)
        kept[: groups * n] = np.tile(np.arange(n) < np.shape(first)[-1], groups)
    elif names[0] == "degmixing":
        kept[len(first) : n * (n - 1) // 2] = False
    covered = ~rows[:, ~kept].any(axis=1)
    rows = rows[covered][:, kept]
    return rows, sizes[covered], special.softmax(log_density(args, rows))


def total_variation(args, method):
    """Of a sample that is large enough for its noise to be about 0.02."""
    rows, _, chances = exact_classes(args)
    size = 4 * int(100 * np.sqrt(chances).sum() ** 2)
    drawn = ergmx.sample_ccm(**args, sample_size=size, method=method, seed=1).mcmc_stats
    shares = drawn.value_counts(normalize=True).to_dict()
    found = np.array([shares.pop(tuple(row), 0) for row in rows.tolist()])
    assert not shares, "a class that does not exist was drawn"
    return np.abs(found - chances).sum() / 2
