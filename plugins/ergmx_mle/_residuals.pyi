from ergmx_core.arrays import Floats
from ergmx_core.counting import SubModel
from ergmx_core.dyads import DyadSet

class NearResiduals:
    def __init__(
        self,
        space: DyadSet,
        cell_odds: Floats,
        cell_along: Floats,
        live: Floats,
        two_paths: bool,
        model: SubModel,
    ) -> None: ...
    def __call__(self) -> Floats: ...
