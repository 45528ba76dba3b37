"""Sums of a function of shared partners: over ties (esp), all pairs (dsp) or non-ties (nsp).

In a directed network, `type` says what makes k a partner of the ordered pair (i, j).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from ergmx_core.arrays import Floats, Ints
from ergmx_core.errors import FormulaError, suggestion
from ergmx_core.formula.arguments import Attribute, Counts, Flag, Levels, Number, Text
from ergmx_core.formula.values import label_of
from ergmx_core.interfaces import CLOSURE, RECIPROCITY, ShortRange, Term
from ergmx_core.network import Network
from ergmx_terms._partners import PartnerTable
from ergmx_terms.declare import (
    ALL_DEGREES,
    BIPARTITE,
    BOTH,
    DIRECTED,
    IN,
    OUT,
    Catalog,
    groups,
    members,
    suffix,
)
from ergmx_terms.geometric import Weights, curved_term, fixed_term, histogram
from ergmx_terms.operators.derived import symmetrized, undirected
from ergmx_terms.operators.wrapping import Renaming

TERMS = Catalog()

# How i and j are each tied to a partner.
_LEGS = {
    "OTP": (OUT, IN),  # i -> k -> j
    "ITP": (IN, OUT),  # j -> k -> i
    "OSP": (OUT, OUT),  # i -> k <- j
    "ISP": (IN, IN),  # i <- k -> j
    "RTP": (BOTH, BOTH),  # i <-> k <-> j
}
# The weights of the sum over ties and of the sum over all pairs.
_SUMS = {"esp": (1, 0), "dsp": (0, 1), "nsp": (-1, 1)}
_RANGES = {"esp": "ties", "dsp": "pairs", "nsp": "pairs without a tie"}


@dataclass(frozen=True, eq=False)
class _Sum:
    net: Network
    over: str
    type: str = "OTP"
    group: Ints | None = None

    def __post_init__(self) -> None:
        if self.type not in _LEGS:
            raise FormulaError(f"there is no type '{self.type}'. {suggestion(self.type, _LEGS)}")

    @property
    def tag(self) -> str:
        return f".{self.type}" if self.net.directed else ""

    def tabulate(self, names: Sequence[str], values: Floats) -> Term:
        """The sum of `values[partners]`, whose last row serves all higher counts."""
        on_ties, on_pairs = _SUMS[self.over]
        n = self.net.n if self.group is None else int((self.group >= 0).sum())
        n_pairs = n * (n - 1) // (1 if self.net.directed else 2)
        kernel = partial(PartnerTable, values, *_LEGS[self.type], on_ties, on_pairs, self.group)
        return Term(
            names,
            ShortRange(kernel, 3 if on_pairs else 2, self.group, ALL_DEGREES if on_pairs else ()),
            empty=on_pairs * n_pairs * values[0],
            minimum=n_pairs * np.minimum(values.min(axis=0), 0),
            maximum=n_pairs * np.maximum(values.max(axis=0), 0),
            increasing=on_ties >= 0 and bool((np.diff(values, axis=0, prepend=0) >= 0).all()),
            hints=[CLOSURE] * bool(on_ties) + [RECIPROCITY] * (self.type == "RTP"),
        )

    def weighted(
        self, stem: str, largest: int, decay: float | None, fixed: bool, cutoff: float
    ) -> Term:
        weights, name = Weights(max(largest, 1)), stem + self.tag
        if fixed:
            return fixed_term(self.tabulate, weights, f"gw{name}.fixed.{label_of(decay)}", decay)
        return curved_term(self.net, self.tabulate, weights, (f"gw{name}", name), decay, cutoff)


def _declare_sums(over: str) -> None:
    def counts(net: Network, d: Counts, type: Text = "OTP") -> Term:
        total = _Sum(net, over, type.upper())
        return total.tabulate([f"{over}{total.tag}{k}" for k in d], histogram(d, net.n))

    def weighted(
        net: Network,
        decay: Number | None = None,
        fixed: Flag = False,
        cutoff: Number = 30,
        type: Text = "OTP",
    ) -> Term:
        return _Sum(net, over, type.upper()).weighted(over, net.n - 2, decay, fixed, cutoff)

    counts.__doc__ = f"The number of {_RANGES[over]} with exactly `d` shared partners."
    weighted.__doc__ = (
        f"The sum over {_RANGES[over]} of exp(decay) * (1 - (1 - exp(-decay)) ^ shared partners)."
        "\n\nUnless `fixed`, the decay is estimated. See Hunter (2007)."
    )
    TERMS(name=over, aliases=[f"d{over}"])(counts)
    TERMS(name=f"gw{over}", aliases=[f"dgw{over}"], family=over)(weighted)


def _declare_within_mode(mode: int) -> None:
    def counts(net: Network, d: Counts) -> Term:
        total = _Sum(net, "dsp", group=members(net, mode))
        return total.tabulate([f"b{mode}dsp{k}" for k in d], histogram(d, net.n))

    def weighted(
        net: Network, decay: Number | None = None, fixed: Flag = False, cutoff: Number = 30
    ) -> Term:
        total = _Sum(net, "dsp", group=members(net, mode))
        return total.weighted(f"b{mode}dsp", int(net.mode(3 - mode).sum()), decay, fixed, cutoff)

    weighted.__doc__ = f"`gwdsp` over the pairs of vertices of mode {mode}."
    counts.__doc__ = f"`dsp` over the pairs of vertices of mode {mode}."
    TERMS(BIPARTITE, name=f"b{mode}dsp")(counts)
    TERMS(BIPARTITE, name=f"gwb{mode}dsp", family="dsp")(weighted)


def _declare_supported_ties(name: str, type: str, path: str) -> None:
    def supported(
        net: Network,
        attr: Attribute | None = None,
        diff: Flag = False,
        levels: Levels | None = None,
    ) -> Term:
        if diff:
            raise FormulaError("diff=TRUE is not available. Use a term for each level in levels.")
        within = groups(attr, levels)
        total = _Sum(net, "esp", type, within.codes if within else None)
        return total.tabulate([name + suffix(within)], np.array([[0.0], [1.0]]))

    supported.__doc__ = (
        f"The number of ties i -> j with a path {path}. With `attr`, all three vertices must match."
    )
    TERMS(name=name)(supported)


@TERMS(DIRECTED)
def simmelianties(net: Network) -> Term:
    """The number of ties that lie in a triad with all six ties."""
    pairs = _Sum(undirected(net), "esp").tabulate(["simmelianties"], np.array([[0.0], [2.0]]))
    return symmetrized(net, pairs, "strong", Renaming())


for _over in _SUMS:
    _declare_sums(_over)
_declare_within_mode(1)
_declare_within_mode(2)
_declare_supported_ties("transitiveties", "OTP", "i -> k -> j")
_declare_supported_ties("cyclicalties", "ITP", "j -> k -> i")
