import json
import subprocess
import sys
from importlib.metadata import version

import pytest

import ergmx
from ergmx.cli import main


def test_fit_prints_the_summary(capsys):
    assert main(["fit", "flomarriage", "edges + triangle", "--seed", "1"]) == 0
    fit = ergmx.ergm(ergmx.datasets.load("flomarriage"), "edges + triangle", seed=1)
    assert capsys.readouterr() == (fit.summary() + "\n", "")


def test_json_is_strict(capsys):
    assert main(["fit", "faux.mesa.high", "edges + nodematch('Race', diff=TRUE)", "--json"]) == 0
    result = json.loads(capsys.readouterr().out, parse_constant=pytest.fail)
    assert result["loglik"] == pytest.approx(-1128.967, abs=1e-3)
    assert [result["coefficients"][1][key] for key in ("estimate", "stderr")] == ["-Inf", None]


def test_an_error_is_a_message_and_an_exit_code(capsys):
    assert main(["fit", "flomarriage", "edgs"]) == 1
    assert (
        capsys.readouterr().err
        == "ergmx: There is no term 'edgs' (column 1). Did you mean 'edges'?\n"
    )


def test_every_public_name_resolves():
    assert all(getattr(ergmx, name) is not None for name in dir(ergmx))
    assert ergmx.__version__ == version("ergmx-framework")


def test_importing_loads_nothing_heavy():
    script = "import sys, ergmx; print([m for m in ('numpy', 'ergmx_core') if m in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "[]\n"


def test_terms_and_plugins(capsys):
    assert main(["terms"]) == main(["plugins"]) == 0
    assert {"edges", "gwesp", "ergmx_mle"} <= set(capsys.readouterr().out.split())
    assert main(["terms", "triad census"]) == 1
    assert main(["terms", "isolates"]) == 0
    assert "without any tie" in capsys.readouterr().out
    assert main(["plugins", "--json"]) == 0
    assert {"ergmx_terms", "ergmx_mle"} <= {
        row["plugin"] for row in json.loads(capsys.readouterr().out)
    }
