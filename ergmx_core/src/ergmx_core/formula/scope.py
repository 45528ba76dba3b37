"""What the parts of a formula can see while they are being built."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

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
