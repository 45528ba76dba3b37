from ergmx_core._graph import Graph
from ergmx_core.arrays import Dyads, Floats, Mask
from ergmx_core.interfaces import Kernel

ABI_VERSION: int

class Tracker:
    graph: Graph
    def __init__(self, n: int, directed: bool, kernels: list[Kernel], sizes: list[int]) -> None: ...
    def toggle_all(self, dyads: Dyads) -> Floats: ...
    def changes(self, dyads: Dyads) -> tuple[Floats, Mask]: ...
