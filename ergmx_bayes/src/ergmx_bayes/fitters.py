"""The Bayesian fitters: one for each method, and one that chooses."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import cached_property

import numpy as np

from ergmx_bayes import pooled
from ergmx_bayes.camp import Camp, independent_mode, make_camp, pseudo_mode, rough_regression
from ergmx_bayes.convergence import disagreement, is_enough
from ergmx_bayes.exact import Regression, exact_likelihood
from ergmx_bayes.exchange import exchange
from ergmx_bayes.explorer import Explorer, Student
from ergmx_bayes.inference import Answer, Inference, Unsuitable
from ergmx_bayes.learning import Learner, learn
from ergmx_bayes.posterior import Posterior
from ergmx_bayes.surrogate import Surrogate, thinned
from ergmx_core.errors import DegeneracyError, EstimationError
from ergmx_core.interfaces import FitRequest
from ergmx_data.outline import Outline
from ergmx_mle.advice import ways_out
from ergmx_mle.newton import block, inverse
from ergmx_mle.starting import fit_baseline, fix_dependent_bounds

_LENGTH, _MAX_LENGTH = 1000, 16_000
_WANTED_SIZE = 1500
_MAX_DESIGN_ROWS = 2_000_000


class _Methods:
    """The methods share one camp, which is made when the first of them needs it."""

    def __init__(self, inference: Inference) -> None:
        self.inference = inference

    @cached_property
    def camp(self) -> Camp:
        camp = make_camp(self.inference)
        if camp.is_metastable():
            raise DegeneracyError(
                "The model is degenerate: it matches the data only in a metastable state, which "
                "networks quite unlike them outweigh.\n"
                + ways_out(self.inference.model, camp.theta, None)
            )
        return camp

    def exact(self) -> Answer:
        inference, likelihood = self.inference, exact_likelihood(self.inference)
        mode = pseudo_mode(inference, rough_regression(inference, independent_mode(inference)))
        guess = Student.around(
            mode.theta[inference.free], inverse(block(mode.information, inference.free))
        )
        explorer = Explorer(inference.prior, guess, inference.rng, inference.problem.runner)
        explorer.aim(likelihood)
        return self._explored("exact", explorer)

    def pooled(self) -> Answer:
        self._refuse_curves()
        if self.inference.size > pooled.MAX_PARAMETERS:
            raise Unsuitable(f"it serves up to {pooled.MAX_PARAMETERS} parameters")
        return self._learned(pooled.Pooled(self.inference.size, len(self.camp.times)))

    def surrogate(self) -> Answer:
        self._refuse_curves()
        inference = self.inference
        rough = rough_regression(inference, self.camp.baseline)
        mode = pseudo_mode(inference, rough).theta
        regression = Regression.of(rough.design(mode), inference, _MAX_DESIGN_ROWS)
        point = mode[inference.free]
        return self._learned(
            Surrogate(thinned(regression, point, inference.rng), point, self.camp.guess)
        )

    def exchange(self) -> Answer:
        return exchange(self.camp)

    def _refuse_curves(self) -> None:
        if self.inference.model.curved:
            raise Unsuitable("the model is curved")

    def _learned(self, learner: Learner) -> Answer:
        try:
            explorer, variance = learn(learner, self.camp)
        except Unsuitable as reason:
            raise _FailedCheck(str(reason)) from None
        answer, (loglik, error) = self._explored(learner.name, explorer), self.camp.loglik
        return replace(
            answer,
            approximation_variance=variance,
            log_evidence=math.nan if math.isnan(loglik) else answer.log_evidence,
            log_evidence_se=math.hypot(answer.log_evidence_se, error),
            mixing_time=self.camp.times[0],
        )

    def _explored(self, method: str, explorer: Explorer) -> Answer:
        self.inference.problem.runner.begin("Drawing from the posterior")
        draws = explorer.draw(_LENGTH)
        while not is_enough(draws, _WANTED_SIZE) and draws.shape[1] < _MAX_LENGTH:
            draws = np.concatenate([draws, explorer.draw(draws.shape[1])], axis=1)
        answer = Answer(method, draws, explorer.acceptance)
        if not self.inference.problem.eval_loglik:
            return answer
        evidence, error = explorer.log_integral(draws)
        return replace(answer, log_evidence=evidence, log_evidence_se=error)


class _FailedCheck(Unsuitable):
    """The method was tried, as opposed to ruled out beforehand."""


def fitter(*names: str) -> Callable[[FitRequest], Posterior]:
    """The fitter that uses the first of these methods that serves."""

    def fit(request: FitRequest) -> Posterior:
        methods, failures = _Methods(Inference.of(request)), []
        for name in names:
            try:
                answer = getattr(methods, name)()
            except Unsuitable as reason:
                if name == names[-1]:
                    raise EstimationError(
                        f'The {name} method cannot serve here: {reason}. Use method="auto".'
                    ) from None
                if isinstance(reason, _FailedCheck):
                    failures.append(f"The {name} likelihood was tried and rejected: {reason}.")
            else:
                break
        return _posterior(methods.inference, replace(answer, notes=(*failures, *answer.notes)))

    fit.__doc__ = f"The posterior, by the first of these methods that serves: {', '.join(names)}."
    return fit


METHODS = ("exact", "pooled", "surrogate", "exchange")
FITTERS = {"auto": fitter(*METHODS)} | {name: fitter(name) for name in METHODS}


def _posterior(inference: Inference, answer: Answer) -> Posterior:
    problem = inference.problem
    names = [parameter.name for parameter in inference.model.parameters if not parameter.offset]
    return Posterior(
        outline=Outline.of(inference.model),
        method=answer.method,
        seed=problem.seed,
        settings=answer.settings,
        problem=disagreement(answer.draws, names),
        notes=(*answer.notes, *_mostly_prior(inference)),
        alerts=answer.alerts,
        samples=answer.draws,
        offset_values=problem.estimate.theta[~inference.free],
        prior=inference.prior.description,
        acceptance_rate=answer.acceptance,
        approximation_variance=np.zeros(len(names)) + answer.approximation_variance,
        log_evidence=answer.log_evidence,
        log_evidence_se=answer.log_evidence_se,
        evidence_is_relative=not inference.model.has_free_toggles,
        mixing_time=answer.mixing_time,
    )


def _mostly_prior(inference: Inference) -> list[str]:
    problem = inference.problem
    estimate = fit_baseline(problem.model, problem.estimate, None, problem.runner).estimate
    fix_dependent_bounds(problem.model, estimate, None)
    if not estimate.shown:
        return []
    return [
        f"{estimate.names(sorted(estimate.shown))}: the data give no finite estimate, so the "
        "posterior is mostly prior. Its mean and spread change with the prior's."
    ]
