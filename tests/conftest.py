import os
import sys

import pytest
from hypothesis import settings

os.environ["MPLBACKEND"] = "agg"
# The workers already fill the cores, and BLAS's idle threads spin. This must precede NumPy.
os.environ["OPENBLAS_NUM_THREADS"] = "1"
settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("quick")


@pytest.fixture(autouse=True)
def close_figures():
    yield
    if pyplot := sys.modules.get("matplotlib.pyplot"):
        pyplot.close("all")


@pytest.fixture(params=["bit rows", "lists"], scope="module")
def storage(request):
    """Run on small networks the code that only large ones would reach."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "lists":
            patch.setattr("ergmx_core._graph.BIT_ROW_LIMIT", 0)
        yield
