"""Models side by side, for a paper."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import NormalDist
from typing import TYPE_CHECKING, Any

import pandas as pd

from ergmx_core.checks import whole_number
from ergmx_core.errors import ArgumentError, ArgumentTypeError, FileError, suggestion
from ergmx_diagnostics import formats
from ergmx_diagnostics.display import distinct_names, number, stars
from ergmx_diagnostics.fitted import FittedModel

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ergmx_data.archive import FilePath

_COLUMNS = ["estimate", "stderr", "p_value", "lower", "upper"]
_LEGEND = "*** p < 0.001; ** p < 0.01; * p < 0.05. Standard errors are in parentheses."


@dataclass(frozen=True, eq=False)
class Column:
    """One model's part of a table.

    Attributes:
        coefficients: A row per parameter, with ``estimate``, and where there are any ``stderr``,
            ``p_value``, and the 95% limits ``lower`` and ``upper``.
        measures: Figures for the foot of the table, by label.
        caveats: What a reader of the table must know.
    """

    coefficients: pd.DataFrame
    method: str
    converged: bool
    measures: Mapping[str, float | str] = field(default_factory=dict)
    caveats: Sequence[str] = ()


def by_name(fits: Sequence[Any], names: Sequence[str] | None) -> dict[str, Any]:
    """Fits that were given one by one, as a list, or as a dict."""
    if len(fits) == 1 and isinstance(fits[0], Mapping):
        fits, names = list(fits[0].values()), names or list(fits[0])
    elif len(fits) == 1 and isinstance(fits[0], list | tuple):
        fits = fits[0]
    names = [f"Model {at + 1}" for at in range(len(fits))] if names is None else names
    if (
        not fits
        or isinstance(names, str)
        or not len(set(map(str, names))) == len(names) == len(fits)
    ):
        raise ArgumentError("Give one or more fits, and in names a different name for each.")
    for name, fit in zip(names, fits, strict=True):
        if not hasattr(fit, "coef"):
            raise ArgumentTypeError(f"{name} must be a fitted model, not {type(fit).__name__}.")
    return dict(zip(map(str, names), fits, strict=True))


def table(
    *fits: Any,
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    digits: int = 2,
) -> "Table":
    """Models side by side. Every format shows each one's method, and whether it converged.

    Args:
        fits: One by one, as a list, or as a dict by name.
        labels: What to print in place of some parameters' names.
    """
    columns = {name: _column(fit) for name, fit in by_name(fits, names).items()}
    known = {name for column in columns.values() for name in column.coefficients.index}
    for name in set(labels or {}) - known:
        raise ArgumentError(f"labels names '{name}', which no model has. {suggestion(name, known)}")
    return Table(columns, dict(labels or {}), whole_number("digits", digits, 1, 15))


def _column(fit: Any) -> Column:
    if isinstance(fit, FittedModel):
        return fit.column()
    coefficients = pd.DataFrame({"estimate": fit.coef, "stderr": getattr(fit, "stderr", math.nan)})
    margin = NormalDist().inv_cdf(0.975) * coefficients["stderr"]
    coefficients = coefficients.assign(lower=fit.coef - margin, upper=fit.coef + margin)
    return Column(coefficients, getattr(fit, "method", type(fit).__name__), fit.converged)


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Each ``to_`` method returns text, and also writes it if given a path."""

    columns: dict[str, Column]
    labels: dict[str, str]
    digits: int

    def to_frame(self) -> pd.DataFrame:
        """The numbers, with a row per parameter and columns by model and quantity."""
        parts = {}
        for name, column in self.columns.items():
            rows = distinct_names(column.coefficients.index)
            parts[name] = column.coefficients.reindex(columns=_COLUMNS).set_axis(rows)
            parts[name]["in_model"] = True
        frame = pd.concat(parts, axis=1, sort=False).rename(self.labels)
        for name, column in self.columns.items():
            frame[name, "in_model"] = frame[name, "in_model"].notna()
            frame[name, "method"], frame[name, "converged"] = column.method, column.converged
        return frame[list(self.columns)]

    def _foot(self) -> dict[str, list[float | str]]:
        columns = self.columns.values()
        fullest_first = sorted(columns, key=lambda column: -len(column.measures))
        labels = dict.fromkeys(label for column in fullest_first for label in column.measures)
        foot: dict[str, list[float | str]] = {
            "Method": [column.method for column in columns],
            "Converged": ["yes" if column.converged else "NOT CONVERGED" for column in columns],
        }
        return foot | {x: [column.measures.get(x, "") for column in columns] for x in labels}

    def _notes(self) -> list[str]:
        return [
            f"{name}: {note}" for name, column in self.columns.items() for note in column.caveats
        ]

    def _layout(self) -> formats.Layout:
        frame, body = self.to_frame(), []
        for label, row in frame.iterrows():
            cells = [self._cells(row[name]) for name in self.columns]
            body.append((str(label), [upper for upper, _ in cells]))
            body.append(("", [lower for _, lower in cells]))
        foot = [
            (
                label,
                [
                    formats.Cell(x) if isinstance(x, str) else formats.Cell(f"{x:.2f}", True)
                    for x in cells
                ],
            )
            for label, cells in self._foot().items()
        ]
        return formats.Layout(list(self.columns), body, foot, [_LEGEND, *self._notes()])

    def _cells(self, row: "pd.Series[Any]") -> tuple[formats.Cell, formats.Cell]:
        if not row["in_model"]:
            return formats.Cell(""), formats.Cell("")
        estimate, stderr = row["estimate"], row["stderr"]
        marks = stars(row["p_value"]) * bool(row["converged"])
        error = f"({number(stderr, estimate * (stderr >= 0.5 * 10**-self.digits), self.digits)})"
        return (
            formats.Cell(number(estimate, stderr, self.digits), True, marks),
            formats.Cell(error if stderr > 0 else "", True),
        )

    def __repr__(self) -> str:
        return formats.text(self._layout())

    def _repr_html_(self) -> str:
        return self.to_html()

    def to_latex(self, path: "FilePath | None" = None) -> str:
        """A ``tabular`` with its notes, which needs no package."""
        return _written(formats.latex(self._layout()), path)

    def to_html(self, path: "FilePath | None" = None) -> str:
        """A table that pastes into a word processor."""
        return _written(formats.html(self._layout()), path)

    def to_markdown(self, path: "FilePath | None" = None) -> str:
        return _written(formats.markdown(self._layout()), path)

    def to_csv(self, path: "FilePath | None" = None) -> str:
        """Unrounded numbers, with columns for each model's estimate, error and p-value."""
        frame, parts = self.to_frame(), _COLUMNS[:3]
        keys = [(name, part) for name in self.columns for part in parts]
        rows: list[list[Any]] = [["parameter", *(f"{name} {part}" for name, part in keys)]]
        for label, row in frame.iterrows():
            present = {name for name in self.columns if row[name, "in_model"]}
            rows.append(
                [
                    label,
                    *(
                        "NA" if key[0] in present and pd.isna(row[key]) else row[key]
                        for key in keys
                    ),
                ]
            )
        for label, cells in self._foot().items():
            rows.append([label, *(x for cell in cells for x in (cell, "", ""))])
        rows += [["Note", note, *[""] * (len(keys) - 1)] for note in self._notes()]
        return _written(formats.spreadsheet(rows), path, "utf-8-sig")

    def plot(self) -> "Figure":
        """The estimates with their 95% intervals."""
        from ergmx_diagnostics.plots.coefficients import plot_coefficients

        return plot_coefficients(self.to_frame())


def _written(text: str, path: "FilePath | None", encoding: str = "utf-8") -> str:
    if path is not None:
        try:
            Path(path).expanduser().write_text(text, encoding)
        except OSError as error:
            raise FileError(f"{path} cannot be written: {error.strerror}.") from error
    return text
