"""Friendship in a school, by maximum likelihood and then with a prior."""

import ergmx

school = ergmx.datasets.load("faux.mesa.high")
alike = "edges + nodematch('Grade') + nodematch('Race', diff=TRUE)"
clustered = alike + " + gwesp(0.25, fixed=TRUE)"

fits = [ergmx.ergm(school, formula, seed=1) for formula in ("edges", alike, clustered)]
print(ergmx.table(*fits), ergmx.compare(*fits), sep="\n\n")
print(fits[-1].mcmc_diagnostics().verdict)
for fit in fits:
    print(fit.outline.formula, *fit.gof("esp", seed=1).misfits[:1], sep="\n    ")

# Two of the groups have no tie within them. Their MLE is minus infinity; a posterior stays finite.
posteriors = [ergmx.bergm(school, formula, prior_sd=5, seed=1) for formula in (alike, clustered)]
print(posteriors[-1].summary(), ergmx.compare(*posteriors), sep="\n\n")
posteriors[-1].plot().savefig("posterior.png")
ergmx.bgof(posteriors[-1], n_deg=10, n_dist=15, n_esp=5, seed=1).plot().savefig("predictive.png")
