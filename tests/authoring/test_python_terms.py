"""Terms written in Python, compiled and not."""

import math
import subprocess
import sys
import traceback
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest

import ergmx
from ergmx_core.counting import track
from ergmx_core.model import build_model
from support import python_terms
from support.definitions import adjacency, make_network, partners, possible_dyads
from support.reference import network


@pytest.fixture(params=[True, False], ids=["compiled", "uncompiled"], scope="module")
def jit(request):
    return request.param


@pytest.fixture
def registry():
    return ergmx.Registry("ergmx_terms", "ergmx_mle")


@pytest.fixture
def term(registry, jit):
    return lambda function=None, **options: ergmx.term(
        function, registry=registry, jit=jit, **options
    )


def mytriangle(net, i, j, out):
    """Triangles, by hand."""
    for k in net.neighbors(i):
        out[0] += net.has_edge(j, k)


def mygwesp(net, i, j, out, decay=0.5):
    ratio = 1 - math.exp(-decay)
    out[0] = math.exp(decay) * (1 - ratio ** net.shared_partners(i, j))
    for k in net.neighbors(i):
        if net.has_edge(j, k):
            out[0] += ratio ** net.shared_partners(i, k) + ratio ** net.shared_partners(j, k)


def test_a_triangle_of_my_own(term, registry):
    term(mytriangle, directed=False)
    assert ergmx.summary_stats(
        network("faux.mesa.high"), "mytriangle", registry=registry
    ).to_dict() == {"mytriangle": 62}
    with pytest.raises(ergmx.FormulaError, match="this one is directed"):
        ergmx.summary_stats(network("samplk1"), "mytriangle", registry=registry)
    assert ergmx.terms("by hand", registry=registry)["usage"].to_dict() == {
        "mytriangle": "mytriangle"
    }


@pytest.mark.parametrize("estimate", ["MLE", "MPLE", "CD"])
def test_it_gives_the_fit_of_the_built_in_term(term, registry, estimate):
    term(mygwesp)
    mine, builtin = (
        ergmx.ergm(
            network("flobusiness"), f"edges + {text}", estimate=estimate, seed=1, registry=registry
        )
        for text in ("mygwesp(0.3)", "gwesp(0.3, TRUE)")
    )
    assert list(mine.coef.index) == ["edges", "mygwesp.0.3"]
    assert mine.coef.to_numpy() == pytest.approx(
        builtin.coef.to_numpy(), abs=0.08 if estimate != "MPLE" else 1e-9
    )


def seen(net, i, j, out):
    n = net.n
    for a in range(n):
        out[a] = net.degree(a) + 10 * net.out_degree(a) + 100 * net.in_degree(a)
        for b in range(n):
            out[n + a * n + b] = net.has_edge(a, b) + 16 * net.shared_partners(a, b)
        for b in net.neighbors(a):
            for c in net.out_neighbors(a):  # an outer list must survive the making of others
                out[n + a * n + c] += 2 * (b == c)
            out[n + a * n + b] += 4
        for b in net.in_neighbors(a):
            out[n + a * n + b] += 8


@pytest.mark.parametrize("kind", ["undirected", "directed"])
def test_the_view_is_the_network_without_the_tie(storage, term, registry, monkeypatch, kind):
    monkeypatch.setattr("ergmx_authoring.decorator.check_changes", lambda *_: None)
    term(seen, names=lambda n: n + n * n)
    dyads, rng = possible_dyads(6, kind), np.random.default_rng(1)
    ties = {dyad for dyad in dyads if rng.random() < 0.5}
    model = build_model(make_network(6, kind, sorted(ties)), "seen", registry=registry)
    views, _ = track(model.network, model.terms)[0].changes(np.array(dyads, np.int32))
    for dyad, view in zip(dyads, views, strict=True):
        y = adjacency(6, kind, ties - {dyad})
        total = y.sum(1) + y.sum(0) * (kind == "directed")
        assert view[:6].tolist() == (total + 10 * y.sum(1) + 100 * y.sum(0)).tolist()
        assert (
            view[6:].tolist()
            == (3 * y + 4 * (y | y.T) + 8 * y.T + 16 * partners(y)).ravel().tolist()
        )


def test_arguments_attributes_and_several_statistics(term, registry):
    @term(names=lambda group: [f"same.{label}" for label in group], independent=True)
    def same(net, i, j, out, group: ergmx.Categorical):
        if group[i] == group[j]:
            out[group[i]] = 1

    @term(independent=True)
    def near(net, i, j, out, x, distance, power=1.0, above=False):
        out[0] = distance[i, j] ** power + above * ((x[i] > 0) + (x[j] > 0))

    @term(names=lambda d: len(d), empty=lambda n, d: n * (d == 0))
    def indegrees(net, i, j, out, d: list):
        for at in range(len(d)):
            out[at] = (net.in_degree(j) + 1 == d[at]) - (net.in_degree(j) == d[at])

    def stats(formula):
        return ergmx.summary_stats(network("syn_directed"), formula, registry=registry)

    assert list(stats("same('grade')").index) == ["same.8", "same.9", "same.10", "same.11"]
    for mine, builtin in [
        ("same('grade') + same('dept')", "nodematch('grade', TRUE) + nodematch('dept', TRUE)"),
        ("indegrees(c(0, 4)) + indegrees(5)", "idegree(c(0, 4, 5))"),
        ("F(~near('score', 'dist'), ~nodematch('sex'))", "F(~edgecov('dist'), ~nodematch('sex'))"),
    ]:
        assert stats(mine).tolist() == pytest.approx(stats(builtin).tolist())
    assert stats("near(~score, 'dist', above=TRUE)").sum() == pytest.approx(
        stats("edgecov('dist') + nodecov(~score > 0)").sum()
    )
    assert (
        ergmx.ergm(network("syn_directed"), "edges + same('sex')", registry=registry).method
        == "MLE"
    )
    with pytest.raises(ergmx.FormulaError, match="Did you mean 'score'"):
        stats("near('scor', 'dist')")


def divides(net, i, j, out):
    out[0] = 1 / net.degree(i)


def overruns(net, i, j, out):
    out[1] = 1


def strays(net, i, j, out):
    out[0] = net.has_edge(i, 10**9)


def underruns(net, i, j, out):
    out[0] = len(net.neighbors(-1))


@pytest.mark.parametrize(
    ("function", "error"),
    [
        (divides, ZeroDivisionError),
        (overruns, IndexError),
        (strays, IndexError),
        (underruns, IndexError),
    ],
)
def test_an_exception_arrives_as_itself_with_its_line(term, registry, function, error):
    term(function, name="faulty")
    with pytest.raises(error) as raised:
        ergmx.ergm(network("flomarriage"), "edges + faulty", registry=registry)
    lines = [
        frame.lineno for frame in traceback.extract_tb(raised.tb) if frame.name == function.__name__
    ]
    assert lines == [function.__code__.co_firstlineno + 1]


@pytest.mark.parametrize("formula", ["fussy", "F(~fussy, ~edges)", "Log(~fussy)"])
def test_an_exception_deep_in_a_run_arrives_too(term, registry, formula):
    @term
    def fussy(net, i, j, out):
        if net.degree(i) > 11:
            raise KeyError("too many")
        out[0] = 1

    with pytest.raises(KeyError, match="too many"):
        ergmx.simulate(
            network("flomarriage"),
            f"edges + {formula}",
            [1, 1],
            100,
            registry=registry,
            seed=1,
            n_jobs=2,
        )


def test_mistakes_that_would_otherwise_pass_in_silence(registry):
    ergmx.term(lambda net, i, j, out: 1, name="returns", registry=registry, jit=False)
    ergmx.term(lambda net, i, j, out: out.fill(np.nan), name="nan", registry=registry, jit=False)
    for name, message in [("returns", r"Write the change to out\[0\]"), ("nan", "not finite")]:
        with pytest.raises(ergmx.PluginError, match=message):
            ergmx.summary_stats(network("flomarriage"), name, registry=registry)


def test_an_inconsistent_term_is_caught_before_it_is_fitted(term, registry):
    @term
    def lopsided(net, i, j, out):
        out[0] = net.degree(i)

    term(mytriangle, independent=True)
    with pytest.raises(ergmx.CheckError, match=r"(?s)order of toggles.*the empty one"):
        ergmx.ergm(network("faux.mesa.high"), "edges + lopsided", registry=registry)
    with pytest.raises(
        ergmx.CheckError, match=r"(?s)claims dyad independence.*ties \[\(\d+, \d+\)\],"
    ):
        ergmx.ergm(network("faux.mesa.high"), "edges + mytriangle", registry=registry)


def test_what_numba_cannot_compile_still_runs_and_says_why_once(registry):
    def helper(vertex):
        return 1

    @ergmx.term(registry=registry)
    def unusual(net, i, j, out):
        out[0] = helper(i)

    with pytest.warns(ergmx.SpeedWarning, match="unusual runs uncompiled.*helper") as notices:
        counts = ergmx.summary_stats(network("flomarriage"), "unusual + unusual", registry=registry)
    assert (counts.tolist(), len(notices)) == ([20, 20], 1)


def test_without_numba_there_is_one_notice_and_any_formula_sees_the_term():
    script = """
import sys, ergmx
sys.modules["numba"] = None
for name in ("one", "two"):
    ergmx.term(lambda net, i, j, out: out.fill(1), name=name)
    print(ergmx.summary_stats(ergmx.datasets.load("g4"), name).iloc[0])
"""
    run = subprocess.run(
        [sys.executable, "-W", "always", "-c", script], capture_output=True, text=True, check=True
    )
    assert (run.stdout, run.stderr.count("pip install numba")) == ("5.0\n5.0\n", 1)


def test_a_term_can_be_redefined_but_not_take_a_plugins_name(registry):
    for value in (1, 2):
        ergmx.term(
            lambda net, i, j, out, x=value: out.fill(x), name="mine", registry=registry, jit=False
        )
        assert ergmx.summary_stats(network("g4"), "mine", registry=registry).tolist() == [5 * value]
    with pytest.raises(ergmx.PluginError, match="ergmx_terms already declares 'triangle'"):
        ergmx.term(mytriangle, name="triangle", registry=registry)


def test_a_term_is_a_plugin_and_travels_to_other_processes():
    registry = ergmx.Registry("ergmx_terms", python_terms.twostars)

    def draw(**options):
        return ergmx.simulate(
            network("flomarriage"),
            "edges + twostars",
            [-1, -0.1],
            20,
            output="stats",
            seed=1,
            registry=registry,
            **options,
        )

    with ProcessPoolExecutor(1, get_context("spawn")) as executor:
        assert draw(executor=executor).equals(draw())


def test_four_threads_fitting_at_once_get_the_results_of_one(registry):
    ergmx.term(mygwesp, registry=registry)
    models = [
        ("kapferer", "edges + mygwesp(0.25)", None),
        ("faux.mesa.high", "edges + nodematch('Grade') + gwesp(0.25)", None),
        ("samplk3", "edges + mutual", "bd(maxout=4)"),
        ("flobusiness", "edges + mygwesp", None),
    ]

    def fit(model):
        name, formula, constraints = model
        return ergmx.ergm(
            network(name), formula, constraints=constraints, seed=1, registry=registry
        ).to_dict()

    with ThreadPoolExecutor(4) as threads:
        assert list(map(repr, threads.map(fit, models))) == [repr(fit(model)) for model in models]


def test_a_term_defined_outside_any_module(registry):
    """A program that embeds the library may run its users' code with bare globals."""
    namespace = {}
    exec("def ties(net, i, j, out): out[0] = 1", namespace)
    ergmx.term(registry=registry, jit=False)(namespace["ties"])
    assert ergmx.summary_stats(network("flomarriage"), "ties", registry=registry).tolist() == [20]
