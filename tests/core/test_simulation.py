import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import igraph
import networkx
import numpy as np
import pytest
from scipy import signal as filters

import ergmx
from ergmx_core import simulation
from ergmx_core.mixing import autocorrelation_time
from support.reference import network

FORMULA, COEF = "edges + nodematch('Grade') + gwesp(0.25, fixed=TRUE)", [-6.3, 2.0, 1.5]


def mesa(**options):
    return ergmx.simulate(network("faux.mesa.high"), FORMULA, COEF, **{"seed": 1} | options)


def test_default_draws_are_nearly_independent():
    stats = mesa(nsim=600, output="stats")
    assert list(stats) == ["edges", "nodematch.Grade", "gwesp.fixed.0.25"]
    assert max(abs(stats[name].autocorr()) for name in stats) < 0.2


def test_graphs_have_the_statistics_of_the_same_seed():
    graphs = mesa(nsim=5)
    recounted = [ergmx.summary_stats(graph, FORMULA) for graph in graphs]
    assert np.allclose(recounted, mesa(nsim=5, output="stats"))
    assert graphs[0].vs["Race"] == network("faux.mesa.high").vs["Race"]


def test_the_first_draw_from_an_empty_start_is_at_equilibrium():
    (graph,) = ergmx.simulate(igraph.Graph(20_000), "edges", [-8.51694], seed=1)
    assert abs(graph.ecount() - 39_990) < 800
    # With a coefficient of 0 the law is the same, but a chain has to find it.
    stats = ergmx.simulate(igraph.Graph(3000), "edges + triangle", [-7, 0], output="stats", seed=1)
    assert abs(stats["edges"][0] - 4098) < 260


def test_a_chain_that_does_not_settle_says_so(monkeypatch):
    monkeypatch.setattr(simulation, "_PILOT_MAX_SWEEPS", 50)
    with pytest.warns(ergmx.ErgmWarning, match="drifting"):
        mesa()


def test_a_given_interval_means_one_chain_in_order():
    edges = mesa(nsim=200, output="stats", burnin=0, interval=1)["edges"]
    assert set(np.diff(edges, prepend=203)) == {-1, 0, 1}


def test_with_no_free_dyad_the_network_comes_back():
    stats = mesa(nsim=2, output="stats", constraints="observed")
    assert stats["edges"].tolist() == [203, 203]


def test_networkx_in_gives_networkx_out():
    club = networkx.karate_club_graph()
    (graph,) = ergmx.simulate(club, "edges + nodematch('club')", {"nodematch.club": 2, "edges": -3})
    assert dict(graph.nodes(data=True)) == dict(club.nodes(data=True))


def test_one_seed_gives_one_answer_wherever_the_chains_run():
    alone = mesa(nsim=40, output="stats", n_jobs=1)
    assert alone.equals(mesa(nsim=40, output="stats", n_jobs=2))
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        assert alone.equals(mesa(nsim=40, output="stats", executor=executor))
    assert not alone.equals(mesa(nsim=40, output="stats", seed=2))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"coef": [1, 2]}, "2 values, but 3"),
        ({"coef": [-6, np.nan, 1]}, "NaN for nodematch.Grade"),
        ({"coef": {"edge": 1}}, "Did you mean 'edges'"),
        ({"nsim": 0}, "nsim"),
        ({"interval": 0.5}, "interval"),
        ({"output": "stat"}, "Did you mean 'stats'"),
        ({"seed": -1}, "seed"),
        ({"n_jobs": 0}, "n_jobs"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message) as raised:
        ergmx.simulate(network("faux.mesa.high"), FORMULA, **{"coef": COEF} | options)
    assert isinstance(raised.value, ergmx.ErgmError)


def test_a_network_too_large_for_memory_is_refused():
    with pytest.raises(ergmx.ArgumentError, match="limit"):
        ergmx.simulate(igraph.Graph(100_000), "edges", [8.5])


def test_progress_goes_to_the_listener_in_the_calling_thread_and_nowhere_else(capfd):
    seen = []
    mesa(
        nsim=100, n_jobs=2, progress=lambda progress: seen.append((progress, threading.get_ident()))
    )
    mesa(nsim=100)
    assert {thread for _, thread in seen} == {threading.get_ident()}
    assert seen[-1][0].stage == "Simulating"
    assert seen[-1][0].done == seen[-1][0].planned > 0
    assert capfd.readouterr() == ("", "")
    mesa(nsim=100, progress=True)
    assert "%|" in capfd.readouterr().err


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_interrupt_ends_an_endless_run(n_jobs):
    script = f"""
import signal, ergmx
signal.signal(signal.SIGINT, signal.default_int_handler)
report = lambda progress: progress.done > 100_000 and print(flush=True)
graph = ergmx.datasets.load("faux.mesa.high")
ergmx.simulate(graph, {FORMULA!r}, {COEF}, burnin=10**14, n_jobs={n_jobs}, progress=report)
"""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            process.stdout.readline()
            process.send_signal(signal.SIGINT)
            assert b"KeyboardInterrupt" in process.communicate(timeout=60)[1]
        finally:
            process.kill()


@pytest.mark.parametrize("rho", [0, 0.5, 0.95])
def test_autocorrelation_time_of_an_autoregression(rho):
    noise = np.random.default_rng(1).normal(size=(4, 50_000, 1))
    series = filters.lfilter([1], [1, -rho], noise, axis=1)
    assert autocorrelation_time(series)[0] == pytest.approx((1 + rho) / (1 - rho), rel=0.1)


def test_chains_that_disagree_are_worth_little():
    series = np.random.default_rng(1).normal(size=(4, 1000, 1)) + 5 * np.arange(4)[:, None, None]
    assert autocorrelation_time(series)[0] > 400
