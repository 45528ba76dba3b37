import datetime
import json
import subprocess
import sys
import zipfile

import networkx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import ergmx
from ergmx_data.encoding import decode, encode
from support.reference import FOLDER, network


@pytest.fixture(scope="module")
def business_fit():
    other = network("flobusiness")
    table = pd.DataFrame(other.get_adjacency().data, other.vs["name"], other.vs["name"])
    data = {"business": table.iloc[::-1, ::-1].copy(), "secret": np.arange(3)}
    fit = ergmx.ergm(network("flomarriage"), "edges + edgecov(business)", data=data, seed=7)
    data["business"].iloc[:, :] = 0
    return fit


def in_new_interpreter(code, folder):
    command = [sys.executable, "-c", f"import ergmx\nfit = ergmx.load_fit('fit.ergmx')\n{code}"]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_next_month(business_fit, tmp_path):
    business_fit.save(tmp_path / "fit.ergmx")
    code = "print(fit, ergmx.table(fit), fit.simulate(5, output='stats', seed=1), sep='\\n')"
    shown = (
        business_fit,
        ergmx.table(business_fit),
        business_fit.simulate(5, output="stats", seed=1),
    )
    assert in_new_interpreter(code, tmp_path).stdout == "\n".join(map(str, shown)) + "\n"
    with zipfile.ZipFile(tmp_path / "fit.ergmx") as archive:
        text = archive.read("result.json").decode()
    head = json.loads(text)
    assert (head["format_version"], head["written_by"]) == (1, ergmx.__version__)
    assert head["result"]["seed"] == 7
    assert ergmx.load_fit(tmp_path / "fit.ergmx").settings["mcse"] == 0.05
    assert "secret" not in text


def test_a_term_of_ones_own_must_be_supplied_again(tmp_path):
    def closed_triads(net, i, j, out):
        for k in net.neighbors(i):
            out[0] += net.has_edge(j, k)

    registry = ergmx.Registry(
        "ergmx_terms",
        "ergmx_mle",
        ergmx.term(directed=False, registry=ergmx.Registry())(closed_triads),
    )
    fit = ergmx.ergm(network("flomarriage"), "edges + closed_triads", registry=registry, seed=1)
    fit.save(tmp_path / "fit.ergmx")
    run = in_new_interpreter(
        "print(fit, ergmx.table(fit), fit.odds_ratios())\nfit.simulate()", tmp_path
    )
    assert run.stdout.startswith(str(fit))
    assert "Define its own terms again" in run.stderr
    assert "no term 'closed_triads'" in run.stderr
    again = ergmx.load_fit(tmp_path / "fit.ergmx", registry=registry)
    assert again.gof(seed=1)["model"].equals(fit.gof(seed=1)["model"])


def test_functions_are_left_out_and_checked_when_supplied(tmp_path):
    data = {"rich": lambda graph: np.array(graph.vs["wealth"]) > 40}
    fit = ergmx.ergm(network("flomarriage"), "edges + nodematch(rich)", data=data)
    with pytest.warns(ergmx.ErgmWarning, match="lacks 'rich'"):
        fit.save(tmp_path / "fit")
    assert len(ergmx.load_fit(tmp_path / "fit", data=data).simulate(2)) == 2
    other = ergmx.load_fit(tmp_path / "fit", data={"rich": lambda graph: np.arange(16) % 2})
    with pytest.raises(ergmx.DataError, match="no longer gives"):
        other.simulate()


@pytest.mark.parametrize(
    "options",
    [
        {"formula": "edges + gwesp(0.5, fixed=TRUE)", "target_stats": [25, 12]},
        {
            "formula": "triangle + offset(nodecov('wealth'))",
            "offset_coef": [0.01],
            "constraints": "edges",
        },
        {"formula": "edges + degree(5) + gwdegree(0.5)", "estimate": "MPLE"},
    ],
)
def test_any_fit_comes_back_whole(options, tmp_path):
    graph = networkx.relabel_nodes(network("flomarriage").to_networkx(), lambda at: ("family", at))
    networkx.set_node_attributes(graph, datetime.date(1430, 1, 1), "since")
    fit = ergmx.ergm(graph, seed=1, **options)
    fit.save(tmp_path / "fit")
    loaded = ergmx.load_fit(tmp_path / "fit")
    assert str(loaded) == str(fit)
    assert networkx.utils.graphs_equal(*(x.simulate(seed=1)[0] for x in (fit, loaded)))


@pytest.mark.parametrize(
    "value",
    [
        {1: (None, -np.inf), "a": [True, 2**70, "é"]},
        np.array([["a", None]], object),
        pd.Series(pd.Categorical(["b", "a"], ["b", "a"]), index=["x", "y"]),
        pd.DataFrame([[1.5, np.nan]], columns=["p", "q"]),
        sparse.coo_array(np.eye(2)),
    ],
    ids=type,
)
def test_values_survive(value):
    arrays = []
    code = json.loads(json.dumps(encode(value, arrays), allow_nan=False))
    assert repr(decode(code, arrays.__getitem__)) == repr(value)


def test_the_first_format_still_opens():
    fit = ergmx.load_fit(FOLDER / "fit-version-1.ergmx")
    assert list(fit.coef.index) == ["edges", "edgecov.business", "triangle"]
    assert fit.model.statistics().tolist() == [20, 8, 3]
    assert (fit.seed, fit.method, fit.converged) == (1, "MCMLE", True)
    assert fit.mcmc_diagnostics().ok
    assert f"{fit.aic:.2f}" in str(ergmx.table(fit))


def rewritten(path, change):
    with zipfile.ZipFile(path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, change(name, content))


def test_damaged_files_are_refused(business_fit, tmp_path):
    path = tmp_path / "fit"
    business_fit.save(path)
    whole = path.read_bytes()
    for content in (
        b"",
        b"edges,1",
        whole[: len(whole) // 2],
        whole[:-1],
        whole[:300] + whole[310:],
    ):
        path.write_bytes(content)
        with pytest.raises(ergmx.DataError, match="cut short or damaged"):
            ergmx.load_fit(path)
    with pytest.raises(ergmx.FileError, match="No such file"):
        ergmx.load_fit(tmp_path / "absent")


def test_a_newer_format_and_a_pickle_are_refused(business_fit, tmp_path):
    path = tmp_path / "fit"
    business_fit.save(path)
    rewritten(path, lambda _, x: x.replace(b'"format_version": 1', b'"format_version": 2'))
    with pytest.raises(ergmx.DataError, match=r"version 2.*Upgrade"):
        ergmx.load_fit(path)
    business_fit.save(path)
    np.save(tmp_path / "objects.npy", np.array([print], object))
    rewritten(
        path, lambda name, x: (tmp_path / "objects.npy").read_bytes() if name == "0.npy" else x
    )
    with pytest.raises(ergmx.DataError, match="damaged"):
        ergmx.load_fit(path)


def test_a_failed_save_leaves_the_old_file(business_fit, tmp_path, monkeypatch):
    def disk_full(*_, **__):
        raise OSError(28, "No space left on device")

    (tmp_path / "fit").write_text("old")
    monkeypatch.setattr(np, "save", disk_full)
    with pytest.raises(ergmx.FileError, match="No space left"):
        business_fit.save(tmp_path / "fit")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
