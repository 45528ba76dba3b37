"""From a first look at a directed network to a table of models, one term at a time."""

import ergmx

monks = ergmx.datasets.load("samplike")
print(ergmx.describe(monks), ergmx.mixing_matrix(monks, "group"), sep="\n\n")
print(ergmx.triad_census(monks))
ergmx.plot_network(monks, color="group", labels=True).savefig("monks.png")

formulas = {
    "Chance": "edges",
    "Reciprocity": "edges + mutual",
    "Factions": "edges + mutual + nodematch('group')",
    "Brokers": "edges + mutual + nodematch('group') + gwdsp(0.5, fixed=TRUE)",
}
fits = [ergmx.ergm(monks, formula, seed=1) for formula in formulas.values()]
print(ergmx.table(*fits, names=list(formulas)), ergmx.anova(*fits), sep="\n\n")

chosen = fits[2]
print(chosen.odds_ratios(), chosen.marginal_effects(), sep="\n\n")
print(chosen.predict().nlargest(5, "p"))

# A model is judged by whether its networks look like the data in ways that it was not fitted to.
print(chosen.mcmc_diagnostics().verdict)
check = chosen.gof(["idegree", "odegree", "esp", "triadcensus"], seed=1)
print(*check.misfits, sep="\n")
check.plot().savefig("monks_gof.png")
