"""Sending a term's function to other processes, even one from a notebook or a closure."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any


@dataclass(frozen=True, eq=False)
class Portable:
    function: Callable[..., None]

    @cached_property
    def _packed(self) -> bytes:
        import cloudpickle

        return cloudpickle.dumps(self.function)

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpack, (self._packed,)


@lru_cache(maxsize=256)
def _unpack(packed: bytes) -> Portable:
    """A worker gets the same function for every job, and so compiles it once."""
    return Portable(pickle.loads(packed))
