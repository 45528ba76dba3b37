"""Learning the size of each class by itself, where there are few enough of them.

A class starts at size 1, the least that it can be, so a chain is drawn to those that it has not
seen. The rounds' visits are pooled as in weighted histogram analysis (Kumar et al. 1992).
"""

from dataclasses import replace

import numpy as np

from ergmx_ccm.enumeration import ClassList
from ergmx_ccm.target import Target
from ergmx_ccm.weights import Weights, keys_of
from ergmx_core.arrays import Floats
from ergmx_core.chains import Chains

MAX_VERTICES = 8

_FIRST_DRAWS, _MAX_DRAWS, _ROUNDS = 1000, 50_000, 40
_EXPLORING_ROUNDS = 8
_VISITS_PER_CLASS = 1000
_NEW_MASS = 1e-3


def learn_each_class(target: Target, weights: Weights, chains: Chains) -> tuple[Weights, ClassList]:
    rows: Floats = np.empty((0, len(target.names)))
    log_size = visits = exposure = rows[:, 0]
    unseen, unseen_exposure, length = 0.0, 0.0, _FIRST_DRAWS
    for done in range(_ROUNDS):
        chains.runner.begin(f"Learning class sizes, round {done + 1}")
        chains.aim(chains.model, weights.distribution())
        drawn = chains.run(length, target.network.n_dyads).stats.reshape(-1, rows.shape[1])
        keys, first, inverse = np.unique(
            keys_of(np.vstack([rows, drawn])), return_index=True, return_inverse=True
        )
        old, counts = inverse[: len(rows)], np.bincount(inverse[len(rows) :], minlength=len(keys))
        rows = np.vstack([rows, drawn])[first]
        classes = ClassList.of(target, rows)
        log_size, visits, exposure = (
            _spread(values, old, len(keys), default)
            for values, default in ((log_size, unseen), (visits, 0), (exposure, unseen_exposure))
        )
        # While the sizes are far off, chains are not in equilibrium and old rounds only mislead.
        if done < _EXPLORING_ROUNDS:
            visits, exposure, unseen_exposure = 0 * visits, 0 * exposure, 0.0
        # A class is visited in proportion to its chance, times its size over the one assumed.
        sizes = (visits + 1) / (exposure * classes.chances + np.exp(-log_size))
        rate = len(drawn) / (classes.chances @ (sizes * np.exp(-log_size)))
        visits, exposure = visits + counts, exposure + rate * np.exp(-log_size)
        unseen_exposure += rate * np.exp(-unseen)
        log_size = np.log((visits + 1) / (exposure * classes.chances + np.exp(-log_size)))
        unseen = float(log_size.min()) - (done < _EXPLORING_ROUNDS)
        weights = replace(weights, keys=keys, class_weights=-log_size, unseen=-unseen)
        new_mass = 1 - classes.chances[old].sum()
        needed = _VISITS_PER_CLASS * np.sqrt(classes.chances).sum() ** 2
        if done >= _EXPLORING_ROUNDS + 2 and new_mass < _NEW_MASS and visits.sum() >= needed:
            break
        length = int(
            np.clip(needed / (100 if done < _EXPLORING_ROUNDS else 16), _FIRST_DRAWS, _MAX_DRAWS)
        )
    return weights, classes


def _spread(values: Floats, places: np.ndarray, size: int, default: float) -> Floats:
    result = np.full(size, float(default))
    result[places] = values
    return result
