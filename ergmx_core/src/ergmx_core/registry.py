"""Which plugins are in use, and what they declare."""

import threading
from collections.abc import Mapping
from dataclasses import replace
from importlib.metadata import EntryPoint, entry_points
from typing import Any, Self, TypeGuard

import pluggy

from ergmx_core import hookspecs
from ergmx_core._tracker import ABI_VERSION
from ergmx_core.checks import one_of
from ergmx_core.errors import ArgumentError, PluginError
from ergmx_core.interfaces import Declaration

ENTRY_POINT_GROUP = "ergmx.plugins"


class Registry:
    """A set of plugins. A broken one is set aside in `failures`, and the others keep working.

    Each plugin is the name of an installed one, such as ``"ergmx_terms"``, or a module or object
    with hooks, or a function decorated with ``ergmx.term``. Installed ones load on first use.
    """

    def __init__(self, *plugins: object) -> None:
        self.manager = pluggy.PluginManager("ergmx")
        self.manager.add_hookspecs(hookspecs)
        self.failures: dict[str, Exception] = {}
        self.entry_points: dict[str, EntryPoint] = {}
        self._waiting: list[tuple[str, EntryPoint]] = []
        self._added: dict[str, Declaration] = {}
        self._declared: dict[str, dict[str, Declaration]] = {}
        self._lock = threading.RLock()
        for plugin in plugins:
            self.register(plugin)

    @classmethod
    def installed(cls) -> Self:
        """A new registry of every plugin that has an entry point."""
        return cls(*entry_points(group=ENTRY_POINT_GROUP))

    def register(self, plugin: object, name: str | None = None) -> None:
        """Add a plugin, of any of the kinds that the constructor takes."""
        if isinstance(plugin, str):
            found = entry_points(group=ENTRY_POINT_GROUP)
            plugin = found[one_of("plugin", plugin, list(found.names))]
        with self._lock:
            self._declared.clear()
            if _is_entry_point(plugin):
                name = self._unused(plugin.name)
                self.entry_points[name] = plugin
                self._waiting.append((name, plugin))
            else:
                self._admit(
                    plugin, self._unused(name or getattr(plugin, "__name__", type(plugin).__name__))
                )

    def _unused(self, name: str) -> str:
        taken = name in self.entry_points or name in self.failures or self.manager.has_plugin(name)
        return self._unused(f"{name}'") if taken else name

    def _admit(self, plugin: Any, name: str) -> None:
        """Load and register a plugin, or else note why not."""
        try:
            plugin = plugin.load() if _is_entry_point(plugin) else plugin
            if (version := getattr(plugin, "ERGMX_ABI_VERSION", ABI_VERSION)) != ABI_VERSION:
                raise PluginError(
                    f"it was built for version {version} of the binary interface, but this is "
                    f"version {ABI_VERSION}. Rebuild it with the present ergmx.h."
                )
            if not self.manager.is_registered(plugin):
                self.manager.register(plugin, name)
        except Exception as error:
            self.failures[name] = error

    def add_term(self, declaration: Declaration, module: str) -> None:
        """Add a term that this module defines, in place of any added before under its name."""
        package, name = module.partition(".")[0], declaration.name
        with self._lock:
            owners = [
                k for k, e in self.entry_points.items() if e.module.partition(".")[0] == package
            ]
            # A plugin may be half imported now, so the plugins must not be asked for their terms.
            if not owners and name not in self._added and name in self.terms:
                raise PluginError(
                    f"The plugin {self.terms[name].plugin} already declares '{name}'. Give the "
                    f"term in {module} another name."
                )
            self._added[name] = replace(declaration, plugin=owners[0] if owners else module)
            self._declared.clear()

    def declared(self, hook: str) -> Mapping[str, Declaration]:
        """All that the plugins return from a hook, by name and by alias."""
        with self._lock:
            while self._waiting:
                name, entry = self._waiting.pop(0)
                self._admit(entry, name)
            if hook not in self._declared:
                self._declared[hook] = _by_name(self._collect(hook))
            return self._declared[hook]

    def _collect(self, hook: str) -> list[Declaration]:
        found = []
        caller = getattr(self.manager.hook, hook, None)  # a plugin's own hook may have no users
        for implementation in caller.get_hookimpls() if caller else ():
            plugin = implementation.plugin_name
            try:
                items = [getattr(x, "declaration", x) for x in implementation.function() or ()]
                found += [replace(item, plugin=plugin) for item in items]
            except Exception as error:
                self.failures[plugin] = error
        added = self._added.values() if hook == "ergmx_terms" else ()
        return found + [term for term in added if term.plugin not in self.failures]

    def failure_report(self) -> str:
        """Lines to add to a message that something was not found."""
        return "".join(
            f"\nThe plugin {name} failed to load: {error!r}"
            for name, error in self.failures.items()
        )

    def fitter(self, name: str) -> Declaration:
        """The fitter of this name, or an error that lists the others."""
        try:
            return self.fitters[one_of("estimate", name, list(self.fitters))].uncontested()
        except ArgumentError as error:
            raise ArgumentError(f"{error}{self.failure_report()}") from None

    @property
    def terms(self) -> Mapping[str, Declaration]:
        """By name and by alias."""
        return self.declared("ergmx_terms")

    @property
    def constraints(self) -> Mapping[str, Declaration]:
        """By name and by alias."""
        return self.declared("ergmx_constraints")

    @property
    def proposals(self) -> Mapping[str, Declaration]:
        """By name."""
        return self.declared("ergmx_proposals")

    @property
    def distributions(self) -> Mapping[str, Declaration]:
        """By name."""
        return self.declared("ergmx_distributions")

    @property
    def fitters(self) -> Mapping[str, Declaration]:
        """By the name that ``estimate=`` takes."""
        return self.declared("ergmx_fitters")


def _is_entry_point(plugin: object) -> TypeGuard[EntryPoint]:
    """Once any library imports importlib_metadata, entry points are of that package's class."""
    return type(plugin).__name__ == "EntryPoint"


def _by_name(declarations: list[Declaration]) -> dict[str, Declaration]:
    """A name that two plugins claim is an error only when it is used."""
    found: dict[str, Declaration] = {}
    for declaration in declarations:
        for name in (declaration.name, *declaration.aliases):
            first = found.setdefault(name, declaration)
            if first.build is not declaration.build:
                found[name] = replace(first, name=name, rivals=[*first.rivals, declaration.plugin])
    return found


_DEFAULT = Registry.installed()


def default_registry() -> Registry:
    """The registry used when none is passed: the installed plugins, and ``ergmx.term``'s terms."""
    return _DEFAULT
