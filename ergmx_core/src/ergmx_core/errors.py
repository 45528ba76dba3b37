"""Every error that the project raises, and helpers for wording them."""

import difflib
import inspect
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any


class ErgmError(Exception):
    """The base of all our errors. Each also derives from the matching built-in."""


class FormulaError(ErgmError, ValueError):
    """A formula cannot be read, or asks for something that does not exist."""


class DataError(ErgmError, ValueError):
    """A network, attribute or covariate cannot be used as it is."""


class ArgumentError(ErgmError, ValueError):
    """A function was given a value that it cannot use."""


class ArgumentTypeError(ErgmError, TypeError):
    """A function was given the wrong kind of object."""


class PluginError(ErgmError, RuntimeError):
    """A plugin is broken or clashes with another."""


class MissingExtraError(ErgmError, ImportError):
    """A feature needs a library that is not installed."""


class FileError(ErgmError, OSError):
    """A file cannot be opened or written."""


class CheckError(PluginError, AssertionError):
    """A term, proposal, constraint or distribution does not do what it must."""


class EstimationError(ErgmError, RuntimeError):
    """The model has no estimate that can be reported."""


class DegeneracyError(EstimationError):
    """No coefficients were found at which the model gives networks like the observed one.

    Attributes:
        statistic: The name of the one that runs away.
        table: The observed statistics beside simulated ones.
        alternative: The formula with geometrically weighted terms, if there is one.
    """

    statistic: str = ""
    table: Any = None
    alternative: str = ""


class ErgmWarning(UserWarning):
    """A result was returned that should not be trusted as it stands."""


class SpeedWarning(UserWarning):
    """Something will run far more slowly than it could. The results are unaffected."""


def warn(message: str, category: type[Warning] = ErgmWarning) -> None:
    """Warn, pointing at the user's line however deep in our packages the cause lies."""
    level, frame = 1, inspect.currentframe()
    while frame and frame.f_globals.get("__name__", "").startswith("ergmx"):
        level, frame = level + 1, frame.f_back
    warnings.warn(message, category, stacklevel=level)


def import_extra(module: str, extra: str) -> Any:
    """A library that comes with one of the extras."""
    try:
        return import_module(module)
    except ImportError as error:
        raise MissingExtraError(
            f"This needs {module.partition('.')[0]}, which comes with the extra '{extra}'. Install "
            f'it with pip install ".[{extra}]" in a clone, or pip install '
            f"{module.partition('.')[0]}."
        ) from error


@contextmanager
def blame(place: str) -> Iterator[None]:
    """Put the place in front of the message of any of our errors raised within."""
    try:
        yield
    except ErgmError as error:
        error.args = (f"{place}: {error}",)
        raise


def listing(items: Iterable[object], limit: int = 6) -> str:
    """The first few items, and how many more there are."""
    texts = [str(item) for item in items]
    more = f" and {len(texts) - limit} more" if len(texts) > limit else ""
    return ", ".join(texts[:limit]) + more


def suggestion(wrong: str, valid: Iterable[str]) -> str:
    """A sentence that offers the nearest valid spelling, or failing that a short list."""
    names = sorted(valid)
    by_lower_case = {name.lower(): name for name in names}
    close = difflib.get_close_matches(wrong.lower(), by_lower_case, n=1)
    if close:
        return f"Did you mean '{by_lower_case[close[0]]}'?"
    return f"The choices are {listing(names, limit=10)}." if names else "There are none."
