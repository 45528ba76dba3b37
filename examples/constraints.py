"""Three studies whose design limits the networks that could have been observed."""

import ergmx

# Each monk could name only so many others, which makes returned ties rarer by chance.
monks = ergmx.datasets.load("samplk3")
free = ergmx.ergm(monks, "edges + mutual", seed=1)
limited = ergmx.ergm(monks, "edges + mutual", constraints="bd(maxout=4)", seed=1)
print(ergmx.table(free, limited, names=["Any number", "At most four"]))
print("Most names in a simulation:", max(max(g.outdegree()) for g in limited.simulate(100, seed=1)))

# Only the pairs within grade 7 are modelled. The dyads stay independent, so the fit is exact.
school = ergmx.datasets.load("faux.mesa.high")
print(ergmx.ergm(school, "edges + nodematch('Race')", constraints="blocks('Grade', levels2=-1)"))

# Is there clustering beyond what the students' numbers of friends explain?
formula = "nodematch('Grade') + gwesp(0.5, fixed=TRUE)"
given_degrees = ergmx.ergm(school, formula, constraints="degrees", eval_loglik=False, seed=1)
print(given_degrees.summary())
print(given_degrees.gof("esp", seed=1))
