import numpy as np
import pytest

from ergmx_diagnostics.mcmc import Diagnostics
from ergmx_diagnostics.traces import Traces
from support.reference import cases


@pytest.fixture(params=cases("checks")["chains"], ids=["one chain", "three chains"])
def case(request):
    return request.param


def traces_of(case):
    return Traces(np.array(case["draws"], float), ["a", "b", "c"])


@pytest.mark.parametrize(
    "figure", ["moments", "quantiles", "effective_size", "cross_correlation", "geweke"]
)
def test_figures_equal_codas(case, figure):
    np.testing.assert_allclose(getattr(traces_of(case), figure), case[figure], 1e-8, 1e-10)


def test_autocorrelation_and_r_hat_equal_codas(case):
    traces = traces_of(case)
    np.testing.assert_allclose(traces.autocorrelation(), case["autocorrelation"], 1e-8)
    np.testing.assert_allclose(traces.r_hat, case["r_hat"] or np.nan, 1e-8)


def test_joint_tests_equal_ergms(case):
    traces = traces_of(case)
    tests = {"joint": Diagnostics(traces).joint_test, "joint_geweke": traces.joint_geweke}
    for name, test in tests.items():
        np.testing.assert_allclose([test.statistic, test.p_value], case[name], 1e-7)


def test_constant_and_redundant_columns_do_not_change_the_joint_test(case):
    values = traces_of(case).values
    extra = np.stack([0 * values[..., 0], 1e9 * values[..., 0] - values[..., 1]], axis=2)
    wider = Diagnostics(Traces(np.concatenate([values, extra], axis=2), list("abcde")))
    assert wider.joint_test.p_value == pytest.approx(case["joint"][1], rel=1e-5)
    assert np.isnan(wider.to_frame().loc["d", ["z", "effective_size", "r_hat"]]).all()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda x: x, "OK"),
        (lambda x: x + 0.5, "too much a"),
        (lambda x: x + np.arange(4)[:, None, None] - 1.5, "disagree"),
        (lambda x: x + np.linspace(-3, 3, 500)[:, None], "drift"),
        (lambda x: 0 * x - 2, "too little a"),
    ],
)
def test_verdicts(spoil, words):
    noise = np.random.default_rng(1).normal(size=(4, 500, 1))
    diagnostics = Diagnostics(Traces(spoil(noise), ["a"]))
    assert words in str(diagnostics.verdict)
    assert diagnostics.ok == (words == "OK")
    assert diagnostics.summary().startswith(str(diagnostics.verdict)[:20])
