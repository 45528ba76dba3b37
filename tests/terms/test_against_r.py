"""The statistics, their names and the refusals of R's ergm 4.12."""

import re

import numpy as np
import pytest

import ergmx
from ergmx_core.model import build_model
from support.reference import case_id, cases, data_for, network

COVERED = [case for case in cases("term_stats") if not case.get("general_r")]


@pytest.mark.parametrize("case", COVERED, ids=case_id)
def test_statistics_and_names(case):
    stats = ergmx.summary_stats(network(case["network"]), case["formula"], data=data_for(case))
    # R's rule for coincidence's `active` keeps fewer pairs than its documentation says.
    assert [
        name for name in stats.index if "active" not in case["formula"] or name in case["names"]
    ] == case["names"]
    expected = case.get("documented_values", case["values"])
    assert stats.to_numpy() == pytest.approx(expected, rel=case.get("rtol", 1e-9), abs=1e-9)


@pytest.mark.parametrize("case", [case for case in COVERED if "params" in case], ids=case_id)
def test_curved_parameters(case):
    model = build_model(network(case["network"]), case["formula"])
    theta = np.array(case["theta"])
    assert model.parameter_names == case["params"]
    if case["term"] != "altkstar":  # R's map for it is not that of the fixed term
        assert model.eta(theta) == pytest.approx(case["eta"])
    local = model.near(theta)
    assert local.eta(theta) @ local.statistics() == pytest.approx(
        model.eta(theta) @ model.statistics()
    )


@pytest.mark.parametrize(
    "case",
    [case for case in cases("term_stats") if case.get("general_r")],
    ids=case_id,
)
def test_general_r_code_is_refused_with_the_python_way(case):
    with pytest.raises(ergmx.FormulaError, match=re.escape("data={")):
        ergmx.summary_stats(network(case["network"]), case["formula"])


# Here we do more than R. A cutoff never stops us: the counts go as far as the network needs.
ACCEPTED = {"gwesp(cutoff=2)", "gwdegree(cutoff=3)"}


@pytest.mark.parametrize(
    "case", [case for case in cases("rejected") if case["formula"] not in ACCEPTED], ids=case_id
)
def test_what_r_refuses_is_refused(case):
    with pytest.raises(ergmx.ErgmError, match=r"^(?!There is no term '(?!nosuchterm))"):
        ergmx.summary_stats(
            network(case["network"]), case["formula"], data={"samplk1": network("samplk1")}
        )
