"""Networks that carry the uncertainty of an estimated density, beside two models that do not.

This redraws Figures 8 and 9 of the CCMnet paper, and writes them to the working folder. The paper's
Table 3 counts directed ties for Desert and Dixon over undirected pairs. Here a pair is tied if
either student named the other, so the densities are a little lower.
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy.special import logit

import ergmx

DRAWS = 2000


def draw_densities(axes, posterior, population):
    """The densities of a CCM, of an ERGM, and of G(n, m), all at the posterior's mean."""
    n_pairs = population * (population - 1) / 2
    ccm = ergmx.sample_ccm("density", posterior, population=population, sample_size=DRAWS, seed=1)
    ergm = ergmx.simulate(
        ccm.g[0], "edges", [logit(posterior.mean())], nsim=DRAWS, output="stats", seed=1
    )
    for label, color, densities in (
        ("CCM", "#B2182B", ccm.mcmc_stats["density"]),
        ("ERGM", "#009E73", ergm["edges"] / n_pairs),
    ):
        ties = (densities * n_pairs).round()
        width = np.ceil(np.ptp(ties) / 25)
        bins = np.arange(ties.min() - 0.5, ties.max() + width, width) / n_pairs
        axes.hist(densities, bins, density=True, color=color, alpha=0.5, label=label)
    axes.axvline(round(posterior.mean() * n_pairs) / n_pairs, color="#0072B2", label="G(n, m)")
    axes.set_yticks([])
    axes.spines[["left", "top", "right"]].set_visible(False)


def whole_schools():
    names = ["mesa", "desert", "dixon", "magnolia"]
    posterior = ergmx.density_posterior(ergmx.datasets.load(f"faux.{name}.high") for name in names)
    figure, axes = plt.subplots(figsize=(6, 3.5), layout="constrained")
    draw_densities(axes, posterior, population=100)
    axes.set_xlabel("density")
    axes.legend(frameon=False)
    figure.savefig("whole_schools.png")


def sampled_students():
    dixon = ergmx.datasets.load("faux.dixon.high")
    students = np.random.default_rng(1).permutation(dixon.vcount())
    figure, grid = plt.subplots(3, 3, figsize=(9, 6), sharex=True, layout="constrained")
    for axes, size in zip(grid.flat, range(25, 226, 25), strict=True):
        posterior = ergmx.sampled_density_posterior(dixon.subgraph(students[:size]), dixon.vcount())
        draw_densities(axes, posterior, dixon.vcount())
        axes.set_title(f"{size} students sampled", fontsize=10)
    grid[0, 2].legend(frameon=False)
    figure.supxlabel("density", fontsize=10)
    figure.savefig("sampled_students.png")


if __name__ == "__main__":
    whole_schools()
    sampled_students()
