"""The five extension points: terms, constraints, proposals, distributions and fitters.

This is their Python half. The compiled half, which the sampler calls, is in ergmx.h.
Everything here is immutable and must pickle, so that a model can travel to another process.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike

from ergmx_core.arrays import Dyads, Floats, Ints
from ergmx_core.dyads import DyadSet
from ergmx_core.errors import PluginError
from ergmx_core.network import Kind

if TYPE_CHECKING:
    import pandas as pd
    from scipy import sparse

    from ergmx_core.additions import BirthTable
    from ergmx_core.model import Model
    from ergmx_core.runner import Runner

ALL_KINDS: tuple[Kind, ...] = ("undirected", "directed", "bipartite")

CLOSURE = "closure"
"""A hint that a term cares about triangles, so proposals should aim at closing two-paths."""
RECIPROCITY = "reciprocity"
"""A hint that a term cares about mutual pairs, so proposals should aim at returning ties."""


class Kernel(Protocol):
    """One chain's instance of compiled code.

    If the code reports a failure and the object has a method ``error()``, the exception that this
    returns is raised.
    """

    def capsule(self) -> object:
        """One of the structs of ergmx.h, in a capsule that keeps its state alive."""


KernelFactory = Callable[[], Kernel]
"""Makes a fresh kernel. Usually ``functools.partial(SomeKernel, tables...)``."""


@dataclass(frozen=True, eq=False)
class ShortRange:
    """A kernel factory with a promise that lets large sparse networks be fitted quickly.

    For a pair that no path of `horizon` ties joins, in any direction, the change depends only on
    the `classes` of its two ends and on some of their `degrees`. With a `support`, it is 0 for all
    but the pairs that have an entry there, however far apart those are.
    """

    make: KernelFactory
    horizon: int
    classes: Ints | None = None
    degrees: Sequence[Literal["out", "in", "mutual"]] = ()
    support: "sparse.csr_array | None" = None

    def __call__(self) -> Kernel:
        return self.make()


class Curve(Protocol):
    """The map from a curved term's parameters, theta, to its statistics' coefficients, eta."""

    @property
    def parameters(self) -> Sequence["Parameter"]: ...

    def eta(self, theta: Floats) -> Floats: ...

    def jacobian(self, theta: Floats) -> Floats:
        """The derivatives of eta, with a row per statistic and a column per parameter."""

    def near(self, theta: Floats) -> "Term":
        """The term to sample with, which may have fewer statistics than the one reported.

        It has the same parameters, gives exactly the right log weights at `theta`, and accurate
        ones within their `reach`. Its number of statistics does not depend on `theta`.
        """


@dataclass(frozen=True)
class Parameter:
    """
    Attributes:
        offset: Whether the user supplies the value.
        reach: Set for a parameter on which eta depends non-linearly: the longest step to take.
    """

    name: str
    offset: bool = False
    start: float = 0.0
    lower: float = -np.inf
    reach: float = np.inf


@dataclass(frozen=True, eq=False)
class Term:
    """A term of a formula, built for one network.

    Attributes:
        names: Its statistics' names.
        kernel: Computes their change when a tie is added.
        empty: Their values on the network without ties.
        minimum: Values that no network goes below. Data at a bound have an infinite estimate.
        maximum: Likewise from above.
        increasing: Whether adding a tie never lowers any of them.
        independent: Whether the change is the same whatever the other ties.
        pairwise: Whether it depends on no other tie but the one in the opposite direction.
        classes: For an independent term, vertex labels such that the change depends only on the
            labels of the two ends. Neighbouring labels should mean similar changes.
        hints: What proposals should aim at: `CLOSURE`, `RECIPROCITY`.
        holds_gil: Whether the kernel runs Python code, so that threads would only slow it.
        curve: Set if the coefficients are a function of other parameters.
        offsets: The positions of the parameters whose values the user supplies.
        source: The text that it was built from.
        reading: A sentence on what its coefficient means, if that is easily misread.
        law: Set if the model's log weight is not linear in the statistics. It gives the law of
            the whole model, so all the terms that have one must agree.
    """

    names: Sequence[str]
    kernel: KernelFactory
    empty: ArrayLike = 0.0
    minimum: ArrayLike = -np.inf
    maximum: ArrayLike = np.inf
    increasing: bool = False
    independent: bool = False
    classes: Ints | None = None
    hints: Sequence[str] = ()
    holds_gil: bool = False
    curve: Curve | None = None
    offsets: Sequence[int] = ()
    source: str = ""
    reading: str = ""
    pairwise: bool = False
    law: "Callable[[Model], Law] | None" = None

    @property
    def parameters(self) -> list[Parameter]:
        plain = self.curve.parameters if self.curve else map(Parameter, self.names)
        return [
            Parameter(f"offset({p.name})", True, p.start, p.lower, p.reach)
            if at in self.offsets
            else p
            for at, p in enumerate(plain)
        ]


@dataclass(frozen=True, eq=False)
class Constraint:
    """A restriction of the sample space. Its declaration refuses a network that breaks it.

    Attributes:
        free: The dyads that may change. The others keep their observed values.
        veto: Rejects moves that would break the constraint.
        keeps: Names for whatever takes a proposal of its own: what moves must preserve, or a
            veto that can forbid removing a tie. A proposal must know each of them.
        impute: If the network meets the constraint only with some missing dyads tied, chooses
            those among the missing dyads that are free.
        source: The text that it was built from.
    """

    free: DyadSet | None = None
    veto: KernelFactory | None = None
    keeps: Sequence[str] = ()
    impute: Callable[[Dyads], Dyads] | None = None
    source: str = ""

    @property
    def independent(self) -> bool:
        return self.veto is None and not self.keeps


@dataclass(frozen=True, eq=False)
class Distribution:
    """The log weight of a network, as a function of its statistics.

    Attributes:
        coef: The linear part, which is all there is to an ERGM. It may be infinite.
        kernel: Adds the rest.
        slope: The gradient of the whole near typical networks, if it is far from `coef`.
            It only guides the proposal.
        keep: Set if the kernel gives a law that is easier to sample than the one wanted. For rows
            of statistics it gives the chance of keeping each draw, which makes up the difference.
    """

    coef: Floats
    kernel: KernelFactory | None = None
    slope: Floats | None = None
    keep: Callable[[Floats], Floats] | None = None


class Law(Protocol):
    """A part of the log weight that is not linear in the statistics, and has no parameters."""

    def distribution(self, coef: Floats, share: float = 1.0) -> Distribution:
        """With these coefficients, and this share of the non-linear part."""

    def log_weight(self, stats: Floats) -> Floats:
        """The non-linear part, for statistics along the last axis."""


class Proposal(Protocol):
    """A way of drawing moves, with its present tuning."""

    def prepare(self, births: "BirthTable") -> KernelFactory:
        """Get ready to run, given the free dyads and where among them ties are likely."""

    def tuned(self, moves: Ints) -> "Proposal":
        """A better proposal, given the steps of each kind and how many were accepted."""


class Result(Protocol):
    """What any fitter returns."""

    @property
    def model(self) -> "Model": ...

    @property
    def coef(self) -> "pd.Series[float]": ...

    @property
    def converged(self) -> bool: ...

    def summary(self) -> object: ...

    def simulate(self, nsim: int = 1, **options: Any) -> Any: ...


@dataclass(frozen=True, eq=False)
class FitRequest:
    """What a fitter is given. Apart from the model, the fields are those of ``ergmx.ergm``."""

    model: "Model"
    runner: "Runner"
    seed: int
    offset_coef: Any = None
    target_stats: Any = None
    init: Any = None
    eval_loglik: bool = True
    control: Any = None


@dataclass(frozen=True)
class Declaration:
    """What a plugin registers under a name. `build`'s docstring is the help text.

    ============  ==============================================================
    Kind          ``build``
    ============  ==============================================================
    term          ``(network, arguments...) -> Term``, or a list of them
    constraint    ``(network, arguments...) -> Constraint``
    proposal      ``(model) -> Proposal``, or None if it cannot serve the model
    distribution  ``(model, coef, arguments...) -> Distribution``
    fitter        ``(FitRequest) -> Result``
    result        ``(fields...) -> Result``, from what was saved under its name
    ============  ==============================================================

    Attributes:
        family: Links the variants of a term for different kinds of network.
        priority: Of the proposals that can serve a model, the highest is used.
        plugin: Filled in by the registry, like `rivals`: other plugins that claim the name.
    """

    name: str
    build: Callable[..., Any]
    kinds: Sequence[Kind] = ALL_KINDS
    aliases: Sequence[str] = ()
    family: str = ""
    priority: int = 0
    plugin: str = field(default="", compare=False)
    rivals: Sequence[str] = field(default=(), compare=False)

    def uncontested(self) -> Self:
        """Itself, unless another plugin claims the same name."""
        if self.rivals:
            raise PluginError(
                f"The plugins {' and '.join(sorted([self.plugin, *self.rivals]))} both declare "
                f"'{self.name}'. Uninstall one, or pass a registry without it."
            )
        return self
