from ergmx_core.arrays import Floats, Ints

class MatchingPaths:
    def __init__(
        self, group: Ints, end_slot: Ints, middle_slot: Ints, steps: Floats, by_pair: bool
    ) -> None: ...
    def capsule(self) -> object: ...
