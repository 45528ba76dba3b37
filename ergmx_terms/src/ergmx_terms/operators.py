"""Operators, which take other terms as their arguments."""

from dataclasses import replace

from ergmx_core.formula.arguments import Levels
from ergmx_core.formula.build import Terms
from ergmx_core.interfaces import Term
from ergmx_core.network import Network
from ergmx_terms.declare import Catalog

TERMS = Catalog()


@TERMS()
def offset(net: Network, term: Terms, which: Levels | None = None) -> list[Term]:
    """The term with its coefficients, or those chosen by `which`, given in ``offset_coef``."""
    names = [parameter.name for part in term for parameter in part.parameters]
    chosen = set(names if which is None else which.choose(names))
    return [
        replace(
            part,
            offsets=[at for at, p in enumerate(part.parameters) if p.offset or p.name in chosen],
        )
        for part in term
    ]
