"""The arguments of `read_network`, as its parts need them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Options:
    directed: bool | None
    bipartite: bool | str | None
    header: bool | None
    columns: Sequence[str] | None
    id_column: str | None
    weight: str | bool | None
    threshold: float | None
    empty: str | None
    na_values: Collection[str]
