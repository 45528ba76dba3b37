from collections.abc import Callable, Sequence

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

class Logarithm:
    def __init__(
        self, make_inner: Callable[[], SubModel], log0: float, names: Sequence[str]
    ) -> None: ...
    def capsule(self) -> object: ...
