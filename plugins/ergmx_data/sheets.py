"""Text files, workbooks and DataFrames as one kind of grid of trimmed text."""

import csv
import io
import unicodedata
import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import charset_normalizer
import numpy as np
import pandas as pd

from ergmx_core.arrays import Ints, Mask
from ergmx_core.errors import DataError, import_extra, listing, suggestion

WORKBOOKS = (".xlsx", ".xlsm")
MAX_COLUMNS = 20_000

_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_SAMPLE_LINES, _SAMPLE_SIZE = 200, 20_000


@dataclass(frozen=True, eq=False)
class Column:
    """Cells as numbers among their distinct texts, so that text is handled once for each."""

    codes: Ints
    texts: "pd.Index[str]"

    @staticmethod
    def of(cells: "pd.Series[Any]", padded: list[str]) -> "Column":
        """`padded` collects the texts that had spaces around them."""
        if cells.dtype == object and pd.api.types.infer_dtype(cells, skipna=False) != "string":
            cells = cells.map(as_text)
        codes, values = pd.factorize(cells, use_na_sentinel=cells.dtype == object)  # it has no NA
        raw = values.tolist() if cells.dtype == object else list(map(as_text, values.tolist()))
        tidy = list(map(str.strip, raw))
        tidy = tidy if "".join(tidy).isascii() else list(map(_tidy, tidy))
        if tidy == raw and (cells.dtype == object or len(set(raw)) == len(raw)):
            return Column(codes, pd.Index(raw, dtype="object"))
        padded += [text for text in raw if text.strip() not in (text, "")]
        merged, texts = pd.factorize(np.array(tidy, object))
        return Column(merged[codes], pd.Index(texts, dtype="object"))

    def __getitem__(self, rows: Any) -> "Column":
        return Column(self.codes[rows], self.texts)

    @property
    def cells(self) -> np.ndarray:
        return self.texts.to_numpy()[self.codes]

    def equals(self, text: str) -> Mask:
        return (self.texts.to_numpy() == text)[self.codes]

    @cached_property
    def filled(self) -> Mask:
        return ~self.equals("")

    @cached_property
    def used_codes(self) -> Ints:
        """Those of the texts in use, but for the empty one."""
        return np.flatnonzero(np.bincount(self.codes, self.filled, len(self.texts)))

    @cached_property
    def distinct(self) -> "pd.Index[str]":
        return self.texts[self.used_codes]


def _tidy(text: str) -> str:
    """An accent can be written in two ways, which look the same."""
    return unicodedata.normalize("NFC", text.strip())


def as_text(value: Any) -> str:
    """A spreadsheet holds the id 7 as 7.0."""
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if pd.isna(value) is True else str(value)


@dataclass(frozen=True, eq=False)
class Sheet:
    """
    Attributes:
        lines: Each row's number in the file, from 1.
        header: The columns' names, once they are known.
        frame: The DataFrame that it came from, whose types are then kept.
    """

    name: str
    columns: Sequence[Column]
    lines: Ints
    header: Sequence[str] | None = None
    delimiter: str = ""
    padded: list[str] = field(default_factory=list)
    frame: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.lines)

    def row(self, at: int) -> list[str]:
        return [column.texts[column.codes[at]] for column in self.columns]

    def title(self, column: int) -> str:
        return self.header[column] if self.header else ""

    def rows(self, chosen: Any) -> "Sheet":
        frame = None if self.frame is None else self.frame.iloc[chosen]
        return replace(
            self, columns=[x[chosen] for x in self.columns], lines=self.lines[chosen], frame=frame
        )

    def without_blanks(self) -> "Sheet":
        """Without empty rows, and without columns that have neither a name nor a value."""
        filled = [column.filled for column in self.columns]
        kept = [at for at, x in enumerate(filled) if x.any() or (self.header and self.header[at])]
        sheet = replace(
            self,
            columns=[self.columns[at] for at in kept],
            header=self.header and [self.header[at] for at in kept],
            frame=None if self.frame is None else self.frame.iloc[:, kept],
        )
        used = np.any(filled, axis=0) if filled else np.zeros(len(self), bool)
        return sheet if used.all() else sheet.rows(used)

    def below(self, at: int) -> "Sheet":
        """The rows below this one, which is their header."""
        return replace(self.rows(slice(at + 1, None)), header=self.row(at)).without_blanks()

    def place(self, at: int) -> str:
        line = self.lines[at]
        return f"row {at + 1}" + f" (line {line})" * bool(line != at + 1 and self.frame is None)

    def find(self, name: str, argument: str) -> int:
        """A column by its name, in any case."""
        header = list(self.header or ())
        for names, wanted in (
            (header, name),
            ([x.casefold() for x in header], str(name).casefold()),
        ):
            if wanted in names:
                return names.index(wanted)
        raise DataError(
            f"{self.name} has no column '{name}', which {argument} names. "
            f"{suggestion(str(name), header)}"
        )


def from_frame(frame: pd.DataFrame, name: str, with_index: bool) -> Sheet:
    header = [_tidy(as_text(label)) for label in frame.columns]
    if with_index:
        header = [as_text(frame.index.name).strip(), *header]
        frame = pd.concat([pd.Series(list(frame.index)), frame.reset_index(drop=True)], axis=1)
    padded: list[str] = []
    columns = [Column.of(frame.iloc[:, at], padded) for at in range(frame.shape[1])]
    return Sheet(
        name, columns, np.arange(len(frame)) + 1, header, "", padded, frame
    ).without_blanks()


def read_sheet(path: Path, encoding: str | None, sheet: str | int | None) -> Sheet:
    padded: list[str] = []
    if path.suffix.lower() in WORKBOOKS:
        cells, delimiter = _read_workbook(path, sheet), ""
    else:
        cells, delimiter = _read_text(path, encoding)
    columns = [Column.of(cells.iloc[:, at], padded) for at in range(cells.shape[1])]
    return Sheet(
        path.name, columns, np.arange(len(cells)) + 1, None, delimiter, padded
    ).without_blanks()


def _read_workbook(path: Path, sheet: str | int | None) -> pd.DataFrame:
    import_extra("openpyxl", "excel")
    try:
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it skips
            sheets = pd.read_excel(
                path, None, header=None, dtype=object, keep_default_na=False, engine="openpyxl"
            )
    except Exception as error:
        raise DataError(
            f"{path.name} cannot be read as a workbook ({error}). Save it as .xlsx or CSV."
        ) from None
    filled = [name for name, cells in sheets.items() if cells.size]
    if sheet is None and len(filled) <= 1:
        return sheets[filled[0]] if filled else pd.DataFrame()
    if sheet not in sheets:
        raise DataError(
            f"{path.name} has the sheets {listing(filled, 12)}. Choose one with sheet= or "
            "nodes_sheet=."
        )
    return sheets[sheet]


def _read_text(path: Path, encoding: str | None) -> tuple[pd.DataFrame, str]:
    allowed = [encoding] if encoding else _ENCODINGS
    match = charset_normalizer.from_bytes(
        path.read_bytes(), cp_isolation=allowed, threshold=1e9
    ).best()
    if match is None or "\0" in (text := str(match).removeprefix("\ufeff")):
        raise DataError(
            f"{path.name} is not text in {' or '.join(allowed)}. Name its encoding with encoding=, "
            "or save it as CSV in UTF-8."
        )
    lines = [
        line for line in text[: _SAMPLE_SIZE * 10].splitlines()[:_SAMPLE_LINES] if line.strip()
    ]
    delimiter = _delimiter(lines)
    try:
        split = (
            (line.split() for line in lines)
            if delimiter == " "
            else csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        )
        width = max(map(len, split), default=1)
        if width > MAX_COLUMNS:
            raise DataError(f"{path.name} has over {MAX_COLUMNS:,} columns, which is the limit.")
        cells = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if delimiter == " " else delimiter,
            header=None,
            names=range(width),
            dtype=object,
            skipinitialspace=", " in lines[-1] if lines else False,
            na_filter=False,
            skip_blank_lines=False,
            low_memory=False,
        )
    except (csv.Error, pd.errors.ParserError) as error:
        raise DataError(
            f"{path.name} cannot be read as a table: {str(error).strip()}. Look for an unclosed "
            f"quote, or a {delimiter!r} inside a cell."
        ) from None
    return cells, delimiter


def _delimiter(lines: list[str]) -> str:
    import clevercsv

    marks = [mark for mark in ",;\t|" if sum(mark in line for line in lines) > len(lines) / 2]
    if len(marks) < 2:
        return marks[0] if marks else " "
    found = clevercsv.Detector().detect("\n".join(lines[-30:])[-_SAMPLE_SIZE:], delimiters=marks)
    return found.delimiter if found and found.delimiter else marks[-1]
