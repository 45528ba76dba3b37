"""The calls of benchmarks/calls.py. Each is prepared, untimed, and returns what is to be timed."""

from functools import partial

import ergmx


def prepare(graph, job):
    formula, options = job["formula"], job["options"]
    modes = {key: options[key] for key in ("bipartite",) if key in options}
    fit = partial(ergmx.ergm, graph, **options)
    spacing = {"nsim": 100, "burnin": 10 * job["interval"], "interval": job["interval"]}
    draw = partial(ergmx.simulate, graph, formula, job["coef"], **spacing, **options)
    direct = {
        "statistics": partial(ergmx.summary_stats, graph, formula, **modes),
        "exact fit": partial(fit, job["independent"]),
        "MPLE": partial(fit, formula, estimate="MPLE"),
        "CD": partial(fit, formula, estimate="CD", eval_loglik=False),
        "simulate statistics": partial(draw, output="stats"),
        "simulate graphs": draw,
        "annealing": partial(ergmx.san, _emptied(graph), formula, job["targets"], **options),
    }
    if job["call"] in direct:
        return direct[job["call"]]
    if job["call"] == "gof":
        jobs = {key: options[key] for key in ("n_jobs", "seed") if key in options}
        return partial(fit(job["independent"]).gof, **spacing, **jobs)
    fitted = direct["MPLE"]()
    return {
        "predict": fitted.predict,
        "marginal effects": fitted.marginal_effects,
        "save and load": lambda: (fitted.save("fit.ergmx"), ergmx.load_fit("fit.ergmx")),
    }[job["call"]]


def _emptied(graph):
    empty = graph.copy()
    empty.delete_edges()
    return empty
