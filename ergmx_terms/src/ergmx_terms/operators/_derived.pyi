from collections.abc import Callable

from ergmx_core.arrays import Floats, Ints
from ergmx_core.counting import SubModel

class Filtered:
    def __init__(
        self,
        make_inner: Callable[[], SubModel],
        make_test: Callable[[], SubModel],
        threshold: float,
        passes: tuple[bool, bool, bool],
    ) -> None: ...
    def capsule(self) -> object: ...

class Remapped:
    def __init__(
        self, make_inner: Callable[[], SubModel], row: Ints, column: Ints, rule: str
    ) -> None: ...
    def capsule(self) -> object: ...

class Projected:
    def __init__(
        self, make_inner: Callable[[], SubModel], index: Ints, steps: Floats | None
    ) -> None: ...
    def capsule(self) -> object: ...
