"""A model that has no ordinary fit, and what a taper makes of it."""

import ergmx

tailors = ergmx.datasets.load("kapferer")
formula = "edges + kstar(2) + triangle"
try:
    print(ergmx.ergm(tailors, formula, seed=1))
except ergmx.DegeneracyError as error:
    print(error)

fit = ergmx.ergm_tapered(tailors, formula, seed=1)
print(fit.summary())
print("Observed", ergmx.summary_stats(tailors, formula).to_dict())
print("Simulated", fit.simulate(500, output="stats", seed=1).mean().round().to_dict())

diagnostics = fit.mcmc_diagnostics()
print(diagnostics.verdict)
diagnostics.plot().savefig("tapered_traces.png")
fit.gof("degree + esp + dsp + triadcensus", seed=1).plot().savefig("tapered_gof.png")

# The conclusions should not hang on the strength of the taper.
tighter = ergmx.ergm_tapered(tailors, formula, r=1, seed=1)
chosen = ergmx.ergm_tapered(tailors, formula, fixed=False, seed=1)
print(ergmx.table(tighter, fit, chosen, names=["r = 1", "r = 2", f"r = {chosen.r:.2g}, chosen"]))
