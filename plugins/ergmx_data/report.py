"""All that reading a network found, gathered so that it can be said at once."""

from collections.abc import Iterable, Sized

from ergmx_core.errors import DataError, warn

SHOWN = 8


class Report:
    """Problems stop the reading, doubts are a warning, and remarks are only recorded."""

    def __init__(self) -> None:
        self.problems: list[str] = []
        self.doubts: list[str] = []
        self.remarks: list[str] = []

    def raise_problems(self) -> None:
        if self.problems:
            raise DataError(_lines([*self.problems, *self.doubts, *self.remarks]))

    def finish(self) -> str:
        """Raise or warn, and give the whole text."""
        self.raise_problems()
        if self.doubts:
            warn(_lines(self.doubts))
        return _lines([*self.doubts, *self.remarks])


def _lines(sentences: list[str]) -> str:
    return sentences[0] if len(sentences) == 1 else "\n".join(f"- {x}" for x in sentences)


def some(first: Iterable[str], among: Sized) -> str:
    """The descriptions of the first `SHOWN` items, and how many more there are."""
    return "; ".join(first) + f"; and {len(among) - SHOWN} more" * (len(among) > SHOWN)
