"""Checks an installation with one extra, or "none". .ci/installs calls this."""

import sys
import warnings
import zipfile
from pathlib import Path

import ergmx

extra, graph = sys.argv[1], ergmx.datasets.load("flomarriage")
fit = ergmx.ergm(graph, "edges + triangle", seed=1)
posterior = ergmx.bergm(graph, "edges + triangle", seed=1)
sample = ergmx.sample_ccm(["degreedist"], ["dirmult"], [[[2, 21, 15]]], population=30, seed=1)
assert fit.converged
assert posterior.converged
assert ergmx.ergm_tapered(graph, "edges + triangle", seed=1).converged
assert len(sample.mcmc_stats) == 1000
assert Path(ergmx.__file__).with_name("py.typed").exists()


def compiled_term():
    @ergmx.term
    def closing(net, i, j, out):
        out[0] = net.shared_partners(i, j)

    with warnings.catch_warnings(action="error"):
        assert ergmx.summary_stats(graph, "closing").tolist() == [3]


def workbook():
    zipfile.ZipFile("ties.xlsx", "w").close()
    if extra in ("excel", "all"):
        graph.get_edge_dataframe().to_excel("ties.xlsx", index=False)
    with warnings.catch_warnings(action="ignore"):
        assert ergmx.read_network("ties.xlsx", directed=False).ecount() == 20


# Each feature, the extras that enable it, and what its complaint must name without them.
FEATURES = [
    (fit.plot, {"plot", "ccm", "bayes"}, "'plot'"),
    (sample.plot, {"plot", "ccm", "bayes"}, "matplotlib"),
    (posterior.to_arviz, {"bayes"}, "'bayes'"),
    (compiled_term, {"jit"}, "numba"),
    (workbook, {"excel"}, "'excel'"),
    (lambda: ergmx.read_network(Path(__file__).parent / "reference/two-mode.rds"), {"r"}, "'r'"),
]
for feature, extras, named in FEATURES:
    complaint = ""
    try:
        feature()
    except (ergmx.MissingExtraError, ergmx.SpeedWarning) as error:
        complaint = str(error)
    if extra in {*extras, "all"}:
        assert not complaint, complaint
    elif extra == "none":
        assert named in complaint, (feature, complaint)
if extra in ("networkx", "all"):
    assert ergmx.summary_stats(graph.to_networkx(), "triangle").tolist() == [3]
