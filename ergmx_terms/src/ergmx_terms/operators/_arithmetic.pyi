from collections.abc import Callable, Sequence

from ergmx_core.arrays import Floats
from ergmx_core.counting import SubModel

class Mapped:
    def __init__(
        self,
        make_inner: Callable[[], SubModel],
        function: str,
        table: Floats,
        names: Sequence[str],
        follows: bool,
    ) -> None: ...
    def capsule(self) -> object: ...
    def value(self, stats: Floats) -> Floats: ...
