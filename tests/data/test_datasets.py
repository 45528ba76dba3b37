from importlib.resources import files

import pytest

import ergmx
from ergmx import datasets


def test_every_bundled_file_is_listed():
    bundled = {
        path.name.removesuffix(".json") for path in (files("ergmx_data") / "networks").iterdir()
    }
    assert bundled == set(datasets.names())


@pytest.mark.parametrize("name", datasets.names())
def test_each_loads_with_its_credit_and_licence(name):
    graph, text = datasets.load(name), datasets.describe(name)
    assert f"{graph.vcount()} vertices, {graph.ecount()} ties" in text
    assert "Credit: " in text
    assert ("CC BY-NC-ND" in text) == name.startswith("faux.")


def test_a_misspelt_name():
    with pytest.raises(ergmx.ArgumentError, match=r"Did you mean 'faux\.mesa\.high'"):
        datasets.load("faux_mesa_high")
