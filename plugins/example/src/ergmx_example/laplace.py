"""A distribution: an ERGM that is also pulled towards a value of its first statistic."""

from functools import partial

from ergmx_core.arrays import Floats
from ergmx_core.formula.arguments import Number
from ergmx_core.interfaces import Distribution
from ergmx_core.model import Model
from ergmx_example._kernels import LaplacePenalty


def laplace(model: Model, coef: Floats, centre: Number, rate: Number = 1) -> Distribution:
    """The ERGM's log weight, less rate * |first statistic - centre|."""
    return Distribution(coef, partial(LaplacePenalty, centre, rate))
