"""Tables of what is installed."""

import inspect
from collections import Counter

import pandas as pd

from ergmx_core.formula.binding import parameters_of, r_name
from ergmx_core.formula.levels import Selection
from ergmx_core.formula.values import label_of
from ergmx_core.interfaces import Declaration
from ergmx_core.registry import Registry, default_registry

_KINDS = ("terms", "constraints", "proposals", "distributions", "fitters")


def terms(word: str | None = None, *, registry: Registry | None = None) -> pd.DataFrame:
    """The terms, with their usage, networks, plugin and help; or those that mention a word."""
    declared = (registry or default_registry()).terms
    rows = {
        name: [
            _usage(name, term),
            ", ".join(term.kinds),
            ", ".join([term.plugin, *term.rivals]),
            _help(term),
        ]
        for name, term in sorted(declared.items(), key=lambda item: item[0].lower())
        if word is None or word.lower() in f"{name} {' '.join(_help(term).split())}".lower()
    }
    columns = ["usage", "networks", "plugin", "help"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="term"), columns)


def plugins(*, registry: Registry | None = None) -> pd.DataFrame:
    """The plugins: the package that each came from, what it provides, and any failure to load."""
    registry = registry or default_registry()
    counts = Counter(
        (plugin, kind)
        for kind in _KINDS
        for name, declaration in getattr(registry, kind).items()
        for plugin in (declaration.plugin, *declaration.rivals)
        if name == declaration.name
    )
    rows = {}
    for name in sorted({*registry.entry_points, *registry.failures, *(name for name, _ in counts)}):
        package = registry.entry_points[name].dist if name in registry.entry_points else None
        failure = registry.failures.get(name)
        rows[name] = {
            "package": f"{package.name} {package.version}" if package else "",
            **{kind: counts[name, kind] for kind in _KINDS},
            "error": f"{type(failure).__name__}: {failure}" if failure else "",
        }
    columns = ["package", *_KINDS, "error"]
    return pd.DataFrame(list(rows.values()), pd.Index(list(rows), name="plugin"), columns)


def _help(term: Declaration) -> str:
    return inspect.cleandoc(term.build.__doc__ or "")


def _usage(name: str, term: Declaration) -> str:
    def argument(parameter: inspect.Parameter) -> str:
        default = parameter.default
        default = default.value if isinstance(default, Selection) else default
        if parameter.kind is parameter.VAR_POSITIONAL:
            return "..."
        if default is parameter.empty:
            return r_name(parameter.name)
        text = f'"{default}"' if isinstance(default, str) else label_of(default)
        return f"{r_name(parameter.name)}={'NULL' if default is None else text}"

    arguments = ", ".join(map(argument, parameters_of(term.build)[1:]))
    if not name[0].isalpha():
        return arguments.replace(", ", name)
    return f"{name}({arguments})" if arguments else name
