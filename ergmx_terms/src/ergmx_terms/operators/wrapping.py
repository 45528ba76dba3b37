"""What operators share: renaming a term, and carrying its curve through a change of kernel."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from ergmx_core.arrays import Floats
from ergmx_core.errors import FormulaError
from ergmx_core.interfaces import Curve, Parameter, Term


@dataclass(frozen=True)
class Renaming:
    """Picklable, unlike a closure."""

    prefix: str = ""
    suffix: str = ""
    table: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, name: str) -> str:
        return self.table.get(name, self.prefix + name + self.suffix)


def wrapped(term: Term, rename: Renaming, change: Callable[[Term], Term] | None = None) -> Term:
    """The term renamed and changed. If it is curved, so is each term that it is sampled through."""
    curve = _WrappedCurve(term.curve, rename, change) if term.curve else None
    return replace(
        change(term) if change else term, names=list(map(rename, term.names)), curve=curve
    )


@dataclass(frozen=True, eq=False)
class _WrappedCurve:
    curve: Curve
    rename: Renaming
    change: Callable[[Term], Term] | None

    @property
    def parameters(self) -> Sequence[Parameter]:
        return [replace(p, name=self.rename(p.name)) for p in self.curve.parameters]

    def eta(self, theta: Floats) -> Floats:
        return self.curve.eta(theta)

    def jacobian(self, theta: Floats) -> Floats:
        return self.curve.jacobian(theta)

    def near(self, theta: Floats) -> Term:
        return wrapped(self.curve.near(theta), self.rename, self.change)


def plain_names(terms: Sequence[Term]) -> list[str]:
    """The statistics' names, for an operator that has no use for the terms' own parameters."""
    if any(term.curve or term.offsets for term in terms):
        raise FormulaError("the terms inside must have fixed decays and no offsets.")
    return [name for term in terms for name in term.names]
