from ergmx_core.arrays import Floats, Ints

class DegreeTable:
    def __init__(
        self, steps: Floats, side: int, block: Ints, group: Ints | None = None
    ) -> None: ...
    def capsule(self) -> object: ...

class DirectedTwoPaths:
    def capsule(self) -> object: ...
