import inspect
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


@pytest.fixture
def files(tmp_path):
    (tmp_path / "ties.csv").write_text("from;to\n=a;b\nb;c\nc;d\n")
    (tmp_path / "nodes.csv").write_text("id\n=a\nb\nc\nd\ne\nf\n")
    return [str(tmp_path / "ties.csv"), "--nodes", str(tmp_path / "nodes.csv")]


def test_files_are_described_fitted_and_simulated(files, capsys):
    def output(command, *arguments):
        assert main([command, *files, "--undirected", *arguments]) == 0
        return capsys.readouterr().out

    assert json.loads(output("describe", "--json"))["isolates"] == 2
    (edges,) = json.loads(output("fit", "edges", "--json"))["coefficients"]
    assert edges["estimate"] == pytest.approx(-1.3863, abs=1e-4)
    complete = ["edges + triangle", "--coef=Inf,0", "--nsim", "2"]
    assert (
        json.loads(output("simulate", *complete, "--json")) == [{"edges": 15, "triangle": 20}] * 2
    )
    lines = output("simulate", *complete, "--output", "ties").splitlines()
    assert (len(lines), lines[1]) == (31, '1,"\'=a","b"')


def test_errors_and_warnings_are_one_line_in_the_words_of_the_command_line(files, capsys):
    for arguments, code, part in [
        (["describe", *files], 1, "--directed or --undirected"),
        (["describe", files[0], "--directed"], 0, "give them in --nodes"),
        (["describe", "tise.csv"], 1, "no file or bundled data set 'tise.csv'"),
        (["describe", "flomarriage", "--directed"], 1, "takes no options"),
        (["fit", "faux.mesa.high", "edges + triangle", "--seed", "1"], 1, "degenerate"),
    ]:
        assert main(arguments) == code
        (line,) = capsys.readouterr().err.splitlines()
        assert part in line


def test_an_unfinished_fit_has_its_own_exit_code_and_can_be_resumed(tmp_path):
    fit, saved = (
        ["fit", "flomarriage", "edges + triangle", "--seed", "1"],
        str(tmp_path / "a.ergmx"),
    )
    assert main([*fit, "--time-limit", "1e-9", "--save", saved]) == 3
    assert main([*fit, "--init", saved]) == 0


def test_importing_beside_the_unrelated_package_warns(tmp_path):
    (tmp_path / "ergmx-0.5.0.dist-info").mkdir()
    script = f"import sys; sys.path.append({str(tmp_path)!r}); import ergmx"
    found = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    assert "<string>:1: UserWarning: The unrelated package 'ergmx' from PyPI" in found.stderr


def test_every_public_name_is_documented():
    named = {name: getattr(ergmx, name) for name in ergmx.__all__}
    for name, value in list(named.items()):
        if inspect.isclass(value) and not issubclass(value, BaseException):
            members = inspect.getmembers(
                value, lambda x: inspect.isfunction(x) or type(x) is property
            )
            named |= {f"{name}.{key}": member for key, member in members if key[0] != "_"}
    assert not [name for name, value in named.items() if not inspect.getdoc(value)]
