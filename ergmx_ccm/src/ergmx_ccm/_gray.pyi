from ergmx_core.arrays import Dyads, Ints
from ergmx_core.counting import SubModel

def class_keys(submodel: SubModel, dyads: Dyads, multipliers: Ints) -> Ints | None: ...
