"""``@ergmx.term``: a plain Python function as a term."""

import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from importlib.util import find_spec
from types import CodeType
from typing import Any, TypeVar

import numpy as np

from ergmx_authoring._view import PythonKernel
from ergmx_authoring.arguments import Value, read_value
from ergmx_authoring.consistency import check_changes
from ergmx_authoring.portable import Portable
from ergmx_core.errors import ArgumentTypeError, PluginError, SpeedWarning, blame, warn
from ergmx_core.formula.arguments import Argument
from ergmx_core.formula.scope import Scope
from ergmx_core.formula.values import check_statistics
from ergmx_core.hookspecs import hookimpl
from ergmx_core.interfaces import ALL_KINDS, CLOSURE, RECIPROCITY, Declaration, Kernel, Term
from ergmx_core.network import Network
from ergmx_core.registry import Registry, default_registry

F = TypeVar("F", bound=Callable[..., None])

_QUICK_TRIALS = 3


def term(
    function: F | None = None,
    *,
    name: str | None = None,
    directed: bool | None = None,
    names: Any = None,
    empty: Any = 0.0,
    minimum: Any = -np.inf,
    maximum: Any = np.inf,
    independent: bool = False,
    hints: Sequence[str] | None = None,
    jit: bool = True,
    registry: Registry | None = None,
) -> Any:
    """Make ``function(net, i, j, out, arguments...)`` a term that any formula can use.

    The function adds to `out`, which arrives zeroed, the change in its statistics when the tie
    (i, j) is added. `net` never shows that tie. Further parameters are the term's arguments.

    Args:
        name: In formulas; by default the function's.
        directed: True or False if the term is only for networks with or without direction.
        names: Of its statistics, or their number. By default there is one.
        empty: The statistics on the network without ties.
        minimum: Values that no network goes below, so that data there get an infinite estimate.
        maximum: Likewise from above.
        independent: A claim that the change never depends on other ties, which allows exact fits.
        hints: ``"closure"`` and ``"reciprocity"`` aim proposals. By default they are guessed.
        jit: Whether to compile the function, if numba is installed.
        registry: Where to add the term; by default the registry that is used when none is passed.

    `names`, `empty`, `minimum` and `maximum` may be functions of any of the term's arguments, by
    name, and of ``n``, the number of vertices. They get a categorical attribute as its labels.
    """

    def declare(function: F) -> F:
        varying = {"names": names, "empty": empty, "minimum": minimum, "maximum": maximum}
        guessed = _guess_hints(function.__code__) if hints is None else tuple(hints)
        build = _Builder(function, name or function.__name__, varying, independent, guessed, jit)
        kinds = [k for k in ALL_KINDS if directed is None or (k == "directed") == directed]
        declaration = Declaration(build.name, build, kinds)
        (registry or default_registry()).add_term(declaration, function.__module__ or "__main__")
        # With these the function can be listed by a hook, or be a plugin by itself.
        function.__dict__.update(
            declaration=declaration, ergmx_terms=hookimpl(lambda: [declaration])
        )
        return function

    if function is not None and not inspect.isfunction(function):
        raise ArgumentTypeError("ergmx.term decorates a plain function, and takes options by name.")
    return declare if function is None else declare(function)


def _guess_hints(code: CodeType) -> tuple[str, ...]:
    """From the view's methods that the function names. A wrong guess only costs some speed."""
    used = set(code.co_names).union(
        *(c.co_names for c in code.co_consts if isinstance(c, CodeType))
    )
    walks, looks = any(name.endswith("neighbors") for name in used), "has_edge" in used
    closes = "shared_partners" in used or (walks and looks)
    return (CLOSURE,) * closes + (RECIPROCITY,) * (looks and not walks)


@dataclass(eq=False)
class _Builder:
    """The declaration's `build`. Its signature is the function's, less the fixed parameters."""

    function: Callable[..., None]
    name: str
    varying: dict[str, Any]
    independent: bool
    hints: tuple[str, ...]
    jit: bool

    def __post_init__(self) -> None:
        parameters = list(inspect.signature(self.function, eval_str=True).parameters.values())
        if len(parameters) < 4 or any(p.kind is not p.POSITIONAL_OR_KEYWORD for p in parameters):
            raise ArgumentTypeError(
                f"A term is written as {self.name}(net, i, j, out), with any arguments after those."
            )
        self._parameters = parameters[4:]
        first = parameters[0].replace(name="_network")
        as_written = [p.replace(annotation=Argument) for p in self._parameters]
        self.__signature__ = inspect.Signature([first, *as_written])
        self.__doc__ = self.function.__doc__

    def __call__(self, network: Network, /, **given: Argument) -> Term:
        values = {p.name: self._read(network, p, given.get(p.name)) for p in self._parameters}
        described = {"n": network.n} | {name: value.described for name, value in values.items()}
        fields = {key: _resolve(option, described) for key, option in self.varying.items()}
        labels = [value.label for key, value in values.items() if key in given and value.label]
        names = self._names(fields.pop("names"), ".".join([self.name, *labels]))
        for key, numbers in fields.items():
            if np.ndim(numbers) and len(numbers) != len(names):
                raise PluginError(f"{key} has {len(numbers)} values for {len(names)} statistics.")
        arguments = tuple(value.passed for value in values.values())
        compiled = self.jit and self._compiles(arguments)
        kernel = partial(
            _kernel, Portable(self.function), arguments, network.n, len(names), compiled
        )
        built = Term(
            names,
            kernel,
            independent=self.independent,
            hints=self.hints,
            holds_gil=not compiled,
            **fields,
        )
        check_changes(network, built, _QUICK_TRIALS)
        return built

    def _read(
        self, network: Network, parameter: inspect.Parameter, given: Argument | None
    ) -> Value:
        with blame(f"argument '{parameter.name}'"):
            if given is not None:
                return read_value(given.value, given.text, parameter, given.scope)
            return read_value(
                parameter.default, parameter.name, parameter, Scope(network, Registry(), {})
            )

    def _names(self, names: Any, default: str) -> list[str]:
        if names is None or isinstance(names, str):
            return [names or default]
        if isinstance(names, int | np.integer):
            check_statistics(int(names))
            return [f"{default}.{at + 1}" for at in range(names)]
        return [str(name) for name in names]

    def _compiles(self, arguments: tuple[Any, ...]) -> bool:
        if find_spec("numba") is None:
            _notify("Python terms run uncompiled. For native speed, pip install numba.")
            return False
        from ergmx_authoring.jit import NotCompilable, compile_term

        try:
            compile_term(self.function, arguments)
        except NotCompilable as reason:
            _notify(
                f"{self.name} runs uncompiled, and slowly, as numba cannot compile it: {reason}"
            )
            return False
        return True


def _resolve(option: Any, described: dict[str, Any]) -> Any:
    if not callable(option):
        return option
    wanted = inspect.signature(option).parameters
    if unknown := [name for name in wanted if name not in described]:
        raise PluginError(f"'{unknown[0]}' is neither n nor one of the term's arguments.")
    return option(**{name: described[name] for name in wanted})


@cache
def _notify(message: str) -> None:
    """Each notice is given once."""
    warn(message, SpeedWarning)


def _kernel(
    portable: Portable, arguments: tuple[Any, ...], n: int, n_stats: int, compiled: bool
) -> Kernel:
    function, code = portable.function, None
    if compiled:
        from ergmx_authoring.jit import compile_term

        code = compile_term(function, arguments)
    return PythonKernel(function, arguments, n, n_stats, code)
