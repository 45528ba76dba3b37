"""The bundled networks: `names()`, `load(name)` and `describe(name)`."""

from ergmx_data.datasets import describe, load, names

__all__ = ["describe", "load", "names"]
