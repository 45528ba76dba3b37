from ergmx_core.additions import BirthTable
from ergmx_core.arrays import Floats, Mask

MOVES: tuple[str, ...]

class RewiringKernel:
    def __init__(
        self,
        table: BirthTable,
        additions: tuple[float, float, float],
        cumulative: Floats,
        second_mode: Mask | None,
        keep_distribution: tuple[bool, bool],
        keep_count: bool,
    ) -> None: ...
    def capsule(self) -> object: ...
