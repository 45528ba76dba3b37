from scipy import sparse

from ergmx_core.arrays import Floats, Ints

class EndSum:
    def __init__(self, of_tail: Floats, of_head: Floats) -> None: ...
    def capsule(self) -> object: ...

class EndSlots:
    def __init__(
        self,
        of_tail: Ints,
        of_head: Ints,
        *,
        match: bool = False,
        mutual: bool = False,
        pooled: bool = False,
    ) -> None: ...
    def capsule(self) -> object: ...

class MixingTable:
    def __init__(self, row: Ints, column: Ints, slots: Ints, both_ways: bool) -> None: ...
    def capsule(self) -> object: ...

class Difference:
    def __init__(
        self,
        x: Floats,
        sign: Floats,
        power: float,
        positive: float,
        negative: float,
        at_zero: float = 0,
        cutoff: float = -1,
    ) -> None: ...
    def capsule(self) -> object: ...

class PairMatrix:
    def __init__(self, matrix: sparse.csr_array, by_state: bool = False) -> None: ...
    def capsule(self) -> object: ...
