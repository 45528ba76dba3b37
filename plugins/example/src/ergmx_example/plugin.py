"""The entry point. Each hook imports its code only when it is called."""

from typing import Any

from ergmx_core.hookspecs import hookimpl
from ergmx_core.interfaces import Declaration

# That of the copied ergmx.h. With another version installed, this plugin is reported and set aside.
ERGMX_ABI_VERSION = 1


@hookimpl
def ergmx_terms() -> list[Any]:
    from ergmx_example.terms import pendantpairs, spread

    return [Declaration("pendantpairs", pendantpairs, kinds=["undirected", "bipartite"]), spread]


@hookimpl
def ergmx_constraints() -> list[Declaration]:
    from ergmx_example.symmetric import symmetric

    return [Declaration("symmetric", symmetric, kinds=["directed"])]


@hookimpl
def ergmx_proposals() -> list[Declaration]:
    from ergmx_example.symmetric import both_ways

    return [Declaration("both ways", both_ways, kinds=["directed"])]


@hookimpl
def ergmx_distributions() -> list[Declaration]:
    from ergmx_example.laplace import laplace

    return [Declaration("laplace", laplace)]


@hookimpl
def ergmx_fitters() -> list[Declaration]:
    from ergmx_example.approximation import approximate

    return [Declaration("SA", approximate)]
