"""Threads, processes and a real Dask cluster give the same numbers."""

import os
import signal
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context

import numpy as np
import pytest
from distributed import Client

import ergmx
from support.reference import network

FLORENCE = network("flomarriage")
pytestmark = pytest.mark.filterwarnings("ignore::ResourceWarning")


def fit_with_a_term_of_our_own(**options):
    registry = ergmx.Registry("ergmx_terms", "ergmx_mle")
    scale = 2.0

    @ergmx.term(registry=registry)
    def closing(net, i, j, out):
        out[0] = scale * net.shared_partners(i, j)

    return ergmx.ergm(FLORENCE, "edges + closing", registry=registry, **options).coef


def fit(**options):
    result = ergmx.ergm(FLORENCE, "edges + gwesp(0.5, fixed=TRUE)", **options)
    return [*result.coef, result.loglik]


WORK = {
    "fit": fit,
    "own term": fit_with_a_term_of_our_own,
    "tapered": lambda **x: (
        ergmx.ergm_tapered(FLORENCE, "edges + triangle", eval_loglik=False, **x).coef
    ),
    "gof": lambda **x: ergmx.gof(FLORENCE, "edges + triangle", [-1.7, 0.2], **x).simulated(
        "distance"
    ),
    "posterior": lambda **x: ergmx.bergm(FLORENCE, "edges + triangle", **x).coef,
    "classes": lambda **x: (
        ergmx.sample_ccm(**ergmx.ccm_target(FLORENCE, ["edges"]), sample_size=50, **x).mcmc_stats
    ),
}


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with Client(n_workers=2, threads_per_worker=1, **options) as client:
        yield client


@pytest.fixture(scope="module")
def processes():
    with ProcessPoolExecutor(2, get_context("spawn")) as executor:
        yield executor


class Counting(ThreadPoolExecutor):
    submitted = 0

    def submit(self, *arguments):
        self.submitted += 1
        return super().submit(*arguments)


@pytest.mark.parametrize("work", WORK.values(), ids=WORK)
def test_one_seed_gives_one_answer_anywhere(work, processes, cluster):
    alone = work(seed=1, n_jobs=1)
    with Counting(3) as threads:
        for executor in (threads, processes, cluster):
            assert np.array_equal(work(seed=1, executor=executor), alone)
    assert threads.submitted


def test_a_lost_worker_changes_nothing(cluster):
    victims = list(cluster.run(os.getpid).values())[:1]

    def kill(progress):
        if progress.stage == "Iteration 2" and victims:
            os.kill(victims.pop(), getattr(signal, "SIGKILL", signal.SIGTERM))

    assert fit(seed=1, executor=cluster.get_executor(), progress=kill) == fit(seed=1, n_jobs=1)
    assert not victims
