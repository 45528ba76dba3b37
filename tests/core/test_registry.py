import ctypes
from dataclasses import replace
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
    with pytest.raises(ergmx.PluginError, match="both declare 'edges'"):
        count("edges", Plugin(lambda: [Declaration("edges", ties)]), ergmx_terms.plugin)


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
