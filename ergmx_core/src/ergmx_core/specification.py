"""What a model is built from, in a form that can be saved or built again on another network."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ergmx_core.network import Network
from ergmx_core.registry import Registry


@dataclass(frozen=True, eq=False)
class Specification:
    """
    Attributes:
        data: The objects that the formulas refer to by name.
        registry: None for the default one.
    """

    network: Network
    formula: str
    constraints: str = ""
    data: Mapping[str, Any] = field(default_factory=dict)
    registry: Registry | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """Code stays behind. A model that is built no longer needs it."""
        data = {name: value for name, value in self.data.items() if not callable(value)}
        return Specification, (self.network, self.formula, self.constraints, data)


class WatchedData(Mapping[str, Any]):
    """The user's objects, with a record of those that were looked at."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self._data = data
        self.used: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        self.used[name] = self._data[name]
        return self.used[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._data)

    def __len__(self) -> int:
        return len(self._data)
