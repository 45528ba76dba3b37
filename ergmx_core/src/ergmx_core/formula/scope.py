"""What the parts of a formula can see while they are being built."""

import itertools
from collections import ChainMap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, cast

from ergmx_core.formula.coding import Coding
from ergmx_core.network import Network

if TYPE_CHECKING:
    from ergmx_core.registry import Registry


@dataclass(frozen=True, eq=False)
class Scope:
    """
    Attributes:
        data: The formula's free names.
        objections: Reasons, collected on the way, why the formula can be counted and simulated
            but not fitted.
        built: Counts the terms built so far, since operators can repeat them.
    """

    network: Network
    registry: "Registry"
    data: Mapping[str, Any]
    objections: list[str] = field(default_factory=list)
    built: Iterator[int] = field(default_factory=itertools.count)
    coding: Coding = field(default_factory=Coding)

    def with_variables(self, variables: Mapping[str, Any]) -> Mapping[str, Any]:
        """The free names, of which these hide any that are spelt the same."""
        return ChainMap(dict(variables), cast(dict[str, Any], self.data))
