from scipy import sparse

from ergmx_core._tracker import Tracker
from ergmx_core.arrays import Floats, Ints
from ergmx_core.dyads import DyadSet
from ergmx_core.interfaces import Kernel

class Metropolis:
    n_recorded: int
    def __init__(
        self,
        tracker: Tracker,
        stats: Floats,
        generator: tuple[int, ...],
        *,
        space: DyadSet,
        n_fixed_ties: int,
        rows: sparse.csr_array,
        cell_weight: Floats,
        live_stat: Ints,
        live_coef: Floats,
        proposal: Kernel,
        constraints: list[Kernel],
        distribution: Kernel | None,
    ) -> None: ...
    def generator(self) -> tuple[int, ...]: ...
    def moves(self) -> Ints: ...
    def start_records(self, burnin: int, interval: int) -> None: ...
    def advance(self, max_steps: int, records: Floats, max_ties: int) -> int: ...
    def survey(self, records: Floats) -> None: ...
