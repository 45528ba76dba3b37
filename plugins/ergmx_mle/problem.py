"""A request to fit, checked and turned into numbers."""

from dataclasses import asdict, dataclass, replace
from typing import Any, Self

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.checks import as_options, named_vector, one_of
from ergmx_core.errors import ArgumentError, DataError, FormulaError
from ergmx_core.interfaces import FitRequest
from ergmx_core.model import Model
from ergmx_core.runner import Runner
from ergmx_mle.centring import Centring
from ergmx_mle.control import Control
from ergmx_mle.estimate import Estimate
from ergmx_mle.fit import Fit
from ergmx_mle.offsets import check_infinite_offsets, read_offsets, read_targets


@dataclass(frozen=True, eq=False)
class Problem:
    """
    Attributes:
        estimate: With the offsets in place.
        target: Statistics to match instead of the network's. NaN for those of offsets.
        init: The name of a method, or parameters to start from.
        centring: Set if `model`, `target` and `init` are in terms of centred covariates.
    """

    model: Model
    estimate: Estimate
    target: Floats | None
    init: str | Floats | None
    control: Control
    eval_loglik: bool
    runner: Runner
    seed: int
    seeds: np.random.SeedSequence
    centring: Centring | None = None

    @classmethod
    def of(cls, request: FitRequest) -> Self:
        model, target = request.model, None
        estimate = Estimate.initial(model.parameters, read_offsets(model, request.offset_coef))
        if request.target_stats is not None:
            if model.curved:
                raise ArgumentError("target_stats cannot estimate a decay. Give it fixed=TRUE.")
            target = read_targets(model, request.target_stats)
            model = model.without_missing()
        else:
            check_infinite_offsets(model, estimate.theta)
        _check_model(model)
        return cls(
            model,
            estimate,
            target,
            _read_init(model, request.init),
            as_options(request.control, Control),
            request.eval_loglik,
            request.runner,
            request.seed,
            np.random.SeedSequence(request.seed),
        )

    def centred(self) -> Self:
        if (centring := Centring.of(self.model, self.target)) is None:
            return self
        init = centring.centred_theta(self.init) if isinstance(self.init, np.ndarray) else self.init
        return replace(
            self, model=centring.model, target=centring.target, init=init, centring=centring
        )

    def restore(self, fit: Fit) -> Fit:
        """Undo `centred`."""
        return fit if self.centring is None else self.centring.restore(fit)

    @property
    def settings(self) -> dict[str, Any]:
        return asdict(self.control) | {"init": self.init, "eval_loglik": self.eval_loglik}

    @property
    def has_loglik(self) -> bool:
        """Targets leave out the offsets' statistics, on which the likelihood also depends."""
        return self.target is None or bool(self.estimate.free.all())

    @property
    def nests_baseline(self) -> bool:
        """Whether the dependent terms can all be switched off, which an offset would prevent."""
        dependent = self.model.statistics_of([not term.independent for term in self.model.terms])
        return not self.model.eta(self.estimate.theta)[dependent].any()

    def stream(self) -> np.random.SeedSequence:
        return self.seeds.spawn(1)[0]


def _check_model(model: Model) -> None:
    if model.objections:
        raise FormulaError(model.objections[0])
    if not model.terms:
        raise FormulaError(f"The formula {model.formula} has no statistics to fit.")
    if not model.network.n_dyads:
        raise DataError(f"A network of {model.network.n} vertices has no pair that could be tied.")
    if not len(model.free_dyads.without(model.network.missing)):
        raise DataError("There is nothing to fit: every dyad is missing or fixed by a constraint.")


def _read_init(model: Model, init: Any) -> str | Floats | None:
    if init is None or isinstance(init, str):
        return init if init is None else one_of("init", init, ("MPLE", "CD"))
    if isinstance(init, Fit):
        # An earlier fit may be of a smaller or a larger model.
        known = dict(zip(init.outline.parameter_names, init.theta, strict=True))
        return np.array([known.get(p.name, p.start) for p in model.parameters])
    return named_vector("init", init, model.parameter_names)
