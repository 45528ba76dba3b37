"""The columns of a list of ties that say whether a row is a tie at all."""

import numpy as np

from ergmx_core.arrays import Floats
from ergmx_core.errors import listing
from ergmx_data.cells import is_number, read_numbers
from ergmx_data.options import Options
from ergmx_data.report import SHOWN, Report, some
from ergmx_data.sheets import Sheet

_NAMES = {"weight", "weights", "value", "strength", "count", "frequency", "tie", "edge", "w"}


def read_weights(
    sheet: Sheet, others: list[int], options: Options, report: Report
) -> Floats | None:
    """The weights among the `others` columns, with NaN for the rows that were not observed."""
    numbers = {}
    for at in others:
        column = sheet.columns[at]
        if (values := read_numbers(column, sheet.delimiter, options.na_values)) is not None:
            numbers[at] = values[column.codes]
    flags = [numbers.pop(at) for at in list(numbers) if sheet.title(at).casefold() == "na"]
    chosen = _choose(sheet, others, numbers, options, report)
    weight = None if chosen is None else numbers.get(chosen)
    if chosen is not None and weight is None:
        texts = sheet.columns[chosen].distinct
        if sheet.header or options.threshold is not None or any(map(is_number, texts)):
            report.problems.append(
                f"In {sheet.name}, the weights are not all plain numbers: "
                f"{listing(sorted(texts, key=is_number), 3)}. Correct them, or pass weight=False."
            )
    if chosen is None and options.threshold is not None:
        report.problems.append(
            f"threshold= needs weights. Name their column of {sheet.name} in weight=."
        )
    if flags:
        return np.where(flags[0] == 1, np.nan, 1 if weight is None else weight)
    if weight is not None and len(gaps := np.flatnonzero(np.isnan(weight))):
        report.doubts.append(
            f"In {sheet.name}, dyads without a weight count as not observed: "
            f"{some(map(sheet.place, gaps[:SHOWN]), gaps)}."
        )
    return weight


def _choose(
    sheet: Sheet, others: list[int], numbers: dict[int, Floats], options: Options, report: Report
) -> int | None:
    if options.weight is not None:
        return sheet.find(options.weight, "weight=") if isinstance(options.weight, str) else None
    for at in others:
        if sheet.title(at).casefold() in _NAMES or (not sheet.header and at == 2):
            return at
    candidates = [at for at in numbers if sheet.title(at) and not np.isnan(numbers[at]).all()]
    if len(candidates) == 1 and options.threshold is not None:
        return candidates[0]
    if candidates:
        could_deny = any((numbers[at] <= 0).any() for at in candidates)
        (report.problems if could_deny else report.doubts).append(
            f"{sheet.name} has numbers in {listing(map(sheet.title, candidates))}. Name a column "
            "of weights in weight=, or pass weight=False if every row is a tie."
        )
    return None
