from ergmx_core.arrays import Floats, Ints

class PartnerTable:
    def __init__(
        self,
        values: Floats,
        first: int,
        second: int,
        on_ties: float,
        on_pairs: float,
        group: Ints | None = None,
    ) -> None: ...
    def capsule(self) -> object: ...
