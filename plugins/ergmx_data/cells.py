"""From a column of text to numbers, booleans or categories."""

import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pandas as pd

from ergmx_core.errors import listing
from ergmx_data.report import Report
from ergmx_data.sheets import Column, Sheet

# In a column of numbers these are gaps. In a column of text they are categories.
GAPS = frozenset(["", "na", "n/a", "#n/a", "nan", "null", "none", "."])

_BOOLEANS = {"true": True, "false": False}
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}([.,]\d{3})?", re.ASCII)
# Thousands that are marked by a space, or by one mark while the decimals have the other.
_PLAINLY_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}(?:(\s)\d{3}(?:\s\d{3})*(?:[.,]\d+)?|([.,])\d{3}(?:\2\d{3})*(?!\2)[.,]\d+)"
)
_CODE = re.compile(r"0\d+|\d{16,}")


def is_number(text: str) -> bool:
    return bool(_NUMBER.fullmatch(text))


def read_numbers(column: Column, delimiter: str, gaps: Collection[str] = ()) -> np.ndarray | None:
    """The value of each of the column's texts, with NaN for gaps. None unless all are numbers.

    A comma is a decimal mark, unless it could just as well group thousands. So is a point.
    """
    values, texts = {}, column.distinct
    grouping = {
        found[1] or found[2] for text in texts if (found := _PLAINLY_GROUPED.fullmatch(text))
    }
    for text in texts:
        plain = text.replace("\N{MINUS SIGN}", "-")
        for mark in grouping:
            plain = re.sub(rf"{re.escape(mark)}(?=\d{{3}}(?!\d))", "", plain)
        if text.casefold() in _BOOLEANS:
            values[text] = "1" if _BOOLEANS[text.casefold()] else "0"
        elif text in gaps or text.casefold() in GAPS:
            continue
        elif not is_number(plain):
            return None
        else:
            values[text] = plain
    marks = {mark for mark in ".," if any(mark in text for text in values.values())}
    usual = "," if delimiter == ";" else "."
    if (
        len(marks) > 1
        or marks & grouping
        or (marks - {usual} and all(map(_GROUPED.fullmatch, values.values())))
    ):
        return None
    numbers = {text: float(plain.replace(",", ".")) for text, plain in values.items()}
    return np.array([numbers.get(text, np.nan) for text in column.texts])


def read_attribute(sheet: Sheet, at: int, gaps: Collection[str], report: Report) -> list[Any]:
    """A column's values, with None for gaps."""
    column, name = sheet.columns[at], sheet.title(at)
    if sheet.frame is not None and not pd.api.types.is_string_dtype(
        sheet.frame.iloc[:, at].dropna().astype(object)
    ):
        given = sheet.frame.iloc[:, at].astype(object)
        return given.where(given.notna() & ~np.isin(column.cells, list(gaps)), None).tolist()
    texts = [text for text in column.distinct if text not in gaps]
    known = [text for text in texts if text.casefold() not in GAPS]
    numbers = read_numbers(column, sheet.delimiter, gaps) if known and sheet.frame is None else None
    values: list[Any]
    if numbers is None or any(map(_CODE.fullmatch, known)):
        values = [None if not text or text in gaps else text for text in column.texts]
        if sheet.frame is None:
            _doubt_text(f"In {sheet.name}, '{name}'", texts, known, report)
    else:
        kind = int if not (np.nan_to_num(numbers) % 1).any() else float
        kind = bool if all(text.casefold() in _BOOLEANS for text in known) else kind
        values = [None if np.isnan(number) else kind(number) for number in numbers]
    return np.array(values, object)[column.codes].tolist()


def _doubt_text(subject: str, texts: list[str], known: list[str], report: Report) -> None:
    words = [text for text in known if not is_number(text)]
    if known and len(words) <= len(known) / 3 and not any(map(_CODE.fullmatch, known)):
        reason = (
            f"because of {listing(map(repr, words))}"
            if words
            else "since its marks could be decimal or group thousands"
        )
        report.doubts.append(
            f"{subject} is read as text {reason}. Correct it, or name gaps in na_values=."
        )
    elif spelt := [text for text in texts if text not in known]:
        report.remarks.append(
            f"{subject} has the category {listing(spelt)}. If that is a gap, name it in na_values=."
        )
    folded = pd.Index(texts).str.casefold() if texts else pd.Index([])
    if folded.has_duplicates:
        twins = listing(
            sorted(np.array(texts)[folded.duplicated(keep=False)].tolist(), key=str.casefold)
        )
        report.doubts.append(f"{subject} has categories that differ only in case: {twins}.")
