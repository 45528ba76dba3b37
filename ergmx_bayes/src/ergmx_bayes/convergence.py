"""When chains of parameters may be believed."""

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.mixing import autocorrelation_time, is_varying
from ergmx_diagnostics.traces import Traces

_MAX_R_HAT = 1.05
_LEAST_SIZE = 100


def _worst(draws: Floats) -> tuple[Floats, Floats]:
    """Each parameter's R-hat over half chains, and the lesser size of its mean and its variance."""
    half = draws.shape[1] // 2
    halves = np.concatenate([draws[:, :half], draws[:, half : 2 * half]])
    r_hat = Traces(halves, [""] * draws.shape[2]).r_hat.to_numpy()
    spread = np.abs(draws - draws.mean(axis=(0, 1)))
    time = np.maximum(autocorrelation_time(draws), autocorrelation_time(spread))
    varies = is_varying(draws.reshape(-1, draws.shape[2]))
    return np.where(varies, r_hat, np.inf), draws.shape[0] * draws.shape[1] / time


def is_enough(draws: Floats, wanted_size: float) -> bool:
    r_hat, size = _worst(draws)
    return bool(r_hat.max() <= _MAX_R_HAT and size.min() >= wanted_size)


def disagreement(draws: Floats, names: list[str]) -> str:
    """Why the chains cannot be believed, if they cannot."""
    r_hat, size = _worst(draws)
    if r_hat.max() <= _MAX_R_HAT and size.min() >= _LEAST_SIZE:
        return ""
    at = r_hat.argmax() if r_hat.max() > _MAX_R_HAT else size.argmin()
    return (
        f"the chains disagree on {names[at]} (R-hat {r_hat[at]:.2f}, effective size "
        f"{size[at]:.0f}). Raise main_iters or leave it out, or narrow the prior"
    )
