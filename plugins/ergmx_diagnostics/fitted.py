"""What every kind of fitted model can do, given a way to draw networks from it."""

from collections.abc import Mapping
from concurrent.futures import Executor
from dataclasses import dataclass, fields
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from ergmx_core.arrays import Floats
from ergmx_core.checks import Seed
from ergmx_core.model import Model
from ergmx_core.runner import ProgressOption, Runner
from ergmx_data.outline import Outline
from ergmx_diagnostics.display import Summarized, network_line

if TYPE_CHECKING:
    from ergmx_data.archive import FilePath
    from ergmx_diagnostics.goodness import Goodness
    from ergmx_diagnostics.tables import Column


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedModel(Summarized):
    """A base for results. A subclass's fields are saved under its `saved_as` name.

    Attributes:
        seed: The one given, or else the one drawn.
        settings: The options that the fitter ran with.
        target: The statistics that were fitted in place of the network's, if any.
        problem: Why the fit did not converge; empty if it did.
        notes: Explanations of anything unusual.
        alerts: More notes, which were also raised as warnings.
    """

    saved_as: ClassVar[str]

    outline: Outline
    method: str
    seed: int
    settings: Mapping[str, Any]
    target: Floats | None = None
    problem: str = ""
    notes: tuple[str, ...] = ()
    alerts: tuple[str, ...] = ()

    @property
    def model(self) -> Model:
        """The terms and constraints, built for the fitted network."""
        return self.outline.model

    @property
    def converged(self) -> bool:
        """Whether the numbers can be trusted. If not, `problem` says why."""
        return not self.problem

    @property
    def names(self) -> list[str]:
        """The parameters that it reports."""
        return self.outline.parameter_names

    def to_frame(self) -> pd.DataFrame:
        """A row for each parameter."""
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        """The summary's content as plain Python values."""
        return {
            "formula": self.outline.formula,
            "constraints": self.outline.constraints,
            "method": self.method,
            "converged": self.converged,
            "seed": self.seed,
            "coefficients": self.to_frame().reset_index(names="name").to_dict("records"),
            "notes": [*filter(None, [self.problem]), *self.alerts, *self.notes],
        }

    def draw(self, model: Model, nsim: int, runner: Runner, **options: Any) -> Any:
        """`ergmx_core.simulation.simulate_model`, with the parameters filled in."""
        raise NotImplementedError

    def column(self) -> "Column":
        """Its part of a table of models."""
        raise NotImplementedError

    def series(self, values: Floats, name: str) -> "pd.Series[float]":
        """A value for each parameter, marked if the fit did not converge."""
        name += "" if self.converged else " (NOT CONVERGED)"
        return pd.Series(values, index=self.names, name=name, copy=True)

    def frame(self, columns: Mapping[str, Any]) -> pd.DataFrame:
        """Likewise for several values."""
        frame = pd.DataFrame(dict(columns), index=self.names, copy=True)
        return frame if self.converged else frame.assign(converged=False)

    def heading(self) -> str:
        """The formula, the network and any constraints, as a summary begins."""
        outline = self.outline
        lines = [f"Formula: {outline.formula}", f"Network: {network_line(outline.network)}"]
        return "\n".join(
            lines + [f"Constraints: {outline.constraints}"] * bool(outline.constraints)
        )

    def simulate(
        self,
        nsim: int = 1,
        *,
        output: str = "network",
        network: Any = None,
        data: Mapping[str, Any] | None = None,
        burnin: int | None = None,
        interval: int | None = None,
        seed: Seed = None,
        n_jobs: int | None = None,
        executor: Executor | None = None,
        progress: ProgressOption = None,
    ) -> Any:
        """Draw from the fitted model, under its constraints. See `ergmx.simulate`.

        Args:
            network: Another population to simulate on. The fitted reference levels are kept.
            data: Its covariates, where the formula refers to some by name.
        """
        model = self.model
        if network is not None or data is not None:
            model = self.outline.model_on(model.network if network is None else network, data)
        with Runner(n_jobs, executor, progress) as runner:
            return self.draw(
                model, nsim, runner, output=output, burnin=burnin, interval=interval, seed=seed
            )

    def gof(self, stats: Any = None, **options: Any) -> "Goodness":
        """Compare the network with simulated ones. The arguments are those of `ergmx.gof`."""
        from ergmx_diagnostics.gof import gof

        return gof(self, stats=stats, **options)

    def save(self, path: "FilePath") -> None:
        """Write the result, with its network and covariates, for `ergmx.load_fit`."""
        from ergmx_data.archive import save_result

        saved = [f.name for f in fields(self) if f.metadata.get("saved", f.name != "outline")]
        save_result(path, self.saved_as, self.outline, {x: getattr(self, x) for x in saved})
