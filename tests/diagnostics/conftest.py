import warnings

import pytest

import ergmx
from support.reference import network

FORMULA = "edges + nodematch('Grade') + gwesp(0.5, fixed=TRUE)"


@pytest.fixture(scope="session")
def mesa():
    return network("faux.mesa.high")


@pytest.fixture(scope="session")
def fits(mesa):
    with warnings.catch_warnings(action="ignore", category=ergmx.ErgmWarning):
        cut_off = ergmx.ergm(mesa, FORMULA, control={"max_iterations": 1}, seed=1)
    return {
        "exact": ergmx.ergm(mesa, "edges + nodematch('Grade')"),
        "pseudo": ergmx.ergm(mesa, FORMULA, estimate="MPLE"),
        "full": ergmx.ergm(mesa, FORMULA, seed=1),
        "cut off": cut_off,
    }
