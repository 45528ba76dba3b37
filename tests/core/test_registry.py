import ctypes
import subprocess
import sys
from dataclasses import replace
from importlib.metadata import EntryPoint
from types import SimpleNamespace

import pytest

import ergmx
import ergmx_terms.plugin
from ergmx_core.hookspecs import hookimpl
from ergmx_core.interfaces import Declaration, Term
from ergmx_terms.covariates import edges
from support.reference import network


class Plugin:
    def __init__(self, declare):
        self._declare = declare

    @hookimpl
    def ergmx_terms(self):
        return self._declare()


def count(formula, *plugins):
    registry = ergmx.Registry(*plugins)
    return ergmx.summary_stats(network("flomarriage"), formula, registry=registry).to_dict()


def ties(net):
    return replace(edges(net), names=["ties"])


def test_the_core_knows_only_the_terms_of_its_registry():
    assert count("ties", Plugin(lambda: [Declaration("ties", ties)])) == {"ties": 20}
    with pytest.raises(ergmx.FormulaError, match="no term 'edges'"):
        count("edges")


def test_a_broken_plugin_is_reported_and_the_others_work():
    broken = Plugin(lambda: 1 / 0)
    assert count("edges", broken, ergmx_terms.plugin) == {"edges": 20}
    with pytest.raises(ergmx.FormulaError, match="failed to load: ZeroDivisionError"):
        count("ties", broken, ergmx_terms.plugin)


def test_two_plugins_cannot_claim_one_name():
    plugins = Plugin(lambda: [Declaration("edges", ties)]), ergmx_terms.plugin
    with pytest.raises(
        ergmx.PluginError, match=r"Plugin and ergmx_terms.plugin both declare 'edges'"
    ):
        count("edges", *plugins)
    assert count("triangle", *plugins) == {"triangle": 3}


CHANGE = ctypes.CFUNCTYPE(
    ctypes.c_int, *[ctypes.c_void_p] * 2, *[ctypes.c_int32] * 3, ctypes.POINTER(ctypes.c_double)
)
NAME = b"ergmx.term"


class ShortTerm(ctypes.Structure):
    """A struct from before the last field was appended, followed by unrelated memory."""

    _fields_ = (
        ("version", ctypes.c_uint32),
        ("size", ctypes.c_uint32),
        ("state", ctypes.c_void_p),
        ("change", CHANGE),
        ("rubbish", ctypes.c_void_p),
    )


def foreign_plugin(version, status=0):
    def change(state, net, tail, head, present, out):
        out[0] = 2
        return status

    struct = ShortTerm(version, ShortTerm.rubbish.offset, None, CHANGE(change), 1)
    new = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    wrap = new(("PyCapsule_New", ctypes.pythonapi))
    kernel = SimpleNamespace(capsule=lambda: wrap(ctypes.addressof(struct), NAME, None))
    return Plugin(lambda: [Declaration("ends", lambda net: Term(["ends"], lambda: kernel))])


def test_any_language_can_fill_the_struct_and_no_field_is_read_beyond_its_size():
    assert count("ends", foreign_plugin(version=1)) == {"ends": 40}


def test_another_version_or_a_failure_is_an_error():
    with pytest.raises(ergmx.PluginError, match="version 2"):
        count("ends", foreign_plugin(version=2))
    with pytest.raises(ergmx.PluginError, match="reported a failure"):
        count("ends", foreign_plugin(version=1, status=1))


def test_a_plugin_for_another_interface_version_is_set_aside_by_name():
    old = Plugin(lambda: [Declaration("ties", ties)])
    old.ERGMX_ABI_VERSION = 0
    table = ergmx.plugins(registry=ergmx.Registry(old, "ergmx_terms"))
    assert "built for version 0" in table.loc["Plugin", "error"]
    assert table.loc["ergmx_terms", "package"] == f"ergmx-framework {ergmx.__version__}"
    assert count("edges", old, "ergmx_terms") == {"edges": 20}


def test_entry_points_that_fail_or_share_a_name_are_all_accounted_for():
    entries = [
        EntryPoint("mine", module, "ergmx.plugins")
        for module in ("no_such_module", "ergmx_terms.plugin")
    ]
    table = ergmx.plugins(registry=ergmx.Registry(*entries))
    assert table["error"].str.contains("no_such_module").tolist() == [True, False]
    assert count("edges", *entries) == {"edges": 20}


def test_every_term_has_help_that_can_be_searched():
    table = ergmx.terms()
    assert table["help"].str.len().min() > 10
    assert table.loc["gwesp", "usage"] == 'gwesp(decay=NULL, fixed=FALSE, cutoff=30, type="OTP")'
    assert "nodematch" in ergmx.terms("SAME LEVEL").index
    assert ergmx.terms("no such words").empty


def test_embedding_leaves_the_host_alone():
    script = """
import logging, random, sys, threading, warnings
import igraph, lark, numpy, pandas, scipy.sparse

def state():
    handlers = logging.root.level, list(logging.root.handlers)
    generators = random.getstate(), repr(numpy.random.get_state())
    return list(warnings.filters), handlers, generators, threading.active_count(), numpy.geterr()

before, loaded = state(), set(sys.modules)
import ergmx
registry = ergmx.Registry("ergmx_terms", "ergmx_mle")
graph = ergmx.datasets.load("kapferer")
ergmx.ergm(graph, "edges + gwesp(0.25, TRUE)", registry=registry).simulate(5)
assert state() == before
assert not {"numba", "matplotlib", "ergmx_authoring"} & (set(sys.modules) - loaded)
"""
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (run.returncode, run.stdout, run.stderr) == (0, "", "")
